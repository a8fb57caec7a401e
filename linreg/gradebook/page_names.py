"""Choose the file name of each student's feedback page."""

import re
import unicodedata
from collections.abc import Iterable

_RESERVED_NAME_PATTERN = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)|\.", re.IGNORECASE)
_FORBIDDEN_CHARACTER_PATTERN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_MAX_STEM_BYTES = 200  # File systems allow 255 bytes, which must also hold a counter and the suffix.


def build_page_names(labels: Iterable[str]) -> dict[str, str]:
    """Return a file name for each of the student `labels` that is valid on every operating system.

    The names stay distinct on a file system that ignores letter case and Unicode normalisation.
    """
    page_names: dict[str, str] = {}
    used_keys: set[str] = set()
    for label in labels:
        stem = _FORBIDDEN_CHARACTER_PATTERN.sub("_", label).encode()[:_MAX_STEM_BYTES].decode(errors="ignore")
        if not stem or _RESERVED_NAME_PATTERN.match(stem):
            stem = f"_{stem}"
        name, count = stem, 1
        while _normalize_file_name(name) in used_keys:
            count += 1
            name = f"{stem} ({count})"
        used_keys.add(_normalize_file_name(name))
        page_names[label] = f"{name}.html"
    return page_names


def _normalize_file_name(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
