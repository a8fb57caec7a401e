"""Time two single-student cases: grading a submission with an endless loop, and the first `linreg progress`."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.timing import CHECKOUTS, LINREG, print_result, run_command, time_actions
from linreg.commands.progress import CACHE_PATH
from tests.support.generated_class import COURSE, generate_class


def run_benchmark(directory: Path) -> None:
    """Print the times of both cases for each of `CHECKOUTS`, working in `directory`."""
    _time_endless_loop(directory)
    for label, error_rate in (("right", 0.0), ("with slips", 0.25)):
        workspace = generate_class(directory / label, 1, list(COURSE.lessons), error_rate) / "s0000"
        actions = [partial(_run_uncached_progress, workspace, checkout) for checkout in CHECKOUTS.values()]
        for name, seconds in zip(CHECKOUTS, time_actions(*actions, repeats=3), strict=True):
            print_result(f"{name}: first progress, {label}", f"{seconds:.2f} s")


def _time_endless_loop(directory: Path) -> None:
    solved_lesson = COURSE.lessons[1].read_text(encoding="utf-8")
    loop_header = "    for i in range(m):"
    assert solved_lesson.count(loop_header) == 1
    endless_lesson = solved_lesson.replace(loop_header, "    while (i := 0) < m:")
    for name, content in (("right", solved_lesson), ("endless", endless_lesson)):
        (directory / f"{name}.ipynb").write_text(content, encoding="utf-8")
    output_directories = (directory / f"out{number}" for number in count())

    def grade_notebook(name: str, checkout: Path) -> None:
        run_command(*LINREG, "grade", directory / f"{name}.ipynb", "--out", next(output_directories), cwd=checkout)

    for name, checkout in CHECKOUTS.items():
        correct_seconds, endless_seconds = time_actions(
            partial(grade_notebook, "right", checkout), partial(grade_notebook, "endless", checkout), repeats=1
        )
        print_result(f"{name}: an endless loop in lesson 1", f"{endless_seconds - correct_seconds:.1f} s more")


def _run_uncached_progress(workspace: Path, checkout: Path) -> None:
    shutil.rmtree(workspace / CACHE_PATH.parent, ignore_errors=True)
    run_command(*LINREG, "progress", workspace, cwd=checkout)
