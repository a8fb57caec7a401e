"""Run a fork server: a process that imports the libraries once, then forks a sandboxed child for each job. Linux only.

A fork server never reads a job, so no student's process starts with another student's code in its memory.
`launchers` starts the two public functions by name, with command-line strings as their arguments.
"""

import gc
import io
import os
import socket
import sys
import tempfile
import traceback
from pathlib import Path

from linreg.course.course import Course
from linreg.sandbox import isolation, student_process
from linreg.sandbox.config import SandboxConfig
from linreg.sandbox.job import SCRATCH_DIRECTORY, SCRATCH_VARIABLES

MAX_MESSAGE_BYTES = 4096


def run_fork_server(worker_directory: str, course_root: str, landlock: str, user_id: str) -> None:
    """Prepare this interpreter, then serve the jobs in `worker_directory` until standard input is closed."""
    course = _initialize_process(course_root)
    _serve_jobs(worker_directory, course, SandboxConfig(landlock == "1", int(user_id)))


def run_fork_server_factory(_directory: str, course_root: str, landlock: str, user_id: str) -> None:
    """Fork a fork server for each worker, on request. Standard input is the socket on which the requests arrive.

    A message without file descriptors lists libraries to import. Any other message is the path of a worker's
    directory, and its two descriptors become the new fork server's standard input and output.
    """
    course = _initialize_process(course_root)
    requests = socket.socket(fileno=0)
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, MAX_MESSAGE_BYTES, 2)
        if not message:
            return
        if not descriptors:
            student_process.preload_libraries(message.decode().split())
            continue
        is_child = os.fork() == 0
        if is_child:
            requests.detach()
            for standard_descriptor, descriptor in enumerate(descriptors):
                os.dup2(descriptor, standard_descriptor)
        for descriptor in descriptors:
            os.close(descriptor)
        if is_child:
            break
    # Only a new fork server reaches this line.
    isolation.set_parent_death_signal()
    worker_directory = os.fsdecode(message)
    os.chdir(worker_directory)
    os.environ.update(dict.fromkeys(SCRATCH_VARIABLES, os.path.join(worker_directory, SCRATCH_DIRECTORY)))
    tempfile.tempdir = None  # It caches TMPDIR.
    _serve_jobs(worker_directory, course, SandboxConfig(landlock == "1", int(user_id)))


def _initialize_process(course_root: str) -> Course:
    """Prepare this process to be forked, and return the course at `course_root`."""
    gc.disable()  # Garbage collection takes a tenth of the time of importing the libraries, and frees little.
    isolation.set_parent_death_signal()
    course = Course(Path(course_root))
    student_process.prepare_interpreter(course)
    return course


def _serve_jobs(worker_directory: str, course: Course, sandbox: SandboxConfig) -> None:
    """Fork a student's process for each line of standard input, which lists the libraries to import first.

    Each request gets two lines of response: the ID of the new process, and "ended" when that process has exited.
    """
    apply_isolation = isolation.prepare_isolation(os.path.join(worker_directory, SCRATCH_DIRECTORY), course, sandbox)
    null_descriptor = os.open(os.devnull, os.O_RDWR)

    def enter_sandbox() -> None:
        apply_isolation()
        gc.enable()
        for descriptor in (0, 1, 2):
            os.dup2(null_descriptor, descriptor)

    for request in io.BufferedReader(io.FileIO(0, closefd=False)):  # Not sys.stdin, which a student's code can read.
        student_process.preload_libraries(request.decode().split())
        gc.freeze()  # Garbage collection in the child would write to, and so copy, every memory page.
        pid = os.fork()
        if pid == 0:
            try:
                student_process.run_job(worker_directory, course, enter_sandbox)
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            finally:
                os._exit(0)
        os.write(1, b"%d\n" % pid)
        os.waitpid(pid, 0)
        os.write(1, b"ended\n")
