"""Whatever changes while a sheet is open, the result of a SUM formula never becomes an override."""

import re
import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from linreg.cli import main
from tests.support.results_directory import LESSON_1_NOTEBOOK, LESSON_3_NOTEBOOK
from tests.support.submissions import CORRECT_NOTEBOOK, HALF_CORRECT_NOTEBOOK

pytestmark = pytest.mark.slow

EXERCISES_BY_SUBTOTAL = {
    "lesson_1": ["line_through_points"],
    "lesson_2": ["compute_cost", "compute_gradient"],
    "lesson_3": ["take_step"],
}
SUBTOTALS = list(EXERCISES_BY_SUBTOTAL)
EXERCISES = [name for names in EXERCISES_BY_SUBTOTAL.values() for name in names]
UPLOADS = [
    dict.fromkeys(["a.ipynb", "b.ipynb", "c.ipynb"], LESSON_3_NOTEBOOK),
    dict.fromkeys(["a.ipynb", "b.ipynb", "c.ipynb"], LESSON_1_NOTEBOOK),
    {"c.ipynb": CORRECT_NOTEBOOK},
]
DROP_GRADIENT_POLICY = "[points]\ncompute_gradient = 0"
POLICIES = ["", "[points]\ncompute_cost = 6", DROP_GRADIENT_POLICY]
STEP_STRATEGY = st.tuples(
    st.sampled_from([None, *UPLOADS]),
    st.sampled_from(POLICIES),
    st.booleans(),
    st.tuples(st.sampled_from("abc"), st.sampled_from(EXERCISES), st.sampled_from(["", "0", "1.5"])),
    st.sampled_from([SUBTOTALS, EXERCISES]),
    st.sampled_from([None, None, "compute_gradient", "lesson_3"]),
)
ROW_ERROR_PATTERN = re.compile(r"  (?P<student>\w+), row \d+, column (?P<column>\w+): (?P<message>.*)")


def recalculate_sums(row, total_parts):
    """Return `row` as a spreadsheet saves it with a SUM in each subtotal, and a SUM of `total_parts` in the total."""
    row = dict(row)
    for column, parts in (EXERCISES_BY_SUBTOTAL | {"total": total_parts}).items():
        if column in row:
            row[column] = str(sum(float(row.get(part) or 0) for part in parts))
    return row


def assert_rejection_is_justified(error_text, sheet, current_sheet, policy):
    """Assert that each error in `error_text` is about an ambiguous sum, an outdated cell or a dropped exercise."""
    heading, *lines = error_text.splitlines()
    assert "Please correct" in heading
    assert lines
    for line in lines:
        student, column, message = ROW_ERROR_PATTERN.fullmatch(line).groups()
        row = sheet[student]
        if "may only be a SUM" in message:
            assert column not in EXERCISES
            has_blank = any(row.get(name) == "" for name in EXERCISES)
            has_deleted_column = row.keys() != current_sheet[student].keys()
            assert has_blank or has_deleted_column or student == "c", line  # The file of c is unreadable.
        elif "since the sheet was opened" in message:
            assert row["version"] != current_sheet[student]["version"], line
        else:
            assert (policy, column) == (DROP_GRADIENT_POLICY, "compute_gradient"), line
            assert "at most 0 points" in message


@settings(max_examples=10)
@given(steps=st.lists(STEP_STRATEGY, min_size=3, max_size=4))
@example(
    steps=[
        (None, "", True, ("a", "compute_cost", "1.5"), SUBTOTALS, None),  # Accepted.
        (UPLOADS[0], POLICIES[1], False, ("b", "compute_gradient", "0"), EXERCISES, None),  # Accepted, though outdated.
        (None, "", True, ("c", "compute_cost", "1.5"), SUBTOTALS, None),  # Rejected: the sums cover a blank.
    ]
)
def test_sum_is_recalculated_or_rejected_as_ambiguous(term, capsys, steps):
    shutil.rmtree(term.output_directory, ignore_errors=True)
    term.add_upload({"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": HALF_CORRECT_NOTEBOOK, "c.ipynb": b"{"})
    sheet = term.sheet
    for upload, policy, is_reopened, (student, column, points), total_parts, deleted_column in steps:
        if upload:
            term.add_upload(upload)
        term.write_policy(policy)
        current_sheet = term.sheet
        if is_reopened:
            sheet = current_sheet
        sheet = {name: {title: row[title] for title in row if title != deleted_column} for name, row in sheet.items()}
        is_new_override = False
        if column in sheet[student]:
            is_new_override = points not in ("", sheet[student][column], current_sheet[student][column])
            sheet[student] = recalculate_sums(sheet[student] | {column: points}, total_parts)
        term.save_sheet(list(sheet.values()))
        exit_status = main(["grade", "--out", str(term.output_directory)])
        error_text = capsys.readouterr().err
        if exit_status:
            assert exit_status == 1
            assert_rejection_is_justified(error_text, sheet, current_sheet, policy)
            sheet = current_sheet
            term.save_sheet(list(sheet.values()))
        elif is_new_override:
            assert term.sheet[student][column] == points
        assert {name for row in term.results["students"] for name in row["set_by_hand"]} <= set(EXERCISES)
