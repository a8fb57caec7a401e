"""Distinguish an overridden subtotal or total from a recalculated one. A CSV file stores only a formula's result."""

from collections.abc import Collection

from linreg.gradebook.models import TOTAL_COLUMN, Cells, format_subtotal_column
from linreg.gradebook.scores import ScoreRow, sum_points


def is_recalculated_sum(row: ScoreRow, column: str, sheet_cells: Cells) -> bool:
    """Return whether the sheet's value in `column` is the sum of its parts, in `sheet_cells` or in `row`."""
    computed_sum = row.compute_cell(column)
    if computed_sum is None:
        return False
    return sheet_cells[column] in {computed_sum, *_compute_sheet_sums(row, column, sheet_cells)}


def describe_sum_ambiguity(
    row: ScoreRow, column: str, sheet_cells: Cells, present_columns: Collection[str]
) -> str | None:
    """Return how a SUM formula could have produced the sheet's value in `column`, or None if none could.

    The value must not be a recalculated sum. `present_columns` are the columns that the sheet still has.
    """
    if sheet_cells[column] in _compute_sheet_sums(row, column, sheet_cells):
        return "counts ungraded work as 0. Clear the row's sums or, to give that score, put 0 in the blanks."
    for parts in (_list_exercise_columns(row, column), _list_subtotal_columns(row, column)):
        present_parts = [part for part in parts if part in present_columns]
        if present_parts and sheet_cells[column] == _sum_cells(sheet_cells, present_parts):
            if present_parts == parts:
                return "ignores a score that you overrode. Clear the sum, or clear that override."
            return "lacks a column that you deleted. Clear the sums, and the next run restores that column."
    return None


def _compute_sheet_sums(row: ScoreRow, column: str, sheet_cells: Cells) -> set[float | None]:
    """Return the sums for `column` of the sheet's subtotals, and of its exercises with overridden subtotals applied."""

    def compute_subtotal(subtotal_column: str) -> float | None:
        override = row.overrides.get(subtotal_column)
        return override.points if override else _sum_cells(sheet_cells, _list_exercise_columns(row, subtotal_column))

    if subtotal_columns := _list_subtotal_columns(row, column):
        return {_sum_cells(sheet_cells, subtotal_columns), sum_points(map(compute_subtotal, subtotal_columns))}
    return {compute_subtotal(column)}


def _list_exercise_columns(row: ScoreRow, column: str) -> list[str]:
    return [score.exercise.name for score in row.columns[column]]


def _list_subtotal_columns(row: ScoreRow, column: str) -> list[str]:
    return list(map(format_subtotal_column, row.lessons)) if column == TOTAL_COLUMN else []


def _sum_cells(sheet_cells: Cells, columns: list[str]) -> float | None:
    """Return the sum of `columns` as a spreadsheet's SUM computes it, with 0 for a blank."""
    return sum_points(sheet_cells.get(column) or 0 for column in columns)
