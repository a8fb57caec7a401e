"""Read the `--roster` file: a table of `id` and `name`, a Canvas gradebook export, or a Moodle export."""

import re
from collections.abc import Iterator
from pathlib import Path

from linreg.errors import BadInput
from linreg.gradebook.models import RosterEntry
from linreg.submissions.names import normalize_name
from linreg.tables.delimited import Row, read_rows

MAX_ROSTER_BYTES = 50_000_000
MAX_HEADER_SEARCH_ROWS = 20  # A title may be above the header.
MIN_WORKSHEET_COLUMNS = 7  # A table with fewer is not recognised as a Moodle worksheet by its first column alone.

# The sets of columns that can contain the name, in order of preference.
_NAME_COLUMNS = (
    ["name"],
    ["student"],
    ["full name"],
    ["first name", "last name"],
    ["first name", "surname"],
    ["firstname", "lastname"],
)
_CANVAS_NAME_COLUMNS = (["student"], ["firstname", "lastname"])
_ID_COLUMNS = {"id", "id number", "email address"}
_PARTICIPANT_PATTERN = re.compile(r"[^\d@]+?(\d+)(?: \((.+)\))?")  # Moodle's "Participant 12", in any language.


def read_roster(path: Path) -> list[RosterEntry]:
    """Return the students in `path`. Raise BadInput for a row without an id or a name, or an id that is used twice."""
    if not path.is_file():
        raise BadInput(f"--roster must be a CSV file, got {path}, which is not a file.")
    if path.stat().st_size > MAX_ROSTER_BYTES:
        raise BadInput(f"--roster {path.name} is over the limit of {MAX_ROSTER_BYTES // 10**6} MB.")
    _, rows = read_rows(path)
    lines_by_id: dict[str, int] = {}
    entries = []
    for line, entry in _parse_table(path, rows):
        if not (entry.id and entry.name):
            raise BadInput(f"{path.name}, line {line}: the {'name' if entry.id else 'id'} is empty.")
        first_line = lines_by_id.setdefault(normalize_name(entry.id), line)
        if first_line != line:
            raise BadInput(f"{path.name}, line {line}: the id {entry.id!r} is on line {first_line} too.")
        entries.append(entry)
    if not entries:
        raise BadInput(f"{path.name} has no student below its header.")
    return entries


def _parse_table(path: Path, rows: list[Row]) -> Iterator[tuple[int, RosterEntry]]:
    """Find the header in `rows`, and return the entries below it, each with its line number."""
    for index, header in enumerate(rows[:MAX_HEADER_SEARCH_ROWS]):
        titles = [normalize_name(title) for title in header.cells]
        body = rows[index + 1 :]
        name_columns = next((columns for columns in _NAME_COLUMNS if set(columns) <= set(titles)), [])
        if _is_moodle_worksheet(titles, body) or (name_columns and _ID_COLUMNS.intersection(titles)):
            if duplicates := [title for title in ("id", *name_columns) if titles.count(title) > 1]:
                raise BadInput(f"{path.name}, line {header.line}: two columns are called {duplicates[0]!r}.")
            return _parse_body(path, header, body, titles, name_columns)
    raise BadInput(
        f"{path.name} is not a roster. --roster needs the columns id and name, and optionally email; or a Canvas "
        "gradebook export or a Moodle grading worksheet."
    )


def _is_moodle_worksheet(titles: list[str], body: list[Row]) -> bool:
    """Return whether each row of `body` starts with a participant, since `titles` may be in any language."""
    if len(titles) < MIN_WORKSHEET_COLUMNS or not body:
        return False
    return all(_PARTICIPANT_PATTERN.fullmatch(row.cells[0].strip()) for row in body)


def _parse_body(
    path: Path, header: Row, body: list[Row], titles: list[str], name_columns: list[str]
) -> Iterator[tuple[int, RosterEntry]]:
    """Yield the line number and the entry of each student in `body`. `titles` are the normalised cells of `header`."""
    is_canvas = "id" in titles and "section" in titles and name_columns in _CANVAS_NAME_COLUMNS
    is_worksheet = not name_columns or titles[0] == "identifier"
    for row in body:
        cells = [" ".join(cell.split()) for cell in row.cells]
        if any(cells[len(titles) :]):
            raise BadInput(f"{path.name}, line {row.line}: {len(cells)} cells, where the header has {len(titles)}.")
        cells += [""] * len(titles)  # Pad a short row.
        fields = dict(zip(titles, cells, strict=False))
        is_repeated_header = cells[: len(titles)] == header.cells
        is_canvas_metadata = is_canvas and not fields["id"]  # Such as the row "Points Possible".
        if not (is_repeated_header or is_canvas_metadata):
            name = " ".join(fields[title] for title in name_columns).strip() if name_columns else cells[1]
            yield row.line, _build_entry(name, cells, fields, is_canvas, is_worksheet)


def _build_entry(
    name: str, cells: list[str], fields: dict[str, str], is_canvas: bool, is_worksheet: bool
) -> RosterEntry:
    """Return the entry for one row. `fields` has its `cells` by normalised column title."""
    email = next((cell for title, cell in fields.items() if re.fullmatch("e ?mail( address)?", title)), "")
    if not email and is_worksheet:
        email = next((cell for cell in cells if re.fullmatch(r"\S+@\S+\.\S+", cell)), "")
    aliases = [alias for alias in (email, fields.get("sis user id"), fields.get("sis login id")) if alias]
    if is_worksheet and (match := _PARTICIPANT_PATTERN.fullmatch(cells[0])):
        # A participant's number is for one assignment, so it is the id only if the worksheet has no other.
        return RosterEntry(fields.get("id number") or email or match[1], name, aliases, [("Moodle", match[1])])
    identifier = fields.get("id", fields.get("id number") or email)
    return RosterEntry(identifier, name, aliases, [("Canvas", identifier)] if is_canvas else [])
