"""Build every file that `linreg grade` writes."""

from collections.abc import Iterator

from linreg.gradebook import overrides, results_directory, storage
from linreg.gradebook.page_names import build_page_names
from linreg.gradebook.summary import ClassSummary
from linreg.reports import html_pages
from linreg.reports.grades_csv import render_grades_csv
from linreg.reports.lms.feedback_archives import build_feedback_archives
from linreg.reports.lms.score_import import LmsImport


def build_output_files(
    summary: ClassSummary, lms_import: LmsImport | None
) -> tuple[Iterator[tuple[str, bytes]], list[str]]:
    """Return each file's (name, content), results.json first, and the students whom the feedback archives omit."""
    archives, omitted_students = build_feedback_archives(summary)

    def generate_files() -> Iterator[tuple[str, bytes]]:
        page_names = build_page_names(row.name for row in summary.rows)
        yield storage.RESULTS_FILE, storage.serialize_results(summary)
        yield overrides.GRADES_FILE, render_grades_csv(summary)
        if lms_import:
            yield results_directory.LMS_IMPORT_FILE, lms_import.content
        yield from archives.items()
        yield "class.html", html_pages.render_class_page(summary, page_names)
        for row in summary.rows:
            yield f"feedback/{page_names[row.name]}", html_pages.render_feedback_page(row)

    return generate_files(), omitted_students
