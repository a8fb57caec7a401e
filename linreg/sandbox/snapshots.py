"""Detect that an answer is unchanged since an earlier checkpoint, so that it is not probed twice."""

import pickle
import sys
from types import FunctionType, ModuleType
from typing import Any

from linreg.probing.coercion import unwrap_answer
from linreg.probing.tracing import list_global_names


def take_snapshot(answer: Any) -> list[object]:
    """Return a list that equals a later snapshot only if `answer`, and every global that it reads, is unchanged."""
    snapshot: list[object] = []
    pending_values, visited_functions = [answer], set()
    while pending_values:
        value = pending_values.pop()
        if _is_from_library(value):
            snapshot.append(value)
            continue
        function = unwrap_answer(value)
        if isinstance(function, FunctionType) and not function.__closure__ and not vars(function):
            snapshot.append(function)
            if function not in visited_functions:
                visited_functions.add(function)
                pending_values += [function.__defaults__, function.__kwdefaults__]
                pending_values += map(function.__globals__.get, list_global_names(function.__code__))
        else:
            snapshot.append(_serialize_for_comparison(value))
    return snapshot


def _is_from_library(value: Any) -> bool:
    """Return whether `value` is None, or an installed module, or a function or a class of one."""
    if not isinstance(value, ModuleType | FunctionType | type):
        return value is None
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    package = getattr(module, "__name__", "").partition(".")[0]
    return package in sys.stdlib_module_names or "-packages" in str(getattr(module, "__file__", ""))


def _serialize_for_comparison(value: Any) -> object:
    """Return `value` pickled, or an object that equals no other if the pickle would omit the student's code."""
    try:
        pickled = pickle.dumps(value)
    except BaseException:  # A student's class can raise anything.
        return object()
    return object() if b"__main__" in pickled else pickled
