"""Convert an answer's result to data that can be encoded as JSON."""

import numbers
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

MAX_ENTRIES = 20_000
MAX_DEPTH = 6
MAX_NUMERIC_DEPTH = 3  # A list that is nested more deeply is not converted to an array.
MAX_OUTPUT_COUNT = 99  # A longer sequence is one value, even if several outputs are expected.
CHARACTERS_PER_ENTRY = 20  # This many characters of a string count as one more entry.


class NumericValue(NamedTuple):
    """A number, or an array or nested list of numbers."""

    shape: tuple[int, ...]
    flat: list[float]


class StructuredValue(NamedTuple):
    """A string, a table, or a collection that is not a numeric array.

    A table's `content` is a dict of its "index", its "columns", the "cells" of each column, and "has_row_keys",
    which is False if the index only numbers the rows.
    """

    type_name: str  # As a message names it: "text", "a DataFrame", "a list".
    content: Any


SerializedValue = NumericValue | StructuredValue | str  # The string describes a value of any other type.

# The type names that code tests for. Each is also how a message names the type.
NONE_TYPE, TEXT_TYPE, DATAFRAME_TYPE, SERIES_TYPE = "None", "text", "a DataFrame", "a Series"
TABLE_TYPES = (DATAFRAME_TYPE, SERIES_TYPE)


class _SizeLimitError(Exception):
    """A value has too many entries, or is nested too deeply."""


class _EntryBudget:
    """The number of entries that may still be serialized, shared by all levels of one value."""

    def __init__(self, remaining: int) -> None:
        self.remaining = remaining


def serialize_outputs(result: Any, output_count: int, max_entries: int = MAX_ENTRIES) -> list[SerializedValue]:
    """Serialize a function's `result`. If `output_count` is more than 1, split a sequence into its items."""
    is_sequence = isinstance(result, tuple | list) or (
        getattr(result, "ndim", 0) > 0 and not hasattr(result, "columns")
    )
    if output_count > 1 and is_sequence and len(result) <= MAX_OUTPUT_COUNT:
        return [serialize_value(output, max_entries) for output in result]
    return [serialize_value(result, max_entries)]


def serialize_value(value: Any, max_entries: int = MAX_ENTRIES) -> SerializedValue:
    """Serialize `value`. Return only a description if it has more than `max_entries` entries or an unsupported type."""
    if isinstance(value, float):
        return NumericValue((), [float(value)])
    if type(value) is np.ndarray and value.dtype == float and value.size <= max_entries:
        return NumericValue(value.shape, value.ravel().tolist())
    if value is None or value is ...:
        return NONE_TYPE
    if isinstance(value, str):
        type_name = TEXT_TYPE
    elif isinstance(value, np.ndarray):
        type_name = "an array"
    else:
        type_name = _describe_type(value)
    if isinstance(value, np.ndarray | np.generic | numbers.Number) or _is_shallow_sequence(value):
        try:
            array = np.asarray(value)
            if array.size > max_entries:
                return f"an array of shape {array.shape}"
            if array.dtype.kind in "biuf" or all(map(_is_real_number, array.flat)):
                return NumericValue(array.shape, array.astype(float, copy=False).ravel().tolist())
        except (ValueError, TypeError, OverflowError):
            pass  # It is ragged, or not numeric.
    if not isinstance(value, Collection):
        return type_name
    try:
        return StructuredValue(type_name, _serialize_content(value, _EntryBudget(max_entries), MAX_DEPTH))
    except _SizeLimitError:
        return f"{type_name} that is too large, or is nested too deeply"


def _is_shallow_sequence(value: Any) -> bool:
    """Return whether `value` is a list, tuple or range whose first items nest at most MAX_NUMERIC_DEPTH deep.

    This excludes a list that contains itself, after history.append(history), on which np.asarray would hang.
    """
    if not isinstance(value, list | tuple | range):
        return False
    for _ in range(MAX_NUMERIC_DEPTH + 1):
        if not (isinstance(value, list | tuple) and value):
            return True
        value = value[0]
    return False


def _serialize_content(value: Any, budget: _EntryBudget, max_depth: int) -> Any:
    """Convert `value` to nested lists and dicts. Raise _SizeLimitError if it exceeds `budget` or `max_depth`."""
    budget.remaining -= 1 + (len(value) // CHARACTERS_PER_ENTRY if isinstance(value, str) else 0)
    if budget.remaining < 0 or max_depth < 0:
        raise _SizeLimitError
    if value is None or isinstance(value, str):
        return str(value) if value else value
    if type(value) is float or _is_real_number(value):
        return float(value)
    if _describe_type(value) in TABLE_TYPES:
        value = _convert_table(value)
    if isinstance(value, Mapping):
        return {str(key): _serialize_content(item, budget, max_depth - 1) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and value.dtype == float and max_depth > 0 and len(value) < budget.remaining:
            budget.remaining -= 1 + len(value)
            return value.tolist()
        return _serialize_content(value.tolist(), budget, max_depth)
    if isinstance(value, Collection):
        entries = [_serialize_content(item, budget, max_depth - 1) for item in value]
        return sorted(entries, key=repr) if isinstance(value, set | frozenset) else entries
    type_name = _describe_type(value)
    return str(value) if hasattr(value, "isoformat") or type_name in ("an Interval", "a Period") else f"<{type_name}>"


def _convert_table(value: Any) -> dict[str, Any]:
    """Convert a DataFrame or a Series to the dict that StructuredValue describes. Missing cells become None."""
    table = value.to_frame() if value.ndim == 1 else value
    columns = [table.iloc[:, j] for j in range(table.shape[1])]
    return {
        "index": list(table.index),
        "columns": list(map(str, table.columns)),
        "cells": [list(column.astype(object).where(column.notna(), None)) for column in columns],
        "has_row_keys": table.index.name is not None or table.index.dtype.kind not in "iu",
    }


def _is_real_number(value: object) -> bool:
    return isinstance(value, numbers.Number | np.bool_) and not isinstance(value, complex | np.complexfloating)


def _describe_type(value: object) -> str:
    """Return the type name of `value` with an indefinite article, such as "a list"."""
    name = "function" if callable(value) and hasattr(value, "__code__") else type(value).__name__
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"
