"""Coerce an answer's results to the types that the lesson's later cells need.

A check accepts a list instead of an array, or a one-element array instead of a number, but those cells may not.
"""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from linreg.probing.calls import Probe

_ORIGINAL_ATTRIBUTE = "uncoerced_answer"  # The attribute of a coercing wrapper that holds the student's function.

# Both tables are keyed by result type. `get_result_type` returns the first type whose predicate holds.
_PREDICATES: dict[str, Callable[[Any], bool]] = {
    "number": lambda value: isinstance(value, float | int | np.number),
    "list": lambda value: isinstance(value, list) and (not value or isinstance(value[0], float | int | np.number)),
    "vector": lambda value: type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind in "if",
    "array": lambda value: type(value) is np.ndarray and value.dtype.kind in "if",
}
_CONVERTERS: dict[str, Callable[[np.ndarray], Any]] = {
    "number": np.ndarray.item,
    "list": lambda array: array.ravel().tolist(),
    "vector": np.ravel,
    "array": np.asarray,
}


def get_result_type(value: Any) -> str:
    """Return the result type of the expected `value`, or "" if it is not numeric."""
    if isinstance(value, np.ndarray):
        value = value[()]  # Converts a 0-dimensional array to a number.
    return next((result_type for result_type, matches in _PREDICATES.items() if matches(value)), "")


def matches_result_types(result: Any, result_types: tuple[str, ...]) -> bool:
    """Return whether each output in `result` already has its type in `result_types`.

    None matches every type, because coercion would turn it into NaN.
    """
    is_multiple = len(result_types) > 1 and isinstance(result, tuple | list | np.ndarray) and np.iterable(result)
    outputs = result if is_multiple else [result]
    return all(
        not result_type or output is None or _PREDICATES[result_type](output)
        for result_type, output in zip(result_types, outputs, strict=False)
    )


def coerce_answer(answer: Any, probe: "Probe") -> Any:
    """Coerce a value `answer` to the result type of `probe`, or wrap a function `answer` to coerce its results."""
    result_types = probe.result_types
    if not probe.invoke:
        return _coerce_value(answer, result_types[0])
    answer = unwrap_answer(answer)

    @functools.wraps(answer)
    def call_and_coerce(*args: Any, **kwargs: Any) -> Any:
        result = answer(*args, **kwargs)
        if len(result_types) == 1:
            return _coerce_value(result, result_types[0])
        if hasattr(result, "__len__") and len(result) == len(result_types):
            return tuple(map(_coerce_value, result, result_types))
        return result

    setattr(call_and_coerce, _ORIGINAL_ATTRIBUTE, answer)
    return call_and_coerce


def unwrap_answer(answer: Any) -> Any:
    """Return `answer` without any wrapper from `coerce_answer`, so that it is graded as the student wrote it."""
    return getattr(answer, _ORIGINAL_ATTRIBUTE, answer) if inspect.isfunction(answer) else answer


def _coerce_value(value: Any, result_type: str) -> Any:
    try:
        if not result_type or value is None or _PREDICATES[result_type](value):
            return value
        array = np.asarray(value)
        if array.dtype.kind in "US":
            return value
        return _CONVERTERS[result_type](array if array.dtype.kind == "i" else array.astype(float))
    except (TypeError, ValueError):
        # The value is unlike those that the check saw, and cannot be converted.
        return value
