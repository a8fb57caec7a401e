"""A student's first lesson, in a real browser: from `linreg start` to the last cell, and then a second session."""

import os
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    CHROMIUM,
    TALL_VIEWPORT,
    TIMEOUT_SECONDS,
    find_cell,
    move_slider,
    open_page,
    replace_cell_source,
    run_all_cells,
    start_jupyterlab,
    wait_for_log,
    wait_until_idle,
)
from tests.support.generated_class import strip_markers
from tests.support.lessons import LESSONS, edit_solution, get_source, list_cells

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="neither Chromium nor Chrome is on the PATH")]

EXERCISE = "compute_model_output"


def type_answers(page, *names):
    """Type the worked answers of the exercises `names` over their starters."""
    sources = [get_source(cell) for cell in list_cells(1)]
    for name in names:
        prefix = next(prefix for prefix in (f"def {name}(", f"{name} =") if prefix in "".join(sources))
        source = next(source for source in sources if prefix in source)
        replace_cell_source(page, prefix, strip_markers(source).strip())


def press_ctrl_c(page, process):
    os.killpg(process.pid, signal.SIGINT)
    page.wait_for_timeout(50)


def test_lesson_1_is_solved_saved_and_reopened(tmp_path):
    with start_jupyterlab(tmp_path) as (url, process), open_page(TALL_VIEWPORT) as page:
        page.goto(url)
        expect(page.get_by_role("heading", name="A line through two houses")).to_be_visible()
        run_all_cells(page)
        check_output = find_cell(page, "check(nearby_sizes,").locator(".jp-OutputArea")
        expect(check_output).to_contain_text("not started yet")
        expect(check_output).not_to_contain_text("Traceback")

        type_answers(page, "nearby_sizes", "nearby_prices", "plot_sold_houses")
        check_output = find_cell(page, f"check({EXERCISE})").locator(".jp-OutputArea")
        replace_cell_source(page, f"def {EXERCISE}", edit_solution(EXERCISE, " + b", ""))
        run_all_cells(page)
        expect(check_output).to_contain_text("b is missing from the prediction")

        type_answers(page, EXERCISE, "plot_houses_and_line", "line_through_points", "flat_rent_gap")
        type_answers(page, "third_house_guess", "price_in_dollars", "nearby_misses")
        run_all_cells(page)
        expect(check_output).to_contain_text(f"✓ {EXERCISE}")
        expect(find_cell(page, "A house of 1,200").locator(".jp-OutputArea")).to_contain_text("$340,000")

        wait_until_idle(page)
        move_slider(page)
        if os.name == "nt":
            pytest.skip("on Windows, only a real terminal can send the Ctrl-C that comes next")

        replace_cell_source(page, "third_house_guess =", 'third_house_guess = "c"')
        page.keyboard.insert_text("  # typed last")
        press_ctrl_c(page, process)
        press_ctrl_c(page, process)
        assert process.wait(TIMEOUT_SECONDS) == 0
    path = tmp_path / "my-course" / LESSONS[1].name
    saved_content = path.read_bytes()
    assert b"# typed last" in saved_content
    assert b"widget-view" in saved_content

    with start_jupyterlab(tmp_path) as (url, process), open_page(TALL_VIEWPORT) as page:
        page.goto(url)
        wait_until_idle(page)
        slider_output = find_cell(page, "explore_line(x_train").locator(".jp-OutputArea")
        expect(slider_output.locator("img")).to_be_visible()
        expect(slider_output).to_contain_text("Run its cell again for the sliders")
        expect(page.get_by_text("Error displaying widget")).to_have_count(0)

        find_cell(page, f"check({EXERCISE})").locator(".cm-content").press("ControlOrMeta+Enter")
        check_output = find_cell(page, f"check({EXERCISE})").locator(".jp-OutputArea")
        expect(check_output).to_contain_text("check is not set yet. First run the cell above")
        expect(check_output).to_contain_text("import matplotlib.pyplot as plt")
        expect(check_output).not_to_contain_text("Traceback")
        run_all_cells(page)
        expect(check_output).to_contain_text(f"✓ {EXERCISE}")
        wait_until_idle(page)
        move_slider(page)
        expect(slider_output).not_to_contain_text("Run its cell again")

        # The file changes on disk, as in an update. Saving it then opens a confirmation dialog.
        path.write_bytes(saved_content.replace(b"# typed last", b"# changed on disk"))
        press_ctrl_c(page, process)
        page.get_by_role("button", name="Cancel").click()
        # Playwright processes browser events only during its own calls.
        wait_for_log(tmp_path, process, "still running", sleep=lambda seconds: page.wait_for_timeout(seconds * 1000))
        assert b"# changed on disk" in path.read_bytes()
