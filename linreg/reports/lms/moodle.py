"""Read a Moodle grading worksheet, and build the file that imports scores and comments with the default form."""

import re
from dataclasses import dataclass

from linreg._utils.text import format_count
from linreg.errors import BadInput
from linreg.gradebook.identity.lms_matching import LmsRow
from linreg.gradebook.models import LmsExport
from linreg.gradebook.scores import ScoreRow
from linreg.reports.lms.moodle_comments import COMMENT_HEADING, parse_comment, render_comment
from linreg.reports.lms.table import (
    SCORE_OVERWRITTEN_REASON,
    ImportFile,
    LmsTable,
    find_score_column_index,
    list_logins,
    normalize_title,
    parse_score,
)

_IDENTIFIER_PATTERN = re.compile(r"(?P<prefix>\D+?)(?P<id>\d+)")  # "Participant 12", in any language.
_EDITED_REASON = (
    "Left as they were, because they were graded in Moodle (to replace one, clear its grade in the worksheet)"
)
_LOCKED_REASON = "Left as they were, because the grade is locked or overridden in Moodle's gradebook"
_REFORMATTED_REASON = "Your comment keeps its text, and loses any formatting, links and images"
_FRESH_WORKSHEET_NOTE = (
    "Moodle skips rows that changed after the worksheet was downloaded. If you have uploaded scores since then, "
    "download a new worksheet and pass it with --gradebook. If that is skipped too, see docs/platforms.md."
)
_LANGUAGE_NOTE = (
    "Moodle cannot read dates that are not in English. If it updates no grades, download a new worksheet, pass it with "
    "--gradebook, and tick the upload form's box that allows updating more recently modified records."
)


@dataclass
class MoodleWorksheet(LmsTable):
    """A parsed Moodle grading worksheet."""

    platform = "Moodle"
    comment_index: int | None

    def build_import(self, scored_rows: list[tuple[LmsRow, ScoreRow]]) -> ImportFile:
        """Build an import that omits the rows that are locked, were graded in Moodle, or would not change."""
        import_file = ImportFile([self.header], ",")  # The default separator of the upload form.
        titles = list(map(normalize_title, self.header))
        unchanged_count = 0
        for lms_row, score_row in scored_rows:
            row, score = list(lms_row.cells), self.format_score(score_row)
            previous_score = row[self.grade_index].strip()
            is_replacement = bool(previous_score) and parse_score(previous_score) != parse_score(score)
            if dict(zip(titles, row, strict=True)).get("grade can be changed") == "No":
                import_file.names_by_reason[_LOCKED_REASON].append(lms_row.name)
                continue
            if self.comment_index is not None:
                comment = parse_comment(row[self.comment_index])
                if is_replacement and (not comment.score or parse_score(previous_score) != parse_score(comment.score)):
                    import_file.names_by_reason[_EDITED_REASON].append(
                        f"{lms_row.name} ({previous_score} in Moodle, {score} here)"
                    )
                    continue
                row[self.comment_index] = render_comment(comment.instructor_text, score_row, score)
                is_edited = not comment.checksum and COMMENT_HEADING in comment.instructor_text
                has_same_checksum = comment.checksum == parse_comment(row[self.comment_index]).checksum
                if previous_score and (is_edited or has_same_checksum):
                    unchanged_count += 1
                    continue
                if comment.instructor_text:
                    import_file.names_by_reason[_REFORMATTED_REASON].append(lms_row.name)
            if is_replacement:
                import_file.names_by_reason[SCORE_OVERWRITTEN_REASON].append(f"{lms_row.name} (was {previous_score})")
            row[self.grade_index] = score
            _set_missing_grade_date(row, titles)
            import_file.rows.append(row)
            import_file.score_count += 1
        if unchanged_count:
            import_file.notes.append(f"Already up to date in Moodle: {format_count(unchanged_count, 'student')}.")
        import_file.notes.append(_FRESH_WORKSHEET_NOTE if "identifier" in titles else _LANGUAGE_NOTE)
        return import_file


