"""Run a submitted file in the sandbox, with the submission's other files beside it."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from linreg.core.exercise import Exercise
from linreg.errors import BadInput
from linreg.exercise_types.personal import StudentId
from linreg.grading.statement_selection import find_student_statements, select_statements
from linreg.notebook.checksums import SUPPLIED_CHECKSUMS_FILE, is_unmodified_file
from linreg.notebook.program import Program
from linreg.probing import plots
from linreg.sandbox import limits
from linreg.sandbox.config import SandboxConfig
from linreg.sandbox.job import Checkpoint, Job
from linreg.sandbox.report import ExecutionReport
from linreg.sandbox.supervisor import Supervisor
from linreg.submissions.files import File

MAX_COPIED_BYTES = 20_000_000  # Bytes of a student's own modules and data that are copied beside their code.
# A file is charged at least this size, so that the copies use at most a tenth of the sandbox's limit on files.
_MIN_CHARGED_BYTES = 10 * MAX_COPIED_BYTES // limits.SCRATCH_FILES


class ExecutionOptions(NamedTuple):
    """How to run a file. The defaults are those of the first run."""

    # "student" is the student's cells and what those read; "dependencies" is only what the answers read.
    selection: Literal["student", "dependencies", "all"] = "student"
    # Copy the course's files, so that the code can write to them. Otherwise they may be shared, and read-only.
    copies_course_files: bool = False
    # These three are as in Job.
    errors_end_cells: bool = False
    coerces_results: bool = True
    text_as_objects: bool = False


class FileRunner:
    """The runner of one submitted `file`. `files` is all the files of its submission."""

    def __init__(self, file: File, program: Program, files: Sequence[File], seed: int, supervisor: Supervisor) -> None:
        self.file, self.program, self.seed = file, program, seed
        self._files, self.supervisor = files, supervisor
        self.exercises = dict(supervisor.course.exercises)  # By the name in a checkpoint.
        self.student_ids: dict[StudentId, str | None] = {}  # Those that the file's exercises depend on.
        self.student_statements = find_student_statements(program, supervisor.course)

    @property
    def shares_course_files(self) -> bool:
        """Whether a run can use the course's own helpers and data, and not copies. Landlock must protect them."""
        return self.supervisor.sandbox == SandboxConfig(landlock=True) and not self._student_files

    def run_file(
        self,
        checkpoints: Collection[Checkpoint],
        options: ExecutionOptions,
        coerced_checkpoints: Collection[Checkpoint] = (),
    ) -> ExecutionReport:
        """Run the file up to the last of `checkpoints`. At `coerced_checkpoints`, the answer is only coerced."""
        if not checkpoints:
            return ExecutionReport()
        program = self.program
        required_indices = {
            "student": self.student_statements,
            "dependencies": set(),
            "all": set(range(program.last_index + 1)),
        }
        indices = select_statements(program, required_indices[options.selection], checkpoints)
        statements = {index: program.statements[index] for index in indices}
        finished = frozenset(coerced_checkpoints) - set(checkpoints)
        names = {name for _, name in [*checkpoints, *finished] if name in self.exercises}
        probes = {name: _pickle_probe(self.exercises[name], self.seed) for name in names}
        needs_ipython = any(program.effects[index].has_magic for index in indices)
        job = Job(
            path=self.file.parts if self._student_files else (self.file.name,),
            cells={cell: program.cells[cell] for cell, _, _ in statements.values()},
            statements={index: (cell, block, statement.code) for index, (cell, block, statement) in statements.items()},
            checkpoints=[*{*checkpoints, *finished}],
            probes={name: (pickled, self.exercises[name].timeout_multiplier) for name, (pickled, _) in probes.items()},
            needs_ipython=needs_ipython,
            displayed_statements=frozenset(
                index
                for index in indices
                if program.effects[index].is_expression and program.get_block_end(index) == index
            ),
            errors_end_cells=options.errors_end_cells,
            coerces_results=options.coerces_results,
            text_as_objects=options.text_as_objects,
            finished=finished,
            coerced=finished,
        )
        imports = self._list_imports(indices) | {module for _, modules in probes.values() for module in modules}
        imports |= {module.partition(".")[0] for module in imports}
        if plots.__name__ in imports:
            imports.add("matplotlib.pyplot")
        if needs_ipython:
            imports.add("IPython")
        if self.shares_course_files and not options.copies_course_files:
            data_directory = self.supervisor.course.data_directory
            return self.supervisor.run_job(job, {(data_directory.name,): data_directory}, imports)
        return self.supervisor.run_job(job, self._build_scratch_files(job.path[:-1]), imports)

    def list_data_file_names(self) -> list[str]:
        """Return the names of the course's data files and of those in the submission."""
        supplied = [path.name for path in self.supervisor.course.supporting_files if path.suffix != ".py"]
        return [name for name in [*supplied, *(file.name for file in self._files if not file.is_code)] if "." in name]

    def _list_imports(self, indices: Collection[int]) -> set[str]:
        """Return the modules that the statements at `indices` import, and those that a helper may import lazily."""
        statement_effects = [self.program.effects[index] for index in indices]
        helper_imports = [effects for effects in statement_effects if effects.imports & self.program.helper_modules]
        helper_names = {name for effects in helper_imports for name in effects.binds}
        reads_helper = any(effects.reads & helper_names for effects in statement_effects)
        imports = {module for effects in statement_effects for module in effects.imports}
        if reads_helper or any(effects.has_star_import for effects in helper_imports):
            imports |= {"pandas", "matplotlib.pyplot"}
        return imports

    def _build_scratch_files(self, directory: tuple[str, ...]) -> dict[tuple[str, ...], bytes]:
        """Return the content of each file in the sandbox, by path. The student's files replace the course's."""
        student_files = self._student_files
        # Canvas adds -1 to the name of a file that is uploaded again.
        renamed_files = {
            (*parts[:-1], re.sub(r"-\d+\.py$", ".py", parts[-1])): student_files[parts]
            for parts in sorted(student_files, reverse=True)
        }
        return self._read_supplied_files(directory) | renamed_files | student_files

    def _read_supplied_files(self, directory: tuple[str, ...]) -> dict[tuple[str, ...], bytes]:
        """Return the content of the course's helpers and data, by their paths under `directory`."""
        sources = self.supervisor.course.supporting_files
        return {(*directory, *path.parts): _read_course_file(source) for path, source in sources.items()}

    @cached_property
    def _student_files(self) -> dict[tuple[str, ...], bytes]:
        """The student's modules and data, by path. An earlier edition's unmodified helpers and data are excluded."""
        supplied_files = self._read_supplied_files(self.file.parts[:-1])
        may_run_notebooks = any(effects.has_magic for effects in self.program.effects)
        guard_code = f"\nimport linreg.supplied; linreg.supplied.guard_functions(globals(), {list(self.exercises)})\n"
        student_files = {}
        remaining_bytes = MAX_COPIED_BYTES
        for file in sorted(self._files, key=lambda file: (not file.is_code, file.size)):
            if not file.name or file.size > remaining_bytes or (file.is_notebook and not may_run_notebooks):
                continue
            try:
                content = file.read()
            except BadInput:
                continue
            if file.parts in supplied_files and (
                content == supplied_files[file.parts] or is_unmodified_file(content, self._read_supplied_checksums())
            ):
                continue
            student_files[file.parts] = content + guard_code.encode() if file.is_helper else content
            remaining_bytes -= max(len(content), _MIN_CHARGED_BYTES)
        return student_files

    def _read_supplied_checksums(self) -> bytes:
        """Return the checksums that `linreg start` recorded for the files that it put beside this one."""
        parts = (*self.file.parts[:-1], SUPPLIED_CHECKSUMS_FILE)
        try:
            return b"".join(file.read() for file in self._files if file.parts == parts)
        except BadInput:
            return b""


@lru_cache(maxsize=64)
def _read_course_file(source: Path) -> bytes:
    return source.read_bytes()


@lru_cache(maxsize=256)
def _pickle_probe(exercise: Exercise, seed: int) -> tuple[bytes, set[str]]:
    return exercise.pickle_probe(exercise.build_probe(seed))


def make_runner(notebook: bytes, supervisor: Supervisor) -> FileRunner:
    """Return a runner for a `notebook` that is not a student's, and has no other file beside it."""
    file = File(("lesson.ipynb",), 0, 0, lambda: notebook)
    return FileRunner(file, Program(notebook, True, supervisor.course.helper_modules), [], 0, supervisor)
