"""Which lessons and exercises a class is graded on, and which of a student's answers counts."""

import os

import pytest

from linreg.cli import main
from tests.support.generated_class import fill_lesson
from tests.support.lessons import LESSONS, get_solution, get_source, list_cells
from tests.support.results_directory import LESSON_1_NOTEBOOK, LESSON_3_NOTEBOOK
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    COST_SOURCE,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    WRONG_COST_SOURCE,
    build_grade_arguments,
    build_notebook,
    get_totals,
    grade_path,
    write_directory,
)

pytestmark = pytest.mark.slow

LESSON_7_SOURCES = [NUMPY_IMPORT, *map(get_solution, ("one_hot", "typical_miss", "ridge_fit", "middle_interval"))]


def build_title_cell(lesson):
    return {"cell_type": "markdown", "source": get_source(list_cells(lesson, "markdown")[0])}


def collect_max_points(rows):
    return {row["out_of"] for row in rows.values()}


@pytest.mark.parametrize("class_size", [2, 3, 11])
def test_lesson_attempted_by_one_student_is_not_counted(tmp_path, capsys, class_size):
    files = {f"s{index}/a.ipynb": build_notebook(*LESSON_7_SOURCES) for index in range(class_size)} | {
        "s0/b.ipynb": LESSON_1_NOTEBOOK
    }
    directory = write_directory(tmp_path / "class", files)
    assert collect_max_points(grade_path(directory, tmp_path / "out")) == {10}
    assert f"Lesson 1 is left out: 1 of {class_size} attempted it" in capsys.readouterr().out
    assert grade_path(directory, tmp_path / "out", "--lessons", "1,7")["s0"]["total"] == 12


@pytest.mark.parametrize("title_cells", [[], [build_title_cell(7)]])
def test_copied_helper_does_not_count_its_lesson(tmp_path, title_cells):
    directory = write_directory(
        tmp_path / "class",
        {"a.ipynb": build_notebook(*title_cells, get_solution("add_ones_column"), *LESSON_7_SOURCES)},
    )
    (row,) = grade_path(directory, tmp_path / "out").values()
    assert (row["total"], row["out_of"], row["attention"]) == (10, 10, "")


def test_exercise_in_no_submission_is_omitted_and_reported(tmp_path, capsys):
    directory = write_directory(
        tmp_path / "class", {"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": build_notebook(NUMPY_IMPORT, COST_SOURCE)}
    )
    assert collect_max_points(grade_path(directory, tmp_path / "out")) == {8}
    assert "nobody's file has them: compute_residuals, plot_cost_against_slope, " in capsys.readouterr().out
    assert collect_max_points(grade_path(directory, tmp_path / "out", "--lessons", 2)) == {19}


def test_lessons_without_majority_are_rejected_as_ambiguous(tmp_path, capsys):
    directory = write_directory(tmp_path / "class", {"a/x.ipynb": CORRECT_NOTEBOOK, "b/x.ipynb": LESSON_1_NOTEBOOK})
    assert main(build_grade_arguments(directory, tmp_path / "out", "--layout", "folders")) == 1
    assert "lesson 1 by 1 of 2, lesson 2 by 1 of 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    "copied_files",
    [
        {
            LESSONS[3].name: build_notebook(
                NUMPY_IMPORT, WRONG_COST_SOURCE, get_solution("compute_gradient"), get_solution("take_step")
            )
        },
        {"next.ipynb": build_notebook(build_title_cell(3), NUMPY_IMPORT, WRONG_COST_SOURCE)},
        {"next.ipynb": build_notebook(NUMPY_IMPORT, WRONG_COST_SOURCE, get_solution("take_step"))},
    ],
)
def test_answer_in_lesson_notebook_outranks_later_copy(tmp_path, copied_files):
    directory = write_directory(
        tmp_path / "s", {LESSONS[2].name: build_notebook(NUMPY_IMPORT, COST_SOURCE), **copied_files}
    )
    os.utime(directory / LESSONS[2].name, (1e9, 1e9))
    rows = grade_path(directory, tmp_path / "out", "--lessons", 2, "--layout", "one")
    assert rows["s"]["exercises"]["compute_cost"]["points"] == 4


def test_latest_file_counts_or_best_if_times_are_equal(tmp_path):
    files = {
        f"{student}/{name}": notebook
        for student in "st"
        for name, notebook in (("lab.ipynb", CORRECT_NOTEBOOK), ("lab_v2.ipynb", HALF_CORRECT_NOTEBOOK))
    }
    directory = write_directory(tmp_path / "class", files)
    for name in files:
        os.utime(directory / name, (1e9, 1e9))
    os.utime(directory / "s/lab_v2.ipynb", (1e9, 1e9 + 60))
    rows = grade_path(directory, tmp_path / "out")
    assert get_totals(rows) == {"s": 4, "t": 8}
    assert rows["s"]["attention"] == "lab_v2.ipynb counts, and not lab.ipynb."


def test_unreadable_file_blanks_only_exercises_it_may_contain(tmp_path):
    files = {
        "s/lab.ipynb": HALF_CORRECT_NOTEBOOK,
        "s/lab_v2.ipynb": CORRECT_NOTEBOOK[:50],
        f"t/{LESSONS[1].name}": b"{",
        f"t/{LESSONS[2].name}": fill_lesson(LESSONS[2], 0),
    }
    rows = grade_path(write_directory(tmp_path / "class", files), tmp_path / "out")
    points = {name: score["points"] for name, score in rows["s"]["exercises"].items()}
    assert points.pop("compute_gradient") == 4
    assert set(points.values()) == {None}
    assert rows["t"]["total"] is not None


def test_lesson_notebook_outranks_later_scratch_file(tmp_path):
    directory = write_directory(
        tmp_path / "class",
        {
            f"s/{LESSONS[2].name}": CORRECT_NOTEBOOK,
            "s/scratch.py": WRONG_COST_SOURCE,
            "t/lab.ipynb": HALF_CORRECT_NOTEBOOK,
        },
    )
    os.utime(directory / "s" / LESSONS[2].name, (1e9, 1e9))
    assert get_totals(grade_path(directory, tmp_path / "out")) == {"s": 8, "t": 4}


def test_other_function_checked_under_exercise_name_is_flagged(tmp_path):
    cells = NUMPY_IMPORT, WRONG_COST_SOURCE, COST_SOURCE.replace("compute", "my"), 'check(my_cost, "compute_cost")'
    directory = write_directory(tmp_path / "class", {"a.ipynb": build_notebook(*cells)})
    (row,) = grade_path(directory, tmp_path / "out").values()
    assert (row["total"], row["attention"]) == (
        0,
        "compute_cost: my_cost is checked under this name, and is not what was graded.",
    )


def test_early_work_counts_when_its_section_reaches_lesson(term):
    section_1 = write_directory(term.root / "one", {f"{name}/two.ipynb": CORRECT_NOTEBOOK for name in "abcd"})
    section_2 = write_directory(
        term.root / "two",
        {f"{name}/two.ipynb": CORRECT_NOTEBOOK for name in "xyz"} | {"z/three.ipynb": LESSON_3_NOTEBOOK},
    )
    term.grade(section_1, section_2)
    term.grade(write_directory(section_1, {f"{name}/three.ipynb": LESSON_3_NOTEBOOK for name in "abcd"}))
    write_directory(section_2, {"x/three.ipynb": LESSON_3_NOTEBOOK, "y/three.ipynb": LESSON_3_NOTEBOOK})
    assert set(term.grade(section_2).values()) == {10}
