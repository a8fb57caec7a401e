"""Choose the statements of a file to run: all that the student wrote, and the supplied ones whose names those read."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache

from linreg.course.course import Course
from linreg.notebook.io import read_cells
from linreg.notebook.program import Program


@cache
def list_supplied_cells(course: Course) -> frozenset[str]:
    """Return the stripped source of every code cell of `course` that holds no solution."""
    lesson_cells = (read_cells(path.read_bytes(), is_notebook=True)[0] for path in course.lessons.values())
    return frozenset(
        source.strip() for cells in lesson_cells for source in cells.values() if "### BEGIN SOLUTION" not in source
    )


def find_student_statements(program: Program, course: Course) -> set[int]:
    """Return the indices of the statements that are not in an unchanged supplied cell."""
    supplied_sources = list_supplied_cells(course)
    changed_cells = {cell for cell, source in program.cells.items() if source.strip() not in supplied_sources}
    return {index for index, statement in enumerate(program.statements) if statement.cell in changed_cells}


def select_statements(program: Program, required: Iterable[int], checkpoints: Collection[tuple[int, str]]) -> set[int]:
    """Return `required`, every import, and each statement that writes a name which these or `checkpoints` read.

    A checkpoint is the index of a statement and the name that is read after it. Nothing after the last is selected.
    """
    last_index = max(checkpoints)[0]
    statement_effects = program.effects[: last_index + 1]
    writers = index_writers(program)
    required = {index for index in required if index <= last_index}
    pending = [*required, *_list_indirect_writers(program, writers, required, last_index)]
    pending += [index for index, effects in enumerate(statement_effects) if effects.imports and not effects.has_code]
    pending += [writer for index, name in checkpoints for writer in writers[name] if writer <= index]
    pending += [index for index, effects in enumerate(statement_effects) if effects.is_dynamic]
    selected: set[int] = set()
    queued_counts: Counter[str] = Counter()  # How many of each name's first writers have been in `pending`.
    while pending:
        index = pending.pop()
        if index in selected:
            continue
        selected.add(index)
        effects = statement_effects[index]
        if effects.is_dynamic or "_" in effects.reads:  # `_` is the value of any earlier cell.
            return set(range(last_index + 1))
        for name in effects.reads:
            # A function reads its globals when it is called, which can be at any later time.
            writer_count = bisect_left(writers[name], last_index + 1 if effects.has_code else index)
            pending += writers[name][queued_counts[name] : writer_count]
            queued_counts[name] = max(queued_counts[name], writer_count)
    return selected


def _list_indirect_writers(
    program: Program, writers: dict[str, list[int]], indices: Iterable[int], last_index: int
) -> set[int]:
    """Return the statements that those at `indices` may depend on without reading their variables by name.

    A statement can name a variable in a string, as a pandas query or a formula does. It can also keep an alias of a
    variable that it reads, and so see each later update of that variable.
    """
    indirect_writers: set[int] = set()
    read_names: set[str] = set()
    quoted_names: set[str] = set()
    for index in indices:
        read_names |= program.effects[index].reads
        quoted_names |= program.effects[index].quotes
    for name in (read_names | quoted_names) & writers.keys():
        for writer in writers[name]:
            effects = program.effects[writer]
            # An augmented assignment both reads and binds its name, and updates an array or a list in place.
            is_update = name not in effects.binds or name in effects.reads
            if writer <= last_index and (is_update or name in quoted_names):
                indirect_writers.add(writer)
    return indirect_writers


def index_writers(program: Program) -> dict[str, list[int]]:
    """Return, for each name, the indices of the statements that bind or update it, directly or through a function."""
    imported_names = {name for effects in program.effects if effects.imports for name in effects.binds}
    imported_names -= {name for effects in program.effects if not effects.imports for name in effects.binds}
    writes = [effects.rebinds | (effects.updates - imported_names) for effects in program.effects]
    pending = [index for index, effects in enumerate(program.effects) if effects.has_code and writes[index]]
    readers = defaultdict(list)
    if pending:
        for index, effects in enumerate(program.effects):
            for name in effects.reads:
                readers[name].append(index)
    while pending:
        function_index = pending.pop()
        for index in (index for name in program.effects[function_index].binds for index in readers[name]):
            if not writes[function_index] <= writes[index]:
                writes[index] |= writes[function_index]
                if program.effects[index].has_code:
                    pending.append(index)
    writers = defaultdict(list)
    for index, effects in enumerate(program.effects):
        for name in effects.binds | writes[index]:
            writers[name].append(index)
    return writers
