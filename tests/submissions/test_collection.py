"""Each supported layout is detected, and every file is assigned to the correct student or skipped with a reason."""

import re
import struct
import zipfile
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linreg import submissions
from linreg.cli import main
from linreg.errors import BadInput
from linreg.submissions.collection import find_submissions
from linreg.submissions.directories import DirectoryReader
from linreg.submissions.files import MAX_FILE_BYTES
from linreg.submissions.lms_names import parse_moodle_names
from tests.support.lessons import COURSE, LESSONS, find_solution_cell
from tests.support.results_directory import LESSON_1_NOTEBOOK
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    build_grade_arguments,
    build_notebook,
    build_zip_bytes,
    get_totals,
    grade_path,
    write_directory,
    write_zip,
)

STUDENT_ZIP = build_zip_bytes({"my-course/work.ipynb": CORRECT_NOTEBOOK})
CANVAS_FILES = {"sa_11_900_lab.ipynb": CORRECT_NOTEBOOK, "sb_12_901_lab.ipynb": HALF_CORRECT_NOTEBOOK}
GRADESCOPE_METADATA = """---
submission_1:
  :submitters:
  - :name: S A
    :sid: 007
    :email: a@example.invalid
  :created_at: 2027-01-02 10:00:00.000000000 Z
submission_2:
  :submitters:
  - :name: S B
    :sid:
    :email: b@example.invalid
  - :name: S C
    :sid: '9'
    :email: c@example.invalid
"""


