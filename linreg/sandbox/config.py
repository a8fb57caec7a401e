"""Configure the sandbox, which isolates a student's code from the solutions, other submissions and the scores."""

import os
import sys
from typing import NamedTuple


class SandboxConfig(NamedTuple):
    """The isolation mechanisms to apply to a student's process. With either one, seccomp filters system calls too."""

    landlock: bool = False
    user_id: int = 0  # If not 0, the ID of the user that the code runs as. This requires root.

    @property
    def is_enabled(self) -> bool:
        """Whether any isolation is applied."""
        return self.landlock or bool(self.user_id)


def is_sandbox_available() -> bool:
    """Return whether this system has fork, Landlock and seccomp. Only the self-test proves that they work."""
    if sys.platform != "linux" or not hasattr(os, "fork"):
        return False
    try:
        from linreg.sandbox import isolation

        return isolation.is_landlock_available()
    except (OSError, RuntimeError, ValueError):  # The bindings raise these if Landlock or libseccomp is missing.
        return False
