"""Findings about how text, a table or a collection differs from the expected value."""

from typing import Any, NamedTuple

from linreg._utils.text import format_count, join_words
from linreg.core.comparison import STRICT_TOLERANCE, Tolerance, align_table, is_content_equal
from linreg.core.formatting import format_literal
from linreg.core.verdict import Finding
from linreg.probing.serialization import DATAFRAME_TYPE, TABLE_TYPES, NumericValue, SerializedValue, StructuredValue

MAX_LISTED_LABELS = 3


class _LabelType(NamedTuple):
    """The words for one type of label: in a mistake name such as "extra_row", and in a message."""

    mistake_suffix: str
    singular: str
    plural: str


_KEY = _LabelType("key", "key", "keys")
_ENTRY = _LabelType("entry", "entry", "entries")
_COLUMN = _LabelType("column", "column", "columns")
_ROW_LABEL = _LabelType("row", "row label", "row labels")


def describe_difference(
    subject: str, actual: SerializedValue, expected: StructuredValue, tolerance: Tolerance = STRICT_TOLERANCE
) -> Finding:
    """Describe the first difference between `actual` and `expected`, without revealing the expected values.

    `subject` is the phrase by which the message refers to `actual`.
    """
    if isinstance(actual, NumericValue) and isinstance(expected.content, list) and actual.shape == (0,):
        return Finding("wrong_length", f"{subject} is empty.")
    if not isinstance(actual, StructuredValue) or _get_type_group(actual) != _get_type_group(expected):
        type_name, advice = _describe_type(actual), ""
        if type_name in TABLE_TYPES and expected.type_name in TABLE_TYPES:
            advice = "One pair of brackets picks a column as a Series, and two pairs a DataFrame."
        return Finding("wrong_type", f"{subject} is {type_name}, and should be {expected.type_name}.", advice)
    if expected.type_name in TABLE_TYPES:
        return _compare_tables(subject, actual, expected, tolerance)
    fallback = Finding(None, f"{subject} is not the expected one.")
    if isinstance(expected.content, str):
        if actual.content.casefold().split() == expected.content.casefold().split():
            return Finding("letter_case", f"{subject} differs only in capitals or spaces.")
        return fallback
    if isinstance(expected.content, dict):
        if finding := _compare_labels(subject, _KEY, sorted(actual.content), sorted(expected.content)):
            return finding
        wrong_keys = [
            key
            for key, value in expected.content.items()
            if not is_content_equal(actual.content[key], value, tolerance)
        ]
        return Finding(None, f"{subject} has the right keys, and a wrong value for {_format_labels(wrong_keys)}.")
    return _compare_labels(subject, _ENTRY, actual.content, expected.content) or fallback


def _describe_type(value: SerializedValue) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, StructuredValue):
        return value.type_name
    return f"an array or list of numbers, of shape {value.shape}" if value.shape else "a number"


def _get_type_group(value: StructuredValue) -> object:
    """Return a key that is equal for interchangeable types, such as a list and a tuple."""
    return value.type_name if value.type_name in TABLE_TYPES else type(value.content)


def _format_labels(labels: list[Any]) -> str:
    words = [format_literal(label) for label in labels[:MAX_LISTED_LABELS]]
    if len(labels) > MAX_LISTED_LABELS:
        words.append(f"{len(labels) - MAX_LISTED_LABELS} more")
    return join_words(words)


def _compare_labels(subject: str, label_type: _LabelType, actual: list[Any], expected: list[Any]) -> Finding | None:
    """Report extra, missing, repeated or reordered labels in `actual`. Return None if it equals `expected`."""
    if actual == expected:
        return None
    suffix, singular, plural = label_type
    actual_reprs, expected_reprs = set(map(repr, actual)), set(map(repr, expected))
    if extra_labels := [label for label in actual if repr(label) not in expected_reprs]:
        noun = plural if len(extra_labels) > 1 else singular
        return Finding(f"extra_{suffix}", f"{subject} should not have the {noun} {_format_labels(extra_labels)}.")
    if missing_count := len(expected_reprs - actual_reprs):
        message = f"{subject} lacks {missing_count} of the {len(expected_reprs)} {plural} that it should have."
        return Finding(f"missing_{suffix}", message)
    if len(actual) != len(expected):
        return Finding("wrong_length", f"{subject} has {len(actual)} {plural}, and should have {len(expected)}.")
    return Finding("order", f"{subject} has the right {plural}, in another order.")


def _compare_tables(subject: str, actual: StructuredValue, expected: StructuredValue, tolerance: Tolerance) -> Finding:
    """Describe the first difference between two tables of one type: in their labels, or else in their cells."""
    index, columns, cells = align_table(actual, expected)
    expected_index, expected_columns, expected_cells = align_table(expected, expected)
    is_dataframe, has_row_keys = expected.type_name == DATAFRAME_TYPE, expected.content["has_row_keys"]

    if is_dataframe and (columns, index) == (list(map(str, expected_index)), expected_columns):
        return Finding("transposed", f"{subject} has its rows and columns the other way round.")
    if is_dataframe and (finding := _compare_labels(subject, _COLUMN, columns, expected_columns)):
        return finding
    if has_row_keys:
        if finding := _compare_labels(subject, _ROW_LABEL, index, expected_index):
            return finding
    elif len(index) != len(expected_index):
        message = f"{subject} has {len(index):,} rows, and should have {len(expected_index):,}."
        return Finding("wrong_rows", message, "Which rows are asked for?")
    if sorted(map(repr, zip(*cells, strict=True))) == sorted(map(repr, zip(*expected_cells, strict=True))):
        arrangement = "under the right labels" if has_row_keys else "in the right order of rows"
        return Finding("order", f"{subject} has the right values, but not {arrangement}.")

    wrong_columns = [j for j, column in enumerate(cells) if not is_content_equal(column, expected_cells[j], tolerance)]
    j = wrong_columns[0]
    column_subject = f"the column {columns[j]!r} of {subject}" if is_dataframe else subject
    missing_count, expected_missing_count = cells[j].count(None), expected_cells[j].count(None)
    if missing_count > expected_missing_count:
        missing_text = format_count(missing_count, "missing value")
        return Finding("gaps", f"{column_subject} has {missing_text}, and should have {expected_missing_count:,}.")
    cell_pairs = list(zip(cells[j], expected_cells[j], strict=True))
    if any(isinstance(cell, str) and isinstance(expected_cell, float) for cell, expected_cell in cell_pairs):
        return Finding("text_for_numbers", f"{column_subject} holds text, where it should hold numbers.")
    named_columns = zip(expected_columns, expected_cells, strict=True)
    matching_name = next((name for name, column in named_columns if is_content_equal(cells[j], column)), None)
    if matching_name:
        return Finding("wrong_column", f"{column_subject} holds the values that belong in {matching_name!r}.")
    wrong_count = sum(not is_content_equal(cell, expected_cell, tolerance) for cell, expected_cell in cell_pairs)
    message = f"{column_subject} has a wrong value in {wrong_count:,} of its {len(index):,} rows."
    if other_names := [columns[column_index] for column_index in wrong_columns[1:]]:
        message += f" So {'does' if len(other_names) == 1 else 'do'} {_format_labels(other_names)}, in some."
    return Finding(None, message)
