"""Time the delay from a key press on a slider to its new image on the screen, in JupyterLab in Chromium."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page, ViewportSize

from benchmarks.timing import print_result
from tests.support import browser
from tests.support.generated_class import COURSE

VIEWPORT: ViewportSize = {"width": 1440, "height": 900}
# Scrolls down, and returns whether the pane moved.
SCROLL_SCRIPT = "(pane) => { const before = pane.scrollTop; pane.scrollBy(0, 600); return pane.scrollTop > before; }"
# Moves the slider one step, and returns the milliseconds until the frame after its image has loaded.
MOVE_SLIDER_SCRIPT = """(handle, key) => new Promise((resolve) => {
    const image = handle.closest(".widget-vbox").querySelector("img"), start = performance.now();
    image.onload = () => requestAnimationFrame(() => resolve(performance.now() - start));
    setTimeout(() => resolve(null), 1500);  // The slider was at the end of its range.
    handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
})"""


def run_benchmark(directory: Path) -> None:
    """Print the median and the slowest delay for each lesson that has sliders, running JupyterLab in `directory`."""
    with browser.start_jupyterlab(directory) as (link, _), browser.open_page(VIEWPORT) as page:
        page.goto(link)
        browser.wait_until_idle(page)
        for number, lesson in COURSE.lessons.items():
            if b"explore_" in lesson.read_bytes():
                solved_path = directory / "my-course" / f"worked_{lesson.name}"
                shutil.copy(lesson, solved_path)
                page.goto(f"{link.partition('/lab')[0]}/lab/tree/{solved_path.name}?reset")
                browser.run_all_cells(page)
                page.wait_for_timeout(2000)
                browser.wait_until_idle(page)
                delays = list(_time_slider_moves(page))
                median, slowest = statistics.median(delays), max(delays)
                print_result(
                    f"lesson {number}, {len(delays)} moves", f"median {median:.0f} ms, slowest {slowest:.0f} ms"
                )


def _time_slider_moves(page: Page) -> Iterator[float]:
    """Scroll through the lesson in `page`, move each slider right and left, and yield each move's milliseconds."""
    notebook = page.locator(".jp-WindowedPanel-outer:visible")
    notebook.evaluate("(pane) => pane.scrollTo(0, 0)")
    while notebook.evaluate(SCROLL_SCRIPT):
        page.wait_for_timeout(150)
        for panel in page.locator(".widget-vbox:visible:not([data-timed])").element_handles():
            panel.evaluate("(panel) => { panel.dataset.timed = true; panel.scrollIntoView({block: 'center'}); }")
            page.wait_for_timeout(1000)
            for handle in panel.query_selector_all(".noUi-handle"):
                for key in ["ArrowRight", "ArrowLeft"] * 5:
                    if milliseconds := handle.evaluate(MOVE_SLIDER_SCRIPT, key):
                        yield milliseconds
