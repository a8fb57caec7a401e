"""A server extension: on Ctrl-C, have the browser save before JupyterLab stops. saving.js is the client side."""

import asyncio
import signal
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado.web import authenticated
from tornado.websocket import WebSocketHandler

SAVE_TIMEOUT_SECONDS = 30
UNSAVED_MESSAGE = (
    "The browser has not saved every file, so JupyterLab is still running. Look there for a question or an error.\n"
    "Then press Ctrl-C again. To stop without saving, close the browser's tab first."
)

_reply_queues: "dict[SaveSocketHandler, asyncio.Queue[str | bytes]]" = {}  # One for each browser tab.


class SaveSocketHandler(JupyterHandler, WebSocketHandler):
    """The WebSocket of one browser tab. It queues the tab's replies to save requests."""

    @authenticated
    async def get(self) -> None:  # type: ignore[override]
        await super().get()

    def open(self) -> None:
        _reply_queues[self] = asyncio.Queue()

    def on_message(self, message: str | bytes) -> None:
        _reply_queues[self].put_nowait(message)

    def on_close(self) -> None:
        if queue := _reply_queues.pop(self, None):
            queue.put_nowait("closed")


async def _save_open_files() -> bool:
    """Ask every browser tab to save its files. Return False if one fails or times out."""
    for handler in _reply_queues:
        _reply_queues[handler] = asyncio.Queue()  # This discards any late reply to an earlier request.
        handler.write_message("save")
    pending_replies = asyncio.gather(*(queue.get() for queue in _reply_queues.values()))
    try:
        replies = await asyncio.wait_for(pending_replies, SAVE_TIMEOUT_SECONDS)
    except TimeoutError:
        return False
    return "failed" not in replies


def _load_jupyter_server_extension(server: ServerApp) -> None:
    """Register the WebSocket and the signal handlers. Jupyter calls this function by name."""
    server.web_app.add_handlers(".*$", [(f"{server.base_url}linreg/saving", SaveSocketHandler)])
    is_stopping = False

    async def save_and_stop(signal_number: int) -> None:
        nonlocal is_stopping
        if is_stopping:
            return
        is_stopping = True
        if await _save_open_files() or signal_number != signal.SIGINT:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # A second Ctrl-C would interrupt Python's shutdown.
            server.stop()
        else:
            print(UNSAVED_MESSAGE, flush=True)
            is_stopping = False

    def handle_signal(signal_number: int, _frame: Any) -> None:
        event_loop = server.io_loop.asyncio_loop  # type: ignore[attr-defined]
        asyncio.run_coroutine_threadsafe(save_and_stop(signal_number), event_loop)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # SIGHUP is sent when the terminal is closed.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), handle_signal)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
