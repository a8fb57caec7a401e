"""Grade the downloads and worksheets in samples/moodle, which Moodle 5.1.5 generated.

Students are identified by their e-mail addresses: b1 and b2 share a name, c scores 0, d to f have non-Latin names,
and g submitted nothing. individual_graded.csv was downloaded after an import and three edits in Moodle: a's grade, text
around d's automatic comment, and text inside e's.
"""

import csv
import zipfile
from pathlib import Path

import pytest

from tests.support.submissions import read_csv_rows

pytestmark = pytest.mark.slow

SAMPLES = Path(__file__).parents[1] / "samples/moodle"
SCORES = {"a": "100", "b1": "100", "b2": "50", "c": "0", "d": "50", "e": "100", "f": "50"}


def grade_sample(term, name):
    term.grade(SAMPLES / f"{name}.zip", "--gradebook", SAMPLES / f"{name}.csv")


def read_column(path, column):
    return {row["Email address"].partition("@")[0]: row[column] for row in read_csv_rows(path)}


def regrade_with_override(term, worksheet):
    """Override compute_cost with 1 point for every student, and return the grades to import into `worksheet`."""
    term.save_sheet([row | {"compute_cost": "1"} for row in term.sheet.values()])
    term.rebuild_reports("--lessons", 2, "--gradebook", worksheet)
    return read_column(term.output_directory / "gradebook.csv", "Grade")


def edit_worksheet(term, name, login, cells):
    table = [
        row | cells if row["Email address"].startswith(f"{login}@") else row for row in read_csv_rows(SAMPLES / name)
    ]
    with open(term.root / name, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(table[0]))
        writer.writeheader()
        writer.writerows(table)
    return term.root / name


@pytest.mark.parametrize(
    ("name", "expected"),
    [("individual", SCORES), ("blind_administrator", SCORES), ("groups", SCORES | {"c": "50", "e": "50"})],
)
def test_rows_get_scores_and_submissions_get_feedback(term, name, expected):
    grade_sample(term, name)
    assert read_column(term.output_directory / "gradebook.csv", "Grade") == expected
    with (
        zipfile.ZipFile(SAMPLES / f"{name}.zip") as download,
        zipfile.ZipFile(term.output_directory / "return/moodle.zip") as feedback_archive,
    ):
        submitted_ids, returned_ids = (
            {entry.split("_")[1] for entry in archive.namelist()} for archive in (download, feedback_archive)
        )
    assert returned_ids == set(filter(str.isdigit, submitted_ids))


def test_blind_teacher_worksheet_matches_by_identifier(term):
    grade_sample(term, "blind_teacher")
    identifiers = [row["Identifier"] for row in read_csv_rows(SAMPLES / "blind_teacher.csv")]  # In the order of SCORES.
    actual = {row["Identifier"]: row["Grade"] for row in read_csv_rows(term.output_directory / "gradebook.csv")}
    assert actual == dict(zip(identifiers[:-1], SCORES.values(), strict=True))


def test_ungraded_row_gets_submission_date(term):
    """Without the date, Moodle skips the row once the feedback zip has been uploaded."""
    grade_sample(term, "individual")
    submission_dates = read_column(SAMPLES / "individual.csv", "Last modified (submission)")
    assert read_column(term.output_directory / "gradebook.csv", "Last modified (grade)") == {
        login: submission_dates[login] for login in SCORES
    }
    assert "download a new worksheet" in term.output


def test_regrade_replaces_automatic_scores_and_keeps_moodle_edits(term):
    grade_sample(term, "individual")
    worksheet, import_path = SAMPLES / "individual_graded.csv", term.output_directory / "gradebook.csv"
    assert regrade_with_override(term, worksheet) == {"b1": "62.5", "b2": "62.5", "c": "12.5", "d": "62.5", "f": "62.5"}
    assert "Student A (90.00 in Moodle, 62.5 here); छात्र कि (100.00 in Moodle, 62.5 here)" in term.output
    comments = read_column(import_path, "Feedback comments")
    assert comments["d"].startswith("Before: 1 &lt; 2<br>\nAfter<br>\nAutomatic feedback:")
    assert "links and images: 学生 甲\n" in term.output
    assert {comment.count("compute_cost") for comment in comments.values()} == {1}
    dates = read_column(worksheet, "Last modified (grade)")
    assert read_column(import_path, "Last modified (grade)").items() <= dates.items()


def test_up_to_date_rows_are_omitted(term):
    grade_sample(term, "individual")
    import_path = term.output_directory / "gradebook.csv"
    worksheet = term.root / "imported.csv"
    worksheet.write_bytes(import_path.read_bytes().replace(b"<br>", b""))  # As in individual_graded.csv.
    term.rebuild_reports("--lessons", 2, "--gradebook", worksheet)
    assert read_csv_rows(import_path) == []
    assert "up to date in Moodle: 7 students" in term.output


def test_edited_automatic_comment_is_kept_if_score_is_unchanged(term):
    grade_sample(term, "individual")
    term.rebuild_reports("--lessons", 2, "--gradebook", SAMPLES / "individual_graded.csv")
    assert "e" not in read_column(term.output_directory / "gradebook.csv", "Grade")
    assert "छात्र कि (100.00" not in term.output


def test_cleared_worksheet_grade_is_replaced(term):
    grade_sample(term, "individual")
    assert regrade_with_override(term, edit_worksheet(term, "individual_graded.csv", "a", {"Grade": ""}))["a"] == "62.5"


@pytest.mark.parametrize(
    ("cells", "reason"), [({"Grade": "0.00"}, "graded in Moodle"), ({"Grade can be changed": "No"}, "locked")]
)
def test_first_import_omits_graded_or_locked_row(term, cells, reason):
    term.grade(SAMPLES / "individual.zip", "--gradebook", edit_worksheet(term, "individual.csv", "a", cells))
    assert read_column(term.output_directory / "gradebook.csv", "Grade").keys() == SCORES.keys() - {"a"}
    assert any(reason in line and "Student A" in line for line in term.output.splitlines())
