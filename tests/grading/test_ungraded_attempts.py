"""An attempt that the run does not grade raises a review flag."""

import pytest

from linreg.edition import starter
from linreg.workspace.create import create_workspace
from tests.support.lessons import COURSE, LESSONS, find_solution_cell, get_source, list_cells
from tests.support.released_editions import VERSIONS, create_released_workspace
from tests.support.submissions import (
    COST_SOURCE,
    GRADIENT_SOURCE,
    NUMPY_IMPORT,
    build_notebook,
    grade_path,
    write_directory,
)

STARTER = starter(find_solution_cell("compute_cost"))
CHOICE, CHOICE_STARTER = 'same_contour = "d"', "same_contour = None  # Your answer goes here."


def make_text_cell(source, cell_type="markdown"):
    return {"cell_type": cell_type, "source": source}


def comment_out(source):
    return "".join(f"# {line}\n" for line in source.splitlines())


def export_as_colab(*sources):
    magic_header = "# Commented out IPython magic to ensure Python compatibility.\n"
    return "\n".join(magic_header + comment_out(source) if source.startswith("%%") else source for source in sources)


ATTEMPTS = {
    "above.ipynb": (build_notebook(COST_SOURCE, STARTER, "check(compute_cost)"), "compute_cost", "line 1 of cell 1"),
    "same cell.ipynb": (build_notebook(f"{CHOICE}\n{CHOICE_STARTER}"), "same_contour", "line 1 of cell 1"),
    "lambda.ipynb": (
        build_notebook("compute_cost = lambda x, y, w, b: 1", STARTER),
        "compute_cost",
        "line 1 of cell 1",
    ),
    "above a bug.ipynb": (
        build_notebook("def estimate_slope(f, at, h):\n    return 1", starter(find_solution_cell("estimate_slope"))),
        "estimate_slope",
        "line 1 of cell 1",
    ),
    "markdown.ipynb": (
        build_notebook(GRADIENT_SOURCE, make_text_cell(COST_SOURCE)),
        "compute_cost",
        "cell 2, which is a text cell",
    ),
    "fenced.ipynb": (
        build_notebook(STARTER, make_text_cell(f"```python\n{COST_SOURCE}```")),
        "compute_cost",
        "a text cell",
    ),
    "raw.ipynb": (build_notebook(GRADIENT_SOURCE, make_text_cell(CHOICE, "raw")), "same_contour", "a text cell"),
    "colab.py": (
        export_as_colab(NUMPY_IMPORT, f"%%time\n{COST_SOURCE}", GRADIENT_SOURCE),
        "compute_cost",
        "line 5 of the file",
    ),
    "colab value.py": (export_as_colab(f"%%time\n{CHOICE}", GRADIENT_SOURCE), "same_contour", "commented out"),
    "colab text.py": (f'"""Answer\n{COST_SOURCE}"""\n{GRADIENT_SOURCE}', "compute_cost", "line 2 of the file"),
}
NO_ATTEMPTS = {
    "starter twice.ipynb": build_notebook(STARTER, CHOICE_STARTER, STARTER, CHOICE_STARTER),
    "starter as text.ipynb": build_notebook(CHOICE_STARTER, make_text_cell(STARTER), comment_out(STARTER)),
    "bug twice.ipynb": build_notebook(*[starter(find_solution_cell("estimate_slope"))] * 2),
    "draft as text.ipynb": build_notebook(NUMPY_IMPORT, make_text_cell(COST_SOURCE), COST_SOURCE),
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    root = tmp_path_factory.mktemp("attempts")
    files = {name: content for name, (content, _, _) in ATTEMPTS.items()} | NO_ATTEMPTS
    return grade_path(write_directory(root / "class", files), root / "out", "--lessons", "2")


@pytest.mark.parametrize("file_name", ATTEMPTS)
def test_ungraded_attempt_is_flagged(records, file_name):
    _, exercise, location = ATTEMPTS[file_name]
    record = records[file_name.partition(".")[0]]
    assert record["exercises"][exercise]["points"] == 0
    assert f"{exercise}: there is an attempt" in record["attention"]
    assert location in record["attention"]


@pytest.mark.parametrize("file_name", NO_ATTEMPTS)
def test_starter_or_graded_answer_is_not_flagged(records, file_name):
    assert "there is an attempt" not in records[file_name.partition(".")[0]]["attention"]


@pytest.mark.slow
@pytest.mark.parametrize("edition", ["current", "exported", *VERSIONS])
def test_untouched_edition_is_not_flagged(tmp_path, edition):
    if edition == "current":
        create_workspace(COURSE, tmp_path / "class/student")
    elif edition == "exported":
        for lesson, path in LESSONS.items():
            text = [comment_out(get_source(cell)) for cell in list_cells(lesson, "markdown")]
            script = "\n".join([*text, *(starter(get_source(cell)) for cell in list_cells(lesson))])
            write_directory(tmp_path / "class/student", {f"{path.stem}.py": script})
    else:
        create_released_workspace(edition, tmp_path)
    record = grade_path(tmp_path / "class", tmp_path / "out", "--lessons", ",".join(map(str, LESSONS)))["student"]
    assert record["total"] == 0
    assert "there is an attempt" not in record["attention"]


@pytest.mark.slow
@pytest.mark.parametrize("names", [("a", "b"), ("b", "a")])
def test_attempt_beside_starter_file_is_flagged(tmp_path, names):
    files = {f"{names[0]}.py": comment_out(COST_SOURCE), f"{names[1]}.ipynb": build_notebook(STARTER)}
    write_directory(tmp_path / "class/student", files)
    record = grade_path(tmp_path / "class", tmp_path / "out", "--lessons", "2", "--layout", "folders")["student"]
    assert "there is an attempt at line 1 of the file" in record["attention"]
