"""Keep grading within the memory of Gradescope's default container, 768 MB, and within a timeout."""

import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

import psutil

from linreg.errors import UserFacingError

TOTAL_MEMORY_BYTES = 680_000_000  # For all processes. The rest of the container covers growth between two polls.
POLL_SECONDS = 0.05

Result = TypeVar("Result")


class IncompleteCallError(Exception):
    """The child process did not return a result. The message is a clause that gives the cause."""


def call_with_limits(function: Callable[[], Result], timeout_seconds: float) -> Result:
    """Call `function` in a child process, and return its result or raise its `UserFacingError`.

    Raise `IncompleteCallError` if the child dies, exceeds `timeout_seconds`, or takes this process tree over
    `TOTAL_MEMORY_BYTES`. The child and its descendants are killed in every case.
    """
    deadline = time.monotonic() + timeout_seconds
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_send_result, args=(function, sender))
    child.start()
    sender.close()
    try:
        while not receiver.poll(POLL_SECONDS):
            if time.monotonic() > deadline:
                raise IncompleteCallError("grading ran out of time")
            if _is_over_memory_limit():
                raise IncompleteCallError("grading ran out of memory")
        result: Result | UserFacingError = receiver.recv()
    except (EOFError, OSError):
        raise IncompleteCallError("the grading process crashed") from None
    finally:
        receiver.close()
        child_process = psutil.Process(child.pid)
        for process in [*child_process.children(recursive=True), child_process]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        child.join()
    if isinstance(result, UserFacingError):
        raise result
    return result


def _send_result(function: Callable[[], object], sender: Connection) -> None:
    # If the kernel's OOM killer acts first, it must spare the parent, which writes the results.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        sender.send(function())
    except UserFacingError as error:
        sender.send(error)


def _is_over_memory_limit() -> bool:
    """Return whether the proportional set size (PSS) of this process tree exceeds `TOTAL_MEMORY_BYTES`."""
    root = psutil.Process()
    processes = [root, *root.children(recursive=True)]
    try:
        # The resident set size is an upper bound of the PSS, and much cheaper to read.
        if sum(process.memory_info().rss for process in processes) <= TOTAL_MEMORY_BYTES:
            return False
        return sum(process.memory_full_info().pss for process in processes) > TOTAL_MEMORY_BYTES
    except psutil.Error:  # A process has just exited. The next poll measures the others.
        return False
