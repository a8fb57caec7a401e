"""Find the notebooks in a student's directory that have a newer edition, and update them."""

import json
import os
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from linreg._utils.files import write_atomically
from linreg.course.course import Course
from linreg.course.release import build_student_edition
from linreg.errors import BadInput
from linreg.notebook.checksums import (
    EDITION_METADATA_KEY,
    Edition,
    compute_cell_checksum,
    compute_edition,
    read_edition,
)
from linreg.notebook.io import Cell, Notebook, read_notebook, serialize_notebook


class UnreadableNotebookError(BadInput):
    """A file has a lesson's name, but is not a valid notebook."""


@dataclass
class OutdatedLesson:
    """A student's notebook that has a newer edition, with the inputs for merging the two."""

    path: Path
    exercise_names: Collection[str]
    student_notebook: Notebook
    new_notebook: Notebook
    base: Edition  # The edition that `student_notebook` started as.
    is_certain: bool  # False if `base` is inferred: a cell that differs may then be the student's own edit.


def find_outdated_lesson(course: Course, number: int, workspace: Path) -> OutdatedLesson | None:
    """Return lesson `number` in `workspace`, or None if its notebook started as the newest edition."""
    path = workspace / course.lessons[number].name
    new_notebook = build_student_edition(course.lessons[number])
    new_edition = compute_edition(new_notebook)
    try:
        student_notebook = read_notebook(path)
        known_base = read_edition(student_notebook, new_edition)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise UnreadableNotebookError(f"{path.name} cannot be read as a notebook, and is left as it is.") from None
    # Compare lists, because the order of the cells matters.
    if known_base and list(known_base.items()) == list(new_edition.items()):
        return None
    exercises = course.get_lesson_exercises(number) if number in course.exercise_files else []
    exercise_names = [exercise.name for exercise in exercises]
    base = known_base or _infer_base_edition(student_notebook, new_notebook, exercise_names)
    if not known_base and base == new_edition:
        return None
    return OutdatedLesson(path, exercise_names, student_notebook, new_notebook, base, is_certain=bool(known_base))


def update_lesson(lesson: OutdatedLesson, backup_directory: Path) -> int:
    """Copy the notebook of `lesson` to `backup_directory`, and update it. Return the number of update notes added."""
    from linreg.workspace.merge import UPDATE_NOTE_PREFIX, merge_cells

    old_cells = lesson.student_notebook["cells"]
    cells = merge_cells(old_cells, lesson.base, lesson.new_notebook["cells"], lesson.exercise_names)
    new_stamp = lesson.new_notebook["metadata"][EDITION_METADATA_KEY]
    metadata = lesson.student_notebook["metadata"] | {EDITION_METADATA_KEY: new_stamp}
    notebook = lesson.new_notebook | {"cells": _assign_unique_ids(cells), "metadata": metadata}

    old_status = lesson.path.stat()
    write_atomically(backup_directory / lesson.path.name, lesson.path.read_bytes())
    write_atomically(lesson.path, serialize_notebook(notebook))
    # Keep the modification time: of two copies of a lesson the grader counts the later, and an update is not new work.
    os.utime(lesson.path, ns=(old_status.st_atime_ns, old_status.st_mtime_ns))
    return json.dumps(cells).count(UPDATE_NOTE_PREFIX) - json.dumps(old_cells).count(UPDATE_NOTE_PREFIX)


def _infer_base_edition(student_notebook: Notebook, new_notebook: Notebook, exercise_names: Collection[str]) -> Edition:
    """Return the edition of `new_notebook`, with "unknown" as the checksum of each cell that may have changed.

    A cell counts as unchanged if `student_notebook` has an identical cell, or answers an exercise that it defines.
    """
    from linreg.workspace.merge import find_answered_exercises

    student_cells = student_notebook["cells"]
    student_checksums = set(map(compute_cell_checksum, student_cells))
    answered_names = {name for cell in student_cells for name in find_answered_exercises(cell, exercise_names)}
    base = {}
    for cell in new_notebook["cells"]:
        checksum = compute_cell_checksum(cell)
        is_unchanged = checksum in student_checksums or find_answered_exercises(cell, answered_names)
        base[cell["id"]] = checksum if is_unchanged else "unknown"
    return base


def _assign_unique_ids(cells: list[Cell]) -> list[Cell]:
    """Return copies of `cells`, with a random ID in place of each missing or repeated one."""
    cells_by_id: dict[str, Cell] = {}
    for cell in cells:
        cell_id = cell["id"] if cell.get("id") and cell["id"] not in cells_by_id else secrets.token_hex(8)
        cells_by_id[cell_id] = cell | {"id": cell_id}
    return list(cells_by_id.values())
