"""Parse grades.csv after a spreadsheet program has saved it."""

import difflib
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from linreg.errors import BadInput
from linreg.gradebook.models import Gradebook, Student
from linreg.submissions.names import normalize_name
from linreg.tables.delimited import read_rows

MAX_SHEET_BYTES = 100_000_000

_NUMBER_PATTERN = re.compile(r"\+?(\d+[.,]?\d*|[.,]\d+)", re.ASCII)
_METADATA_COLUMNS = ("student", "out_of", "attention", "version")
_MIN_TITLE_SIMILARITY = 0.8  # The difflib ratio at which a title is treated as a misspelling of a missing column.
_MAX_VERSION = 10**9  # A larger number in the version column is a typing error.


class SheetRow(NamedTuple):
    """One row of grades.csv, with its cells by column."""

    number: int
    cells: dict[str, str]  # In the columns that the grader writes.
    custom_cells: dict[str, str]  # In the columns that the instructor added.


class InvalidCellError(Exception):
    """A cell of grades.csv whose value cannot be used."""

    def __init__(self, column: str, message: str) -> None:
        super().__init__(f"column {column}: {message}")


def read_sheet(path: Path, gradebook: Gradebook) -> tuple[list[str], list[SheetRow]]:
    """Return the titles of the custom columns in the sheet at `path`, and the rows below its header."""
    header, body = _read_table(path)
    standard_titles = _list_standard_titles(gradebook)
    titles_by_key = {normalize_name(title): title for title in standard_titles}
    missing_titles = [title for key, title in titles_by_key.items() if key not in map(normalize_name, header)]
    standard_indices: dict[str, int] = {}
    custom_indices: dict[str, int] = {}
    for index, title in enumerate(header):
        if not (title or any(cells[index] for cells in body.values())):
            continue
        key = normalize_name(title)
        if key in titles_by_key and (title in titles_by_key or title not in gradebook.custom_columns):
            indices, column = standard_indices, titles_by_key[key]
        else:
            _validate_custom_title(title, missing_titles, gradebook, path)
            indices, column = custom_indices, unescape_formula(title) or f"column {index + 1}"
        if column in indices:
            raise BadInput(f"{path} has two columns named {title!r}. Rename one.")
        indices[column] = index
    return list(custom_indices), [
        SheetRow(
            number,
            {column: cells[index] for column, index in standard_indices.items()},
            {column: cells[index] for column, index in custom_indices.items()},
        )
        for number, cells in body.items()
    ]


def read_sheet_version(path: Path) -> int:
    """Return the highest number in the version column of the sheet at `path`, or 0 if none can be read."""
    try:
        header, body = _read_table(path)
        index = list(map(normalize_name, header)).index("version")
    except (OSError, ValueError):
        return 0
    versions = [0]
    for cells in body.values():
        with suppress(InvalidCellError):
            version = parse_points(cells[index], "version")
            if version and version <= _MAX_VERSION:
                versions.append(int(version))
    return max(versions)


def _read_table(path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """Return the header of the sheet at `path`, and the rows below it by line number, padded to one width."""
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise BadInput(f"{path} is over the limit of {MAX_SHEET_BYTES // 10**6} MB.")
    _, rows = read_rows(path)
    header_index = next(
        (index for index, row in enumerate(rows) if len(row.cells) > 1 and "student" in map(normalize_name, row.cells)),
        None,
    )
    if header_index is None:
        raise BadInput(f"{path} has no column named student. Restore that column, or delete the file to regenerate it.")
    header, *body = rows[header_index:]
    width = max(len(row.cells) for row in (header, *body))

    def pad_cells(cells: list[str]) -> list[str]:
        return [cell.strip() for cell in cells] + [""] * (width - len(cells))

    return pad_cells(header.cells), {row.line: pad_cells(row.cells) for row in body}


def _list_standard_titles(gradebook: Gradebook) -> list[str]:
    """Return the titles of the columns that the grader last wrote."""
    titles = list(_METADATA_COLUMNS)
    if any(
        student.roster_entry or any(submission.submitter.id for submission in student.submissions)
        for student in gradebook.students
    ):
        titles.append("id")
    first_row = next(iter(gradebook.written_rows.values()))
    return [*titles, *first_row.cells]


def _validate_custom_title(title: str, missing_titles: list[str], gradebook: Gradebook, path: Path) -> None:
    """Raise BadInput if `title` is reserved for a score column, or looks like a misspelling of a missing column."""
    if title in gradebook.exercises or re.fullmatch(r"lesson \d+", normalize_name(title)):
        raise BadInput(f"{path} has a column {title!r}, which the class is not graded on yet. Rename or delete it.")
    if matches := difflib.get_close_matches(title.casefold(), missing_titles, n=1, cutoff=_MIN_TITLE_SIMILARITY):
        raise BadInput(f"{path} has a column {title!r}, and none named {matches[0]}. Restore its title.")


class StudentLookup:
    """An index of students by label that tolerates the changes that a spreadsheet makes to text."""

    def __init__(self, students: list[Student]) -> None:
        self._by_label = {student.label: student for student in students}
        self._by_normalized_label = defaultdict(list)
        for student in students:
            self._by_normalized_label[self._normalize_label(student.label)].append(student)

    @staticmethod
    def _normalize_label(label: str) -> str:
        return normalize_name(label).lstrip("0")  # A spreadsheet converts 007 to the number 7.

    def find_student(self, label: str) -> Student:
        """Return the student with `label`. Raise InvalidCellError unless exactly one matches."""
        if not label:
            raise InvalidCellError("student", "it is empty. Restore the name, or delete the row.")
        if student := self._by_label.get(label) or self._by_label.get(unescape_formula(label)):
            return student
        matches = self._by_normalized_label[self._normalize_label(label)]
        if len(matches) != 1:
            raise InvalidCellError(
                "student", f"{label!r} is not a student of this term. Restore the name, or delete the row."
            )
        return matches[0]


def unescape_formula(text: str) -> str:
    """Return `text` without the leading apostrophe that kept a spreadsheet from evaluating it as a formula."""
    return re.sub(r"^'(?=\s*[-=+@＝＋－＠])", "", text)


def parse_points(text: str, column: str) -> float | None:
    """Return the non-negative number in `text`, or None if it is blank. An error names `column`."""
    if not text:
        return None
    if not _NUMBER_PATTERN.fullmatch(text):
        raise InvalidCellError(column, f"expected a non-negative number, got {text!r}. Put notes in a separate column.")
    return round(float(text.replace(",", ".")), 2)
