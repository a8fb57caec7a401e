"""Time `linreg grade` as the class grows tenfold, on one lesson and on all, and then with one more student."""

import shutil
from pathlib import Path

from benchmarks.timing import LINREG, bind_command, measure_peak_megabytes, print_result, time_actions
from tests.support.generated_class import COURSE, generate_class


def run_benchmark(directory: Path) -> None:
    """Print the times and the peak memory for each class, which is generated in `directory`."""
    scenarios = (("lesson 2", [2], (300, 3000)), ("every lesson", list(COURSE.lessons), (30, 300)))
    for label, lessons, student_counts in scenarios:
        for student_count in student_counts:
            print_result(f"{student_count:,} on {label}", _measure_grading(directory / "run", student_count, lessons))
            shutil.rmtree(directory / "run")


def _measure_grading(directory: Path, student_count: int, lessons: list[int]) -> str:
    """Grade a new class of `student_count` students on `lessons`, and return the measurements as text."""
    class_directory = generate_class(directory / "class", student_count + 1, lessons)
    extra_submission = max(class_directory.iterdir()).rename(directory / "newcomer")
    archive = shutil.make_archive(str(class_directory), "zip", class_directory)
    grade_command = (*LINREG, "grade", "--out", directory / "out")
    inputs: dict[str, list[str | Path]]
    inputs = {"first": [archive], "again": [archive], "one more": [extra_submission], "reports": []}
    measurements = []
    for label, paths in inputs.items():
        (seconds,) = time_actions(bind_command(*grade_command, *paths), repeats=1)
        measurements.append(f"{label} {seconds:.1f} s")
    megabytes = measure_peak_megabytes(*LINREG, "grade", class_directory, "--out", directory / "other")
    return ", ".join([*measurements, f"{megabytes:.0f} MB"])