# The files in each layout, and the expected total of each student.
# fmt: off
LAYOUTS = {
    "flat": ({"s1.ipynb": CORRECT_NOTEBOOK, "s.2.IPYNB": HALF_CORRECT_NOTEBOOK, "notes.txt": "hi"}, {"s1": 8, "s.2": 4}),
    "directories": ({"s1/Untitled.ipynb": CORRECT_NOTEBOOK, "s2/deep/er/Untitled.ipynb": HALF_CORRECT_NOTEBOOK}, {"s1": 8, "s2": 4}),
    "wrapped": ({"week 2/s1.ipynb": CORRECT_NOTEBOOK, "week 2/s2.ipynb": HALF_CORRECT_NOTEBOOK}, {"s1": 8, "s2": 4}),
    "generated files": ({"s1.ipynb": CORRECT_NOTEBOOK, ".ipynb_checkpoints/s1-checkpoint.ipynb": HALF_CORRECT_NOTEBOOK, "__MACOSX/._s1.ipynb": "x",
                 "s3/a.ipynb": CORRECT_NOTEBOOK, "s2/a.ipynb": HALF_CORRECT_NOTEBOOK, "s2/.ipynb_checkpoints/a-checkpoint.ipynb": CORRECT_NOTEBOOK}, {"s1": 8, "s2": 4, "s3": 8}),
    "lessons": ({"s1/a.ipynb": CORRECT_NOTEBOOK, "s1/b.ipynb": LESSON_1_NOTEBOOK, "s2/a.ipynb": HALF_CORRECT_NOTEBOOK}, {"s1": 8, "s2": 4}),
    "a zip per student": ({"s1.zip": STUDENT_ZIP, "s2.zip": b"junk", "s3.pdf": b"%PDF"}, {"s1": 8, "s2": None}),
    "numbered": ({"hw_2_1_a.ipynb": CORRECT_NOTEBOOK, "hw_2_1_b.ipynb": HALF_CORRECT_NOTEBOOK}, {"hw_2_1_a": 8, "hw_2_1_b": 4}),
    "roll numbers": ({"lab/01_s.ipynb": CORRECT_NOTEBOOK, "lab/02_t.ipynb": HALF_CORRECT_NOTEBOOK}, {"01_s": 8, "02_t": 4}),
    "one student": ({LESSONS[1].name: LESSON_1_NOTEBOOK, LESSONS[2].name: CORRECT_NOTEBOOK, "data/a.csv": "1"}, {"class": 10}),
    "canvas": ({"sa_11_900_lab.ipynb": HALF_CORRECT_NOTEBOOK, "sa_LATE_11_1000_lab-1.ipynb": CORRECT_NOTEBOOK, "sb_12_901_my_2_3_lab.ipynb": HALF_CORRECT_NOTEBOOK,
                "sb_13_902_lab.ipynb": CORRECT_NOTEBOOK}, {"sa": 8, "sb (12)": 4, "sb (13)": 8}),
    "anonymous": ({"anon_x1_900_a.ipynb": CORRECT_NOTEBOOK, "LATE_anon_x2_901_a.ipynb": HALF_CORRECT_NOTEBOOK}, {"anon_x1": 8, "anon_x2": 4}),
    "moodle": ({"S Ä_1_assignsubmission_file/a.ipynb": CORRECT_NOTEBOOK, "学生_2_assignsubmission_file_/a.ipynb": HALF_CORRECT_NOTEBOOK,
                "S Ä_3_assignsubmission_file_a.ipynb": HALF_CORRECT_NOTEBOOK}, {"S Ä (1)": 8, "学生": 4, "S Ä (3)": 4}),
    "blackboard": ({"Lab_2_s_a_attempt_2027-01-02-10-00-00_b.ipynb": CORRECT_NOTEBOOK,
                    "Lab_2_s_a_attempt_2027-01-02-10-00-00.txt": "Name",
                    "Lab_2_s_a_attempt_2027-01-03-09-00-00_a.ipynb": HALF_CORRECT_NOTEBOOK,
                    "Lab_2_t_a_attempt_2027-01-02-11-00-00_a.ipynb": CORRECT_NOTEBOOK,
                    "Lab_2_u_attempt_2027-01-02-11-00-00.txt": "Name"}, {"s_a": 4, "t_a": 8, "u": None}),
    "like canvas": ({"Lab_2_20231045_a.ipynb": CORRECT_NOTEBOOK, "Lab_2_20231046_b.ipynb": HALF_CORRECT_NOTEBOOK}, {"Lab_2_20231045_a": 8, "Lab_2_20231046_b": 4}),
    "dated": ({"a_2026_12_1_lab.ipynb": CORRECT_NOTEBOOK, "b_2026_12_2_lab.ipynb": HALF_CORRECT_NOTEBOOK}, {"a_2026_12_1_lab": 8, "b_2026_12_2_lab": 4}),
    "student numbers": ({"hw_1045.ipynb": CORRECT_NOTEBOOK, "hw_1046.ipynb": HALF_CORRECT_NOTEBOOK}, {"hw_1045": 8, "hw_1046": 4}),
    "one level down": ({"submissions/a.ipynb": CORRECT_NOTEBOOK, "submissions/b.ipynb": HALF_CORRECT_NOTEBOOK, "rubric.pdf": "%PDF"}, {"a": 8, "b": 4}),
    "a zip one level down": ({"all.zip": build_zip_bytes({"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": HALF_CORRECT_NOTEBOOK}), "notes.txt": "hi"}, {"a": 8, "b": 4}),
    "the platform's zip": ({"submissions.zip": build_zip_bytes(CANVAS_FILES), "rubric.pdf": "%PDF"}, {"sa": 8, "sb": 4}),
    "zipped and unzipped": ({"submissions.zip": build_zip_bytes(CANVAS_FILES), **CANVAS_FILES}, {"sa": 8, "sb": 4}),
    "two sections": ({"one/sa_11_900_lab.ipynb": CORRECT_NOTEBOOK, "one/sb_12_901_lab.ipynb": HALF_CORRECT_NOTEBOOK, "two/sc_13_902_lab.ipynb": HALF_CORRECT_NOTEBOOK},
                     {"sa": 8, "sb": 4, "sc": 4}),
    "canvas and one more": ({**CANVAS_FILES, "by mail.ipynb": CORRECT_NOTEBOOK, "sc_13_text.html": "<p>"}, {"sa": 8, "sb": 4, "sc": None, "by mail": 8}),
    "canvas groups": ({"team_11_42_900_lab.ipynb": CORRECT_NOTEBOOK, "team_12_43_901_lab.ipynb": HALF_CORRECT_NOTEBOOK}, {"team_11": 8, "team_12": 4}),
    "only a checkpoint": ({"a_11_901_lab-checkpoint.ipynb": CORRECT_NOTEBOOK, "b_12_902_lab.ipynb": HALF_CORRECT_NOTEBOOK}, {"a": 8, "b": 4}),
    "only generated files": ({"a/.ipynb_checkpoints/lab-checkpoint.ipynb": CORRECT_NOTEBOOK, "b/lab.ipynb": HALF_CORRECT_NOTEBOOK, "c/": ""}, {"a": None, "b": 4, "c": None}),
    "one student's directory": ({"a/a_lesson1.ipynb": LESSON_1_NOTEBOOK, "a/a_lesson2.ipynb": CORRECT_NOTEBOOK}, {"a": 10}),
    "one student's versions": ({"a/lab2.ipynb": CORRECT_NOTEBOOK, "a/lab2-Copy1.ipynb": HALF_CORRECT_NOTEBOOK}, {"a": 8}),
    "one student's project": ({"a/notebooks/lab2.ipynb": CORRECT_NOTEBOOK, "a/src/tools.py": "k = 1", "a/report.pdf": "%PDF"}, {"a": 8}),
    "reports and tools": ({"a.ipynb": CORRECT_NOTEBOOK, "a_report.pdf": "%PDF", "b.ipynb": HALF_CORRECT_NOTEBOOK, "utils.py": "k = 1", "rubric.pdf": "%PDF"},
                          {"a": 8, "b": 4}),
    "missing extensions": ({"a": CORRECT_NOTEBOOK, "b c.txt": HALF_CORRECT_NOTEBOOK, "d.py": CORRECT_NOTEBOOK}, {"a": 8, "b c": 4, "d": 8}),
    "the whole course": ({"a/course/my-course/lab.ipynb": HALF_CORRECT_NOTEBOOK, f"a/course/notebooks/{LESSONS[2].name}": build_notebook(NUMPY_IMPORT, find_solution_cell("compute_cost")),
                          "a/course/linreg/cli.py": "", "a/course/examples/class/s.ipynb": CORRECT_NOTEBOOK, "b/lab.ipynb": CORRECT_NOTEBOOK}, {"a": 4, "b": 8}),
    "stop words": ({"Thu/mywork.ipynb": CORRECT_NOTEBOOK, "Line/oppgave.ipynb": HALF_CORRECT_NOTEBOOK, "Monday/ml.ipynb": CORRECT_NOTEBOOK}, {"Thu": 8, "Line": 4, "Monday": 8}),
    "versions in directories": ({f"{name}/作业{version}.ipynb": CORRECT_NOTEBOOK for name in "ab" for version in ("", " 最终", " (1)")}, {"a": 8, "b": 8}),
    "a name like canvas's inside a directory": ({"a/hw_1_10_x.ipynb": CORRECT_NOTEBOOK, "b/x.ipynb": HALF_CORRECT_NOTEBOOK, "c/y.ipynb": HALF_CORRECT_NOTEBOOK}, {"a": 8, "b": 4, "c": 4}),
    "brightspace": ({"1-50 - S A - Oct 3, 2026 1001 AM - lab.ipynb": HALF_CORRECT_NOTEBOOK, "1-50 - S A - Oct 3, 2026 101 PM - lab.ipynb": CORRECT_NOTEBOOK,
                     "1-50 - S A - Oct 3, 2026 959 AM - lab.ipynb": HALF_CORRECT_NOTEBOOK, "2-50 - S B - Oct 3, 2026 1001 AM/a - b.ipynb": HALF_CORRECT_NOTEBOOK,
                     "3-50 - S B - 3 oct. 2026 10h01/a.ipynb": CORRECT_NOTEBOOK, "index.html": "<p>"}, {"S A": 8, "S B (2)": 4, "S B (3)": 8}),
    "moodle's feedback": ({"S_1_assignsubmission_file/a.ipynb": HALF_CORRECT_NOTEBOOK, "S_1_assignfeedback_file/a.ipynb": CORRECT_NOTEBOOK}, {"S": 4}),
    "gradescope": ({"assignment_5_export/submission_metadata.yml": GRADESCOPE_METADATA, "assignment_5_export/submission_1/a.ipynb": CORRECT_NOTEBOOK,
                    "assignment_5_export/submission_2/a.ipynb": HALF_CORRECT_NOTEBOOK}, {"S A": 8, "S B": 4, "S C": 4}),
}

