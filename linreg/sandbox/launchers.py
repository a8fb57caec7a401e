"""Start a student's process: as a sandboxed fork on Linux, or as a new Python interpreter on any system."""

import io
import os
import select
import socket
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from linreg.sandbox.config import SandboxConfig
from linreg.sandbox.job import SCRATCH_DIRECTORY, SCRATCH_VARIABLES

LOG_FILE = "log"


def _start_python(
    directory: Path, module: str, function: str, *arguments: str, **streams: Any
) -> "subprocess.Popen[bytes]":
    """Start a Python process that calls `function` of the sandbox's `module` with `directory` and `arguments`.

    It has the grader's interpreter and libraries, but not the instructor's environment variables.
    """
    scratch_directory = str(directory / SCRATCH_DIRECTORY)
    environment = {
        **dict.fromkeys(SCRATCH_VARIABLES, scratch_directory),
        **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"], "1"),
        **{name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ},
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "agg",
        "MPL_IGNORE_SYSTEM_FONTS": "1",
        "MPLCONFIGDIR": str(directory.parent / "matplotlib"),
    }
    package_directories = [entry for entry in sys.path if entry.endswith("-packages")]
    import_root = str(Path(__file__).resolve().parents[2])  # Import this copy of linreg, even if another is installed.
    code = (
        f"import sys; sys.path += {package_directories!r}; "
        f"sys.path.insert(0, {import_root!r}); import linreg; del sys.path[0]; "
        f"from linreg.sandbox.{module} import {function}; {function}(*sys.argv[1:])"
    )
    with open(directory / LOG_FILE, "wb") as log:
        command = [sys.executable, "-sP", "-c", code, str(directory), *arguments]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **streams}
        return subprocess.Popen(command, env=environment, cwd=directory, stderr=log, start_new_session=True, **streams)


def _format_server_arguments(course_root: Path, sandbox: SandboxConfig) -> list[str]:
    """Return `course_root` and `sandbox` as the command-line arguments that the functions of `fork_server` take."""
    return [str(course_root), str(int(sandbox.landlock)), str(sandbox.user_id)]


class ForkLauncher:
    """A launcher that starts a fork server, which forks a sandboxed process for each job."""

    def __init__(self, directory: Path, course_root: Path, sandbox: SandboxConfig) -> None:
        self._server_process = _start_python(
            directory,
            "fork_server",
            "run_fork_server",
            *_format_server_arguments(course_root, sandbox),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        assert self._server_process.stdin and self._server_process.stdout
        self._requests, self._responses = self._server_process.stdin, self._server_process.stdout
        self.pid = 0

    def start(self, libraries: Iterable[str]) -> None:
        """Start a process for the current job, with `libraries` already imported."""
        with suppress(BrokenPipeError):  # The supervisor then finds an empty report.
            self._requests.write(f"{' '.join(libraries)}\n".encode())
        self.pid = int(self._responses.readline() or 0)  # It is 0 if the server has exited.

    def wait(self, timeout: float | None) -> bool:
        """Wait up to `timeout` seconds for the job's process to exit, and return whether it has."""
        readable_pipes, _, _ = select.select([self._responses], [], [], timeout)
        if readable_pipes:
            self._responses.readline()
        return bool(readable_pipes)

    def kill(self) -> None:
        """Kill the job's process, and wait for it to exit."""
        with suppress(psutil.Error):
            psutil.Process(self.pid).kill()
        self.wait(None)

    def close(self) -> None:
        """Kill the fork server. Its job, if any, exits with it."""
        with self._server_process:
            self._server_process.kill()


class ForkServerFactory:
    """A process that imports the libraries once, and forks a fork server for each worker.

    It runs no job itself.
    """

    def __init__(self, directory: Path, course_root: Path, sandbox: SandboxConfig) -> None:
        (directory / SCRATCH_DIRECTORY).mkdir(parents=True)
        self._log_path = directory / LOG_FILE
        self._socket, child_socket = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        arguments = _format_server_arguments(course_root, sandbox)
        with child_socket:
            self._process = _start_python(
                directory, "fork_server", "run_fork_server_factory", *arguments, stdin=child_socket
            )

    def preload(self, libraries: Iterable[str]) -> None:
        """Ask the factory process to import `libraries`, without waiting for it."""
        with suppress(ConnectionError):
            self._socket.send(f"{' '.join(libraries)}\n".encode())

    def create_fork_server(self, directory: Path) -> tuple[io.FileIO, io.FileIO]:
        """Return the request and response pipes of a new fork server for `directory`, without waiting for it."""
        (request_reader, request_writer), (response_reader, response_writer) = os.pipe(), os.pipe()
        (directory / LOG_FILE).symlink_to(self._log_path)  # A fork server inherits the factory's standard error.
        with suppress(ConnectionError):  # The response pipe is then empty.
            socket.send_fds(self._socket, [bytes(directory)], [request_reader, response_writer])
        os.close(request_reader)
        os.close(response_writer)
        return io.FileIO(request_writer, "w"), io.FileIO(response_reader)

    def close(self) -> None:
        """Kill the factory process. Its fork servers, and their jobs, exit with it."""
        with self._socket, self._process:
            self._process.kill()


class FactoryForkLauncher(ForkLauncher):
    """A `ForkLauncher` whose fork server is forked by `factory`."""

    def __init__(self, directory: Path, factory: ForkServerFactory) -> None:
        # The base constructor is skipped, because it would start a server of its own.
        self._requests, self._responses = factory.create_fork_server(directory)
        self.pid = 0
        self._is_running = False

    def start(self, libraries: Iterable[str]) -> None:
        """Start a process for the current job, with `libraries` already imported."""
        super().start(libraries)
        self._is_running = bool(self.pid)

    def wait(self, timeout: float | None) -> bool:
        """Wait up to `timeout` seconds for the job's process to exit, and return whether it has."""
        has_exited = super().wait(timeout)
        self._is_running = not has_exited
        return has_exited

    def close(self) -> None:
        """Kill the job's process if it is running, and close the fork server's pipes."""
        if self._is_running:
            self.kill()
        self._requests.close()  # The fork server exits at the end of its input.
        self._responses.close()


class SpawnLauncher:
    """A launcher that starts a new Python interpreter, without a sandbox, for each job."""

    def __init__(self, directory: Path, course_root: Path) -> None:
        self._directory, self._course_root = directory, course_root
        self._process: subprocess.Popen[bytes] | None = None
        self.pid = 0

    def start(self, libraries: Iterable[str]) -> None:
        """Start a process that imports `libraries` and runs the current job."""
        arguments = [str(self._course_root), *libraries]
        self._process = _start_python(self._directory, "student_process", "run_without_sandbox", *arguments)
        self.pid = self._process.pid

    def wait(self, timeout: float | None) -> bool:
        """Wait up to `timeout` seconds for the job's process to exit, and return whether it has."""
        try:
            if self._process:
                self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return False
        return True

    def kill(self) -> None:
        """Kill the job's process and its descendants, and wait for it to exit."""
        for process in list_process_tree(self.pid):
            with suppress(psutil.Error):
                process.kill()
        self.wait(None)

    def close(self) -> None:
        """Kill the job's process if it is running."""
        if not self.wait(0):
            self.kill()


def list_process_tree(pid: int) -> list[psutil.Process]:
    """Return the process `pid` and its descendants, or an empty list if it has exited.

    On Windows, a virtual environment's python.exe runs the real interpreter as a child.
    """
    try:
        process = psutil.Process(pid)
        return [*process.children(recursive=True), process]
    except psutil.Error:
        return []
