"""Build the zip archives that return every student's feedback to Canvas or Moodle in one upload."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from linreg._utils.archives import build_zip
from linreg.gradebook.models import Submission
from linreg.gradebook.scores import ScoreRow, is_later_submission
from linreg.gradebook.summary import ClassSummary
from linreg.reports.feedback import list_feedback_sections
from linreg.reports.html_pages import render_feedback_page


def build_feedback_archives(summary: ClassSummary) -> tuple[dict[str, bytes], list[str]]:
    """Build each platform's archive for its latest download.

    Return the archives by path, and the names of the students whose submitted file type cannot carry feedback.
    """
    entries_by_platform: dict[str, dict[str, bytes]] = defaultdict(dict)
    omitted_students = []
    for row in summary.rows:
        for submission in _list_latest_submissions(row, summary.gradebook.feedback_lessons_by_platform):
            if render := _find_renderer(submission.feedback_name):
                content = render(row.select_lessons(submission.lessons))
                entries_by_platform[submission.submitter.platform][_get_entry_name(submission)] = content
            else:
                omitted_students.append(row.name)
    archives = {
        f"return/{platform.lower()}.zip": build_zip(entries) for platform, entries in entries_by_platform.items()
    }
    return archives, omitted_students


def _get_entry_name(submission: Submission) -> str:
    """Return the name of the archive entry for `submission`, which the student never sees.

    Canvas ignores an entry whose last underscore is followed by "link".
    """
    if submission.submitter.platform == "Canvas":
        return re.sub(r"_(?=link[^_]*$)", "_feedback-", submission.feedback_name)
    return submission.feedback_name


def _list_latest_submissions(row: ScoreRow, lessons_by_platform: Mapping[str, list[int]]) -> list[Submission]:
    """List the latest submission in `row` to each assignment that has a counted lesson in `lessons_by_platform`."""
    latest_by_assignment: dict[tuple[object, ...], Submission] = {}
    for submission in row.submissions:
        platform = submission.submitter.platform
        counted_lessons = row.lessons.keys() & submission.lessons
        if counted_lessons.intersection(lessons_by_platform.get(platform, ())):
            assignment = (platform, *submission.lessons)
            previous = latest_by_assignment.get(assignment)
            if previous is None or not is_later_submission(previous, submission):
                latest_by_assignment[assignment] = submission
    return list(latest_by_assignment.values())


def _find_renderer(file_name: str) -> Callable[[ScoreRow], bytes] | None:
    """Return the function that renders feedback in the format of `file_name`, or None if there is none.

    Canvas gives the feedback the name of the submitted file, so the two must have the same format.
    """
    renderers = {
        (".ipynb", ".ipynb.json", ".ipynb.txt"): _render_notebook,
        (".py", ".txt"): _render_script,
        (".html", ".htm"): render_feedback_page,
        (".zip",): lambda row: build_zip({"feedback.html": render_feedback_page(row)}),
    }
    return next((render for suffixes, render in renderers.items() if file_name.lower().endswith(suffixes)), None)


def _render_notebook(row: ScoreRow) -> bytes:
    """Render the feedback as a notebook with one Markdown cell for each section."""
    cells = []
    for level, heading, body in list_feedback_sections(row):
        source = "#" * level + " " + heading.replace("_", "\\_")
        if body:
            # The fence must be longer than any run of backticks inside it.
            fence = "`" * max([3, *(len(backticks) + 1 for backticks in re.findall("`+", body))])
            source += f"\n\n{fence}text\n{body}\n{fence}"
        cells.append({"cell_type": "markdown", "metadata": {}, "source": source})
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


def _render_script(row: ScoreRow) -> bytes:
    """Render the feedback as a Python script that has only comments."""
    paragraphs = [text for _, heading, body in list_feedback_sections(row) for text in (heading, body) if text]
    lines = "\n\n".join(paragraphs).splitlines()
    printable_lines = ("".join(char if char.isprintable() else " " for char in line) for line in lines)
    return "".join(f"# {line}".rstrip() + "\n" for line in printable_lines).encode()
