"""Time run.py from a fresh clone to a figure in the browser, against pip installing the same libraries, uncached."""

import os
import shutil
import sys
import time
from pathlib import Path
from unittest import mock

from playwright.sync_api import expect

from benchmarks.timing import print_result, run_command
from run import LOCK, PYTHON, ROOT
from tests.support import browser
from tests.support.generated_class import COURSE


def run_benchmark(directory: Path) -> None:
    """Print the times of run.py and of pip, each on its own clone in `directory`."""
    with mock.patch.dict(os.environ, {name: str(directory / name) for name in ("UV_CACHE_DIR", "MPLCONFIGDIR")}):
        os.environ["PIP_NO_CACHE_DIR"] = "1"
        link_seconds, figure_seconds = _time_run_script(_copy_checkout(directory / "ours"))
        pip_seconds = _time_pip_install(_copy_checkout(directory / "pip"))
    print_result("venv and pip install, alone", f"{pip_seconds:.0f} s")
    for label, seconds in (("JupyterLab's link", link_seconds), ("a figure in the browser", figure_seconds)):
        print_result(f"run.py, to {label}", f"{seconds:.0f} s, {seconds / pip_seconds:.2f} of that")


def _copy_checkout(destination: Path) -> Path:
    return Path(shutil.copytree(ROOT, destination, ignore=shutil.ignore_patterns(".*", "my-course", "__pycache__")))


def _time_run_script(checkout: Path) -> tuple[float, float]:
    """Return the seconds from starting run.py in `checkout` to JupyterLab's link, and to the first figure."""
    workspace = checkout / "my-course"
    workspace.mkdir()
    shutil.copy(COURSE.lessons[1], workspace)  # It has its solutions, so that Run All reaches a figure.
    run_command(sys.executable, "-m", "nbconvert", "--clear-output", workspace / COURSE.lessons[1].name)
    with browser.open_page({"width": 1280, "height": 4000}) as page:
        start = time.perf_counter()
        with browser.start_jupyterlab(checkout, [sys.executable, "run.py"]) as (link, _):
            link_seconds = time.perf_counter() - start
            page.goto(link)
            browser.run_all_cells(page)
            expect(page.locator(".jp-RenderedImage img").first).to_be_visible()
            return link_seconds, time.perf_counter() - start


def _time_pip_install(checkout: Path) -> float:
    start = time.perf_counter()
    run_command(sys.executable, "-m", "venv", ".venv", cwd=checkout)
    run_command(checkout / PYTHON.relative_to(ROOT), "-m", "pip", "install", "-c", LOCK, "-e", ".", cwd=checkout)
    return time.perf_counter() - start
