"""Parse the names in a download from Moodle, Blackboard or Brightspace, and Gradescope's list of submitters."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from linreg.errors import BadInput
from linreg.submissions.files import File
from linreg.submissions.names import count_common_prefix

_MOODLE_PATTERN = re.compile(
    r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_(file|onlinetext)(_(?P<original_name>.*))?"
)
# The prefix is the assignment's name, an underscore and the username. Both names may contain underscores.
_BLACKBOARD_PATTERN = re.compile(r"(?P<prefix>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<original_name>.+)|\.txt)")
_BRIGHTSPACE_PATTERN = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.+?) - "
    r"(?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*)( - (?P<original_name>.+))?"
)


class LmsEntry(NamedTuple):
    """What a platform records about one file or directory in its download."""

    platform: str
    name: str  # Of the student or the group.
    id: str
    original_name: str = ""  # The file's name as the student gave it, where that is part of the platform's name for it.
    attempt: int = 0  # Larger for a later upload.
    is_late: bool = False
    other_id: str = ""  # If a Canvas file name can be parsed in two ways, the id from the other way.
    feedback_name: str = ""  # The file name under which the platform accepts feedback.
    assignment: str = ""


def parse_moodle_names(names: Iterable[str]) -> dict[str, LmsEntry]:
    """Return an entry for each of `names` that has Moodle's format. In group work, the name and id are the group's."""
    entries = {}
    for match in filter(None, map(_MOODLE_PATTERN.fullmatch, names)):
        # Moodle splits a feedback directory's name at underscores, and skips what looks like a hidden file.
        prefix = match["name"].replace("_", " ").lstrip(".~")
        feedback_name = f"{prefix}_{match['id']}_assignsubmission_file_/feedback.html" if match["id"] else ""
        entries[match.string] = LmsEntry(
            "Moodle", match["name"], match["id"] or "", match["original_name"] or "", feedback_name=feedback_name
        )
    return entries


def parse_blackboard_names(names: Iterable[str]) -> dict[str, LmsEntry]:
    """Return an entry for each of `names` that has Blackboard's format. Their common prefix is the assignment."""
    matches = list(filter(None, map(_BLACKBOARD_PATTERN.fullmatch, names)))
    common_length = count_common_prefix([match["prefix"] for match in matches])
    entries = {}
    for match in matches:
        username_start = match["prefix"].rfind("_", 0, common_length) + 1
        username = match["prefix"][username_start:]
        attempt = int(match["time"].replace("-", ""))
        entries[match.string] = LmsEntry("Blackboard", username, username, match["original_name"] or "", attempt)
    return entries


def parse_brightspace_names(names: Iterable[str]) -> dict[str, LmsEntry]:
    """Return an entry for each of `names` that has Brightspace's format. `attempt` is 0 unless the time is English."""
    entries = {}
    for match in filter(None, map(_BRIGHTSPACE_PATTERN.fullmatch, names)):
        attempt = 0
        with suppress(ValueError):
            padded_time = re.sub(r" (\d{3} [AP]M)$", r" 0\1", " ".join(match["time"].split()))
            attempt = int(datetime.strptime(padded_time, "%b %d, %Y %I%M %p").strftime("%Y%m%d%H%M"))
        entry = LmsEntry("Brightspace", match["name"], match["id"], match["original_name"] or "", attempt)
        entries[match.string] = entry._replace(assignment=match["assignment"])
    return entries


def read_gradescope_metadata(file: File) -> dict[str, list[LmsEntry]]:
    """Return the submitters of each directory that `file`, a submission_metadata.yml, lists."""
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # It loads every value as a string.
    try:
        return {
            directory: [_build_gradescope_entry(fields, directory) for fields in details.get(":submitters") or []]
            for directory, details in yaml.load(file.read(), loader).items()
        }
    except (BadInput, yaml.YAMLError, AttributeError, TypeError, RecursionError) as error:
        raise BadInput(f"{file.display_path} is not Gradescope's list of submitters: {error}") from None


def _build_gradescope_entry(fields: dict[str, str], directory: str) -> LmsEntry:
    identifier = re.sub("^(null|~)$", "", fields.get(":sid", "")) or fields.get(":email", "")
    return LmsEntry("Gradescope", str(fields.get(":name") or fields.get(":email") or directory), str(identifier))
