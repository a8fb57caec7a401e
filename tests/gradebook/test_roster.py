"""Reading the `--roster` file, and matching submissions to the students in it."""

import pytest

from linreg.errors import BadInput
from linreg.gradebook.identity.roster_file import read_roster
from tests.support.random_terms import build_answer, open_term
from tests.support.submissions import read_csv_rows, write_directory

ROSTER = "id,name,email\n1001,Student A,a@example.invalid\n1002,Same Name,\n1003,Same Name,\n1004,Student A B,\n"
ZERO_TOTALS = {"Student A": 0, "Same Name (1002)": 0, "Same Name (1003)": 0, "Student A B": 0}
CORRECT_ANSWER, WRONG_ANSWER = build_answer(2, True), build_answer(2, False)


@pytest.fixture
def term():
    with open_term() as term:
        yield term


def declare_roster(term, text=ROSTER):
    path = write_directory(term.root, {"roster.csv": text}) / "roster.csv"
    assert term.run_command(["grade", "--out", term.output_directory, "--roster", path]), term.output


def apply_policy(term, policy):
    (term.output_directory / "term.toml").write_text(policy)
    assert term.run_command(["grade", "--out", term.output_directory]), term.output


def list_unmatched_files(term):
    """Return the names of the files that match no student on the roster."""
    skipped_files = term.read_results()["left_out"]
    return [skipped["file"].rpartition("/")[2] for skipped in skipped_files if "roster" in skipped["reason"]]


@pytest.mark.parametrize(
    ("entry", "expected_student"),
    [
        ("lab 2 - student_a (1).py", "Student A"),
        ("A@example.invalid/x.py", "Student A"),
        ("Same Name 1003.py", "Same Name (1003)"),
        ("section/Student A B_lab2.py", "Student A B"),
        ("astudent_77_900_lab.py", "Student A"),
        ("Student A_1002_assignsubmission_file/1003.py", "Student A"),
        ("Lab_1002_attempt_2027-01-02-10-00-00_x.py", "Same Name (1002)"),
        ("Same Name.py", None),
        ("Student A 1002.py", None),
        ("10011.py", None),
    ],
)
def test_entry_is_assigned_only_to_unique_match(term, entry, expected_student):
    declare_roster(term)
    assert term.read_rows() == ZERO_TOTALS
    assert term.grade({entry: CORRECT_ANSWER}), term.output
    assert term.read_rows() == ZERO_TOTALS | ({expected_student: 4} if expected_student else {})
    assert list_unmatched_files(term) == ([] if expected_student else [entry])


@pytest.mark.parametrize("assignment_method", ["roster", "policy", "rename"])
def test_unmatched_submission_stays_late_when_assigned(term, assignment_method):
    declare_roster(term)
    assert term.grade({"1001.py": WRONG_ANSWER, "nickname.py": CORRECT_ANSWER}, "--late", directory="class")
    assert "1 submission with no student" in (term.output_directory / "class.html").read_text(encoding="utf-8")
    policy = "late_penalty = 50\n"
    if assignment_method == "roster":
        declare_roster(term, ROSTER.replace("A B,", "A B,nickname"))
    elif assignment_method == "policy":
        policy += '[same_student]\nnickname = "Student A B"'
    else:
        (term.last_upload / "nickname.py").rename(term.last_upload / "1004.py")
        assert term.grade({}, directory="class")
    apply_policy(term, policy)
    assert term.read_rows() == ZERO_TOTALS | {"Student A B": 2}
    assert list_unmatched_files(term) == []


def test_mid_term_roster_keeps_rows_and_adds_absent_students(term):
    assert term.grade({"student a.py": CORRECT_ANSWER, "visitor.py": CORRECT_ANSWER})
    declare_roster(term)
    assert term.grade({"1001.py": build_answer(3, True), "1002.py": build_answer(3, True)}, "--lessons", 3)
    assert term.read_rows() == {
        "student a": 6,
        "visitor": 4,
        "Same Name (1002)": 2,
        "Same Name (1003)": 0,
        "Student A B": 0,
    }
    assert "Not on the latest roster" in term.read_rows("attention")["visitor"]


def test_new_roster_drops_only_rows_without_work(term):
    declare_roster(term)
    assert term.grade({"1001.py": CORRECT_ANSWER})
    declare_roster(term, "id,name\n1002,Renamed\n2001,Student A")
    assert term.read_rows() == {"Student A": 4, "Same Name (1002)": 0, "Student A (2001)": 0}


def test_two_moodle_ids_never_match_one_student(term):
    declare_roster(term)
    assert term.grade({f"Student A_{number}_assignsubmission_file/x.py": CORRECT_ANSWER for number in (1, 2)})
    assert term.read_rows() == ZERO_TOTALS


def test_weekly_worksheet_distinguishes_moodle_namesakes(term):
    for lesson, numbers in ((2, (1, 2)), (3, (12, 11))):
        lines = (
            f"Participant {number},Same Name,{user}@example.invalid" for number, user in zip(numbers, "ab", strict=True)
        )
        declare_roster(term, "\n".join(["Identifier,Full name,Email address", *lines]))
        files = {
            f"Same Name_{number}_assignsubmission_file/x.py": build_answer(lesson, number == numbers[0])
            for number in numbers
        }
        assert term.grade(files), term.output
    assert term.read_rows() == {"Same Name (a@example.invalid)": 6, "Same Name (b@example.invalid)": 0}


