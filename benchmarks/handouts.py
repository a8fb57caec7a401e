"""Time the grading of a class's handouts, against the same answers in the student edition."""

import json
import shutil
from pathlib import Path

from benchmarks.timing import LINREG, bind_command, print_result, time_actions
from linreg.export.handout.writer import build_handout
from tests.support.generated_class import COURSE, generate_class

STUDENT_COUNT = 100


def run_benchmark(directory: Path) -> None:
    """Generate both classes in `directory`, and print the handouts' time and its ratio to the student edition's."""
    edition_directory = generate_class(directory / "edition", STUDENT_COUNT)
    handout_directory = shutil.copytree(edition_directory, directory / "handouts")
    setup_cells = build_handout(COURSE, 2)["cells"][1:3]
    for path in handout_directory.rglob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        notebook["cells"][1:1] = setup_cells
        path.write_text(json.dumps(notebook, indent=1))
    commands = (
        bind_command(*LINREG, "grade", class_directory, "--fresh", "--out", f"{class_directory}-results")
        for class_directory in (edition_directory, handout_directory)
    )
    edition_seconds, handout_seconds = time_actions(*commands, repeats=3)
    print_result(
        f"{STUDENT_COUNT} handouts of lesson 2",
        f"{handout_seconds:.1f} s, {handout_seconds / edition_seconds:.2f} times the student edition",
    )