# The files in each ambiguous layout, and the expected students under each of its two interpretations.
AMBIGUOUS_LAYOUTS = {
    "one id": ({"cs_101_1045_a.ipynb": CORRECT_NOTEBOOK, "cs_101_1046_b.ipynb": HALF_CORRECT_NOTEBOOK}, ["cs", "cs_101_1045_a cs_101_1046_b"]),
    "downloads": ({"lab2.ipynb": CORRECT_NOTEBOOK, "lab2(1).ipynb": HALF_CORRECT_NOTEBOOK}, ["class", "lab2 lab2(1)"]),
    "sections": ({f"{section}/{name}.ipynb": CORRECT_NOTEBOOK for section, name in ("xa", "xb", "yc", "yd")}, ["x y", "a b c d"]),
    "sections of directories": ({f"{section}/{name}/lab.ipynb": CORRECT_NOTEBOOK for section, name in ("xa", "xb", "yc")}, ["x y", "a b c"]),
    "one large directory": ({"a/x.ipynb": CORRECT_NOTEBOOK, "b/x.ipynb": HALF_CORRECT_NOTEBOOK, **{f"pile/{name}.ipynb": CORRECT_NOTEBOOK for name in "cde"}}, ["a b pile", "a b c d e"]),
    "a directory among files": ({"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": HALF_CORRECT_NOTEBOOK, "tarde/c.ipynb": CORRECT_NOTEBOOK}, ["a b tarde", "a b c"]),
    "a directory beside a download": ({**CANVAS_FILES, "tarde/c.ipynb": CORRECT_NOTEBOOK}, ["sa sb tarde", "c sa sb"]),
    "a directory per lesson": ({"1/a.ipynb": LESSON_1_NOTEBOOK, "1/b.ipynb": LESSON_1_NOTEBOOK, "2/a.ipynb": CORRECT_NOTEBOOK, "2/b.ipynb": HALF_CORRECT_NOTEBOOK}, ["1 2", "a b"]),
    "a file per lesson": ({"a_lab1.ipynb": LESSON_1_NOTEBOOK, "a_lab2.ipynb": CORRECT_NOTEBOOK, "b_lab2.ipynb": HALF_CORRECT_NOTEBOOK}, ["a b", "a_lab1 a_lab2 b_lab2"]),
    "another language": ({"aufgabe1.ipynb": LESSON_1_NOTEBOOK, "aufgabe2.ipynb": CORRECT_NOTEBOOK}, ["class", "aufgabe1 aufgabe2"]),
}
# fmt: on


