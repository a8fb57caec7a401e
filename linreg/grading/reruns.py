"""Decide whether to run a file again, and how. docs/execution.md lists the causes for instructors."""

import re
from collections.abc import Iterator

from linreg.grading.file_runner import ExecutionOptions, FileRunner
from linreg.sandbox.report import ExecutionReport


def list_reruns(runner: FileRunner, report: ExecutionReport) -> Iterator[ExecutionOptions]:
    """Yield the options of each further run that `report`, of the first run, gives a cause for."""
    error_types = {error["type"] for error in report.list_errors()}
    if "MemoryError" in error_types or {"memory", "disk"} & set(report.stop_reasons.values()):
        yield ExecutionOptions(selection="dependencies")
    if "PermissionError" in error_types and runner.shares_course_files:
        yield ExecutionOptions(copies_course_files=True)
    if _has_continued_after_error(runner, report):
        yield ExecutionOptions(errors_end_cells=True)
    if _reads_coerced_answer(runner, report):
        yield ExecutionOptions(coerces_results=False)
    if _has_object_dtype_test(runner):
        yield ExecutionOptions(text_as_objects=True)


def _has_continued_after_error(runner: FileRunner, report: ExecutionReport) -> bool:
    """Return whether a statement succeeded below an error in its cell, where IPython would not have run it."""
    failed_blocks = set()
    for index in sorted(report.started_indices):
        _, block, statement = runner.program.statements[index]
        if index in report.errors:
            failed_blocks.add(block)
        elif block in failed_blocks and not statement.effects.check_calls:
            return True
    return False


def _reads_coerced_answer(runner: FileRunner, report: ExecutionReport) -> bool:
    """Return whether code reads an answer that was coerced, which the student's own `check` may not have done."""
    coerced_names = {name for _, name in report.list_coerced_checkpoints()}
    for index in report.started_indices:
        effects = runner.program.effects[index]
        is_check = effects.check_calls and effects.is_expression
        if effects.is_dynamic or (effects.reads & coerced_names and not is_check):
            return True
    return False


def _has_object_dtype_test(runner: FileRunner) -> bool:
    """Return whether the student wrote a test like dtype == object, which finds text columns only before pandas 3."""
    cells = {runner.program.cells[runner.program.statements[index].cell] for index in runner.student_statements}
    return any("dtype" in cell and re.search(r"""\bobject\b|["']O["']""", cell) for cell in cells)
