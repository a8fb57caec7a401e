"""Time the cells and the checks of each lesson in a real kernel."""

import json
from datetime import datetime
from pathlib import Path
from statistics import median

import nbformat
from nbclient import NotebookClient

from benchmarks.timed_checks import get_exercise_type
from benchmarks.timing import print_result
from linreg.authoring import Model
from tests.support.generated_class import COURSE

SETUP_CELL = "import json; from benchmarks import timed_checks; timed_checks.patch_check(globals(), corrupt_answers={})"
REPORT_CELL = "print(json.dumps(timed_checks.milliseconds_by_exercise))"


def run_benchmark(_directory: Path) -> None:
    """Print each lesson's cell times, and its slowest checks on correct and on wrong answers."""
    for number, lesson_path in COURSE.lessons.items():
        cells = _execute_lesson(lesson_path)
        durations = list(map(_get_cell_seconds, cells))
        slowest_seconds = max(_get_cell_seconds(cell) for cell in cells[1:] if "= race(" not in cell.source)
        print_result(
            f"lesson {number}",
            f"all cells {sum(durations):.1f} s, imports {durations[0]:.1f} s, slowest other {slowest_seconds:.2f} s",
        )
        for label, corrupt_answers in (("right", False), ("wrong", True)):
            runs = [_time_checks(lesson_path, corrupt_answers) for _ in range(3)]
            medians = {name: median(run[name] for run in runs) for name in runs[0]}
            # A model's check fits the model, so it is reported separately.
            model_medians = {
                name: medians.pop(name) for name in list(medians) if get_exercise_type(COURSE.exercises[name]) is Model
            }
            slowest_checks = [_format_slowest_check(group) for group in (medians, model_medians) if group]
            print_result(f"  slowest {label} check", "; ".join(slowest_checks))


def _time_checks(lesson_path: Path, corrupt_answers: bool) -> dict[str, float]:
    """Return the milliseconds of each exercise's first check in one run of `lesson_path`."""
    cells = _execute_lesson(lesson_path, SETUP_CELL.format(corrupt_answers), REPORT_CELL)
    return json.loads(cells[-1].outputs[0].text)


def _execute_lesson(lesson_path: Path, first_source: str = "", last_source: str = "") -> list[nbformat.NotebookNode]:
    """Run `lesson_path` between `first_source` and `last_source` in a new kernel, and return the code cells."""
    notebook = nbformat.read(lesson_path, as_version=4)
    notebook.cells = [nbformat.v4.new_code_cell(first_source), *notebook.cells, nbformat.v4.new_code_cell(last_source)]
    NotebookClient(notebook, resources={"metadata": {"path": lesson_path.parent}}).execute()
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source]


def _format_slowest_check(milliseconds: dict[str, float]) -> str:
    name = max(milliseconds, key=milliseconds.__getitem__)
    return f"{milliseconds[name]:.0f} ms, {name}"


def _get_cell_seconds(cell: nbformat.NotebookNode) -> float:
    timestamps = cell.metadata.execution
    start, end = (datetime.fromisoformat(timestamps[f"iopub.status.{status}"]) for status in ("busy", "idle"))
    return (end - start).total_seconds()