# In these layouts a score depends on more than the grouping: on reading a nested zip, or on the order of the files.
LAYOUTS_GRADED_AS_ZIP = [
    "flat",
    "a zip per student",
    "a zip one level down",
    "the platform's zip",
    "zipped and unzipped",
    "canvas",
    "blackboard",
    "brightspace",
    "one student's versions",
]


def collect_submissions(path, layout=None):
    """Return the CollectionResult for `path`, in a class with no known students."""
    return find_submissions(DirectoryReader(COURSE, lambda *_: None, layout=layout), [path], path.parent / "out")


def summarize_submissions(path):
    """Return what grading uses of each submission in `path`, in a form that does not depend on `path` or on order."""
    summaries = []
    for submission in collect_submissions(path).submissions:
        files = sorted(
            (file.path, file.is_answer, file.is_notebook, file.read_error or file.read().hex(), *upload_details)
            for file, *upload_details in submission.files
        )
        identity = submission.student_name, submission.platform, submission.id, submission.origin
        batch = submission.download.removeprefix(str(path))
        summaries.append((identity, submission.name_origin, batch, files, sorted(submission.flags)))
    return sorted(summaries)


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_in_directory_gives_expected_totals(tmp_path, layout):
    files, expected = LAYOUTS[layout]
    assert get_totals(grade_path(write_directory(tmp_path / "class", files), tmp_path / "out")) == expected


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS_GRADED_AS_ZIP)
def test_layout_in_zip_gives_expected_totals(tmp_path, layout):
    files, expected = LAYOUTS[layout]
    assert get_totals(grade_path(write_zip(tmp_path / "class.zip", files), tmp_path / "out")) == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_in_zip_gives_same_submissions_as_directory(tmp_path, layout):
    files, _ = LAYOUTS[layout]
    expected = summarize_submissions(write_directory(tmp_path / "class", files))
    assert summarize_submissions(write_zip(tmp_path / "class.zip", files)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("case", AMBIGUOUS_LAYOUTS)
def test_ambiguous_layout_prints_working_command_per_interpretation(term, case):
    files, expected = AMBIGUOUS_LAYOUTS[case]
    commands = term.list_commands(write_directory(term.root / "class", files), "--lessons", "1,2", "--fresh")
    assert not term.output_directory.exists()
    assert [" ".join(term.run_command(command)) for command in commands] == expected


DIRECTORY_NAMES = st.sampled_from(
    ["a", "b", "late", "lab 2", "data", ".ipynb_checkpoints", "__MACOSX", "S_1_assignsubmission_file"]
)
STEMS = st.sampled_from(
    ["a", "b", "lab2", "lab2 (1)", "a-checkpoint", "sa_11_900_x", "sb_12_901_x", "hw_1045", "utils", "rubric"]
)
PATHS = st.builds(
    lambda directories, stem, extension: "/".join([*directories, stem + extension]),
    st.lists(DIRECTORY_NAMES, max_size=3), STEMS, st.sampled_from([".ipynb", ".ipynb", ".py", ".pdf", ".csv"]),
)  # fmt: skip


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.dictionaries(PATHS, st.sampled_from([CORRECT_NOTEBOOK, LESSON_1_NOTEBOOK, b""]), min_size=1, max_size=8),
    st.sampled_from([None] * 7 + [*submissions.LAYOUTS]),
)
def test_every_file_is_assigned_once_or_skipped_with_reason(tmp_path_factory, files, layout):
    path = write_zip(tmp_path_factory.mktemp("any") / "class.zip", files)
    try:
        result = collect_submissions(path, layout)
    except BadInput as error:
        assert re.search("may be|answer different lessons|No file in class matches|no .ipynb or .py file", str(error))
        return
    assigned_paths = [file.display_path for submission in result.submissions for file, *_ in submission.files]
    skipped_paths = [skipped_path for skipped_path, reason in result.skipped_files if reason]
    assert sorted(assigned_paths + skipped_paths) == sorted(f"{path.as_posix()}/{name}" for name in files)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("students_by_raw_name", "has_unicode_path"),
    [
        ({b"gr\x81n.ipynb": "grün", b"gr\x94n.ipynb": "grön"}, False),
        ({b"gr__n.ipynb": "学", b"gr_-n.ipynb": "生"}, True),
    ],
)
def test_zip_names_in_code_page_remain_distinct(tmp_path, students_by_raw_name, has_unicode_path):
    path = tmp_path / "class.zip"
    # zipfile writes only ASCII and UTF-8, so placeholders of the same length are replaced afterwards.
    placeholders = {name: str(index).ljust(len(name), "x") for index, name in enumerate(students_by_raw_name)}
    with zipfile.ZipFile(path, "w") as archive:
        for raw_name, student in students_by_raw_name.items():
            info = zipfile.ZipInfo(placeholders[raw_name])
            if has_unicode_path:
                field = b"\1" + struct.pack("<I", zlib.crc32(raw_name)) + f"{student}.ipynb".encode()
                info.extra = struct.pack("<HH", 0x7075, len(field)) + field
            archive.writestr(info, CORRECT_NOTEBOOK)
    for raw_name, placeholder in placeholders.items():
        path.write_bytes(path.read_bytes().replace(placeholder.encode(), raw_name))
    options = [] if has_unicode_path else ["--zip-encoding", "cp850"]
    assert get_totals(grade_path(path, tmp_path / "out", *options)) == dict.fromkeys(students_by_raw_name.values(), 8)


