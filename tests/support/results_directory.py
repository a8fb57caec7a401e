"""Run `linreg grade` on one output directory, and read and edit its files as an instructor would."""

import csv
import json
import shlex

from linreg.cli import main
from tests.support.lessons import get_solution
from tests.support.submissions import (
    NUMPY_IMPORT,
    build_grade_arguments,
    build_notebook,
    grade_path,
    read_csv_rows,
    write_directory,
    write_zip,
)

LESSON_1_NOTEBOOK = build_notebook(get_solution("line_through_points"))  # 2 points.
LESSON_3_NOTEBOOK = build_notebook(NUMPY_IMPORT, get_solution("take_step"))  # 2 points.


class ResultsDirectory:
    """An output directory under `root`. `output` holds what the last command printed."""

    def __init__(self, root, capsys):
        self.root = root
        self.output_directory = root / "marks"
        self._capsys = capsys
        self._upload_count = 0

    def add_upload(self, files, *options, zipped=False):
        """Write `files` to a new directory or zip, grade it, and return each student's total."""
        self._upload_count += 1
        path = self.root / f"upload {self._upload_count}"
        self.last_upload = write_zip(path.with_suffix(".zip"), files) if zipped else write_directory(path, files)
        return self.grade(self.last_upload, *options)

    def grade(self, path, *options):
        """Grade `path`, and return each student's total."""
        grade_path(path, self.output_directory, *options)
        self.output = self._capsys.readouterr().out
        return self.totals

    def rebuild_reports(self, *options):
        """Run `linreg grade` with no path, and return each student's total."""
        assert main(["grade", "--out", str(self.output_directory), *map(str, options)]) == 0
        self.output = self._capsys.readouterr().out
        return self.totals

    def assert_rejected(self, *arguments):
        """Assert that a run with `arguments` fails and changes no file. Return its error message."""
        files_before = self.read_files()
        assert main(["grade", *map(str, arguments), "--out", str(self.output_directory)]) == 1
        assert self.read_files() == files_before
        return self._capsys.readouterr().err

    def list_commands(self, path, *options):
        """Return the commands that a rejected run prints, each without the program's name."""
        files_before = self.read_files()
        assert main(build_grade_arguments(path, self.output_directory, *options)) == 1
        assert self.read_files() == files_before
        self.output = self._capsys.readouterr().err
        return [shlex.split(line)[1:] for line in self.output.splitlines() if line.startswith("    linreg grade ")]

    def run_command(self, command):
        """Run the argument list `command`, and return each student's total."""
        assert main(command) == 0
        self.output = self._capsys.readouterr().out
        return self.totals

    def read_files(self):
        """Return the content of each file that is not hidden, by path."""
        return {path: path.read_bytes() for path in self.output_directory.rglob("[!.]*") if path.is_file()}

    def take_snapshot(self):
        """Return the content of each file, with results.json decoded so that 4 and 4.0 compare equal."""
        return self.read_files() | {self.output_directory / "results.json": self.results}

    @property
    def results(self):
        """The decoded results.json."""
        return json.loads((self.output_directory / "results.json").read_bytes())

    @property
    def totals(self):
        """Each student's total in results.json."""
        return {row["student"]: row["total"] for row in self.results["students"]}

    @property
    def sheet(self):
        """The rows of grades.csv, by student."""
        return {row["student"]: row for row in read_csv_rows(self.output_directory / "grades.csv")}

    def save_sheet(self, rows, separator=","):
        """Overwrite grades.csv with `rows`, each a dict of cells by title."""
        with open(self.output_directory / "grades.csv", "w", newline="", encoding="utf-8") as file:
            titles = dict.fromkeys(title for row in rows for title in row)
            writer = csv.DictWriter(file, list(titles), delimiter=separator)
            writer.writeheader()
            writer.writerows(rows)

    def edit_row(self, label, /, **cells):
        """Set `cells` in the row of grades.csv whose student is `label`."""
        sheet = self.sheet
        sheet[label] |= cells
        self.save_sheet(list(sheet.values()))

    def write_policy(self, text):
        """Overwrite term.toml with `text`."""
        (self.output_directory / "term.toml").write_text(text, encoding="utf-8")

    def read_page(self, student):
        """Return the HTML of the feedback page of `student`."""
        return (self.output_directory / f"feedback/{student}.html").read_text(encoding="utf-8")
