"""Verify, before any submission is graded, that a correct answer passes on this machine and the sandbox works."""

import operator

from linreg.errors import UserFacingError
from linreg.exercise_types.function import Function
from linreg.grading.evaluation import evaluate_file
from linreg.grading.file_runner import FileRunner
from linreg.notebook.program import Program
from linreg.sandbox.job import Job
from linreg.sandbox.supervisor import Supervisor
from linreg.submissions.files import File


class SelfTestError(UserFacingError):
    """The self-test failed, so scores from this machine cannot be trusted."""


def run_self_test(supervisor: Supervisor) -> None:
    """Raise SelfTestError, with the reason, if `supervisor` cannot run, isolate or grade code correctly."""
    try:
        problem = _find_sandbox_problem(supervisor) or _find_grading_problem(supervisor)
    except Exception as error:
        problem = f"a known right answer could not be run: {error}"
    if not problem:
        return
    message = f"Nothing was graded, because on this machine {problem}."
    if supervisor.sandbox.landlock:
        message += (
            "\nThe sandbox requires Linux 5.13 or newer, with Python and the course on a Linux disk (in WSL, not under "
            "/mnt/c). Or pass --no-sandbox to let students' code run with your own permissions."
        )
    raise SelfTestError(message)


def _find_sandbox_problem(supervisor: Supervisor) -> str | None:
    """Return the problem if sandboxed code is denied an allowed action or can read the answers, else None."""
    course = supervisor.course
    data_paths = [str(source) for source in course.supporting_files.values()]
    allowed_actions = {
        "import a library": "import numpy.polynomial; open(numpy.__file__).close()",
        "read the course's data": f"for path in {data_paths!r}: open(path, 'rb').close()",
        "write in its working directory": "open('note', 'w').close()",
    }
    forbidden_path = str(next(iter(course.exercise_files.values())))
    sources = [*allowed_actions.values(), f"open({forbidden_path!r}, 'rb').close()"]
    forbidden_index = len(sources) - 1
    statements = {index: ("probe", index, compile(source, "", "exec")) for index, source in enumerate(sources)}
    report = supervisor.run_job(Job(("probe.py",), {}, statements, [(len(sources), "nothing")], {}), {}, [])
    for index, action in enumerate(allowed_actions):
        if error := report.errors.get(index):
            return f"students' code cannot {action} ({error['type']}: {error['message']})"
    if report.stop_reasons:
        return "the process for students' code stops before its work is done"
    if supervisor.sandbox.is_enabled and forbidden_index not in report.errors:
        return "students' code is not confined: it can read the answers"
    return None


def _find_grading_problem(supervisor: Supervisor) -> str | None:
    """Return the problem if a correct answer does not pass, else None.

    The exercise is defined here, since a student's copy of a course has no reference solutions.
    """
    exercise = Function("product", operator.matmul, draw=lambda draw: (draw.numbers(), draw.numbers()))
    exercise.course = supervisor.course
    file = File(("right.py",), 0, 0, lambda: b"import numpy as np\ndef product(a, b):\n    return np.sum(a * b)")
    runner = FileRunner(file, Program(file.read(), False, supervisor.course.helper_modules), [], 0, supervisor)
    runner.exercises[exercise.name] = exercise
    verdict = evaluate_file(runner, [exercise])[exercise].verdict
    if verdict and verdict.status == "passed":
        return None
    return f"a known right answer fails ({verdict.summary if verdict else 'it is not found'})"
