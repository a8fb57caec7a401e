"""Render grades.csv, and serialize CSV files so that Excel opens them correctly."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from linreg._utils.text import format_points
from linreg.gradebook.summary import ClassSummary

_FORMULA_PATTERN = re.compile(r"(?!-?[\d.,]*$)\s*[-=+@＝＋－＠]|[\t\r]")


def serialize_csv(rows: Iterable[Sequence[str]], separator: str = ",") -> bytes:
    """Encode `rows` with a byte-order mark, and an apostrophe before any cell that Excel would read as a formula."""
    buffer = io.StringIO()
    escaped_rows = ([f"'{cell}" if _FORMULA_PATTERN.match(cell) else cell for cell in row] for row in rows)
    csv.writer(buffer, delimiter=separator).writerows(escaped_rows)
    return buffer.getvalue().encode("utf-8-sig", "replace")


def render_grades_csv(summary: ClassSummary) -> bytes:
    """Render grades.csv. Its `version` column tells the next run which scores the instructor's edits are based on."""
    has_ids = any(row.id for row in summary.rows)
    custom_columns = summary.gradebook.custom_columns
    id_header = ["id"] if has_ids else []
    table = [["student", *summary.rows[0].cells, "out_of", "attention", *id_header, "version", *custom_columns]]
    for row in summary.rows:
        cells = [row.name, *map(format_points, row.cells.values()), format_points(row.get_max_points())]
        cells.append(" ".join(row.flag_messages))
        if has_ids:
            cells.append(row.id)
        cells.append(str(summary.gradebook.version))
        for column in custom_columns:
            cells.append(" ".join(filter(None, (student.custom_cells.get(column) for student in row.students))))
        table.append(cells)
    return serialize_csv(table)
