"""Collect submissions from the command's paths. Every file is assigned to a student, or skipped with a reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from linreg.course.course import Course
from linreg.errors import AmbiguousInputError, BadInput
from linreg.submissions import LAYOUTS
from linreg.submissions.directories import DirectoryReader, build_layout_error
from linreg.submissions.file_names import is_zip
from linreg.submissions.files import EXCLUDED_PATH_REASON, File, list_files
from linreg.submissions.lessons import group_by_lesson
from linreg.submissions.lms_downloads import find_ambiguous_user, read_downloads
from linreg.submissions.models import CollectedSubmission, ParsedLayout, read_single_submission


@dataclass
class CollectionResult:
    """The submissions that one run found, and how it found them."""

    submissions: list[CollectedSubmission]
    layout_descriptions: list[str]  # A sentence on how each path was read.
    skipped_files: list[tuple[str, str]]  # The path of each file that has no student, and the reason.


class _Source(NamedTuple):
    """One directory or zip on the command line, or the single files on it that share a directory."""

    paths: list[Path]
    location: Path  # The resolved path of that directory or zip.
    files: list[File]

    @property
    def name(self) -> str:
        """The name of the directory, or of the zip without its extension."""
        return self.location.name if self.location.is_dir() else self.location.stem

    @property
    def label(self) -> str:
        """The text that identifies the source in messages."""
        return f"{self.paths[0]} with {len(self.paths) - 1} more" if len(self.paths) > 1 else str(self.paths[0])


def find_submissions(
    reader: DirectoryReader, paths: Sequence[Path], output_directory: Path, zip_encoding: str | None = None
) -> CollectionResult:
    """Read each of `paths` in `reader.layout` or, if that is None, in the only layout that matches."""
    _validate_output_directory(reader.course, paths, output_directory)
    result = CollectionResult([], [], [])
    sources = list(_list_sources(reader.course, paths, output_directory, zip_encoding))
    is_student_directory = not reader.layout and _are_student_directories(reader.course, sources)
    for source in sources:
        try:
            parsed_layouts = _read_source(reader, source, is_student_directory)
        except AmbiguousInputError as error:
            error.paths = source.paths  # The suggested option must not be applied to the other paths.
            raise
        for index, parsed in enumerate(parsed_layouts):
            result.layout_descriptions.append(_describe_layout(reader, source, parsed, is_first=index == 0))
            result.skipped_files += [
                (file.display_path, file.ignore_reason or reason) for file, reason in parsed.skipped_files
            ]
            for submission in parsed.submissions:
                _reject_undecoded_name(submission, source)
                files = (submitted_file.file for submitted_file in submission.files)
                result.skipped_files += [
                    (file.display_path, file.ignore_reason) for file in files if file.ignore_reason
                ]
                result.submissions += _split_by_download(submission, source, is_whole_source=parsed.layout == "one")
    if not result.submissions:
        condition = f" that matches --name-pattern {reader.pattern.text}" if reader.pattern else ""
        raise BadInput(f"There is no .ipynb or .py file to grade in {', '.join(map(str, paths))}{condition}.")
    result.skipped_files = list(dict.fromkeys(result.skipped_files))
    return result


def group_by_reason(skipped_files: list[tuple[str, str]]) -> dict[str, list[str]]:
    """Group the paths in `skipped_files` by the reason for which they were skipped."""
    paths_by_reason = defaultdict(list)
    for path, reason in skipped_files:
        paths_by_reason[reason].append(path)
    return paths_by_reason


def collect_workspace(course: Course, directory: Path) -> CollectedSubmission:
    """Return a student's workspace `directory` as a submission, for `linreg progress`."""
    if not directory.is_dir():
        raise BadInput(
            f"There is no directory {directory}. Pass the directory that contains your notebooks, or run linreg start."
        )
    files = [file for file in list_files(directory, course) if not file.ignore_reason]
    if not any(file.is_code for file in files):
        raise BadInput(f"There is no notebook in {directory}. `linreg start` creates the notebooks.")
    return read_single_submission(files, "you").submissions[0]


def _validate_output_directory(course: Course, paths: Sequence[Path], output_directory: Path) -> None:
    """Raise BadInput if `output_directory` may contain submissions, because its files are never graded."""
    input_directories = [path.resolve() for path in paths if path.is_dir()]
    output_path = output_directory.resolve()
    has_submissions = any(path.is_relative_to(output_path) for path in input_directories)
    if output_path.is_dir() and any(output_path.is_relative_to(path) for path in input_directories):
        has_submissions |= any(output_path.glob("[!.]*")) and not (output_path / "results.json").exists()
        has_submissions |= any(
            file.is_answer and file.parts[0] not in ("return", "kept") for file in list_files(output_path, course)
        )
    if has_submissions:
        raise BadInput(
            f"--out must be a directory for the results alone, got {output_directory}, "
            "which is among the submissions and contains files."
        )


