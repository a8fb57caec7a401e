"""Open JupyterLab on the first lesson."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

# This configuration saves open files on shutdown, shows static images in a reopened lesson, and loads our IPython
# extension in each kernel. It disables the news pop-up and the menus of nbgrader, which the tests install.
CONFIG_DIRECTORY = Path(__file__).resolve().parent


def run_jupyterlab(directory: Path, notebook_path: Path, helper_directories: Sequence[Path] = ()) -> int:
    """Run JupyterLab in `directory` until it stops, and return its exit status.

    It opens `notebook_path`, which is relative to `directory`. Its kernels also import from `helper_directories`.
    """
    print("Starting JupyterLab. If no browser opens, use the link below. Ctrl-C here saves and stops.", flush=True)
    default_url = f"/lab/tree/{quote(notebook_path.as_posix())}"
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--LabApp.default_url={default_url}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")
    environment = {**os.environ, "JUPYTER_PREFER_ENV_PATH": "1"}
    environment["JUPYTER_CONFIG_PATH"] = _join_search_path(os.environ.get("JUPYTER_CONFIG_PATH"), CONFIG_DIRECTORY)
    # This interpreter comes first, for its kernel and for `linreg` in JupyterLab's terminal.
    environment["JUPYTER_PATH"] = _join_search_path(CONFIG_DIRECTORY, os.environ.get("JUPYTER_PATH"))
    environment["PATH"] = _join_search_path(Path(sys.executable).parent, os.environ.get("PATH"))
    if helper_directories:
        environment |= build_helper_environment(helper_directories)
    with subprocess.Popen(command, cwd=directory, env=environment) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab gets Ctrl-C too, and saves before it stops.
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        return process.wait()


def build_helper_environment(directories: Sequence[Path]) -> dict[str, str]:
    """Return the environment variables with which a worked lesson can import the helpers in `directories`."""
    return {"PYTHONPATH": _join_search_path(*directories, os.environ.get("PYTHONPATH"))}


def _join_search_path(*paths: Path | str | None) -> str:
    return os.pathsep.join(str(path) for path in paths if path)