@pytest.mark.slow
@pytest.mark.parametrize("file_name", ["lab.ipynb", "lab.pdf"])
def test_student_directory_as_output_directory_is_rejected(tmp_path, capsys, file_name):
    path = write_directory(
        tmp_path / "class", {f"a/{file_name}": CORRECT_NOTEBOOK, "b/lab.ipynb": HALF_CORRECT_NOTEBOOK}
    )
    assert main(build_grade_arguments(path, path / "a")) == 1
    assert "--out must be a directory for the results alone" in capsys.readouterr().err
    assert grade_path(path, path / "results").keys() == grade_path(path, path / "results").keys() == {"a", "b"}


@pytest.mark.slow
def test_subdirectory_as_separate_path_is_read_separately(tmp_path):
    path = write_directory(
        tmp_path / "class", {f"{directory}/lab.ipynb": CORRECT_NOTEBOOK for directory in ("a", "b", "pile/c", "pile/d")}
    )
    assert main(build_grade_arguments(path, tmp_path / "out")) == 1
    assert grade_path(path, tmp_path / "out", path / "pile").keys() == set("abcd")


@pytest.mark.slow
def test_same_named_files_in_two_directories_get_two_rows(tmp_path):
    write_directory(tmp_path, {"monday/s.ipynb": CORRECT_NOTEBOOK, "friday/s.ipynb": HALF_CORRECT_NOTEBOOK})
    rows = grade_path(tmp_path / "monday/s.ipynb", tmp_path / "out", tmp_path / "friday")
    assert get_totals(rows) == {"s (monday)": 8, "s (friday)": 4}


