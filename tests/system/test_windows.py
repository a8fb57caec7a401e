"""The commands and a lesson on the Windows build of Python, under Wine. `.ci/windows` sets that up."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.lessons import LESSONS
from tests.support.processes import run_checked
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    COST_SOURCE,
    GRADIENT_SOURCE,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    build_notebook,
    grade_path,
    read_csv_rows,
    write_directory,
    write_zip,
)

ROOT = Path(__file__).resolve().parents[2]
PYTHON = ROOT / ".windows/python/python.exe"
# The override selects the C library that comes with that Python, since Wine's own lacks a function that numpy calls.
WINE_VARIABLES = {"WINEPREFIX": str(ROOT / ".windows/wine"), "WINEDEBUG": "-all", "WINEDLLOVERRIDES": "ucrtbase=n,b"}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (PYTHON.exists() and shutil.which("wine")), reason="run .ci/windows first"),
]


@pytest.fixture(scope="module", autouse=True)
def wine_server():
    """A running Wine server. If the first command started it, it would keep that command's pipes open."""
    subprocess.run(
        ["wineserver", "--persistent"],
        env=os.environ | WINE_VARIABLES,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    subprocess.run(["wineboot"], env=os.environ | WINE_VARIABLES, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    yield
    subprocess.run(["wineserver", "--kill"], env=os.environ | WINE_VARIABLES)


def run_windows_python(directory, *arguments):
    """Run the Windows build of Python with `arguments` in `directory`, and return its stdout."""
    environment = os.environ | WINE_VARIABLES | {"PYTHONPATH": f"Z:{ROOT}"}
    return run_checked("wine", PYTHON, *arguments, cwd=directory, env=environment, input="")


def test_grade_gives_same_scores_as_linux(tmp_path):
    shutil.copytree(ROOT / "examples/class", tmp_path / "class")
    edge_cases = {
        "grün.ipynb": CORRECT_NOTEBOOK,
        "crashes.ipynb": build_notebook(
            NUMPY_IMPORT, COST_SOURCE.replace("return", "import os; os._exit(1) #"), GRADIENT_SOURCE
        ),
        "second look.ipynb": build_notebook(
            NUMPY_IMPORT, "from utils import *\nx0, y0 = load_data()", COST_SOURCE.replace("- y", "- y0")
        ),
        "own files/lab.ipynb": build_notebook(NUMPY_IMPORT, "%run src/tools.py", COST_SOURCE.replace("/ 2", "* half")),
        "own files/src/tools.py": "half = 0.5",
        "zipped.zip": write_zip(tmp_path / "zipped.zip", {"what?.ipynb": HALF_CORRECT_NOTEBOOK}).read_bytes(),
    }
    write_directory(tmp_path / "class", edge_cases)
    run_windows_python(tmp_path, "-m", "linreg", "grade", "class", "--out", "windows", "--no-sandbox")
    grade_path(tmp_path / "class", tmp_path / "linux")
    rows = read_csv_rows(tmp_path / "windows/grades.csv")
    assert rows == read_csv_rows(tmp_path / "linux/grades.csv")
    assert [row["total"] for row in rows if row["student"] in ("grün", "own files", "zipped")] == ["8", "4", "4"]


def test_grade_with_open_gradebook_changes_nothing(tmp_path):
    write_directory(tmp_path, {"class/a.ipynb": CORRECT_NOTEBOOK, "book.csv": "Student,ID,Lab\na,1,"})
    output_directory = tmp_path / "out"
    grade_path(tmp_path / "class", output_directory, "--gradebook", tmp_path / "book.csv")
    files_before = {path: path.is_file() and path.read_bytes() for path in output_directory.rglob("[!.]*")}
    write_directory(tmp_path, {"class/a.ipynb": HALF_CORRECT_NOTEBOOK})
    command = ["grade", "class", "--out", "out", "--gradebook", "book.csv", "--no-sandbox"]
    script = f"from linreg.cli import main; open_file = open('out/gradebook.csv'); print(main({command}))"
    assert run_windows_python(tmp_path, "-c", script).strip() == "1"
    assert {path: path.is_file() and path.read_bytes() for path in output_directory.rglob("[!.]*")} == files_before


def test_start_kernel_and_progress_work(tmp_path):
    run_windows_python(tmp_path, "-m", "linreg", "start", "--no-open")
    lesson = Path(shutil.copy(LESSONS[2], tmp_path / "my-course"))
    run_windows_python(
        lesson.parent, "-m", "nbconvert", "--execute", "--to", "notebook", "--output-dir", "..", lesson.name
    )
    outputs = [
        output
        for cell in json.loads((tmp_path / lesson.name).read_bytes())["cells"]
        for output in cell.get("outputs", [])
    ]
    assert "✓ compute_gradient" in "".join(text for output in outputs for text in output.get("text", []))
    assert sum("image/png" in output.get("data", {}) for output in outputs) >= 5
    assert "for 19 of" in run_windows_python(tmp_path, "-m", "linreg", "progress")
