"""A simulation of Gradescope's container: its directory layout, with Python 3.10 as the system's python3."""

import json
import os
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from linreg.cli import main
from tests.support.interpreters import get_interpreter
from tests.support.processes import run_checked
from tests.support.submissions import write_directory

NESTED_LISTS = b'{"cells": [], "metadata": [' + b"[]," * 16_000_000 + b"[]]}"  # 48 MB, and over 1 GB when parsed.
SYSTEM_PYTHON = get_interpreter("3.10")


@dataclass
class Container:
    """A directory, `root`, that substitutes for the container's file system."""

    root: Path

    @property
    def environment(self) -> dict[str, str]:
        """The environment variables that point the autograder's scripts at `root`."""
        inherited = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
        return inherited | {
            "PATH": f"{SYSTEM_PYTHON.parent}:/usr/sbin:/usr/bin:/sbin:/bin",
            "AUTOGRADER": str(self.root / "autograder"),
            "AUTOGRADER_INSTALL": str(self.root / "opt"),
            "TMPDIR": str(self.root / "tmp"),
        }

    def build(self, lessons: list[int]) -> None:
        """Export an autograder for `lessons`, and run its setup.sh."""
        self.root.chmod(0o755)
        for name in ("autograder/source", "autograder/results", "tmp"):
            (self.root / name).mkdir(parents=True)
        zip_path = self.root / "tmp/autograder.zip"
        assert main(["export-gradescope", str(zip_path), "--lessons", ",".join(map(str, lessons))]) == 0
        with zipfile.ZipFile(zip_path) as archive:
            archive.extractall(self.root / "autograder/source")
        shutil.copy(self.root / "autograder/source/run_autograder", self.root / "autograder")
        (self.root / "autograder/run_autograder").chmod(0o755)
        run_checked("bash", self.root / "autograder/source/setup.sh", env=self.environment)

    def submit(self, files: dict[str, bytes | str], *wrapper: object, options: tuple[str, ...] = ()) -> dict:
        """Run the autograder on `files`, as the arguments of the `wrapper` command. Return results.json."""
        shutil.rmtree(self.root / "autograder/submission", ignore_errors=True)
        results_path = self.root / "autograder/results/results.json"
        results_path.unlink(missing_ok=True)
        write_directory(self.root / "autograder/submission", files)
        run_checked(*wrapper, self.root / "autograder/run_autograder", *options, env=self.environment)
        return json.loads(results_path.read_bytes())
