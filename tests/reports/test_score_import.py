"""gradebook.csv posts the scores of the matched students, and nothing else."""

import pytest

from linreg.cli import main
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    HALF_CORRECT_NOTEBOOK,
    build_grade_arguments,
    grade_path,
    read_csv_rows,
    write_directory,
)

CANVAS_EXPORT = """\
Student,ID,SIS User ID,Section,Quiz (5),Lab 2 (6),Current Score
    Points Possible,,,,10.00,38.00,(read only)
"A, S",11,007,One,9.00,,90
"B, S",12,008,One,8.00,,80
"C, S",13,009,One,7.00,3.00,70
"D, S",14,010,One,6.00,,60
"""
CANVAS_DOWNLOAD = {
    "as_11_1_a.ipynb": CORRECT_NOTEBOOK,
    "bs_12_2_a.ipynb": HALF_CORRECT_NOTEBOOK,
    "cs_13_3_a.ipynb": b"",
    "es_15_4_a.ipynb": CORRECT_NOTEBOOK,
}
MOODLE_WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified (grade),Feedback comments
Participant 1,S A,Submitted,,100.00,Yes,-,Good plots
Participant 2,S A,Submitted,,100.00,Yes,-,
"""
GERMAN_WORKSHEET = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Bewertung kann geändert werden;Zuletzt geändert;Feedback
Teilnehmer/in1;S A;Abgegeben;;100,00;Ja;-;Good plots
Teilnehmer/in2;S A;Abgegeben;;100,00;Ja;-;
"""
MOODLE_DOWNLOAD = {
    "S A_1_assignsubmission_file/a.ipynb": CORRECT_NOTEBOOK,
    "S A_2_assignsubmission_file/a.ipynb": HALF_CORRECT_NOTEBOOK,
}


def grade_with_export(tmp_path, files, export_text, *options):
    """Grade `files` with `export_text` as the LMS export, and return the rows of gradebook.csv."""
    path = write_directory(tmp_path, {"export.csv": export_text}) / "export.csv"
    grade_path(
        write_directory(tmp_path / "class", files), tmp_path / "out", "--gradebook", path, "--lessons", 2, *options
    )
    assert path.read_bytes() == export_text.encode()
    return read_csv_rows(tmp_path / "out/gradebook.csv")


def get_cells(table, column, key="ID"):
    return {row[key]: row[column] for row in table if row[key]}


@pytest.mark.slow
@pytest.mark.parametrize(
    "export_text",
    [
        CANVAS_EXPORT,
        CANVAS_EXPORT.replace("Points Possible", "Puntos posibles"),
        f"\ufeffAutumn term\n\n{CANVAS_EXPORT},,,\n".replace("\n", "\r\n"),
    ],
)
def test_canvas_import_has_only_matched_rows_and_selected_column(tmp_path, capsys, export_text):
    table = grade_with_export(tmp_path, CANVAS_DOWNLOAD, export_text, "--column", "lab 2")
    assert list(table[0]) == ["Student", "ID", "SIS User ID", "Section", "Lab 2 (6)"]
    assert table[0]["Lab 2 (6)"] == "38.00"
    assert [list(row.values()) for row in table[1:]] == [
        ["A, S", "11", "007", "One", "16"],
        ["B, S", "12", "008", "One", "8"],
    ]
    output = capsys.readouterr().out
    assert "matched to no row: es" in output
    assert "matched to no work: D, S" in output
    assert "could not be graded: cs" in output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("export_text", "expected"), [(MOODLE_WORKSHEET, "42.11 21.05"), (GERMAN_WORKSHEET, "42,11 21,05")]
)
def test_moodle_import_scales_scores_and_appends_comments(tmp_path, export_text, expected):
    table = [list(row.values()) for row in grade_with_export(tmp_path, MOODLE_DOWNLOAD, export_text)]
    assert [row[3] for row in table] == expected.split()
    assert table[0][-1].startswith("Good plots<br>")
    assert "twice the cost" in table[1][-1]


@pytest.mark.slow
def test_ambiguous_name_fills_no_row(tmp_path):
    assert grade_with_export(tmp_path, {"S A.ipynb": CORRECT_NOTEBOOK}, MOODLE_WORKSHEET) == []


@pytest.mark.parametrize(
    ("export_text", "message"), [(CANVAS_EXPORT, "--column with one of 'Quiz"), ("a,b\n1,2", "neither a Canvas")]
)
def test_ambiguous_export_is_rejected_before_grading(tmp_path, capsys, export_text, message):
    write_directory(tmp_path, {"export.csv": export_text, "a.ipynb": CORRECT_NOTEBOOK})
    assert (
        main(build_grade_arguments(tmp_path / "a.ipynb", tmp_path / "out", "--gradebook", tmp_path / "export.csv")) == 1
    )
    assert message in capsys.readouterr().err


