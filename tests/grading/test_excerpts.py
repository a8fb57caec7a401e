"""The code that feedback shows beside a verdict."""

import pytest

from linreg.grading.pool import grade_single_submission
from linreg.submissions.collection import collect_workspace
from tests.support.lessons import COURSE
from tests.support.submissions import NUMPY_IMPORT, WRONG_COST_SOURCE, build_notebook, write_directory

pytestmark = pytest.mark.slow

GAP_CELL = "extra_tens = 25 / 100  # In tens.\n\ngap = 1.8 * extra_tens\nflat_rent_gap = gap * 100"
FILLED_ARRAY_CELL = "nearby_sizes = np.zeros(3)\nfor i in range(3):\n    nearby_sizes[i] = i"
BROKEN_CELL = "tens = 25 / 0\nflat_rent_gap = 180 * tens"
CASES = {
    "cell": ("a.ipynb", build_notebook("other = 1", f"\n{GAP_CELL}\n"), "flat_rent_gap", [(2, GAP_CELL)]),
    "filled below": (
        "a.ipynb",
        build_notebook(NUMPY_IMPORT, FILLED_ARRAY_CELL),
        "nearby_sizes",
        [(1, FILLED_ARRAY_CELL)],
    ),
    "broken": ("a.ipynb", build_notebook(BROKEN_CELL), "flat_rent_gap", [(1, BROKEN_CELL)]),
    "long cell": ("a.ipynb", build_notebook(f"text = '{'x' * 6000}'\n{GAP_CELL}"), "flat_rent_gap", [(2, GAP_CELL)]),
    "function": (
        "a.ipynb",
        build_notebook(f"{NUMPY_IMPORT}{WRONG_COST_SOURCE}print(1)"),
        "compute_cost",
        [(2, WRONG_COST_SOURCE.strip())],
    ),
    "script with cell markers": (
        "a.py",
        f"# %%\nother = 1\n# %%\n{GAP_CELL}\n# %%\nlast = 2",
        "flat_rent_gap",
        [(4, GAP_CELL)],
    ),
    "plain script": (
        "a.py",
        "tens = 2\nother = 1\nflat_rent_gap = 180 * tens",
        "flat_rent_gap",
        [(1, "tens = 2"), (3, "flat_rent_gap = 180 * tens")],
    ),
}


@pytest.mark.parametrize(("file_name", "content", "exercise", "expected"), CASES.values(), ids=CASES)
def test_excerpts_show_code_that_produced_answer(tmp_path, file_name, content, exercise, expected):
    submission = collect_workspace(COURSE, write_directory(tmp_path, {file_name: content}))
    result = grade_single_submission((submission, [1, 2]), COURSE, seed=0).by_exercise[exercise]
    assert [(excerpt.line, excerpt.source) for excerpt in result.excerpts] == expected
