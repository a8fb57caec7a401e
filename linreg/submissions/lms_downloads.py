"""Find the platforms' downloads in a list of files, at any depth, and group their files by student."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import takewhile

from linreg.course.course import Course
from linreg.submissions import lms_names
from linreg.submissions.canvas_names import find_contradictions, parse_canvas_names
from linreg.submissions.file_names import is_generated_name
from linreg.submissions.files import File
from linreg.submissions.lessons import group_by_lesson
from linreg.submissions.lms_names import LmsEntry
from linreg.submissions.models import CollectedSubmission, ParsedLayout, SubmittedFile

# A later parser overrides an earlier one. Canvas is first because its names are the least distinctive.
_NAME_PARSERS = {
    "canvas": parse_canvas_names,
    "brightspace": lms_names.parse_brightspace_names,
    "blackboard": lms_names.parse_blackboard_names,
    "moodle": lms_names.parse_moodle_names,
}
_GRADESCOPE_METADATA_FILE = "submission_metadata.yml"
# Canvas adds -1, -2 and so on before the extension when a file name is submitted again.
_CANVAS_REPEAT_SUFFIX_PATTERN = re.compile(r"-\d+(?=\.\w+$)")

PathParts = tuple[str, ...]
EntriesByPath = dict[PathParts, list[LmsEntry]]  # A path has several entries only for a Gradescope group.


def read_downloads(files: list[File], layout: str | None = None) -> tuple[list[ParsedLayout], list[File]]:
    """Return a parsed layout for each platform in `files`, or only for `layout`, and the files that are in none.

    The outermost part of a file's path that has a platform's format decides which student it belongs to.
    """
    entries_by_path = _find_entries(files, layout)
    submissions: dict[tuple[str, ...], CollectedSubmission] = {}
    other_files = []
    for file in files:
        depth = _find_entry_depth(file, entries_by_path)
        if not depth:
            other_files.append(file)
            continue
        entries = entries_by_path[file.parts[:depth]]
        for entry in entries:
            origin = entry.id or (file.parts[depth - 1] if entry.platform == "Gradescope" else "")
            submission = submissions.setdefault(
                (entry.platform, entry.name, origin),
                CollectedSubmission(entry.name, [], origin, entry.platform, entry.id, entry.other_id),
            )
            submission.files.append(_build_submitted_file(file, entry, depth))
            if len(entries) > 1:
                submission.flags["group_work"] = [member.name for member in entries]
    submissions_by_layout = defaultdict(list)
    for submission in submissions.values():
        submissions_by_layout[submission.platform.lower()].append(submission)
    return [ParsedLayout(name, group) for name, group in submissions_by_layout.items()], other_files


def _find_entry_depth(file: File, entries_by_path: EntriesByPath) -> int:
    """Return the length of the shortest prefix of `file.parts` that is in `entries_by_path`, or 0 if none is."""
    return next((depth for depth in range(1, len(file.parts) + 1) if file.parts[:depth] in entries_by_path), 0)


def _build_submitted_file(file: File, entry: LmsEntry, depth: int) -> SubmittedFile:
    """Return `file` under the path that the student gave it. The platform named the first `depth` parts."""
    parts = file.parts[depth:]
    if entry.original_name:
        parts = (entry.original_name, *parts)
    download = "/".join(filter(None, [*file.parts[: depth - 1], entry.assignment]))
    renamed_file = replace(file, parts=parts or file.parts[-1:])
    return SubmittedFile(renamed_file, entry.attempt, download, entry.is_late, entry.feedback_name)


def _find_entries(files: list[File], layout: str | None) -> EntriesByPath:
    """Return the entries for each file or directory in `files` that a platform named."""
    children = defaultdict(set)
    for file in files:
        for depth, part in enumerate(takewhile(lambda part: not is_generated_name(part), file.parts)):
            children[file.parts[:depth]].add(part)
    entries_by_path: EntriesByPath = {}
    for platform, parse_names in _NAME_PARSERS.items():
        if layout in (None, platform):
            matches = {
                (*directory, name): [entry]
                for directory, names in children.items()
                for name, entry in parse_names(sorted(names)).items()
            }
            entries_by_path |= (
                _filter_canvas_entries(matches, files) if platform == "canvas" and not layout else matches
            )
    if layout not in (None, "gradescope"):
        return entries_by_path
    for file in files:
        if file.name != _GRADESCOPE_METADATA_FILE or file.ignore_reason:
            continue
        directory = file.parts[:-1]
        is_inside_entry = any(directory[:depth] in entries_by_path for depth in range(len(directory) + 1))
        if not is_inside_entry and any(re.fullmatch(r"submission_\d+", name) for name in children[directory]):
            submitters = lms_names.read_gradescope_metadata(file)
            entries_by_path |= {(*directory, name): entries for name, entries in submitters.items() if entries}
    return entries_by_path


def _filter_canvas_entries(entries_by_path: EntriesByPath, files: list[File]) -> EntriesByPath:
    """Return the part of `entries_by_path` that is in a download, without ordinary names that match by chance."""
    entries_by_directory = defaultdict(list)
    for parts, (entry,) in entries_by_path.items():
        entries_by_directory[parts[:-1]].append(entry)
    answers = [file for file in files if file.is_answer]
    matching_count = sum(_find_entry_depth(file, entries_by_path) > 0 for file in answers)
    is_majority = matching_count > len(answers) / 2
    has_several_users = any(len({entry.id for entry in entries}) > 1 for entries in entries_by_directory.values())
    is_top_level_only = list(entries_by_directory) == [()]
    is_mainly_canvas = is_majority and (has_several_users or is_top_level_only)

    def is_download(entries: list[LmsEntry]) -> bool:
        if len(find_contradictions(entries)) >= len(entries) / 2:
            return False
        has_several_names = len({entry.name for entry in entries}) > 1
        return is_mainly_canvas or has_several_names or any(entry.is_late for entry in entries)

    downloads = {directory for directory, entries in entries_by_directory.items() if is_download(entries)}
    return {parts: entries for parts, entries in entries_by_path.items() if parts[:-1] in downloads}


def find_ambiguous_user(course: Course, parsed: ParsedLayout) -> CollectedSubmission | None:
    """Return a Canvas user in `parsed` whose files may be several students', such as lab_2_1045_a and lab_2_1046_b."""
    if parsed.layout != "canvas" or any(submission.is_late for submission in parsed.submissions):
        return None
    if len({submission.student_name for submission in parsed.submissions}) > 1:
        return None
    for submission in parsed.submissions:
        for group in group_by_lesson(course, (submitted_file.file for submitted_file in submission.files)):
            if len({_CANVAS_REPEAT_SUFFIX_PATTERN.sub("", file.parts[0]) for file in group}) > 1:
                return submission
    return None
