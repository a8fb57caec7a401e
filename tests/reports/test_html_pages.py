"""The class page and the feedback pages, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import CHROMIUM, open_page
from tests.support.generated_class import fill_lesson
from tests.support.lessons import LESSONS
from tests.support.results_directory import LESSON_3_NOTEBOOK
from tests.support.submissions import (
    CORRECT_NOTEBOOK,
    COST_SOURCE,
    GRADIENT_SOURCE,
    HALF_CORRECT_NOTEBOOK,
    NUMPY_IMPORT,
    WRONG_COST_SOURCE,
    build_notebook,
)

PHONE_VIEWPORT = {"width": 390, "height": 664}
PAPER_VIEWPORT = {"width": 680, "height": 900}
# List the elements that overflow the viewport, or whose text overflows them.
FIND_OVERFLOW_SCRIPT = """() => [...document.querySelectorAll("body *")].filter(element => element.checkVisibility() && (
    element.getBoundingClientRect().right > innerWidth || element.clientWidth && element.scrollWidth > element.clientWidth + 1
)).map(element => element.outerHTML.slice(0, 80))"""

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium")]


def test_pages_support_sorting_filtering_phones_and_print(term):
    long_source = WRONG_COST_SOURCE.replace(":\n", ":\n" + f"    # {'x' * 150}\n" * 40)
    zero_score_notebook = build_notebook(NUMPY_IMPORT, WRONG_COST_SOURCE, GRADIENT_SOURCE.replace("- y", "+ y"))
    term.add_upload(
        {
            "Émile.ipynb": CORRECT_NOTEBOOK,
            "b.ipynb": HALF_CORRECT_NOTEBOOK,
            "zero.ipynb": zero_score_notebook,
            f"{'w' * 60}.ipynb": build_notebook(NUMPY_IMPORT, long_source, GRADIENT_SOURCE),
        }
    )
    term.add_upload(
        {f"{name}.ipynb": fill_lesson(LESSONS[5], index) for index, name in enumerate(["Émile", "b", "w" * 60])}
    )
    term.write_policy("[points]\ncompute_mse = 3.33\ncompute_r2 = 100.25")
    term.rebuild_reports()
    with open_page(PHONE_VIEWPORT) as page:
        errors, requested_urls = [], []
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: requested_urls.append(request.url))
        page.goto((term.output_directory / "class.html").as_uri())
        box = page.locator(".questions").bounding_box()
        assert box["y"] + box["height"] < PHONE_VIEWPORT["height"]
        assert "zero: 0 of" in page.locator(".questions section").nth(1).inner_text()

        def list_visible_names():
            return [name[:5] for name in page.locator(".scores tbody th:visible").all_inner_texts()]

        page.select_option("[name=table]", "scores-2")
        page.get_by_role("button", name="lesson 2").click()
        assert list_visible_names() == ["zero", "b", "wwwww", "Émile"]
        page.keyboard.press("Enter")
        assert list_visible_names()[0] == "Émile"
        page.fill("[name=name]", "emi")
        assert list_visible_names() == ["Émile"]
        page.fill("[name=name]", "")
        page.select_option("[name=group]", "low-total")
        assert list_visible_names() == ["zero"]
        for name in ("class.html", f"feedback/{'w' * 60}.html"):
            page.goto((term.output_directory / name).as_uri())
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            for media, viewport in (("screen", PHONE_VIEWPORT), ("print", PAPER_VIEWPORT)):
                page.emulate_media(media=media)
                page.set_viewport_size(viewport)
                assert page.evaluate(FIND_OVERFLOW_SCRIPT) == []
            if name == "class.html":
                assert page.locator(".scores:visible").count() == 3
        assert "more characters were graded, and are not shown" in page.inner_text("body")
        assert (errors, len(requested_urls)) == ([], 3)


def test_exercises_are_sorted_by_pass_rate_with_message_counts(term):
    missing_import_notebook = build_notebook(
        NUMPY_IMPORT, "import absent\n" + COST_SOURCE.replace("np.", "absent."), GRADIENT_SOURCE
    )
    undiagnosed_notebooks = [
        build_notebook(NUMPY_IMPORT, COST_SOURCE, GRADIENT_SOURCE.replace(expression, f"np.sin({expression})"))
        for expression in ("np.mean(r * x)", "np.mean(r)")
    ]
    term.add_upload(
        {
            f"s{index}.ipynb": notebook
            for index, notebook in enumerate([CORRECT_NOTEBOOK, *[missing_import_notebook] * 3, *undiagnosed_notebooks])
        }
    )
    html = (term.output_directory / "class.html").read_text(encoding="utf-8")
    exercise_section = html.partition('id="teach"')[2]
    assert exercise_section.index("4 of 6 right") < exercise_section.index("3 of 3 right")
    assert "Each was told something different" in exercise_section


def test_table_matches_filters_after_back_navigation(term):
    term.add_upload({"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": HALF_CORRECT_NOTEBOOK})
    term.add_upload({"a.ipynb": LESSON_3_NOTEBOOK, "b.ipynb": LESSON_3_NOTEBOOK})
    with open_page(PAPER_VIEWPORT) as page:
        page.goto((term.output_directory / "class.html").as_uri())
        page.select_option("[name=table]", "scores-2")
        page.fill("[name=name]", "b")
        page.locator(".scores:visible").get_by_role("link", name="b").click()
        page.wait_for_url("**/b.html")
        page.go_back()
        expect(page.locator("[name=table]")).to_have_value("scores-2")
        expect(page.locator(".scores:visible")).to_have_id("scores-2")
        expect(page.locator(".scores tbody th:visible")).to_have_text(["b"])


def test_empty_filter_result_shows_message_on_screen_only(term):
    term.add_upload({"a.ipynb": CORRECT_NOTEBOOK, "b.ipynb": HALF_CORRECT_NOTEBOOK})
    with open_page(PHONE_VIEWPORT) as page:
        page.goto((term.output_directory / "class.html").as_uri())
        message = page.get_by_text("No student matches")
        assert not message.is_visible()
        page.fill("[name=name]", "z")
        assert message.is_visible()
        page.fill("[name=name]", "a")
        assert not message.is_visible()
        page.select_option("[name=group]", "low-total")
        assert message.is_visible()
        page.emulate_media(media="print")
        assert not message.is_visible()
        assert page.locator(".scores tbody th:visible").count() == 2


def test_override_of_late_answer_states_penalty(term):
    term.add_upload({"on_time.ipynb": HALF_CORRECT_NOTEBOOK})
    term.write_policy("late_penalty = 20")
    term.add_upload({"late.ipynb": HALF_CORRECT_NOTEBOOK}, "--late")
    for student in ("on_time", "late"):
        term.edit_row(student, compute_gradient="3.5", compute_cost="1")
    term.rebuild_reports()
    assert "The automatic check, below, gave 4, or 3.2 after the late penalty of 20%." in term.read_page("late")
    assert "The automatic check, below, gave 0.<" in term.read_page("late")
    assert "The automatic check, below, gave 4.<" in term.read_page("on_time")
