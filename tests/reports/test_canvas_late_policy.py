"""Late work is penalized once: by `late_penalty` or by Canvas's late policy."""

import pytest

from tests.support.results_directory import LESSON_3_NOTEBOOK
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    COST_SOURCE,
    GRADIENT_SOURCE,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    build_notebook,
    read_csv_rows,
    write_directory,
)

pytestmark = pytest.mark.slow

EXPORT = "Student,ID,Section,Lab\nPoints Possible,,,\nS A,11,One,\nS B,12,One,\nS C,13,One,"
DOWNLOAD = {"sa_11_900_lab.ipynb": CORRECT_NOTEBOOK, "sb_LATE_12_901_lab.ipynb": CORRECT_NOTEBOOK}


@pytest.fixture
def export_path(term):
    term.add_upload(DOWNLOAD)
    return write_directory(term.root, {"export.csv": EXPORT}) / "export.csv"


def read_scores(term):
    return {row["ID"]: row["Lab"] for row in read_csv_rows(term.output_directory / "gradebook.csv") if row["ID"]}


def test_undeclared_policy_is_rejected_with_setting_name(term, export_path):
    term.write_policy("late_penalty = 50")
    message = term.assert_rejected("--gradebook", export_path)
    assert "scores of S B," in message
    assert "canvas_late_policy = true" in message
    assert "canvas_late_policy = false" in message


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("", "8"),
        ("late_penalty = 50\nno_penalty = ['sb']", "8"),
        ("late_penalty = 50\ncanvas_late_policy = true", "8"),
        ("late_penalty = 50\ncanvas_late_policy = false", "4"),
    ],
)
def test_posted_score_is_penalized_only_without_canvas_policy(term, export_path, policy, expected):
    term.write_policy(policy)
    term.rebuild_reports("--gradebook", export_path)
    assert read_scores(term) == {"11": "8", "12": expected}


def test_stored_export_with_undeclared_policy_omits_late_row(term, export_path):
    term.rebuild_reports("--gradebook", export_path)
    term.write_policy("late_penalty = 50")
    assert term.rebuild_reports() == {"sa": 8, "sb": 4}
    assert read_scores(term) == {"11": "8"}
    assert "canvas_late_policy" in term.output


def test_late_submission_outside_canvas_keeps_penalty(term, export_path):
    term.write_policy("late_penalty = 50\ncanvas_late_policy = true")
    term.add_upload({"S C.ipynb": CORRECT_NOTEBOOK}, "--late", "--gradebook", export_path)
    assert read_scores(term) == {"11": "8", "12": "8", "13": "4"}


def test_total_over_several_assignments_keeps_penalty(term, export_path):
    term.write_policy("late_penalty = 50\ncanvas_late_policy = true")
    term.add_upload({"sa_11_950_next.ipynb": LESSON_3_NOTEBOOK, "sb_12_951_next.ipynb": LESSON_3_NOTEBOOK})
    term.rebuild_reports("--gradebook", export_path)
    assert read_scores(term) == {"11": "10", "12": "6"}
    term.rebuild_reports("--gradebook", export_path, "--lessons", 2)
    assert read_scores(term) == {"11": "8", "12": "8"}


def test_fully_penalized_answer_counts_under_canvas_policy(term, export_path):
    term.write_policy("late_penalty = 100\ncanvas_late_policy = true")
    term.add_upload({"sc_13_902_lab.ipynb": HALF_CORRECT_NOTEBOOK})
    late_files = {"sc_LATE_13_903_lab.ipynb": build_notebook(NUMPY_IMPORT, GRADIENT_SOURCE, COST_SOURCE)}
    assert term.add_upload(late_files, "--gradebook", export_path)["sc"] == 4
    assert read_scores(term)["13"] == "8"


def test_override_is_posted_unchanged(term, export_path):
    term.write_policy("late_penalty = 50\ncanvas_late_policy = true")
    term.rebuild_reports()
    term.edit_row("sb", compute_cost="1")
    term.rebuild_reports("--gradebook", export_path)
    assert read_scores(term)["12"] == "5"


def test_non_boolean_setting_is_rejected(term, export_path):
    term.write_policy('canvas_late_policy = "no"')
    assert "canvas_late_policy must be true or false" in term.assert_rejected()
