"""Run `linreg start`, and control JupyterLab in headless Chromium."""

import os
import re
import shutil
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager, suppress

from playwright.sync_api import expect, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("google-chrome", "chromium", "chromium-browser"))), None)
OFFLINE_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]
TALL_VIEWPORT = {"width": 1280, "height": 14000}  # JupyterLab draws only the cells that are in view.
TIMEOUT_SECONDS = 90
START_TIMEOUT_SECONDS = 600  # The command may first install the course.

expect.set_options(timeout=TIMEOUT_SECONDS * 1000)


@contextmanager
def open_page(viewport):
    """Yield a page of the size `viewport` in a new browser."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE_ARGUMENTS)
        yield browser.new_page(viewport=viewport)
        browser.close()


@contextmanager
def start_jupyterlab(directory, command=(sys.executable, "-m", "linreg", "start")):
    """Run `command` in `directory`, which also holds Jupyter's files and the log. Yield its URL and process."""
    jupyter_directories = {f"JUPYTER_{kind}_DIR": str(directory / ".jupyter") for kind in ("CONFIG", "DATA", "RUNTIME")}
    (directory / ".jupyter").mkdir(exist_ok=True)
    (directory / ".jupyter/jupyter_server_config.json").write_text('{"LabApp": {"open_browser": false}}')
    with (
        open(directory / "log", "wb") as log_file,
        subprocess.Popen(
            command,
            cwd=directory,
            env=os.environ | jupyter_directories,
            stdin=subprocess.DEVNULL,
            stdout=log_file,
            stderr=log_file,
            start_new_session=True,
        ) as process,
    ):
        try:
            match = wait_for_log(directory, process, r"(http://127.0.0.1\S+token=\w+)\s", START_TIMEOUT_SECONDS)
            yield match[1], process
        finally:
            process.terminate()


def wait_for_log(directory, process, pattern, timeout_seconds=TIMEOUT_SECONDS, sleep=time.sleep):
    """Poll the log in `directory` until it matches `pattern`, and return the match. Fail if `process` exits first."""
    deadline = time.monotonic() + timeout_seconds
    while True:
        log = (directory / "log").read_text("utf-8")
        if match := re.search(pattern, log):
            return match
        assert process.poll() is None, log
        assert time.monotonic() < deadline, f"No match for {pattern!r} after {timeout_seconds} s in:\n{log}"
        sleep(0.2)


def wait_until_idle(page):
    """Wait until the kernel is connected and has run every queued cell."""
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")  # The indicator is idle without a kernel too.
    expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]:visible")).to_be_visible()
    expect(page.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0)


def run_all_cells(page):
    """Choose Run > Run All Cells, without waiting for the cells to finish."""
    wait_until_idle(page)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()


def find_cell(page, text):
    """Return a locator for the first code cell whose source contains `text`."""
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=text)).first


def replace_cell_source(page, text, source):
    """Type `source` over the first code cell that contains `text`."""
    editor = find_cell(page, text).locator(".cm-content")
    wait_until_idle(page)
    for _ in range(5):  # JupyterLab may still be moving the cursor after a run.
        editor.click()
        page.wait_for_timeout(300)
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(source)
        page.wait_for_timeout(300)
        if editor.inner_text().split() == source.split():
            return
    raise AssertionError(f"Expected the cell source {source!r}, got {editor.inner_text()!r}")


def move_slider(page, max_presses=6):
    """Press the right arrow key on the first slider, and assert that the image changes.

    On a loaded machine, a key press that follows Run All sometimes has no effect. Each such press gives a warning
    with the slider's position, which shows whether the browser or the kernel missed it.
    """
    image = page.locator("img.widget-image")
    handle = page.locator(".noUi-handle, .ui-slider-handle").first  # Of ipywidgets 8, and of 7.
    expect(image).to_be_visible()
    screenshot, image_url = image.screenshot(), image.get_attribute("src")
    for _ in range(max_presses):
        position = handle.bounding_box()["x"]
        handle.press("ArrowRight")
        with suppress(AssertionError):
            expect(image).not_to_have_attribute("src", image_url, timeout=15_000)
            break
        warnings.warn(f"No redraw. The slider went from x={position} to x={handle.bounding_box()['x']}.", stacklevel=2)
    assert image.get_attribute("src") != image_url
    assert image.screenshot() != screenshot
