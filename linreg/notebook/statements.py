"""Split a cell into top-level statements, each of which can run, or fail, by itself."""

import __future__

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from linreg.notebook.effects import SUPPORTED_MAGICS, Effects, find_effects

MAX_SYNTAX_ERRORS = 20

# Annotations are left unevaluated: an error in one changes no result.
_COMPILER_FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | __future__.annotations.compiler_flag
_PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
_CELL_MARKER = re.compile(r"^(?=# ?%%|# In\[)", re.MULTILINE)  # As editors and nbconvert write them.
# An unindented line that does not continue the statement above it.
_BLOCK_START = re.compile(r"(?!(return|else|elif|except|finally)\b)[^\s#)\]}]")


@dataclass(frozen=True, eq=False, slots=True)
class Statement:
    """A top-level statement, compiled and analysed."""

    line: int  # The number of its first line in the cell.
    source: str
    effects: Effects
    code: CodeType  # Evaluating it gives the value of an expression, and None for any other statement.


class SyntaxErrorInfo(NamedTuple):
    """A syntax error, and the code that it prevents from running."""

    line: int
    message: str
    source: str  # All the code that the error prevents from running.
    first_line: int  # The number of the line on which `source` starts.

    @property
    def function_names(self) -> list[str]:
        """The names of the functions that `source` appears to define."""
        return re.findall(r"^[ \t]*(?:def\s+(?=\w)|(?=\w+\s*=\s*lambda\b))(\w+)", self.source, re.MULTILINE | re.I)

    @property
    def variable_names(self) -> list[str]:
        """The names that `source` appears to assign at its top level."""
        targets = re.findall(r"^(\w[\w, ]*)=(?!=)", self.source, re.MULTILINE)
        return re.findall(r"\w+", " ".join(targets))


ParsedCell = tuple[list[Statement], list[SyntaxErrorInfo]]


@lru_cache(maxsize=2048)  # Most submitted cells are unchanged from the lesson.
def parse_cell(source: str) -> ParsedCell:
    """Return the statements and the syntax errors of the notebook cell `source`.

    A cell with a syntax error keeps only its imports, so that the answers in other cells lose no points.
    """
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    try:
        return _parse_statements(source), []
    except _PARSE_ERRORS as error:
        imports = "\n".join(line if _is_import(line) else "" for line in source.split("\n"))
        return _parse_statements(imports), [SyntaxErrorInfo(*_get_line_and_message(error), source, 1)]


def parse_script(source: str) -> list[ParsedCell]:
    """Return the parsed cells of the script `source`. Without cell markers, each statement counts as one cell."""
    parts = _CELL_MARKER.split(source)
    if len(parts) == 1:
        statements, syntax_errors = _parse_blocks(source)
        return [([], syntax_errors), *(([statement], []) for statement in statements)]
    cells: list[ParsedCell] = []
    line_offset = 0
    for index, part in enumerate(parts):
        # Every part but the first starts with a marker line, which is blanked.
        code = re.sub(".*", "", part, count=1) if index > 0 else part
        cells.append(_parse_blocks("\n" * line_offset + code))
        line_offset += part.count("\n")
    return cells


def _parse_blocks(source: str) -> ParsedCell:
    """Parse `source`, which is from a script, dropping only the top-level blocks that contain a syntax error."""
    lines = source.split("\n")
    syntax_errors: list[SyntaxErrorInfo] = []
    while len(syntax_errors) < MAX_SYNTAX_ERRORS:
        try:
            return _parse_statements("\n".join(lines)), syntax_errors
        except _PARSE_ERRORS as error:
            line, message = _get_line_and_message(error)
        # Python locates a missing body at the next statement, and names the header's line only in its message.
        if header_match := re.search(r"expected an indented block .* line (\d+)", message):
            line = int(header_match[1])
        block_starts = [index for index, text in enumerate(lines) if _BLOCK_START.match(text)]
        start = max((index for index in block_starts if index < line), default=0)
        end = min((index for index in block_starts if index >= line), default=len(lines))
        syntax_errors.append(SyntaxErrorInfo(line, message, "\n".join(lines[start:end]).rstrip(), start + 1))
        lines[start:end] = [""] * (end - start)
    return [], [syntax_errors[0]._replace(source=source, first_line=1)]


def _get_line_and_message(error: Exception) -> tuple[int, str]:
    """Return the line number and the message of `error`, which parsing raised."""
    message = error.msg if isinstance(error, SyntaxError) else str(error) or "it is nested too deeply"
    return getattr(error, "lineno", None) or 1, message


def _is_import(line: str) -> bool:
    try:
        return line.startswith(("import ", "from ")) and bool(_parse_statements(line))
    except _PARSE_ERRORS:
        return False


def _parse_statements(source: str) -> list[Statement]:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        source = _translate_magics(source)
        tree = ast.parse(source)
    lines = source.encode().split(b"\n")
    return [statement for node in tree.body for statement in _build_statements(node, lines)]


def _translate_magics(source: str) -> str:
    """Return `source` with IPython's syntax translated to Python, keeping its leading blank lines."""
    from IPython.core.inputtransformer2 import TransformerManager  # Slow to import, and seldom needed.

    blank_line_count = re.match(r"([ \t]*\n)*", source)[0].count("\n")  # type: ignore[index]
    words = source.split()
    if "\n" not in source.strip() and words[0] in SUPPORTED_MAGICS:  # Alone in its cell, a magic needs no %.
        source = f"%{source.strip()}"
    try:
        return "\n" * blank_line_count + TransformerManager().transform_cell(source)
    except SyntaxError:
        raise
    except Exception as error:  # IPython displays the error, and runs none of the cell.
        raise SyntaxError(f"IPython cannot read it ({error})") from None


def _build_statements(node: ast.stmt, lines: list[bytes]) -> Iterator[Statement]:
    """Yield the statement for `node`, or those inside it if it is a wrapper magic. `lines` is the cell's source."""
    wrapped_code = _unwrap_magic(node)
    if wrapped_code is not None:
        yield from _parse_statements("\n" * (node.lineno - 1) + wrapped_code)
        return
    first_line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    source_lines = lines[first_line - 1 : node.end_lineno]
    source_lines[-1] = source_lines[-1][: node.end_col_offset]
    source_lines[0] = source_lines[0][node.col_offset :]
    code = _compile_statement(node)
    yield Statement(first_line, b"\n".join(source_lines).decode(), find_effects(node, code), code)


def _compile_statement(node: ast.stmt) -> CodeType:
    """Compile `node`. Raise SyntaxError for code that parses but is invalid, such as `return` outside a function."""
    if isinstance(node, ast.Expr):
        return compile(ast.Expression(node.value), "", "eval", _COMPILER_FLAGS, dont_inherit=True)
    return compile(ast.Module([node], []), "", "exec", _COMPILER_FLAGS, dont_inherit=True)


def _unwrap_magic(node: ast.stmt) -> str | None:
    """Return the Python code that the magic `node` wraps, or None. Once unwrapped, it can be skipped like any other."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic" | "run_line_magic"), arguments)):
            values = [argument.value if isinstance(argument, ast.Constant) else None for argument in arguments]
        case _:
            return None
    match values:
        case ["time" | "capture" | "prun", str(), str(body)]:
            return f"\n{body}"
        case ["time", str(code)] if not code.startswith("-"):
            return code
        case ["pylab", str()]:
            return "from pylab import *; import numpy, numpy as np"
    return None