def test_student_directories_as_separate_paths_get_one_row_each(tmp_path):
    write_directory(tmp_path, {f"s/{LESSONS[2].name}": CORRECT_NOTEBOOK, f"t/{LESSONS[1].name}": LESSON_1_NOTEBOOK})
    rows = grade_path(tmp_path / "s", tmp_path / "out", tmp_path / "t", "--lessons", "1,2")
    assert get_totals(rows) == {"s": 8, "t": 2}
    assert rows["t"]["attention"] == "No exercise was found for lesson 2."


@given(st.dictionaries(st.integers(1, 10**6), st.text("ab 1", min_size=1, max_size=4), min_size=1, max_size=6))
def test_parse_moodle_names_keeps_ids_distinct(names_by_id):
    entries = parse_moodle_names(
        {f"{name}_{user_id}_assignsubmission_file_1_2_a.ipynb" for user_id, name in names_by_id.items()}
    )
    assert {int(entry.id): entry.name for entry in entries.values()} == names_by_id


@pytest.mark.slow
def test_zip_entry_with_path_traversal_is_not_extracted(tmp_path):
    file_reading_notebook = build_notebook("import os", "def compute_cost(x, y, w, b): open('a')")
    # The scratch directory's parents are deleted after a run, so this path traverses to the root and into tmp_path.
    traversal_path = f"s/{'../' * 30}{tmp_path.relative_to(tmp_path.anchor).as_posix()}/escaped.txt"
    entries = {
        "s/a.ipynb": file_reading_notebook,
        traversal_path: "x",
        f"{tmp_path}/escaped.txt": "x",
        "t/a.ipynb": CORRECT_NOTEBOOK,
    }
    assert grade_path(write_zip(tmp_path / "class.zip", entries), tmp_path / "out")["t"]["total"] == 8
    assert not list(tmp_path.rglob("escaped.txt"))


@pytest.mark.parametrize(("limit", "value"), [("files.MAX_ZIP_ENTRIES", 1), ("archives.MAX_ZIP_BYTES", 100)])
def test_zip_over_limit_is_rejected_without_reading(tmp_path, monkeypatch, capsys, limit, value):
    path = write_zip(tmp_path / "class.zip", {"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": CORRECT_NOTEBOOK})
    monkeypatch.setattr(f"linreg.submissions.{limit}", value)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    assert main(build_grade_arguments(path, tmp_path / "out")) == 1
    assert "over the limit" in capsys.readouterr().err


@pytest.mark.slow
def test_notebook_over_size_limit_is_not_graded(tmp_path):
    path = write_zip(
        tmp_path / "class.zip",
        {"a.ipynb": CORRECT_NOTEBOOK + b" " * MAX_FILE_BYTES, "b.ipynb": CORRECT_NOTEBOOK},
    )
    rows = grade_path(path, tmp_path / "out")
    assert get_totals(rows) == {"a": None, "b": 8}
    assert "over the limit of 50 MB" in rows["a"]["attention"]


@pytest.mark.parametrize(
    ("files", "argument", "expected_message"),
    [
        ({}, "nowhere", "There is no file or directory"),
        ({"class/notes.txt": "hi"}, "class", "no .ipynb or .py file"),
        ({"class.zip": "junk"}, "class.zip", "cannot be used as a zip"),
        ({"a.py": "print(1)"}, "a.py", "No file attempts any of the exercises"),
        ({"a.ipynb": CORRECT_NOTEBOOK, "out": "mine"}, "a.ipynb", "--out must be a directory"),
    ],
)
def test_invalid_input_is_rejected_with_cause(tmp_path, capsys, files, argument, expected_message):
    assert main(build_grade_arguments(write_directory(tmp_path, files) / argument, tmp_path / "out")) == 1
    assert expected_message in capsys.readouterr().err
    assert not (tmp_path / "out").is_dir()
