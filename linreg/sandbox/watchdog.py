"""Stop later calls of a function that has timed out, from inside the student's process and before the supervisor."""

import os
import sys
import threading
import time
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

POLL_SECONDS = 0.02


class Watchdog:
    """A thread that calls `report_timeout` and exits the process when a watched call exceeds `timeout` CPU seconds."""

    def __init__(self, timeout: float, report_timeout: Callable[[], None]) -> None:
        self._timeout, self._report_timeout = timeout, report_timeout
        self._watched_code: set[CodeType] = set()

    def watch_function(self, function: Any) -> None:
        """Limit the calls of `function` that this thread makes from now on."""
        code = getattr(function, "__code__", None)
        if isinstance(code, CodeType):
            if not self._watched_code:
                threading.Thread(target=self._poll_stack, args=[threading.get_ident()], daemon=True).start()
            self._watched_code.add(code)

    def _poll_stack(self, thread_id: int) -> None:
        timed_frame, start_time = None, 0.0
        sleep_event = threading.Event()  # It is never set. time.sleep does nothing in this process.
        while not sleep_event.wait(POLL_SECONDS):
            current_frame = self._find_outermost_call(sys._current_frames().get(thread_id))
            if current_frame is not timed_frame:
                timed_frame, start_time = current_frame, time.process_time()
            elif timed_frame and time.process_time() - start_time > self._timeout:
                self._report_timeout()
                os._exit(0)

    def _find_outermost_call(self, frame: FrameType | None) -> FrameType | None:
        """Return the outermost frame of a watched function in the stack that ends at `frame`."""
        outermost = None
        while frame:
            if frame.f_code in self._watched_code:
                outermost = frame
            frame = frame.f_back
        return outermost
