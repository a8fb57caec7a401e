"""Build submissions, and grade them through the command line."""

import csv
import io
import json
import zipfile

import pytest

from linreg.cli import main
from linreg.sandbox.config import is_sandbox_available

COST_SOURCE = "def compute_cost(x, y, w, b):\n    return np.mean((w * x + b - y) ** 2) / 2\n"
GRADIENT_SOURCE = "def compute_gradient(x, y, w, b):\n    r = w * x + b - y\n    return np.mean(r * x), np.mean(r)\n"
WRONG_COST_SOURCE = COST_SOURCE.replace(" / 2", "")
NUMPY_IMPORT = "import numpy as np\n"

requires_sandbox = pytest.mark.skipif(not is_sandbox_available(), reason="this system has no Landlock and seccomp")


def build_notebook(*sources):
    """Return a serialised notebook with a code cell for each of `sources`. A dict is used as a complete cell."""
    cells = [
        source if isinstance(source, dict) else {"cell_type": "code", "source": source, "metadata": {}, "outputs": []}
        for source in sources
    ]
    return json.dumps({"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": cells}).encode()


CORRECT_NOTEBOOK = build_notebook(NUMPY_IMPORT, COST_SOURCE, GRADIENT_SOURCE)  # 8 points.
HALF_CORRECT_NOTEBOOK = build_notebook(NUMPY_IMPORT, WRONG_COST_SOURCE, GRADIENT_SOURCE)  # 4 points.


def write_directory(path, files):
    """Write `files`, a dict of contents by relative path, under `path`. A name that ends in / is a directory."""
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (path / name).mkdir()
            continue
        (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_zip(path, files):
    """Write `files`, a dict of contents by entry name, to the zip `path`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path


def build_zip_bytes(files):
    """Return the bytes of a zip that contains `files`."""
    return write_zip(io.BytesIO(), files).getvalue()


def read_files(directory, pattern="*"):
    """Return the content of each file under `directory` that matches `pattern`, by relative path."""
    return {path.relative_to(directory): path.read_bytes() for path in directory.rglob(pattern) if path.is_file()}


def build_grade_arguments(path, output_directory, *options):
    """Return the command-line arguments that grade `path`, in the sandbox if this system has one."""
    sandbox_options = [] if is_sandbox_available() else ["--no-sandbox"]
    return ["grade", str(path), *map(str, options), "--out", str(output_directory), *sandbox_options]


def grade_path(path, output_directory, *options):
    """Grade `path`, and return each student's row of results.json by name."""
    assert main(build_grade_arguments(path, output_directory, *options)) == 0
    rows = json.loads((output_directory / "results.json").read_bytes())["students"]
    return {row["student"]: row for row in rows}


def get_totals(rows):
    """Return each student's total in `rows`, which `grade_path` returned."""
    return {student: row["total"] for student, row in rows.items()}


def read_csv_rows(path, separator=","):
    """Return the rows of the CSV file `path` as dicts."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))