GROUP_WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 1,S A,Submitted,Team A,,19.00
Participant 2,S B,Submitted,Team A,,19.00
Participant 3,S C,Submitted,Team B,,19.00
Participant 4,S D,Submitted,Default group,,19.00
"""
GROUP_DOWNLOAD = {
    "Team A_3_assignsubmission_file/a.ipynb": CORRECT_NOTEBOOK,
    "Default group_assignsubmission_file/a.ipynb": HALF_CORRECT_NOTEBOOK,
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("export_text", "expected"),
    [
        (GROUP_WORKSHEET, {"S A": "8", "S B": "8", "S D": "4"}),
        (
            GROUP_WORKSHEET.replace(
                "Identifier,Full name,Status,Group,Grade,Maximum Grade", "ID,Name,Stand,Gruppe,Note,Bestwertung"
            ),
            {"S A": "8", "S B": "8", "S D": "4"},
        ),
        (GROUP_WORKSHEET.replace("Team", "Squad").replace("Default", "No"), {}),
        (GROUP_WORKSHEET.replace("Team B", "Team-A"), {"S D": "4"}),
    ],
)
def test_moodle_group_score_goes_only_to_members(tmp_path, export_text, expected):
    table = [list(row.values()) for row in grade_with_export(tmp_path, GROUP_DOWNLOAD, export_text)]
    assert {row[1]: row[4] for row in table} == expected


@pytest.mark.slow
def test_moodle_blind_marking_matches_by_identifier(tmp_path):
    export_text = (
        "Identifier,Status,Grade,Maximum Grade\nParticipant 1,Submitted,,19.00\nParticipant 2,Submitted,,19.00"
    )
    files = {
        "Participant_1_assignsubmission_file/a.ipynb": CORRECT_NOTEBOOK,
        "Participant_2_assignsubmission_file/a.ipynb": HALF_CORRECT_NOTEBOOK,
    }
    assert [row["Grade"] for row in grade_with_export(tmp_path, files, export_text)] == ["8", "4"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"team_11_12_900_lab.ipynb": CORRECT_NOTEBOOK}, {"12": "16"}),
        ({"owls_11_LATE_12_900_lab.ipynb": CORRECT_NOTEBOOK}, {"12": "16"}),
        ({"owls_11_12_900_lab.ipynb": CORRECT_NOTEBOOK}, {"12": "16"}),
        ({"as_11_14_900_lab.ipynb": CORRECT_NOTEBOOK}, {"11": "16"}),
    ],
)
def test_canvas_group_name_ending_in_number_matches_submitter(tmp_path, files, expected):
    assert get_cells(grade_with_export(tmp_path, files, CANVAS_EXPORT, "--column", "lab 2"), "Lab 2 (6)") == expected


@pytest.mark.slow
def test_canvas_split_names_match_and_excused_or_ungraded_are_omitted(tmp_path, capsys):
    export_text = (
        "LastName,FirstName,ID,Section,Lab\nPoints Possible,,,,19\nA,S,11,One,\nB,S,12,One,EX\nC,S,13,One,\nÉ,S,14,One,"
    )
    files = {
        "as_11_900_a.ipynb": CORRECT_NOTEBOOK,
        "bs_12_901_a.ipynb": HALF_CORRECT_NOTEBOOK,
        "cs_13_link.html": "<a>",
        "E\u0301, S.ipynb": HALF_CORRECT_NOTEBOOK,
    }
    assert get_cells(grade_with_export(tmp_path, files, export_text), "Lab") == {"11": "8", "14": "4"}
    output = capsys.readouterr().out
    assert "excused: B, S" in output
    assert "could not be graded: cs" in output


def test_older_moodle_group_prefix_matches_member(tmp_path):
    files = {"Team A-S B_2_assignsubmission_file_/a.ipynb": CORRECT_NOTEBOOK}
    assert get_cells(grade_with_export(tmp_path, files, GROUP_WORKSHEET), "Grade", key="Full name") == {"S B": "8"}


@pytest.mark.slow
def test_name_matches_in_either_order(tmp_path):
    table = grade_with_export(
        tmp_path,
        {"S A.ipynb": CORRECT_NOTEBOOK, "b_s.ipynb": HALF_CORRECT_NOTEBOOK},
        CANVAS_EXPORT,
        "--column",
        "lab 2",
    )
    assert [row["Lab 2 (6)"] for row in table[1:3]] == ["16", "8"]


def test_canvas_export_without_assignment_gets_new_column(tmp_path):
    export_text = "Student,ID,Section,Current Score\nS A,11,One,90\nS B,12,One,80"
    table = grade_with_export(tmp_path, {"sa_11_900_a.ipynb": CORRECT_NOTEBOOK}, export_text, "--column", "Lab")
    assert table == [{"Student": "S A", "ID": "11", "Section": "One", "Lab": "8"}]
