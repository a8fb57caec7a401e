"""Assign files that no platform named to students, by directory structure, known names and file content.

An entry is a top-level file, directory or zip. Files conflict if they are unrelated answers to the same lesson.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from linreg._utils.text import join_words
from linreg.course.course import STUDENT_DIRECTORY, Course
from linreg.errors import AmbiguousInputError
from linreg.submissions.file_names import is_generated_name, is_zip, remove_extension
from linreg.submissions.files import File
from linreg.submissions.lessons import detect_lesson, group_by_lesson
from linreg.submissions.models import CollectedSubmission, ParsedLayout, SubmittedFile, read_single_submission
from linreg.submissions.names import normalize_name
from linreg.submissions.patterns import NamePattern, propose_patterns

# A directory with more conflicting files than this is not read as one student's unless the instructor confirms it.
MAX_CONFLICTING_FILES = 2
# A directory with this many entries that have a lesson's file name is a copy of the course, and so one student's.
MIN_WORKSPACE_LESSONS = 2
# The number of example names in an error message or a review flag.
MAX_LISTED_NAMES = 3

Entries = dict[str, list[File]]  # The files under each top-level name of a directory.


@dataclass
class DirectoryReader:
    """A reader that treats each entry of a directory as a student, unless there is evidence for another layout."""

    course: Course
    # Takes a name and whether it is a file's name. Returns the known student with that name, or None.
    find_student: Callable[[str, bool], object]
    has_roster: bool = False
    pattern: NamePattern | None = None
    layout: str | None = None

    @property
    def _lesson_names(self) -> set[str]:
        return {lesson.stem for lesson in self.course.lessons.values()}

    def read_directory(self, files: list[File], name: str, prefer_one_student: bool = False) -> ParsedLayout:
        """Assign the `files` of the directory `name` to students.

        With `prefer_one_student`, the whole directory is one student's unless its content contradicts that.
        """
        if self.layout == "one":
            return read_single_submission(files, name)
        if self.layout == "files":
            return self._read_all_files(files)
        entries = _group_entries(files, only_answers=True)
        if len(entries) == 1 and _is_directory(*entries.values()):
            return self._read_only_subdirectory(files, name, next(iter(entries)), prefer_one_student)
        if not self.layout and entries and self._is_one_student(files, entries, name, prefer_one_student):
            return read_single_submission(files, name)
        parsed = self.read_entries(files)
        if len(entries) == 1 and parsed.layout == "files" and not self.layout:
            for submission in parsed.submissions:
                submission.name_origin = submission.name_origin or "lone_file"
        return parsed

    def read_entries(self, files: list[File], is_beside_download: bool = False) -> ParsedLayout:
        """Read each entry in `files` as a student, or as a section: a directory that contains several students."""
        entries = _group_entries(files, only_answers=True)
        sections = [] if self.layout in ("folders", "files") else self._find_sections(entries, is_beside_download)
        parsed = self._read_flat([file for file in files if _get_entry_name(file) not in sections])
        for name in sections:
            section = replace(self, layout="nested").read_entries(_strip_top_directory(entries[name]))
            parsed.layout = "nested"
            parsed.skipped_files += section.skipped_files
            parsed.submissions += [_prepend_directory(submission, name) for submission in section.submissions]
        if self.layout or self.has_roster or self.pattern:
            return parsed
        if sections:
            examples = join_words([file.path for file in entries[sections[0]] if file.is_answer][:MAX_LISTED_NAMES])
            reason = f"{sections[0]} may be named for a student, or hold students' work: {examples}."
            raise build_layout_error(reason, self._read_flat(files), parsed)
        self._reject_per_lesson_names(entries)
        return parsed

    def has_known_student(self, parsed: ParsedLayout) -> bool:
        """Return whether `parsed` has a student who is already known, or whose name matches `pattern`."""
        return any(
            submission.name_origin == "pattern" or self._identify_student(submission.student_name, is_file=True)
            for submission in parsed.submissions
        )

    def _identify_student(self, name: str, is_file: bool = False) -> object:
        """Return a key for the student who is known as `name`, or whom `pattern` extracts from it, or None."""
        student_name = self.pattern and self.pattern.extract_student(name)
        if student_name and not self.has_roster:
            return normalize_name(student_name)
        return self.find_student(student_name or name, is_file)

    def _identify_entries(self, entries: Entries) -> set[object]:
        """Return the keys of the students that `entries` are named for."""
        keys = {self._identify_student(name, is_file=not _is_directory(files)) for name, files in entries.items()}
        return keys - {None}

    def _read_only_subdirectory(
        self, files: list[File], name: str, subdirectory: str, prefer_one_student: bool
    ) -> ParsedLayout:
        """Read the directory `name`, whose only entry with answers is `subdirectory`."""
        inner_files = _strip_top_directory(file for file in files if _get_entry_name(file) == subdirectory)
        inner_entries = _group_entries(inner_files, only_answers=True)
        has_several_directories = len(inner_entries) != 1 and all(map(_is_directory, inner_entries.values()))
        if self.layout == "folders" and not has_several_directories:
            return self._read_flat(files)
        uses_outer_name = subdirectory in (name, STUDENT_DIRECTORY) or (
            not self._identify_student(subdirectory) and (prefer_one_student or self._identify_student(name))
        )
        parsed = self.read_directory(
            inner_files, name if uses_outer_name else subdirectory, prefer_one_student or subdirectory != name
        )
        if parsed.layout == "one" and not uses_outer_name:
            return self._read_flat(files)
        if parsed.layout != "one":
            parsed.submissions = [_prepend_directory(submission, subdirectory) for submission in parsed.submissions]
        outer_files = (file for file in files if _get_entry_name(file) != subdirectory)
        parsed.skipped_files += [(file, f"beside {subdirectory}, which holds the work") for file in outer_files]
        return parsed

    def _is_one_student(self, files: list[File], entries: Entries, name: str, prefer_one_student: bool) -> bool:
        """Return whether the directory `name` is one student's. Raise AmbiguousInputError if nothing decides that."""
        directory_student, entry_students = self._identify_student(name), self._identify_entries(entries)
        if entry_students and (not directory_student or self.pattern or len(entry_students) > 1):
            return False
        conflicting_count = len(self._find_conflicting_files(files))
        has_conflict = conflicting_count > 1
        if directory_student and entry_students <= {directory_student} and not has_conflict:
            return True
        if not directory_student:
            lesson_entry_count = len(self._lesson_names & entries.keys())
            if conflicting_count > MAX_CONFLICTING_FILES or (has_conflict and not lesson_entry_count):
                return False
            if not prefer_one_student and self._has_repeated_lesson_file(files):
                return False
            groups = group_by_lesson(self.course, files)
            entries_share_lesson = any(len(set(map(_get_entry_name, group))) > 1 for group in groups)
            if lesson_entry_count >= MIN_WORKSPACE_LESSONS or (prefer_one_student and not entries_share_lesson):
                return True
            if not entries_share_lesson and len(groups) <= 1:
                return lesson_entry_count > 0 or self._is_project(files)
        examples = join_words(list(entries)[:MAX_LISTED_NAMES])
        reason = f"{examples} may be the work of one student, {name}, or be named for students."
        raise build_layout_error(reason, read_single_submission(files, name), self._read_flat(files))

    def _has_repeated_lesson_file(self, files: list[File]) -> bool:
        """Return whether the same lesson's file name occurs in two entries of `files`."""
        entries_by_file_name = defaultdict(set)
        for file in files:
            if remove_extension(file.name) in self._lesson_names:
                entries_by_file_name[file.name].add(file.parts[0])
        return any(len(entry_names) > 1 for entry_names in entries_by_file_name.values())

    def _is_project(self, files: list[File]) -> bool:
        """Return whether an answer among `files` imports or runs another of them, so that they belong together."""
        modules = (re.escape(remove_extension(file.name).encode()) for file in files if file.is_code)
        import_pattern = re.compile(rb"(import|from|%%run) +[\w./]{0,200}\b(%s)\b" % b"|".join(modules))
        answers = (file for group in group_by_lesson(self.course, files) for file in group)
        return any(import_pattern.search(file.read()) for file in answers)

    def _find_conflicting_files(self, files: list[File]) -> list[File]:
        """Return the largest group of `files` that answer one lesson, stopping at MAX_CONFLICTING_FILES + 1.

        A file whose path only extends another's by further words, as a copy's does, is not counted.
        """
        answers = sorted((file for file in files if file.is_answer), key=_normalize_path)
        lesson_names = self._lesson_names & {remove_extension(file.name) for file in answers}
        if len(answers) <= 1 or len(answers) == len(lesson_names):
            return []
        groups: dict[int | None, dict[str, File]] = defaultdict(dict)
        for file in answers:
            lesson = detect_lesson(self.course, file)
            group = groups[lesson]
            path = f"{_normalize_path(file)} "  # With the space, a prefix matches only whole words.
            if lesson is not None and not path.startswith(tuple(group)):
                group[path] = file
            if len(group) > MAX_CONFLICTING_FILES:
                break
        return list(max(groups.values(), key=len).values())

    def _find_sections(self, entries: Entries, is_beside_download: bool) -> list[str]:
        """Return the names of the directories in `entries` that may contain several students."""
        directories = {name: _strip_top_directory(files) for name, files in entries.items() if _is_directory(files)}
        if self.has_roster or self.pattern:
            return [name for name, files in directories.items() if self._is_section_by_names(name, files)]
        unknown_directories = {name: files for name, files in directories.items() if not self._identify_student(name)}
        conflicts = {name: self._find_conflicting_files(files) for name, files in unknown_directories.items()}
        is_among_files = is_beside_download or len(directories) <= len(entries) / 2
        majority_has_conflicts = sum(len(files) > 1 for files in conflicts.values()) > len(directories) / 2

        def is_section(name: str) -> bool:
            answers = [file for file in unknown_directories[name] if file.is_answer]
            conflicting_files = conflicts[name]
            if self._identify_entries(_group_entries(answers)) or len(conflicting_files) > MAX_CONFLICTING_FILES:
                return True
            subdirectories = {file.parts[0] for file in conflicting_files if len(file.parts) > 1}
            if len(conflicting_files) > 1 and (majority_has_conflicts or len(subdirectories) > 1):
                return True
            if not is_among_files or is_zip(entries[name][0].parts[0]):
                return False
            has_lesson_file = any(remove_extension(file.name) in self._lesson_names for file in answers)
            return not (has_lesson_file or self._is_project(unknown_directories[name]))

        sections = list(filter(is_section, unknown_directories))
        is_mainly_sections = len(sections) >= len(entries) / 2
        return list(unknown_directories) if is_mainly_sections else sections

    def _is_section_by_names(self, name: str, files: list[File]) -> bool:
        """Return whether `files` name a student or, if the directory `name` is itself a student's, several others."""
        other_count = len(self._list_other_students(name, files))
        return other_count > 1 if self._identify_student(name) else other_count > 0

    def _list_other_students(self, name: str, files: list[File]) -> set[object]:
        """Return the keys of the students in the paths of the answers among `files`, except the student `name`."""
        parts = {remove_extension(part) for file in files if file.is_answer for part in file.parts}
        return {self._identify_student(part, is_file=True) for part in parts} - {None, self._identify_student(name)}

    def _read_flat(self, files: list[File]) -> ParsedLayout:
        """Read each entry in `files` as a student."""
        answer_entries = _group_entries(files, only_answers=True)
        has_directories = any(map(_is_directory, answer_entries.values()))
        parsed = ParsedLayout("folders" if has_directories else "files", [])
        submissions: dict[object, CollectedSubmission] = {}
        for name, entry_files in _group_entries(files).items():
            extracted_name = self.pattern and self.pattern.extract_student(name)
            student_key = self._identify_student(name)
            is_known = bool(student_key)
            if not (name in answer_entries or self._is_submission(name, entry_files[0], is_known, has_directories)):
                parsed.skipped_files += [(file, "not code, and not named for a known student") for file in entry_files]
            elif self.pattern and not (is_known or extracted_name or self.has_roster):
                reason = f"it does not fit --name-pattern {self.pattern.text}"
                parsed.skipped_files += [(file, reason) for file in entry_files]
            else:
                # Only a roster or a pattern can merge several entries into one submission.
                key = student_key if is_known and (self.has_roster or self.pattern) else name
                submission = submissions.setdefault(
                    key, CollectedSubmission(extracted_name or name, name_origin="pattern" if extracted_name else "")
                )
                submission.files += map(SubmittedFile, _strip_top_directory(entry_files))
                submission.flags |= self._find_flags(name, _strip_top_directory(entry_files), is_known)
        parsed.submissions = list(submissions.values())
        return parsed

    def _is_submission(self, name: str, first_file: File, is_known: bool, has_directories: bool) -> bool:
        """Return whether the entry `name` is a student's submission although it has no answer."""
        if len(first_file.parts) > 1:
            is_excluded = is_generated_name(name) or name == self.course.data_directory.name
            return not is_excluded and (is_known or has_directories)
        return not (first_file.ignore_reason or first_file.is_helper) and (is_known or first_file.is_code)

    def _find_flags(self, name: str, files: list[File], is_known: bool) -> dict[str, list[str]]:
        """Return the review flag codes for the entry `name`, each with the names that it is about."""
        if re.sub(r" \(\d+\)$", "", name) in self._lesson_names:
            return {"course_file_name": [name]}
        if self.has_roster and is_known:
            paths = [file.path for file in files if self._list_other_students(name, [file])]
            return {"named_for_classmate": paths[:MAX_LISTED_NAMES]} if paths else {}
        paths = [file.path for file in self._find_conflicting_files(files)]
        return {"rival_files": paths[:MAX_LISTED_NAMES]} if len(paths) > 1 else {}

    def _read_all_files(self, files: list[File]) -> ParsedLayout:
        """Read each of `files` as a student, at any depth."""
        files_by_directory = defaultdict(list)
        for file in files:
            files_by_directory["/".join(file.parts[:-1])].append(replace(file, parts=file.parts[-1:]))
        parsed = ParsedLayout("files", [])
        for directory, directory_files in files_by_directory.items():
            inner = self._read_flat(directory_files)
            parsed.submissions += [_prepend_directory(submission, directory) for submission in inner.submissions]
            parsed.skipped_files += inner.skipped_files
        return parsed

    def _reject_per_lesson_names(self, entries: Entries) -> None:
        """Reject `entries` such as a_1 and a_2 that answer different lessons, since they may be one student's."""
        unknown_names = [name for name in entries if not self._identify_student(name)]
        if not unknown_names:
            return
        for pattern in propose_patterns(unknown_names[0], any_number=True):
            names_by_student = defaultdict(list)
            for name in entries:
                names_by_student[pattern.extract_student(name)].append(name)
            groups = [names for student_name, names in names_by_student.items() if student_name and len(names) > 1]
            if groups and all(self._have_distinct_lessons([entries[name] for name in names]) for names in groups):
                examples = join_words(groups[0][:MAX_LISTED_NAMES])
                raise AmbiguousInputError(
                    f"{examples} answer different lessons, and may be one student's.",
                    [
                        ("One student for each name without its number", {"--name-pattern": pattern.text}),
                        ("One student for each entry", {"--layout": "folders"}),
                    ],
                )

    def _have_distinct_lessons(self, entries: list[list[File]]) -> bool:
        """Return whether each of `entries` answers a lesson, and no two answer the same one."""
        answered_lessons: set[int | None] = set()
        for files in entries:
            lessons = {detect_lesson(self.course, file) for file in files if file.is_answer} - {None}
            if not lessons or lessons & answered_lessons:
                return False
            answered_lessons |= lessons
        return True


