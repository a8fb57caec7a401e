"""The Python interpreters that .ci/pythons installs."""

from pathlib import Path

import run


def get_interpreter(version: str) -> Path:
    """Return the path of the interpreter for a minor `version` such as "3.10". It may not exist."""
    return run.ROOT / ".pythons" / version / "bin/python3"
