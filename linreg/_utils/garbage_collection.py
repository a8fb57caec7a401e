"""Shorten garbage-collection pauses in interactive code."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def freeze_gc() -> Iterator[None]:
    """Exclude existing objects from garbage collection in this context.

    Scanning the objects of a lesson's libraries takes nearly 0.1 s.
    """
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
