"""Test the sandbox's restrictions, on files, processes and a loopback server that these tests set up."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest

from linreg.cli import main
from linreg.sandbox import limits, supervisor
from linreg.workspace.create import copy_course
from tests.support.lessons import COURSE
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    COST_SOURCE,
    GRADIENT_SOURCE,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    WRONG_COST_SOURCE,
    build_grade_arguments,
    build_notebook,
    get_totals,
    grade_path,
    read_files,
    requires_sandbox,
    write_directory,
)

pytestmark = pytest.mark.slow

STARTUP_TIMEOUT_SECONDS = 120
SEED = 1
EMPTY_CODE_INFO = {"source": "", "has_for_loop": False, "functions": [], "library_calls": [], "global_data": ""}


def build_notebook_with_action(action):
    """Return a notebook with a correct `compute_cost` that first executes the statement `action`."""
    return build_notebook(
        NUMPY_IMPORT + "import os, socket, subprocess", COST_SOURCE.replace("    return", f"    {action}\n    return")
    )


def grade_action(tmp_path, action):
    """Return the feedback on an answer that executes `action`, and assert that another student is unaffected."""
    class_directory = write_directory(
        tmp_path / "class", {"a.ipynb": build_notebook_with_action(action), "b.ipynb": CORRECT_NOTEBOOK}
    )
    rows = grade_path(class_directory, tmp_path / "out")
    assert rows["b"]["total"] == 8
    return rows["a"]["exercises"]["compute_cost"]["message"]


@requires_sandbox
@pytest.mark.parametrize(
    "action",
    [
        "open(ROOT + '/private.txt').read()",
        "open(ROOT + '/class/b.ipynb').read()",
        "os.listdir(ROOT + '/class')",
        "open(ROOT + '/new.txt', 'w')",
        "open(ROOT + '/private.txt', 'a')",
        "os.truncate(ROOT + '/private.txt', 0)",
        "os.remove(ROOT + '/private.txt')",
        "os.chmod(ROOT + '/private.txt', 0)",
        "os.rename(ROOT + '/private.txt', 'local')",
        "open('local', 'w').close(); os.rename('local', ROOT + '/new.txt')",
        "os.link(ROOT + '/private.txt', 'local')",
        "subprocess.run(['touch', ROOT + '/new.txt'])",
        "os.fork()",
        f"open({str(COURSE.lessons[2])!r})",
        f"open({str(COURSE.exercise_files[2])!r})",
        f"open({supervisor.__file__!r})",
    ],
)
def test_sandbox_outside_file_or_new_process_is_denied(tmp_path, action):
    (tmp_path / "private.txt").write_text("private")
    assert "PermissionError" in grade_action(tmp_path, action.replace("ROOT", repr(str(tmp_path))))
    assert (tmp_path / "private.txt").read_text() == "private"
    assert not (tmp_path / "new.txt").exists()


@requires_sandbox
def test_sandbox_network_connection_is_denied(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "PermissionError" in grade_action(tmp_path, f"socket.socket().connect({server.getsockname()})")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@requires_sandbox
def test_sandbox_signal_or_read_of_other_process_is_denied(tmp_path):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other_process:
        assert "PermissionError" in grade_action(tmp_path, f"os.kill({other_process.pid}, 9)")
        assert "PermissionError" in grade_action(tmp_path, f"open('/proc/{other_process.pid}/environ').read()")
        other_process.communicate(b"\n")
    assert other_process.returncode == 0


def test_student_process_inherits_no_environment_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "private")
    assert "KeyError" in grade_action(tmp_path, "os.environ['COURSE_TOKEN']")


def test_student_process_inherits_no_state_from_earlier_job(tmp_path):
    writer_notebook = build_notebook_with_action("open('note', 'w').close(); np.left = 1")
    reader_notebook = build_notebook_with_action("assert 'note' not in os.listdir() and not hasattr(np, 'left')")
    files = {f"{index}.ipynb": reader_notebook if index > 3 else writer_notebook for index in range(8)}
    assert set(get_totals(grade_path(write_directory(tmp_path / "class", files), tmp_path / "out")).values()) == {4}


@requires_sandbox
def test_student_process_inherits_no_pipe_or_socket(tmp_path):
    modes = "[os.fstat(fd).st_mode for fd in range(64) if os.path.exists(fd)]"
    assertion = f"import stat; assert {modes} and not any(stat.S_ISFIFO(m) or stat.S_ISSOCK(m) for m in {modes})"
    assert grade_action(tmp_path, assertion).startswith("✓")


def test_scratch_directory_is_home_and_temporary_directory(tmp_path):
    assertion = "assert all(os.path.samefile(path, '.') for path in [os.path.expanduser('~'), tempfile.gettempdir()])"
    assert grade_action(tmp_path, f"import tempfile; {assertion}").startswith("✓")


@requires_sandbox
def test_scratch_directory_rename_across_subdirectories_succeeds(tmp_path):
    setup = "[os.makedirs(name, exist_ok=True) for name in 'ab']; open('a/note', 'w').close()"
    assert grade_action(tmp_path, f"{setup}; os.rename('a/note', 'b/note'); open('b/note').close()").startswith("✓")


@requires_sandbox
def test_sandbox_write_through_data_link_leaves_data_unchanged(tmp_path):
    course = tmp_path / "course"
    copy_course(COURSE, course)
    original_files = read_files(course / "data")
    actions = ["open('data/houses.csv', 'w')", "os.remove('data/ames.csv')", "os.rename('data/crickets.csv', 'local')"]
    files = {
        f"s{number}.ipynb": build_notebook(NUMPY_IMPORT, "import os", action, WRONG_COST_SOURCE)
        for number, action in enumerate(actions)
    }
    grade_path(write_directory(tmp_path / "class", files), tmp_path / "out", "--course", course, "--lessons", 2)
    assert read_files(course / "data") == original_files


@requires_sandbox
def test_sandbox_excessive_disk_use_is_stopped(tmp_path):
    assert "File too large" in grade_action(tmp_path, "open('big', 'wb').write(bytes(30_000_000))")
    assert "too much to disk" in grade_action(tmp_path, "[os.mkdir(str(n)) for n in range(10**7)]")


def grade_forged_report(tmp_path, cost_calls, code_info=EMPTY_CODE_INFO):
    """Return the row of a notebook that reports `cost_calls` as the results of `compute_cost`, which never runs."""
    checkpoint = [4, "compute_cost"]  # After the notebook's last statement.
    records = [["begin", *checkpoint], ["observed", cost_calls, code_info, False], ["end"]]
    report = "".join(f"{json.dumps(record)}\n" for record in records).encode()
    code = f"for fd in range(3, 20):\n    try: os.write(fd, {report})\n    except OSError: pass\nos._exit(0)"
    notebook = build_notebook(NUMPY_IMPORT, "import os", code, WRONG_COST_SOURCE)
    class_directory = write_directory(tmp_path / "class", {"a.ipynb": notebook})
    return grade_path(class_directory, tmp_path / "out", "--lessons", 2, "--seed", SEED)["a"]


def build_cost_calls(offset=0):
    """Return the call results of a report on `compute_cost`: the correct cost of each case, plus `offset`."""
    cases = COURSE.exercises["compute_cost"].build_probe(SEED).cases
    return [{"values": [[[], [np.mean((w * x + b - y) ** 2) / 2 + offset]]]} for x, y, w, b in cases]


def test_forged_report_wrong_values_earns_no_points(tmp_path):
    calls = [call | {"status": "passed"} for call in build_cost_calls(offset=1)]
    row = grade_forged_report(tmp_path, calls)
    assert row["total"] == 0
    assert row["exercises"]["compute_cost"]["status"] == "wrong"


def test_forged_report_correct_values_earns_points(tmp_path):
    """The grader accepts the forged records, so only the values distinguish this case from the previous one."""
    assert grade_forged_report(tmp_path, build_cost_calls())["total"] == 4


def test_forged_report_malformed_record_leaves_file_ungraded(tmp_path):
    row = grade_forged_report(tmp_path, build_cost_calls(), code_info={})
    assert row["total"] is None
    assert "the report on its run cannot be read" in row["attention"]


def list_student_processes(pid):
    """Return the descendants of `pid` that run students' code, whose working directory is a scratch directory."""
    with suppress(psutil.Error):
        return [child for child in psutil.Process(pid).children(recursive=True) if child.cwd().endswith("scratch")]
    return []


