"""Look up the students in the gradebook without a roster, by a platform's id or by name."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import product

from linreg.gradebook.models import STABLE_ID_PLATFORMS, Student, Submission, Submitter
from linreg.submissions.names import count_common_prefix, list_canvas_spellings, normalize_name
from linreg.submissions.patterns import NamePattern

NameIndex = dict[str, dict[Student, None]]  # The inner dicts are ordered sets.


class StudentIndex:
    """An index of students by their labels, and by the ids and names in their submissions."""

    def __init__(self, students: list[Student], pattern: NamePattern | None = None) -> None:
        self._students, self._pattern = list(students), pattern
        self._by_id: dict[tuple[str, ...], Student] = {}  # By (platform, id), and by (platform, id, name).
        self._by_name: NameIndex = defaultdict(dict)
        for student in students:
            self._by_name[normalize_name(student.label)][student] = None
            for submission in student.submissions:
                self.add_submitter(student, submission.submitter)

    def add_submitter(self, student: Student, submitter: Submitter) -> None:
        """Index `student` by the id and the name of `submitter`."""
        if submitter.id:
            self._by_id[submitter.platform, submitter.id, normalize_name(submitter.name)] = student
            self._by_id[submitter.platform, submitter.id] = student
        for key in _list_name_keys(submitter, for_storage=True):
            self._by_name[key][student] = None

    def find_student(self, name: str, is_file: bool) -> Student | None:
        """Return a student that an entry called `name` may belong to, or None.

        If `is_file`, students who are named after a lone file are skipped: that name is no evidence about other files.
        """
        matches = self._find_namesakes(Submitter(name))
        return next((student for student in matches if not (is_file and has_only_lone_files(student))), None)

    def find_by_id(self, submitter: Submitter) -> Student | None:
        """Return the student who has both the id and the name of `submitter`, or None."""
        key = submitter.id, normalize_name(submitter.name)
        # Format 1 stored ids without a platform.
        return self._by_id.get((submitter.platform, *key)) or self._by_id.get(("", *key))

    def find_by_name(self, submitter: Submitter) -> list[Student]:
        """Return the students that `submitter` may be, except those who have another stable id on its platform."""
        has_stable_id = submitter.id and submitter.platform in STABLE_ID_PLATFORMS
        if has_stable_id and (renamed_student := self._by_id.get((submitter.platform, submitter.id))):
            return [renamed_student]
        name = normalize_name(submitter.name)
        matches = self._find_namesakes(submitter)
        if not matches and submitter.name_origin == "pattern":
            matches = self._by_stripped_name.get(name, {})
        if not matches and not (submitter.name_origin or submitter.platform):
            matches = self.by_directory.get(name, {})
        if has_stable_id:
            return [student for student in matches if not has_other_id(student.submissions, submitter)]
        return list(matches)

    def _find_namesakes(self, submitter: Submitter) -> dict[Student, None]:
        return {student: None for key in _list_name_keys(submitter) for student in self._by_name.get(key, ())}

    @cached_property
    def by_directory(self) -> NameIndex:
        """The students who share a lone file's name, which therefore identifies none, by their directory's name."""
        index: NameIndex = defaultdict(dict)
        for student in filter(has_only_lone_files, self._students):
            submitter = student.submissions[0].submitter
            if sum(map(has_only_lone_files, self._by_name[normalize_name(submitter.name)])) > 1:
                index[normalize_name(submitter.origin)][student] = None
        return index

    @cached_property
    def _by_stripped_name(self) -> NameIndex:
        """The students by their name without any part of the prefix and suffix that all names in its batch share."""
        batches: dict[tuple[int, str], dict[str, Student]] = defaultdict(dict)
        for student in self._students:
            for submission in student.submissions:
                if not submission.submitter.platform and submission.submitter.name_origin != "pattern":
                    batches[submission.version, submission.source][submission.submitter.name] = student
        index: NameIndex = defaultdict(dict)
        for students_by_name in batches.values():
            names = set(map(normalize_name, students_by_name))
            max_prefix_length = count_common_prefix(names)
            max_suffix_length = count_common_prefix([name[::-1] for name in names])
            for entry_name, student in students_by_name.items():
                name = normalize_name(entry_name)
                if len(names) > 1:
                    for start, suffix_length in product(range(max_prefix_length + 1), range(max_suffix_length + 1)):
                        index[name[start : len(name) - suffix_length]][student] = None
                if self._pattern and (student_name := self._pattern.extract_with_any_number(entry_name)):
                    index[normalize_name(student_name)][student] = None
        return index


def choose_namesake(students: list[Student], submission: Submission) -> Student | None:
    """Return the only one of `students` whose recorded work has the spelling, content or directory of `submission`."""
    submitter = submission.submitter
    criteria: list[Callable[[Submission], bool]] = [lambda recorded: recorded.submitter.name == submitter.name]
    if not submitter.platform:
        criteria += [
            lambda recorded: recorded.source == submission.source,
            lambda recorded: recorded.content_digest == submission.content_digest,
            lambda recorded: recorded.submitter.origin == submitter.origin,
        ]
    for criterion in criteria:  # A criterion that no student meets is skipped.
        students = [student for student in students if any(map(criterion, student.submissions))] or students
    return students[0] if len(students) == 1 else None


def has_only_lone_files(student: Student) -> bool:
    """Return whether `student` has submissions, and each was named after the only file in its directory."""
    return {submission.submitter.name_origin for submission in student.submissions} == {"lone_file"}


def has_other_id(submissions: list[Submission], submitter: Submitter) -> bool:
    """Return whether one of `submissions` has an id that differs from that of `submitter` on the same platform."""
    others = (submission.submitter for submission in submissions)
    return bool(submitter.id) and any(
        other.platform in (submitter.platform, "") and other.id not in ("", submitter.id) for other in others
    )


def _list_name_keys(submitter: Submitter, for_storage: bool = False) -> list[str]:
    """Return the keys to look up `submitter` by or, with `for_storage`, to store it under.

    Canvas joins the words of a name. The prefixed keys let that spelling match a name from another source, in either
    direction, without letting two names from other sources match through it.
    """
    name = normalize_name(submitter.name)
    if submitter.platform == "Canvas":
        prefix = "canvas" if for_storage else "other"
        return [name, f"{prefix}:{name.replace(' ', '')}"]
    prefix = "other" if for_storage else "canvas"
    return [name, *(f"{prefix}:{spelling}" for spelling in sorted(list_canvas_spellings(name)))]