def _list_sources(
    course: Course, paths: Sequence[Path], output_directory: Path, zip_encoding: str | None
) -> Iterator[_Source]:
    """Yield a source for each directory or zip in `paths`, and then one for each directory's single files."""
    paths_by_location = {path.resolve(): path for path in paths}
    single_files: dict[Path, list[Path]] = defaultdict(list)
    for location, path in paths_by_location.items():
        if path.is_dir() or is_zip(path.name):
            files = list_files(path, course, [output_directory, *paths], zip_encoding)
            if any(file.ignore_reason != EXCLUDED_PATH_REASON for file in files):
                yield _Source([path], location, files)
        elif not any(parent in paths_by_location for parent in location.parents):
            single_files[path.absolute().parent.resolve()].append(path)
    for location, file_paths in single_files.items():
        yield _Source(file_paths, location, [file for path in file_paths for file in list_files(path, course)])


def _are_student_directories(course: Course, sources: list[_Source]) -> bool:
    """Return whether most directories in `sources` have one answer to the same lesson, as those of `class/*` do."""
    directories = [source for source in sources if source.paths[0].resolve() == source.location]
    if len(directories) < 2:
        return False
    answers = []
    for directory in directories:
        groups = group_by_lesson(course, directory.files)
        if all(len(group) == 1 for group in groups):
            answers += [group[0] for group in groups]
    return any(len(group) > len(directories) / 2 for group in group_by_lesson(course, answers))


def _read_source(reader: DirectoryReader, source: _Source, is_student_directory: bool) -> list[ParsedLayout]:
    """Return a parsed layout for each platform's downloads in `source`, and then one for the other files."""
    layout = reader.layout
    platform = None if layout in ("one", "files", "folders", "nested") else layout
    downloads, other_files = (
        ([], source.files) if layout in ("one", "files") else read_downloads(source.files, platform)
    )
    has_other_answers = not platform and any(file.is_answer for file in other_files)
    if not platform and (not downloads or (layout == "folders" and not has_other_answers)):
        parsed = reader.read_directory(source.files, source.name, is_student_directory)
        if is_student_directory and parsed.layout != "one" and not reader.has_known_student(parsed):
            reason = f"{source.label} may be one student's, as the other paths are, or hold several."
            raise build_layout_error(reason, read_single_submission(source.files, source.name), parsed)
        return [parsed]
    if not downloads:
        raise BadInput(f"No file in {source.name} matches --layout {layout}, which is {LAYOUTS[str(layout)]}.")
    if not layout and (user := find_ambiguous_user(reader.course, downloads[0])):
        reason = (
            f"The files {user.student_name}_{user.id}_... may be one student's uploads to Canvas, or several students'."
        )
        files_layout = replace(reader, layout="files").read_directory(source.files, source.name)
        raise build_layout_error(reason, downloads[0], files_layout)
    if has_other_answers:
        return [*downloads, reader.read_entries(other_files, is_beside_download=True)]
    downloads[0].skipped_files += [
        (file, f"not named as {downloads[0].layout.title()} names its files") for file in other_files
    ]
    return downloads


def _describe_layout(reader: DirectoryReader, source: _Source, parsed: ParsedLayout, is_first: bool) -> str:
    """Return the summary's description of `parsed`. `is_first` says whether it is the first layout in `source`."""
    description = f"{source.label} {'is' if is_first else 'also has'} {parsed}."
    is_lone_file = parsed.submissions and parsed.submissions[0].name_origin == "lone_file"
    if is_lone_file and not reader.has_known_student(parsed):
        description += f" If {source.name} is the student's name, --forget this and pass --layout one."
    return description


def _reject_undecoded_name(submission: CollectedSubmission, source: _Source) -> None:
    """Raise BadInput if the student's name in `submission` comes from a zip entry whose encoding is unknown."""
    name = submission.student_name
    undecoded_parts = (part for submitted_file in submission.files for part in submitted_file.file.undecoded_parts)
    if not name.isascii() and any(name in part for part in undecoded_parts):
        raise BadInput(
            f"Nothing was graded. {source.label} does not declare its names' encoding, and one decodes as {name!r}. "
            "Pass --zip-encoding with the code page of the Windows system that created it: gbk or big5 (Chinese), "
            "cp932 (Japanese), cp949 (Korean), cp866 (Cyrillic), cp850 (Western European), or another."
        )


def _split_by_download(
    submission: CollectedSubmission, source: _Source, is_whole_source: bool
) -> Iterator[CollectedSubmission]:
    """Split `submission` into one for each download inside `source`, with late files in a separate one."""
    groups = defaultdict(list)
    for submitted_file in submission.files:
        if not submitted_file.file.ignore_reason:
            groups[submitted_file.download or submission.download, submitted_file.is_late].append(submitted_file)
    if not groups:
        groups[submission.download, False] = []
    location = source.location.parent if is_whole_source else source.location
    for (download, _), submitted_files in groups.items():
        yield replace(
            submission,
            files=submitted_files,
            origin=submission.origin or (location.name if is_whole_source else source.name),
            download=f"{source.label}/{download}".removesuffix("/"),
            source=(location / download).as_posix(),
        )
