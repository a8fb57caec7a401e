"""Parse Canvas's file names. They are only words and numbers between underscores, so other names can look the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median

from linreg.submissions.lms_names import LmsEntry

# An attachment's id and original name, or the page that stands for a text or URL submission.
_SUFFIX = r"_(?:(?P<attachment_id>[1-9]\d{0,19})_(?P<original_name>.+)|(?P<page_name>(?:text|link)\.html))"
_ANONYMOUS_PATTERN = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[^_]+){_SUFFIX}")
_USER_PATTERN = re.compile(rf"(?P<name>.*?)(?P<late>_LATE)?_(?P<id>[1-9]\d*){_SUFFIX}")
_NUMBERED_GROUP_PATTERN = re.compile(rf"(?P<name>.*?_\d+)(?P<late>_LATE)?_(?P<id>[1-9]\d*){_SUFFIX}")


def parse_canvas_names(names: Iterable[str]) -> dict[str, LmsEntry]:
    """Return an entry for each of `names` that has Canvas's format.

    A name can be ambiguous: team_11_42_900_lab is from the user with id 11, or from the group team_11.
    """
    candidates = {name: entries for name in names if (entries := _parse_name(name))}
    user_entries = [entries[0] for entries in candidates.values()]
    contradictions = find_contradictions(user_entries)
    attachment_ids = [entries[0].attempt for entries in candidates.values() if len(entries) == 1 and entries[0].attempt]
    median_attachment_id = median(attachment_ids) if attachment_ids else 0
    ids_by_name, original_names_by_name = defaultdict(set), defaultdict(set)
    for entry in user_entries:
        ids_by_name[entry.name].add(entry.id)
        original_names_by_name[entry.name].add(entry.original_name)

    def choose_entry(user: LmsEntry, group: LmsEntry | None = None) -> LmsEntry:
        if not group:
            return user
        if user in contradictions or not group.attempt:
            is_group = True
        elif median_attachment_id:
            # Canvas numbers all attachments in sequence, so the ids in one download are close together.
            is_group = abs(group.attempt - median_attachment_id) < abs(user.attempt - median_attachment_id)
        else:
            is_group = len(ids_by_name[user.name]) > 1 and len(original_names_by_name[user.name]) > 1
        if is_group:
            return group._replace(other_id=user.id)
        return user._replace(other_id=group.id)

    return {name: choose_entry(*entries) for name, entries in candidates.items()}


def find_contradictions(entries: Iterable[LmsEntry]) -> set[LmsEntry]:
    """Return the `entries` that Canvas cannot have written, since it gives a user one name and a file one id."""
    unique_entries = set(entries)
    name_counts = Counter(user_id for user_id, _ in {(entry.id, entry.name) for entry in unique_entries})
    file_counts = Counter(entry.attempt for entry in unique_entries if entry.attempt)
    return {entry for entry in unique_entries if name_counts[entry.id] > 1 or file_counts[entry.attempt] > 1}


def _parse_name(name: str) -> list[LmsEntry]:
    """Parse `name` as a user's file and then, if that also matches, as that of a group whose name ends in a number."""
    user_match = _ANONYMOUS_PATTERN.fullmatch(name) or _USER_PATTERN.fullmatch(name)
    if not user_match or user_match["name"] != user_match["name"].lower():
        return []
    entries = [_build_entry(user_match)]
    group_match = _NUMBERED_GROUP_PATTERN.fullmatch(name)
    if group_match and group_match["name"] == f"{user_match['name']}_{user_match['id']}":
        entries.append(_build_entry(group_match))
    return entries


def _build_entry(match: re.Match[str]) -> LmsEntry:
    feedback_name = ""
    if match["attachment_id"]:
        # Canvas parses the first two numbers between underscores as the ids, so the prefix must contain none.
        prefix = re.sub(r"^(\d+)$", r"group-\1", match["name"].replace("_", "-"))
        feedback_name = f"{prefix}_{match['id']}_{match['attachment_id']}_{match['original_name']}"
    return LmsEntry(
        platform="Canvas",
        name=f"anon_{match['id']}" if match.re is _ANONYMOUS_PATTERN else match["name"] or match["id"],
        id=match["id"],
        original_name=match["original_name"] or match["page_name"],
        attempt=int(match["attachment_id"] or 0),
        is_late=bool(match["late"]),
        feedback_name=feedback_name,
    )
