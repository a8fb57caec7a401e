"""Compare students' names. A name is opaque: no word in it has a meaning, and no letter or diacritic is dropped."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import groupby, takewhile


@lru_cache(maxsize=65_536)
def normalize_name(name: str) -> str:
    """Return `name` in NFKC and case-folded, with one space for each run of spaces and punctuation."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    # The Unicode categories P and Z are punctuation and separators.
    spaced = "".join(" " if unicodedata.category(character)[0] in "PZ" else character for character in folded)
    return " ".join(spaced.split()) or folded


def list_canvas_spellings(name: str) -> set[str]:
    """Return the spellings that a Canvas download can have for `name`: the family name first, and no spaces."""
    words = normalize_name(name).split()
    return {"".join(words[index:] + words[:index]) for index in range(len(words))}


def count_common_prefix(names: Collection[str]) -> int:
    """Return the number of leading characters that all `names` share."""
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*names, strict=False)))


def split_words(name: str) -> list[str]:
    """Return the words of `name`. East Asian letters need no space beside a digit or a Latin letter."""
    runs = groupby(normalize_name(name), lambda character: unicodedata.east_asian_width(character) == "W")
    return [word for _, run in runs for word in "".join(run).split()]


def remove_accents(name: str) -> str:
    """Return `name` without Latin, Greek and Cyrillic accents. Use it to detect ambiguity, never to match."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