def _set_missing_grade_date(row: list[str], titles: list[str]) -> None:
    """Give an ungraded row its submission's date, so that it imports after the feedback zip too.

    Moodle skips a row whose grade record is newer than this cell, and "-" is older than any record. A feedback zip
    creates a record with the submission's date. A grade that the instructor enters is newer, and so stays protected.
    """
    if {"last modified (grade)", "last modified (submission)"} <= set(titles):
        date_index = titles.index("last modified (grade)")
        if row[date_index].strip() == "-":
            row[date_index] = row[titles.index("last modified (submission)")]


def is_moodle_worksheet(export: LmsExport) -> bool:
    """Return whether every row of `export` starts with a Moodle participant identifier."""
    return all(_IDENTIFIER_PATTERN.fullmatch(row[0].strip()) for row in export.rows[1:])


def parse_moodle_worksheet(export: LmsExport) -> MoodleWorksheet:
    """Parse `export`. Raise BadInput if it has no identifiable grade column, or grades by a scale.

    If the header is not in English, the grade column is the one before the maximum grade, which is the last constant
    numeric column, and the comment column is the last one.
    """
    header, *rows = export.rows
    titles = list(map(normalize_title, header))
    column_values = [{cell.strip() for cell in column} for column in zip(*rows, strict=True)]
    constant_indices = [
        index for index, cells in enumerate(column_values) if len(cells) == 1 and parse_score(min(cells))
    ]
    if export.column or "grade" in titles:
        grade_index = find_score_column_index(export, list(range(len(titles))), export.column or "grade")
    elif constant_indices:
        grade_index = constant_indices[-1] - 1
    else:
        raise BadInput(
            f"{export.name} has no maximum grade column to locate the grade column by. Pass its title with --column."
        )
    max_points_index = titles.index("maximum grade") if "maximum grade" in titles else grade_index + 1
    if max_points_index not in constant_indices and {"maximum grade", "scale"} & set(titles):
        raise BadInput(
            f"{export.name}: the maximum grade must be the same positive number in every row. "
            "In Moodle, grade by points, not a scale."
        )
    max_points_text = min(column_values[max_points_index]) if max_points_index in constant_indices else ""
    comment_index = titles.index("feedback comments") if "feedback comments" in titles else None
    if comment_index is None and "grade" not in titles and len(titles) > grade_index + 2:
        has_comments = any(not cell or COMMENT_HEADING in cell for cell in column_values[-1])
        comment_index = len(titles) - 1 if has_comments else None
    lms_rows = [_parse_row(row, titles, grade_index) for row in rows]
    return MoodleWorksheet(export, header, lms_rows, grade_index, max_points_text, comment_index)


def _parse_row(row: list[str], titles: list[str], grade_index: int) -> LmsRow:
    """Parse `row`, and list the names that a download can use for its student."""
    identifier = _IDENTIFIER_PATTERN.fullmatch(row[0].strip())
    assert identifier
    is_english = "identifier" in titles
    has_name = ("full name" in titles) if is_english else (grade_index > 2)
    name = row[1] if has_name else row[0]
    download_names = [name, identifier["prefix"]]  # Under blind marking, a download has the prefix as every name.
    # An administrator's view of blind marking shows the identifier and then the name.
    if blind_match := re.fullmatch(rf"(?P<prefix>\D+) {identifier['id']} \((?P<name>.*)\)", name):
        name = blind_match["name"]
        download_names += [name, blind_match["prefix"]]
    groups = [row[index] for index in range(2, grade_index) if titles[index] == "group" or not is_english]
    # Older Moodle versions put the group before each name.
    download_names += [f"{group}-{download_name}" for group in groups for download_name in download_names]
    return LmsRow(identifier["id"], name, list_logins(row, titles), groups, download_names, row)