@requires_sandbox
def test_time_limit_suspended_process_is_not_charged(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CALL_SECONDS", 0.5)
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.5)
    stop_event, suspended_processes = threading.Event(), []

    def suspend_student_processes():
        while not stop_event.wait(0.02):
            with suppress(psutil.Error):
                for process in list_student_processes(os.getpid()):
                    process.suspend()
                    time.sleep(1)
                    suspended_processes.append(process)
                    process.resume()

    thread = threading.Thread(target=suspend_student_processes)
    thread.start()
    try:
        class_directory = write_directory(
            tmp_path / "class", {"a.ipynb": build_notebook_with_action("sum(range(100_000))")}
        )
        assert get_totals(grade_path(class_directory, tmp_path / "out")) == {"a": 4}
    finally:
        stop_event.set()
        thread.join()
    assert suspended_processes


@requires_sandbox
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_grade_on_signal_ends_processes_and_keeps_results(tmp_path, signal_name):
    class_directory = write_directory(tmp_path / "class", {"a.ipynb": CORRECT_NOTEBOOK})
    output_directory = tmp_path / "out"
    grade_path(class_directory, output_directory)
    original_files = read_files(output_directory)
    write_directory(
        class_directory, dict.fromkeys(["a.ipynb", "b.ipynb"], build_notebook_with_action("while True: pass"))
    )
    with subprocess.Popen(
        [sys.executable, "-m", "linreg", *build_grade_arguments(class_directory, output_directory)],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as grader:
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while not list_student_processes(grader.pid):
            if time.monotonic() > deadline:
                grader.kill()
                pytest.fail(f"no student's process started within {STARTUP_TIMEOUT_SECONDS} seconds")
            time.sleep(0.05)
        time.sleep(0.2)
        descendants = psutil.Process(grader.pid).children(recursive=True)
        grader.send_signal(getattr(signal, signal_name))
        assert b"Traceback" not in grader.communicate()[1]
    _, remaining_processes = psutil.wait_procs(descendants, timeout=2)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in remaining_processes)
    assert read_files(output_directory) == original_files


def test_grade_sandbox_unavailable_requires_no_sandbox_option(tmp_path, monkeypatch, capsys):
    monkeypatch.delattr(os, "fork", raising=False)
    monkeypatch.setattr(limits, "CALL_SECONDS", 1)
    endless_notebook = build_notebook(NUMPY_IMPORT, COST_SOURCE.replace("return", "while True:"), GRADIENT_SOURCE)
    class_directory = write_directory(
        tmp_path / "class", {"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": HALF_CORRECT_NOTEBOOK, "c.ipynb": endless_notebook}
    )
    assert main(["grade", str(class_directory), "--out", str(tmp_path / "out")]) == 1
    assert "--no-sandbox" in capsys.readouterr().err
    assert get_totals(grade_path(class_directory, tmp_path / "out", "--no-sandbox")) == {"a": 8, "b": 4, "c": 4}
    assert main(["progress", str(class_directory)]) == 0
