"""Read and write notebook JSON, and extract the cells of a submitted notebook or script.

This uses `json`, because handouts and the Gradescope autograder run without nbformat.
"""

import json
import re
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from linreg.errors import BadInput
from linreg.notebook.bundle import strip_bundle

MAX_CODE_LENGTH = 500_000  # Characters.

_MAX_ENCODING_NAME_LENGTH = 40
_CODING_LINE = re.compile(rb"(?:\xef\xbb\xbf)?(?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")  # PEP 263.


Cell = dict[str, Any]
Notebook = dict[str, Any]


def read_notebook(path: Path) -> Notebook:
    """Return the JSON of the notebook at `path`, without validating it."""
    return json.loads(path.read_bytes())


def serialize_notebook(notebook: Notebook) -> bytes:
    """Return the content of the .ipynb file for `notebook`."""
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def get_source(cell: Cell) -> str:
    """Return the source of `cell`, which a notebook stores as a string or as a list of lines."""
    return "".join(cell["source"])


def list_code_cells(notebook: Notebook) -> list[Cell]:
    """Return the code cells of `notebook`, in order."""
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def read_cells(content: bytes, is_notebook: bool) -> tuple[dict[str, str], set[str]]:
    """Return the sources of the code cells in `content` by label, and the first line of each text cell."""
    code_cells, text_cells = read_all_cells(content, is_notebook)
    return code_cells, get_headings(text_cells)


def read_all_cells(content: bytes, is_notebook: bool) -> tuple[dict[str, str], dict[str, str]]:
    """Return the sources of the code cells, and those of the Markdown and raw cells, each by its label.

    A label, such as "cell 3", tells a student where to find the cell. Raise BadInput if `content` is unreadable.
    """
    if is_notebook and not content.strip():
        raise BadInput("it is empty")
    code_cells, text_cells = _parse_notebook(content) if is_notebook else ({"the file": _decode_script(content)}, {})
    # The grader uses its own copy of the course, and not the one in a handout's bundle.
    code_cells = {label: strip_bundle(source) for label, source in code_cells.items()}
    if sum(map(len, code_cells.values())) > MAX_CODE_LENGTH:
        raise BadInput(f"its code is over the limit of {MAX_CODE_LENGTH:,} characters")
    return code_cells, text_cells


def get_headings(text_cells: dict[str, str]) -> set[str]:
    """Return the first line of each of `text_cells`."""
    return {source.partition("\n")[0].strip() for source in text_cells.values()}


def _decode_script(content: bytes) -> str:
    try:
        return decode_source(content)
    except (ValueError, SyntaxError, LookupError):
        if declaration := _CODING_LINE.match(content):
            encoding = declaration[1][:_MAX_ENCODING_NAME_LENGTH].decode()
            raise BadInput(f"it cannot be decoded as {encoding}, the encoding that its coding line declares") from None
        raise BadInput("its encoding is not UTF-8") from None


def _parse_notebook(content: bytes) -> tuple[dict[str, str], dict[str, str]]:
    try:
        cells = [(cell["cell_type"], "".join(cell.get("source") or "")) for cell in json.loads(content)["cells"]]
    except json.JSONDecodeError as error:
        raise BadInput(f"it is cut short, or is not a notebook (bad JSON at line {error.lineno})") from None
    except UnicodeError:
        raise BadInput("its encoding is not UTF-8") from None
    except ValueError as error:  # For example, an integer with more digits than Python converts.
        raise BadInput(f"its JSON cannot be decoded ({str(error).partition(':')[0]})") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise BadInput("it is not a notebook of format 4") from None
    code_cells, text_cells = {}, {}
    for number, (cell_type, source) in enumerate(cells, 1):
        if cell_type == "code":
            code_cells[f"cell {number}"] = source
        else:
            text_cells[f"cell {number}"] = source
    return code_cells, text_cells
