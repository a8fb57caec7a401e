"""Exceptions that are shown to the user as a message, without a traceback."""

from collections.abc import Mapping, Sequence
from pathlib import Path

Interpretation = tuple[str, Mapping[str, str | bool]]  # A description, and the command-line options that select it.


class UserFacingError(Exception):
    """An error that is shown without a traceback, both in a notebook and on the command line."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython shows instead of a traceback."""
        return str(self).splitlines()


class BadInput(UserFacingError, ValueError):
    """A file, option or setting that cannot be used. The message names the cause."""


class AmbiguousInputError(BadInput):
    """Input with several interpretations, between which only the user can choose."""

    def __init__(self, reason: str, interpretations: Sequence[Interpretation]) -> None:
        super().__init__(reason)
        self.reason, self.interpretations = reason, interpretations
        self.paths: list[Path] = []  # The paths that the options apply to. Empty for all of the command's paths.


class GraderError(UserFacingError):
    """A failure of the grader itself. It is not caused by the student's work, so it costs no points."""
