"""Find the submission that first contained a student's file. That submission sets the file's lateness and order."""

from collections import defaultdict
from collections.abc import Iterable

from linreg.gradebook.models import Submission
from linreg.grading.results import ExerciseResult


class FileHistory:
    """One student's submissions, indexed by the digests of their files."""

    def __init__(self, submissions: Iterable[Submission]) -> None:
        self._submissions = sorted(
            submissions,
            key=lambda submission: (submission.version, bool(submission.late_declared_by), submission.attempt),
        )
        self._submissions_by_digest: dict[str, list[Submission]] = defaultdict(list)
        for submission in self._submissions:
            for digest in submission.all_digests:
                self._submissions_by_digest[digest].append(submission)
        # Formats 1 and 2 stored no file digests.
        self._legacy_submissions = [submission for submission in self._submissions if not submission.file_digests]

    def find_for_file(self, path: str, submission: Submission) -> Submission:
        """Return the first submission that contained the file `path` of `submission`."""
        digest = dict(submission.file_digests).get(path, "")
        return self._submissions_by_digest.get(digest, [submission])[0]

    def list_documents_without_code(self, lesson: int) -> list[str]:
        """Return the new files submitted for `lesson`, if none of them is code and no file answers that lesson."""
        submissions = [submission for submission in self._submissions if lesson in submission.lessons]
        results = (result for submission in submissions for result in submission.results.by_exercise.values())
        if any(result.exercise.lesson == lesson for result in results):
            return []
        new_paths = [
            path
            for submission in submissions
            for path, digest in submission.file_digests
            if self._submissions_by_digest[digest][0] is submission
        ]
        return [] if any(path.lower().endswith((".py", ".ipynb")) for path in new_paths) else new_paths

    def find_for_answer(self, result: ExerciseResult, submission: Submission) -> Submission:
        """Return the submission whose lateness and order apply to `result`, which belongs to `submission`."""
        if not result.code_digest:
            return submission
        first_submission = submission
        for candidate in self._submissions_by_digest.get(result.code_digest, ()):
            if not _is_for_later_lesson(candidate, result.exercise.lesson):
                first_submission = candidate
                break
        for legacy_submission in self._legacy_submissions:
            if legacy_submission.version < first_submission.version and _has_same_answer(legacy_submission, result):
                return legacy_submission
        if first_submission is submission or first_submission.late_declared_by:
            return first_submission
        if submission.late_declared_by:
            return submission if _is_improved_by_new_file(result, first_submission, submission) else first_submission
        is_resubmitted_on_platform = submission.attempt > first_submission.attempt > 0
        return submission if is_resubmitted_on_platform else first_submission


def _is_for_later_lesson(submission: Submission, lesson: int) -> bool:
    """Return whether `submission` was on time only for a later lesson, which says nothing about `lesson`."""
    return (
        not submission.late_declared_by
        and lesson not in submission.lessons
        and lesson < max(submission.lessons, default=0)
    )


def _has_same_answer(submission: Submission, result: ExerciseResult) -> bool:
    """Return whether `submission` has a result with the same file, excerpts and score as `result`."""
    stored = submission.results.by_exercise.get(result.exercise.name)
    return (
        stored is not None
        and stored.file == result.file
        and stored.excerpts == result.excerpts
        and stored.score_fraction == result.score_fraction
    )


def _is_improved_by_new_file(result: ExerciseResult, earlier: Submission, later: Submission) -> bool:
    """Return whether the unchanged file of `result` scores higher in `later`, which added a module or data file."""
    earlier_result = earlier.results.by_exercise.get(result.exercise.name)
    added_files = set(later.file_digests) - set(earlier.file_digests)
    if not earlier_result or all(path == result.file or path.endswith(".ipynb") for path, _ in added_files):
        return False
    return (result.score_fraction or 0) > (earlier_result.score_fraction or 0)
