"""Find what a file has instead of an answer: a similar name, a substitute that is checked, or supplied code."""

import re
from collections.abc import Collection

from linreg.core.exercise import Exercise
from linreg.core.missing_answers import describe_missing_answer, find_similar_name
from linreg.core.verdict import build_failing_verdict
from linreg.grading.results import ExerciseResult, build_exercise_info
from linreg.notebook.checksums import is_unstamped_release_cell
from linreg.notebook.program import Program


class MissingAnswerFinder:
    """The search for misnamed answers and substitutes in one `program`, among names other than `exercise_names`."""

    def __init__(self, program: Program, exercise_names: Collection[str]) -> None:
        self._program = program
        self._function_names = tuple(sorted(set(program.list_defined_names(True)).difference(exercise_names)))
        self._variable_names = tuple(sorted(set(program.list_defined_names(False)).difference(exercise_names)))

    def build_result(self, exercise: Exercise) -> ExerciseResult | None:
        """Return a "missing" result for `exercise`, or None if there is nothing for the instructor to review."""
        names = self._function_names if exercise.noun == "function" else self._variable_names
        substitute_reason = describe_substitute(exercise, self._program)
        if not (substitute_reason or find_similar_name(exercise.name, names)):
            return None
        student_names = (name for name in names if not is_supplied_definition(name, self._program))
        finding = describe_missing_answer(exercise, student_names)
        review_reason = f"not found. {finding.advice}" if finding.mistake == "misnamed" else substitute_reason
        if not review_reason:
            return None
        verdict = build_failing_verdict(exercise.name, "missing", finding)
        return ExerciseResult(build_exercise_info(exercise), verdict, review_reason=review_reason)


def describe_substitute(exercise: Exercise, program: Program) -> str:
    """Return a review reason if `program` checks another variable as `exercise`, else "".

    `check(other, "name")` does that, and earns no points.
    """
    checked_names = program.checked_variables.get(exercise.name, ())
    substitutes = [name for name in checked_names if name not in exercise.course.exercises]
    return f"{min(substitutes)} is checked under this name, and is not what was graded." if substitutes else ""


def is_supplied_definition(name: str, program: Program) -> bool:
    """Return whether only an earlier edition's supplied cells set `name`, and nothing checks it."""
    cells = [program.cells[program.statements[index].cell] for index in program.find_definitions(name)]
    return bool(cells) and name not in program.last_checks and all(map(_is_demonstration, cells))


def _is_demonstration(cell: str) -> bool:
    return is_unstamped_release_cell(cell) and not re.search("NotImplementedError|Your answer goes here", cell)
