"""Match students to the rows of an LMS export. A student who matches no row, or several, is left unmatched."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from linreg.gradebook.models import RosterEntry, Submitter
from linreg.gradebook.scores import ScoreRow
from linreg.submissions.names import list_canvas_spellings, normalize_name


class LmsRow(NamedTuple):
    """One student's row in an LMS export."""

    id: str
    name: str
    logins: list[str]  # Also e-mail addresses and the institution's ids.
    groups: list[str]  # The cells that can name a Moodle group.
    download_names: list[str]  # The names that a Moodle download can put before `id`.
    cells: list[str]


RowIndex = dict[str, list[LmsRow]]


def match_lms_rows(score_rows: list[ScoreRow], lms_rows: list[LmsRow], platform: str, is_term_total: bool) -> RowIndex:
    """Return the matching `lms_rows` by the name of each of `score_rows`. An id takes precedence over a name.

    `platform` is the one that made the export, and `is_term_total` says whether it receives the total of all lessons.
    """
    lookup = _RowLookup(lms_rows, platform)
    id_matches, name_matches = {}, {}
    for score_row in score_rows:
        submissions, counted_submissions = score_row.submissions, score_row.counted_submissions
        submitters = [submission.submitter for submission in reversed(submissions + counted_submissions)]
        counted_submitters = (submission.submitter for submission in reversed(counted_submissions))
        platform_submitters = [submitter for submitter in counted_submitters if submitter.platform == platform]
        roster_entries = [student.roster_entry for student in score_row.students if student.roster_entry]
        rows = _get_first_match(map(lookup.find_by_id, platform_submitters or submitters))
        rows = rows or _get_first_match(map(lookup.find_by_roster_entry, roster_entries))
        if rows:
            id_matches[score_row.name] = rows
        elif is_term_total or not platform_submitters:  # One assignment's export has the same ids as its download.
            named_submitters = [Submitter(entry.name) for entry in roster_entries] or submitters
            name_matches[score_row.name] = _get_first_match(map(lookup.find_by_name, named_submitters))
    return _drop_conflicts(id_matches | name_matches) | _drop_conflicts(id_matches)


class _RowLookup:
    """Indexes of one export's rows. A lookup returns one row, the rows of a group, or an empty list."""

    def __init__(self, rows: list[LmsRow], platform: str) -> None:
        self._platform = platform
        self._by_id = _build_index(rows, lambda row: [row.id])
        self._by_login = _build_index(rows, lambda row: map(normalize_name, row.logins))
        self._by_name = _build_index(rows, lambda row: _list_name_keys(row, has_stable_id=platform == "Canvas"))
        self._by_canvas_name = _build_index(rows, lambda row: list_canvas_spellings(row.name))
        # Moodle escapes a group's name as HTML before it converts it to a file name.
        self._by_group = _build_index(
            rows, lambda row: (_normalize_moodle_name(html.escape(group, quote=False)) for group in row.groups)
        )

    def find_by_id(self, submitter: Submitter) -> list[LmsRow]:
        """Return the rows that the id of `submitter` identifies."""
        if submitter.platform == self._platform == "Moodle":
            return self._find_by_moodle_id(submitter)
        if submitter.platform == self._platform:
            if submitter.other_id:
                return self._find_by_ambiguous_id(submitter)
            return _keep_if_unique(self._by_id[submitter.id])
        if submitter.platform in ("Gradescope", "Blackboard"):
            return _keep_if_unique(self._by_login[normalize_name(submitter.id)])
        if not submitter.platform:  # Format 1 stored ids without a platform.
            return _find_by_canvas_spelling(self._by_id[submitter.id], submitter.name)
        return []

    def find_by_name(self, submitter: Submitter) -> list[LmsRow]:
        """Return the row that the name of `submitter` identifies."""
        if submitter.platform == self._platform == "Canvas":
            return []  # A Canvas id is the same in every assignment, so a row with another id is another student's.
        index = self._by_canvas_name if submitter.platform == "Canvas" else self._by_name
        return _keep_if_unique(index[normalize_name(submitter.name)])

    def find_by_roster_entry(self, entry: RosterEntry) -> list[LmsRow]:
        """Return the row that the Canvas id of `entry` identifies, or else that its id or an alias does."""
        canvas_ids = [user_id for platform, user_id in entry.platform_ids if platform == self._platform == "Canvas"]
        logins = map(normalize_name, (entry.id, *entry.aliases))
        rows = [row for user_id in canvas_ids for row in self._by_id[user_id]]
        rows = rows or [row for login in logins for row in self._by_login[login]]
        return _keep_if_unique(list({row.id: row for row in rows}.values()))

    def _find_by_moodle_id(self, submitter: Submitter) -> list[LmsRow]:
        """Return the row with both the id and the name of `submitter`, since the id can be a group's, or the group."""
        name = normalize_name(submitter.name)
        rows = [row for row in self._by_id[submitter.id] if name in map(_normalize_moodle_name, row.download_names)]
        if rows:
            return _keep_if_unique(rows)
        group_rows = self._by_group[name]
        return group_rows if len({row.groups[-1] for row in group_rows}) == 1 else []

    def _find_by_ambiguous_id(self, submitter: Submitter) -> list[LmsRow]:
        """Return the row for a Canvas file name that can be parsed in two ways.

        team_11_42_900_lab.ipynb is from user 11 if that user is called Team, and otherwise from user 42's group.
        """
        is_group = submitter.name.endswith(f"_{submitter.other_id}")
        user_id, member_id = (submitter.other_id, submitter.id) if is_group else (submitter.id, submitter.other_id)
        user_name = submitter.name.removesuffix(f"_{user_id}")
        return _find_by_canvas_spelling(self._by_id[user_id], user_name) or self._by_id[member_id]


def _build_index(rows: list[LmsRow], list_keys: Callable[[LmsRow], Iterable[str]]) -> RowIndex:
    index: RowIndex = defaultdict(list)
    for row in rows:
        for key in set(list_keys(row)) - {""}:
            index[key].append(row)
    return index


def _list_name_keys(row: LmsRow, has_stable_id: bool) -> list[str]:
    """Return the logins of `row`, its name with the family name first or last and, if `has_stable_id`, its id."""
    keys = [row.id if has_stable_id else "", *map(normalize_name, row.logins)]
    for words in (normalize_name(row.name).split(), _normalize_moodle_name(row.name).split()):
        keys += [" ".join(words[start:] + words[:start]) for start in range(len(words))]
    return keys


def _normalize_moodle_name(name: str) -> str:
    """Normalise `name` without the punctuation that Moodle deletes from file names."""
    return normalize_name(re.sub(r"""[&<>"`|':\\/]""", "", name))


def _find_by_canvas_spelling(rows: list[LmsRow], name: str) -> list[LmsRow]:
    spelling = normalize_name(name).replace(" ", "")
    return _keep_if_unique([row for row in rows if spelling in list_canvas_spellings(row.name)])


def _keep_if_unique(rows: list[LmsRow]) -> list[LmsRow]:
    return rows if len(rows) == 1 else []


def _get_first_match(matches: Iterable[list[LmsRow]]) -> list[LmsRow]:
    return next((rows for rows in matches if rows), [])


def _drop_conflicts(matches: RowIndex) -> RowIndex:
    """Return `matches` without the students who have no row, or who share a row with another student."""
    counts = Counter(row.id for rows in matches.values() for row in rows)
    return {name: rows for name, rows in matches.items() if rows and all(counts[row.id] == 1 for row in rows)}
