"""Prevent an answer from passing an exercise by calling one of the course's helper functions."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

Helper = TypeVar("Helper", bound=Callable[..., Any])

# A stack with one list for each active `disable_helpers` block: the names of the helpers that were called in it.
_call_logs: list[list[str]] = []
# A wrapper holds only an index into this list, so that it has no reference that an answer could unwrap.
_original_helpers: list[Callable[..., Any]] = []


def supplied(helper: Helper) -> Helper:
    """Decorate a `helper` that computes an exercise's answer, so that it returns NaN while an answer is checked."""
    index = len(_original_helpers)
    _original_helpers.append(helper)

    @functools.wraps(helper)
    def call_helper(*args: Any, **kwargs: Any) -> Any:
        result = _original_helpers[index](*args, **kwargs)
        if not _call_logs:
            return result
        _call_logs[-1].append(_original_helpers[index].__name__)
        nan = float("nan")
        return tuple(output * nan for output in result) if isinstance(result, tuple) else result * nan

    del call_helper.__wrapped__
    vars(call_helper)["__signature__"] = inspect.signature(helper)
    return cast(Helper, call_helper)


def guard_functions(namespace: dict[str, Any], names: Iterable[str]) -> None:
    """Apply `supplied` to each function in `namespace` whose name is in `names`."""
    namespace.update({name: supplied(namespace[name]) for name in names if callable(namespace.get(name))})


@contextmanager
def disable_helpers() -> Iterator[list[str]]:
    """Make `supplied` helpers return NaN within the `with` block. Yield a list of the names of those called."""
    _call_logs.append([])
    try:
        yield _call_logs[-1]
    finally:
        _call_logs.pop()