@pytest.mark.parametrize("entry", ["Student A.py", "STAT 1001 lab.py"])
def test_resubmission_is_flagged_only_if_matched_by_name(term, entry):
    declare_roster(term)
    assert term.grade({"1001.py": WRONG_ANSWER, "1004.py": WRONG_ANSWER})
    assert term.grade({entry: CORRECT_ANSWER, "1004.py": CORRECT_ANSWER})
    assert term.read_rows() == ZERO_TOTALS | {"Student A": 4, "Student A B": 4}
    assert [name for name, text in term.read_rows("attention").items() if "name alone" in text] == ["Student A"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Autumn\n\n Name ;ID;E-mail\nS A;007;a@x.invalid\n;;\n", ("007", "S A", ["a@x.invalid"])),
        ('Student,ID,SIS User ID,Section,Lab\nPoints Possible,,,,5\n"A, S",11,007,One,', ("11", "A, S", ["007"])),
        ("LastName,FirstName,ID,Section\nA,S,11,One", ("11", "S A", [])),
        ("First name,Last name,ID number,Email address\nS,A,,a@x.invalid", ("a@x.invalid", "S A", ["a@x.invalid"])),
        ("ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Zuletzt\nTeilnehmer/in1;S A;a@x.invalid;;;9;-", ("a@x.invalid", "S A", ["a@x.invalid"])),
    ],
)  # fmt: skip
def test_read_roster_accepts_each_format(tmp_path, text, expected):
    (entry,) = read_roster(write_directory(tmp_path, {"roster.csv": text}) / "roster.csv")
    assert (entry.id, entry.name, entry.aliases) == expected


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("id,name\n1,A\n1,B", "line 3: the id '1' is on line 2 too"),
        ("id,name\n,A", "line 2: the id is empty"),
        ("id,name\n1,A, S", "line 2: 3 cells"),
        ("id,name", "no student"),
        ("number,who\n1,A", "columns id and name"),
    ],
)
def test_read_roster_invalid_table_raises_with_cause(tmp_path, text, expected_message):
    with pytest.raises(BadInput, match=expected_message):
        read_roster(write_directory(tmp_path, {"roster.csv": text}) / "roster.csv")


def test_lms_rows_match_by_roster_ids_and_names(term):
    declare_roster(term)
    lms_export = "Student,ID,SIS User ID,Section,Lab\nPoints Possible,,,,4\n"
    lms_export += '"Name, Same",1003,1002,One,\n"Name, Same",8,1003,One,\n"A, Student",9,,One,'
    path = write_directory(term.root, {"export.csv": lms_export}) / "export.csv"
    assert term.grade(
        {"1002.py": CORRECT_ANSWER, "1003.py": WRONG_ANSWER, "1001.py": CORRECT_ANSWER}, "--gradebook", path
    ), term.output
    scores = {row["ID"]: row["Lab"] for row in read_csv_rows(term.output_directory / "gradebook.csv") if row["ID"]}
    assert scores == {"1003": "4", "8": "0", "9": "4"}


@pytest.mark.parametrize(
    ("entry", "expected_student", "is_flagged"),
    [
        ("Sé Gá Lö.py", "Sé Gá Lö", False),
        ("Sé Gá.py", "Sé Gá", False),
        ("Sé Gá Lo.py", None, False),
        ("Lö, Sé Gá.py", None, False),
        ("Sé Gá L.py", "Sé Gá", True),
        ("visitor - lab 2.py", None, False),
        ("Sé Gá Lö lab 1 (3).py", "Sé Gá Lö", False),
        ("2.py", "Sé Gá Lö", False),
        ("王伟 4.py", "王伟 (4)", False),
        ("2027001李娜作业2.py", "李娜", False),
    ],
)
def test_partial_name_or_short_number_does_not_prove_match(term, entry, expected_student, is_flagged):
    declare_roster(term, "id,name\n1,Sé Gá\n2,Sé Gá Lö\n3,王伟\n4,王伟\n2027001,李娜")
    assert term.grade({entry: CORRECT_ANSWER}), term.output
    assert [name for name, total in term.read_rows().items() if total] == (
        [expected_student] if expected_student else []
    )
    assert any("Is it theirs?" in text for text in term.read_rows("attention").values()) == is_flagged


def test_alias_persists_across_lessons_and_adds_no_row(term):
    declare_roster(term)
    for lesson in (2, 3, 4):
        files = {
            f"{name}_{number}_assignsubmission_file/x.py": build_answer(lesson, True)
            for number, name in enumerate(["Student A", "Name Same", "Nickname"], lesson * 10)
        }
        assert term.grade(files)
        apply_policy(term, '[same_student]\n"Name Same" = "Same Name (1002)"\nNickname = "Student A B"')
    assert term.read_rows() == dict.fromkeys(ZERO_TOTALS, 8) | {"Same Name (1003)": 0}


def test_changed_roster_does_not_reassign_recorded_submission(term):
    declare_roster(term)
    assert term.grade({"Student A.py": CORRECT_ANSWER, "1002.py": WRONG_ANSWER}, directory="class")
    declare_roster(term, ROSTER.replace("1001,Student A", "1001,Renamed") + "1005,Student A,")
    assert term.grade({}, directory="class")
    assert term.read_rows() == ZERO_TOTALS | {"Student A (1005)": 0, "Student A": 4}
