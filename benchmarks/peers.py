"""Time linreg, nbgrader and otter-grader on the same notebooks and the same checks, each on two cores."""

import csv
import json
import multiprocessing
import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import count, product
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from benchmarks.lower_bound import time_reference_solutions
from benchmarks.timing import CHECKOUTS, LINREG, USES_CPU_CLOCK, print_result, run_command, time_actions
from tests.support.generated_class import COURSE, ERROR_RATE, fill_lesson, generate_class


class Scenario(NamedTuple):
    """A class to generate and grade."""

    lessons: list[int]
    error_rate: float
    student_count: int  # linreg grades all of these.
    sample_size: int  # Each peer grades only this many.


CORE_COUNT = 2
SCENARIOS = {
    "lesson 2": Scenario([2], ERROR_RATE, 300, 20),
    "lesson 2, with more slips": Scenario([2], 0.6, 300, 20),
    "the whole course": Scenario(list(COURSE.lessons), ERROR_RATE, 100, 4),
}
OTTER_TEST_TEMPLATE = """\
from otter.test_files import test_case
OK_FORMAT = False
name = "{0}"
@test_case(points={1})
def test({0}):
    from linreg import check
    check({0}, "{0}")
"""

Totals = dict[str, float]  # Points by student.


def run_benchmark(directory: Path) -> None:
    """Print the comparison for each of `SCENARIOS`, working in `directory`."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORE_COUNT])
    for title, scenario in SCENARIOS.items():
        print(f" {title}")
        _run_scenario(directory / title, scenario)


def _run_scenario(directory: Path, scenario: Scenario) -> None:
    class_directory = generate_class(directory / "class", scenario.student_count, scenario.lessons, scenario.error_rate)
    seconds_per_student = _time_checkouts(directory, class_directory, scenario)
    rows = _read_rows(directory / "linreg0")
    passed = [result["status"] == "passed" for row in rows for result in row["exercises"].values()]
    print_result("answers", f"{len(passed):,}, of which {1 - mean(passed):.0%} are wrong")
    if "baseline" in CHECKOUTS:
        point_pairs = zip(_list_points(rows), _list_points(_read_rows(directory / "baseline0")), strict=True)
        print_result("scores that differ from the baseline's", str(sum(new != old for new, old in point_pairs)))
    # The peers give no partial credit.
    expected_totals = {
        row["student"]: sum(result["points"] for result in row["exercises"].values() if result["status"] == "passed")
        for row in rows
    }
    sample = sorted(class_directory.iterdir())[: scenario.sample_size]
    peers: dict[str, Callable[[Path, list[Path]], tuple[float, Totals]]]
    peers = {"nbgrader": partial(_time_nbgrader, scenario)}
    if scenario.lessons == [2]:
        peers["otter-grader"] = _time_otter
    for name, time_peer in peers.items():
        total_seconds, peer_totals = time_peer(directory / name, sample)
        peer_seconds = total_seconds / scenario.sample_size
        match_count = sum(expected_totals[student] == total for student, total in peer_totals.items())
        ratios = ", ".join(
            f"{peer_seconds / seconds:.0f} times {checkout}" for checkout, seconds in seconds_per_student.items()
        )
        print_result(
            f"{name}, {scenario.sample_size} students", f"{peer_seconds:.2f} s each, {ratios}; {match_count} agree"
        )


def _time_checkouts(directory: Path, class_directory: Path, scenario: Scenario) -> dict[str, float]:
    """Print and return the seconds per student that each of `CHECKOUTS` takes to grade `class_directory`.

    The results of a checkout's first run are in `directory`, under its name followed by 0.
    """
    run_numbers = {name: count() for name in CHECKOUTS}

    def grade_class(name: str) -> None:
        output_directory = directory / f"{name}{next(run_numbers[name])}"
        run_command(*LINREG, "grade", class_directory, "--out", output_directory, "--seed", 1, cwd=CHECKOUTS[name])

    repeats = 3 if len(scenario.lessons) == 1 else 1
    durations = time_actions(*(partial(grade_class, name) for name in CHECKOUTS), repeats=repeats)
    seconds_per_student = {
        name: seconds / scenario.student_count for name, seconds in zip(CHECKOUTS, durations, strict=True)
    }
    with threadpool_limits(1):
        lower_bound = time_reference_solutions(scenario.lessons) / (1 if USES_CPU_CLOCK else CORE_COUNT)
    print_result("the answers' own code", f"{1000 * lower_bound:.1f} ms each")
    for name, seconds in seconds_per_student.items():
        print_result(
            f"{name}, {scenario.student_count} students",
            f"{1000 * seconds:.1f} ms each, {seconds / lower_bound:.2f} times that",
        )
    return seconds_per_student


def _read_rows(output_directory: Path) -> list[dict[str, Any]]:
    return json.loads((output_directory / "results.json").read_bytes())["students"]


def _list_points(rows: list[dict[str, Any]]) -> list[float | None]:
    return [result["points"] for row in rows for result in row["exercises"].values()]


def _time_nbgrader(scenario: Scenario, directory: Path, sample: list[Path]) -> tuple[float, Totals]:
    """Grade the students in `sample` with nbgrader, and return the seconds taken and their totals."""
    run_nbgrader = partial(run_command, sys.executable, "-m", "nbgrader", cwd=directory)
    run_command(*LINREG, "export-nbgrader", directory)
    assignments = [f"lesson{lesson}" for lesson in scenario.lessons]
    for assignment in assignments:
        run_nbgrader("generate_assignment", assignment)
        (source_path,) = (directory / "source" / assignment).glob("*.ipynb")  # Its cells have nbgrader's metadata.
        for index, student in enumerate(sample):
            path = directory / "submitted" / student.name / assignment / source_path.name
            path.parent.mkdir(parents=True)
            path.write_bytes(fill_lesson(source_path, index, scenario.error_rate))

    def grade_sample() -> None:
        for assignment, subcommand in product(assignments, ("autograde", "generate_feedback")):
            # One process grades the even-numbered students, and another the odd-numbered.
            with ThreadPoolExecutor() as pool:
                futures = [
                    pool.submit(run_nbgrader, subcommand, assignment, "--student", pattern)
                    for pattern in ("*[02468]", "*[13579]")
                ]
            for future in futures:
                future.result()
        run_nbgrader("export")

    (seconds,) = time_actions(grade_sample, repeats=1)
    with open(directory / "grades.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    names = [student.name for student in sample]
    return seconds, {name: sum(float(row["score"]) for row in rows if row["student_id"] == name) for name in names}


def _time_otter(directory: Path, sample: list[Path]) -> tuple[float, Totals]:
    """Grade the students in `sample` on lesson 2 with otter-grader, and return the seconds taken and their totals."""
    (directory / "tests").mkdir(parents=True)
    for name, exercise in COURSE.exercises.items():
        if exercise.lesson == 2 and exercise.points:
            (directory / f"tests/{name}.py").write_text(OTTER_TEST_TEMPLATE.format(name, exercise.points))
    shutil.copytree(COURSE.data_directory, directory / "data")
    helper_names = [Path(shutil.copy(helper, directory)).name for helper in COURSE.helpers]
    run_command(sys.executable, "-m", "otter", "generate", "data", *helper_names, cwd=directory)
    totals: Totals = {}

    def grade_sample() -> None:
        with ProcessPoolExecutor(CORE_COUNT, multiprocessing.get_context("spawn")) as pool:
            points = pool.map(partial(_grade_with_otter, directory / "autograder.zip"), sample)
            totals.update(zip((student.name for student in sample), points, strict=True))

    (seconds,) = time_actions(grade_sample, repeats=1)
    return seconds, totals


def _grade_with_otter(autograder_path: Path, student_directory: Path) -> float:
    from otter.api import grade_submission

    return grade_submission(str(next(student_directory.iterdir())), str(autograder_path), quiet=True).total
