"""Index the statements of a whole file, and find the checkpoints at which each answer is evaluated."""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from linreg.notebook.io import get_headings, read_all_cells
from linreg.notebook.statements import Statement, SyntaxErrorInfo, parse_cell, parse_script

# A star import from one of these defines no answer.
_KNOWN_LIBRARIES = {"linreg", "statsmodels", "numpy", "pandas", "scipy", "sklearn", "matplotlib", "pylab"}


class LocatedStatement(NamedTuple):
    """A statement, with the cell and the block that contain it."""

    cell: str  # The label by which a student can find the cell, such as "cell 3".
    # The index of the block's first statement. A block runs as one cell, so in IPython an error skips the rest of it.
    block: int
    statement: Statement


class Program:
    """The top-level statements of a notebook or script. An index is a position in `statements` and `effects`."""

    def __init__(self, content: bytes, is_notebook: bool, helper_modules: Iterable[str]) -> None:
        self.helper_modules = frozenset(helper_modules)
        self.cells, self.text_cells = read_all_cells(content, is_notebook)
        self.headings = get_headings(self.text_cells)
        self.statements: list[LocatedStatement] = []
        self.syntax_errors: list[tuple[str, SyntaxErrorInfo]] = []
        for cell, source in self.cells.items():
            parsed_cells = [parse_cell(source)] if is_notebook else parse_script(source)
            for statements, syntax_errors in parsed_cells:
                block = len(self.statements)
                self.statements += [LocatedStatement(cell, block, statement) for statement in statements]
                self.syntax_errors += [(cell, error) for error in syntax_errors]
        self.last_index = len(self.statements) - 1
        self.effects = [located.statement.effects for located in self.statements]
        # Whether a run can define names that the syntax does not show.
        self.has_hidden_names = self._has_unknown_star_import() or any(effects.is_dynamic for effects in self.effects)
        self._block_ends = {located.block: index for index, located in enumerate(self.statements)}
        self._definitions: dict[str, list[int]] = defaultdict(list)
        # By exercise name: the variables that are passed to `check` for it.
        self.checked_variables: dict[str, set[str]] = defaultdict(set)
        for index, effects in enumerate(self.effects):
            for name in effects.binds | effects.rebinds:
                self._definitions[name].append(index)
            if not effects.has_code:
                for variable, exercise_name in effects.check_calls:
                    self.checked_variables[exercise_name].add(variable)
        # By name: the index of the last statement that may pass it to `check`.
        self.last_checks = {
            name: index for index in range(len(self.statements)) for name in self._find_checked_names(index)
        }

    def may_define(self, name: str) -> bool:
        """Return whether running the file could bind `name`."""
        return name in self._definitions or self.has_hidden_names

    def find_definitions(self, name: str, until: int | None = None) -> list[int]:
        """Return the indices of the statements that bind `name`, up to and including the index `until`."""
        indices = self._definitions.get(name, [])
        return indices if until is None else [index for index in indices if index <= until]

    def get_literal(self, until: int, name: str) -> object:
        """Return the constant that the last definition of `name` up to the statement `until` assigns, or None."""
        definitions = self.find_definitions(name, until)
        if definitions:
            match ast.parse(self.statements[definitions[-1]].statement.source).body:
                case [ast.Assign([ast.Name()], ast.Constant(value))]:
                    return value
        return None

    def get_block_end(self, index: int) -> int:
        """Return the index of the last statement in the block that contains the statement at `index`."""
        return self._block_ends[self.statements[index].block]

    def list_defined_names(self, functions: bool) -> list[str]:
        """Return the names whose last definition makes a function or class, or the others if `functions` is False."""
        return [name for name, indices in self._definitions.items() if self.effects[indices[-1]].has_code == functions]

    def find_dependencies(
        self, indices: Iterable[int], names: Iterable[str] = (), until: int | None = None
    ) -> tuple[set[int], set[str]]:
        """Return the statement indices and the names on which `indices` and `names` depend, including themselves.

        A statement depends on the names that it reads, and a name on its definitions up to the index `until`.
        """
        required_indices = set(indices)
        pending_names = {*names, *(name for index in required_indices for name in self.effects[index].reads)}
        required_names: set[str] = set()
        while pending_names:
            name = pending_names.pop()
            required_names.add(name)
            for index in self.find_definitions(name, until):
                required_indices.add(index)
                pending_names |= self.effects[index].reads - required_names
        return required_indices, required_names

    def list_checkpoint_indices(self, name: str) -> list[int]:
        """Return the indices of the statements after which the answer `name` is first evaluated.

        That is its last check or, without one, the end of the cell that last defines it. Only a run distinguishes a
        definition from a statement that reuses the name, so every binding from the last `def` on gives an index. The
        last index at which the name holds an answer counts.
        """
        if name in self.last_checks:
            return [self.last_checks[name]]
        definitions = self.find_definitions(name)
        if not definitions:
            return [self.last_index]
        last_function_index = max((index for index in definitions if self.effects[index].is_function), default=0)
        next_definitions = [*definitions[1:], len(self.statements)]
        return [
            min(self.get_block_end(index), next_index - 1)
            for index, next_index in zip(definitions, next_definitions, strict=True)
            if index >= last_function_index
        ]

    def _has_unknown_star_import(self) -> bool:
        """Return whether a star import names a package other than a known library or a helper module."""
        packages = {
            module.partition(".")[0]
            for effects in self.effects
            if effects.has_star_import
            for module in effects.imports
        }
        return bool(packages - sys.stdlib_module_names - _KNOWN_LIBRARIES - self.helper_modules)

    def _find_checked_names(self, index: int) -> set[str]:
        """Return the names that statement `index` may pass to `check`, directly or through a student's function."""
        effects = self.effects[index]
        if effects.is_function or not (effects.uses_check or effects.calls):
            return set()
        callees = [
            self.effects[definitions[-1]]
            for name in effects.calls
            if (definitions := self.find_definitions(name, index))
        ]
        checking_callees = [callee for callee in callees if callee.uses_check]
        if not effects.uses_check and not checking_callees:
            return set()
        return set(effects.mentions).union(*(callee.mentions for callee in checking_callees))
