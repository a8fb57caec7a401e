"""A failure of the grader or of its machine costs no student any points."""

import errno
import os
import signal
from contextlib import closing
from pathlib import Path

import pytest

from linreg.cli import main
from linreg.grading import submission_grading
from linreg.grading.self_test import SelfTestError, run_self_test
from linreg.sandbox import launchers
from linreg.sandbox.config import SandboxConfig
from linreg.sandbox.supervisor import Supervisor
from linreg.submissions import lessons
from tests.support.lessons import COURSE
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    COST_SOURCE,
    GRADIENT_SOURCE,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    build_grade_arguments,
    build_notebook,
    get_totals,
    grade_path,
    requires_sandbox,
    write_directory,
)


@pytest.fixture
def class_directory(tmp_path):
    return write_directory(
        tmp_path / "class",
        {
            "a.ipynb": CORRECT_NOTEBOOK,
            "b.ipynb": HALF_CORRECT_NOTEBOOK,
            "c.ipynb": CORRECT_NOTEBOOK,
            "d.ipynb": HALF_CORRECT_NOTEBOOK,
        },
    )


def inject_launcher_code(monkeypatch, code):
    """Run `code` in each launcher before it starts, to simulate a misconfigured machine."""
    original_popen = launchers.subprocess.Popen

    def start_with_injected_code(command, **options):
        command[3] = command[3].replace("from linreg.sandbox", f"{code}; from linreg.sandbox", 1)
        return original_popen(command, **options)

    monkeypatch.setattr(launchers.subprocess, "Popen", start_with_injected_code)


@pytest.mark.slow
@requires_sandbox
@pytest.mark.parametrize(
    ("injected_code", "expected_text"),
    [
        ("import landlock; landlock.Ruleset.allow = lambda *a, **k: None", "cannot import a library"),
        ("import landlock; landlock.Ruleset.apply = lambda self: None", "is not confined"),
        ("import landlock, os; landlock.Ruleset.apply = lambda self: os.chroot('/absent')", "could not be run"),
        (
            "import linreg.probing.calls as c; c.serialize_outputs = lambda *a: []",
            "a known right answer fails",
        ),
        ("sys.exit('no room')", "no room"),
    ],
)
def test_self_test_failure_aborts_grading(class_directory, tmp_path, monkeypatch, capsys, injected_code, expected_text):
    inject_launcher_code(monkeypatch, injected_code)
    assert main(build_grade_arguments(class_directory, tmp_path / "out")) == 1
    error_output = capsys.readouterr().err
    assert expected_text in error_output
    assert "--no-sandbox" in error_output
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
@requires_sandbox
def test_progress_works_with_broken_sandbox(class_directory, monkeypatch, capsys):
    inject_launcher_code(monkeypatch, "import landlock; landlock.Ruleset.allow = lambda *a, **k: None")
    assert main(["progress", str(class_directory)]) == 0
    assert "✓ compute_gradient" in capsys.readouterr().out


@requires_sandbox
def test_forbidden_landlock_reports_sandbox_unavailable(class_directory, tmp_path, monkeypatch, capsys):
    def raise_permission_error():
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr("landlock.landlock_abi_version", raise_permission_error)
    assert main(["grade", str(class_directory), "--out", str(tmp_path / "out")]) == 1
    assert "cannot confine students' code" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("failure", ["exception", pytest.param("sigkill", marks=requires_sandbox)])
def test_grader_failure_leaves_one_submission_ungraded(class_directory, tmp_path, monkeypatch, failure):
    def classify_or_fail(file, program, course):
        if file.name == "b.ipynb":
            if failure == "exception":
                raise ZeroDivisionError
            os.kill(os.getpid(), signal.SIGKILL)
        return lessons.classify_answer_origins(file, program, course)

    monkeypatch.setattr(submission_grading, "classify_answer_origins", classify_or_fail)
    records = grade_path(class_directory, tmp_path / "out")
    assert get_totals(records) == {"a": 8, "b": None, "c": 8, "d": 4}
    assert {"exception": "ZeroDivisionError", "sigkill": "process died"}[failure] in records["b"]["attention"]


@requires_sandbox
def test_supervisor_starts_own_fork_server_after_shared_one_exits(tmp_path):
    sandbox = SandboxConfig(landlock=True)
    with closing(launchers.ForkServerFactory(tmp_path / "server", COURSE.root, sandbox)) as fork_server:
        supervisor = Supervisor(tmp_path, COURSE, sandbox, lambda: False, fork_server)
    with closing(supervisor):
        with pytest.raises(SelfTestError, match="left no report"):
            run_self_test(supervisor)
        run_self_test(supervisor)


@pytest.mark.slow
def test_full_disk_leaves_submission_ungraded(class_directory, tmp_path, monkeypatch):
    write_directory(
        class_directory,
        {
            "e/lab.ipynb": build_notebook(NUMPY_IMPORT, "from tools import *", COST_SOURCE, GRADIENT_SOURCE),
            "e/tools.py": "k = 1",
        },
    )
    original_write_bytes = Path.write_bytes

    def write_or_fail(path, content):
        if path.name == "tools.py":
            raise OSError(errno.ENOSPC, "No space left on device")
        return original_write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_or_fail)
    assert get_totals(grade_path(class_directory, tmp_path / "out")) == {"a": 8, "b": 4, "c": 8, "d": 4, "e": None}


@pytest.mark.slow
@pytest.mark.parametrize("exit_statement", ["", "os._exit(0)"])
def test_truncating_descriptors_affects_no_other_submission(class_directory, tmp_path, exit_statement):
    code = (
        f"import os\nfor fd in range(3, 20):\n    try: os.ftruncate(fd, 0)\n    except OSError: pass\n{exit_statement}"
    )
    write_directory(
        class_directory, {"b.ipynb": build_notebook(NUMPY_IMPORT, f"exec({code!r})", COST_SOURCE, GRADIENT_SOURCE)}
    )
    totals = get_totals(grade_path(class_directory, tmp_path / "out"))
    assert totals == {"a": 8, "b": None if exit_statement else 8, "c": 8, "d": 4}
