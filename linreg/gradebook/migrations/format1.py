"""Migrate an output directory of format 1, which held the results of a single run."""

import html
import re
from pathlib import Path

import msgspec

from linreg.core.verdict import Status, Verdict
from linreg.course.course import Course
from linreg.errors import BadInput
from linreg.gradebook.migrations.format2 import convert_notes_to_flags
from linreg.gradebook.models import Gradebook, Student, Submission, Submitter
from linreg.gradebook.page_names import build_page_names
from linreg.gradebook.policy import GradingPolicy
from linreg.gradebook.summary import build_class_summary
from linreg.gradebook.updates import load_course_exercises
from linreg.grading.results import Excerpt, ExerciseInfo, ExerciseResult, GradingNote, GradingResults

_LATE_NOTE = "Marked late by the platform."
# The notes that are not imported, because the current release raises them again as review flags.
_RECOMPUTED_NOTE_PATTERN = re.compile(rf"{re.escape(_LATE_NOTE)}|No exercise was found for lessons? [\d, and]+\.")
# A code listing on a feedback page. The groups are its cell, its first line number and its source.
_LISTING_PATTERN = re.compile(
    r'</bdi>(?:, (cell \d+))?</small>\s*<div class="listing"><pre[^>]*>(\d+)[^<]*</pre><pre>\n(.*?)</pre>', re.DOTALL
)


class _StoredScore(msgspec.Struct, forbid_unknown_fields=True):
    """One student's score on one exercise, in format 1."""

    status: Status
    points: float | None
    max_points: float
    mistake: str | None
    message: str
    file: str


class _StoredRow(msgspec.Struct, forbid_unknown_fields=True):
    """One student's scores, in format 1."""

    total: float | None
    out_of: float
    student: str
    id: str
    attention: str
    exercises: dict[str, _StoredScore]
    files: list[str] = []


class _StoredResults(msgspec.Struct, forbid_unknown_fields=True):
    """The whole of results.json, in format 1."""

    format: int
    lessons: list[int]
    seed: int
    confined: bool
    students: list[_StoredRow]
    left_out: list[dict[str, str]] = []


def migrate_results(path: Path, course: Course) -> Gradebook:
    """Return a gradebook whose first run is the one in the results.json at `path`.

    The caller then reads overrides from that run's grades.csv, as for any other format.
    """
    stored = msgspec.json.decode(path.read_bytes(), type=_StoredResults)
    max_points = {name: score.max_points for row in stored.students for name, score in row.exercises.items()}
    if not max_points:
        raise BadInput(f"{path} has no scores. Start again with --fresh, which backs up the existing files.")
    gradebook = Gradebook(abs(stored.seed), stored.confined, counted_exercises=list(max_points))
    load_course_exercises(gradebook, course)
    for name, points in max_points.items():
        gradebook.exercises[name] = gradebook.exercises[name]._replace(points=points)
    gradebook.counted_exercises = [name for name in gradebook.exercises if name in max_points]
    gradebook.newest_lessons = gradebook.lessons
    gradebook.skipped_files = [(entry["file"], entry["reason"]) for entry in stored.left_out]
    page_names = build_page_names(row.student for row in stored.students)
    gradebook.students = [
        _convert_row(row, gradebook, path.parent / "feedback" / page_names[row.student]) for row in stored.students
    ]
    summary = build_class_summary(gradebook, GradingPolicy())
    gradebook.written_rows = summary.written_rows
    gradebook.written_points = max_points
    shown_notes = {row.student: [row.attention] for row in stored.students if row.attention}
    convert_notes_to_flags(summary, shown_notes, dismissed_notes={})
    return gradebook


def _convert_row(row: _StoredRow, gradebook: Gradebook, page_path: Path) -> Student:
    """Return the student in `row`, with one submission whose code is read from the feedback page at `page_path`."""
    excerpts = _read_page_excerpts(page_path)
    results = {
        name: _convert_score(gradebook.exercises[name], score, excerpts.get(name, ()))
        for name, score in row.exercises.items()
    }
    note_text = " ".join(_RECOMPUTED_NOTE_PATTERN.sub("", row.attention).split())
    submission = Submission(
        Submitter(row.student.removesuffix(f" ({row.id})"), id=row.id, origin=row.id),
        row.files or sorted({result.file for result in results.values()} - {""}),
        GradingResults(gradebook.lessons, results, [GradingNote(note_text, code="imported")] if note_text else []),
        version=0,
        lessons=gradebook.lessons,
        late_declared_by="platform" if _LATE_NOTE in row.attention else "",
    )
    return Student(row.student, [submission])


def _convert_score(exercise: ExerciseInfo, score: _StoredScore, excerpts: tuple[Excerpt, ...]) -> ExerciseResult:
    # Format 1 stored no summary. It is the message's first paragraph, after the exercise's name.
    first_paragraph = re.split(r"(?<=[.?])\n", score.message)[0]
    summary = " ".join(first_paragraph.partition(": ")[2].split())
    score_fraction = (score.points or 0) / exercise.points
    verdict = Verdict(score.status, score_fraction, score.mistake, summary, score.message)
    return ExerciseResult(exercise, verdict, score.file, excerpts)


def _read_page_excerpts(page_path: Path) -> dict[str, tuple[Excerpt, ...]]:
    """Return the graded code of each exercise from the feedback page at `page_path`, its only copy in format 1."""
    page = page_path.read_text(encoding="utf-8", errors="replace") if page_path.is_file() else ""
    _, *sections = page.split('<h2 id="')
    return {
        section.partition('"')[0]: tuple(
            Excerpt(cell or "the file", int(line), html.unescape(source))
            for cell, line, source in _LISTING_PATTERN.findall(section)
        )
        for section in sections
    }
