"""The files that `linreg grade` writes, and those that it must preserve."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linreg.cli import main
from linreg.gradebook.page_names import build_page_names
from linreg.reports import html_pages
from linreg.reports.grades_csv import serialize_csv
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    WRONG_COST_SOURCE,
    build_grade_arguments,
    build_notebook,
    grade_path,
    read_csv_rows,
    read_files,
    write_directory,
    write_zip,
)

MARKUP = "<script>alert(1)</script>"


def test_outputs_escape_names_and_code(tmp_path):
    markup_notebook = build_notebook(NUMPY_IMPORT, WRONG_COST_SOURCE.replace(":\n", f":  # {MARKUP}\n"))
    files = {
        "=1+1.ipynb": CORRECT_NOTEBOOK,
        "学生, 一.ipynb": markup_notebook,
        "<img src=x> #1.ipynb": HALF_CORRECT_NOTEBOOK,
        "empty.ipynb": b"",
    }
    output_directory = tmp_path / "out"
    grade_path(write_zip(tmp_path / "class.zip", files), output_directory, "--lessons", 2)
    assert (output_directory / "grades.csv").read_bytes().startswith(b"\xef\xbb\xbfstudent,")
    scores = {
        row["student"]: (row["compute_cost"], row["total"], row["out_of"])
        for row in read_csv_rows(output_directory / "grades.csv")
    }
    assert scores == {
        "'=1+1": ("4", "8", "19"),
        "学生, 一": ("0", "0", "19"),
        "<img src=x> #1": ("0", "4", "19"),
        "empty": ("", "", "19"),
    }
    feedback_page = (output_directory / "feedback/学生, 一.html").read_text(encoding="utf-8")
    class_page = (output_directory / "class.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in feedback_page
    assert "exactly twice the cost" in feedback_page
    assert "2 wrong constant" in class_page
    assert not any(tag in feedback_page + class_page for tag in ("<script>alert", "<img"))
    assert all((output_directory / unquote(link)).is_file() for link in re.findall('href="([^"#]+)', class_page))


@given(st.lists(st.text('=+-@ \t\r\n,"a1(é'), min_size=2, max_size=4))
def test_csv_cell_round_trips_and_is_never_formula(cells):
    (actual,) = csv.reader(io.StringIO(serialize_csv([cells]).decode("utf-8-sig"), newline=""))
    assert [cell.removeprefix("'") for cell in actual] == cells
    assert not any(cell.lstrip().startswith(("=", "+", "@", "-a")) for cell in actual)


@given(st.sets(st.text("aA./\\:é\u0301e\0 ", max_size=4) | st.sampled_from(["CON", "x" * 300, "a (2)"])))
def test_page_names_are_unique_and_portable(students):
    names = build_page_names(sorted(students)).values()
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(students)
    assert not any(set(name) & set("/\\:\0") or name.startswith((".", "CON.")) or len(name) > 255 for name in names)


@pytest.mark.slow
def test_rerun_preserves_edited_and_added_files(tmp_path, capsys):
    class_directory = write_directory(tmp_path / "class", {"a.ipynb": CORRECT_NOTEBOOK})
    output_directory = tmp_path / "out"
    grade_path(class_directory, output_directory)
    grade_path(class_directory, output_directory)
    assert not (output_directory / "kept").exists()
    write_directory(output_directory, {"feedback/a.html": "adjusted", "feedback/note.txt": "added", "plan.txt": "mine"})
    grade_path(class_directory, output_directory)
    assert [path.read_text() for path in (output_directory / "kept").rglob("*.*")] == ["adjusted"]
    assert [(output_directory / name).read_text() for name in ("plan.txt", "feedback/note.txt")] == ["mine", "added"]
    assert "A copy of what you edited is kept" in capsys.readouterr().out


@pytest.mark.slow
def test_crash_while_writing_keeps_previous_results(tmp_path, monkeypatch):
    class_directory = write_directory(tmp_path / "class", {"a.ipynb": CORRECT_NOTEBOOK})
    output_directory = tmp_path / "out"
    grade_path(class_directory, output_directory)
    original_files = read_files(output_directory)
    monkeypatch.setattr(html_pages, "render_feedback_page", lambda row: 1 / 0)
    write_directory(class_directory, {"a.ipynb": HALF_CORRECT_NOTEBOOK})
    with pytest.raises(ZeroDivisionError):
        main(build_grade_arguments(class_directory, output_directory))
    assert read_files(output_directory) == original_files


@pytest.mark.slow
@pytest.mark.parametrize("locked_name", ["grades.csv", "gradebook.csv", "results.json"])
def test_locked_file_leaves_results_unchanged(tmp_path, monkeypatch, capsys, locked_name):
    write_directory(tmp_path, {"class/a.ipynb": CORRECT_NOTEBOOK, "export.csv": "Student,ID,Lab\na,1,"})
    output_directory = tmp_path / "out"
    command = build_grade_arguments(tmp_path / "class", output_directory, "--gradebook", tmp_path / "export.csv")
    assert main(command) == 0
    write_directory(tmp_path, {"class/a.ipynb": HALF_CORRECT_NOTEBOOK, "out/feedback/note.txt": "mine"})
    original_files = {path: path.is_file() and path.read_bytes() for path in output_directory.rglob("*")}
    original_replace = Path.replace

    def replace_unless_locked(source, target):
        if output_directory / locked_name in (source, target):
            raise PermissionError(13, "Access is denied")
        return original_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_unless_locked)
    assert main(command) == 1
    assert f"{locked_name} cannot be replaced" in capsys.readouterr().err
    assert {path: path.is_file() and path.read_bytes() for path in output_directory.rglob("*")} == original_files