def build_layout_error(reason: str, *candidates: ParsedLayout) -> AmbiguousInputError:
    """Return an error that states `reason`, and offers the `--layout` option for each of `candidates`."""
    return AmbiguousInputError(reason, [(f"It is {parsed}", {"--layout": parsed.layout}) for parsed in candidates])


def _prepend_directory(submission: CollectedSubmission, directory: str) -> CollectedSubmission:
    """Return a copy of `submission` which records that it was found inside `directory`."""
    download = f"{directory}/{submission.download}".strip("/")
    return replace(submission, origin=submission.origin or directory, download=download)


def _normalize_path(file: File) -> str:
    return normalize_name(os.path.join(*file.parts[:-1], remove_extension(file.name)))


def _get_entry_name(file: File) -> str:
    return remove_extension(file.parts[0]) if len(file.parts) == 1 or is_zip(file.parts[0]) else file.parts[0]


def _group_entries(files: list[File], only_answers: bool = False) -> Entries:
    """Group `files` by entry name. With `only_answers`, omit the entries that contain no answer."""
    entries = defaultdict(list)
    for file in files:
        entries[_get_entry_name(file)].append(file)
    return {
        name: entry_files
        for name, entry_files in entries.items()
        if not only_answers or any(file.is_answer for file in entry_files)
    }


def _is_directory(entry_files: list[File]) -> bool:
    """Return whether all answers among `entry_files` are inside a directory or a zip."""
    return all(len(file.parts) > 1 for file in entry_files if file.is_answer)


def _strip_top_directory(files: Iterable[File]) -> list[File]:
    """Return `files` with paths relative to their top-level directory. A top-level file keeps its path."""
    return [replace(file, parts=file.parts[1:] or file.parts) for file in files]
