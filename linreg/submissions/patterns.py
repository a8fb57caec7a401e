"""Parse and propose values of `--name-pattern`, which says which part of a file or directory name is the student."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from linreg.errors import BadInput

PLACEHOLDER = "{student}"
MAX_WILDCARDS = 3


class NamePattern:
    """A name with `{student}` in it. `*` matches any text, and letter case is ignored."""

    def __init__(self, text: str) -> None:
        if text.count(PLACEHOLDER) != 1 or text.count("*") > MAX_WILDCARDS or "/" in text:
            raise BadInput(
                f"--name-pattern must be one name with {PLACEHOLDER} once and at most {MAX_WILDCARDS} of *, as in "
                f"'{PLACEHOLDER}_lab*', got {text!r}."
            )
        self.text = text
        stem = re.sub(r"(?i)\.(ipynb|py|zip)$", "", unicodedata.normalize("NFC", text))
        self._regex = _compile_pattern(stem, re.escape)
        self._any_number_regex = _compile_pattern(stem, lambda part: re.sub(r"\d+", r"\\d.*?", re.escape(part)))

    def extract_student(self, name: str) -> str | None:
        """Return the longest part of `name` that can be the student's, or None if the pattern does not match."""
        match = self._regex.fullmatch(name)
        return match[1] if match else None

    def extract_with_any_number(self, name: str) -> str | None:
        """Return the student's part of `name`, in which any number matches a number in the pattern, or None."""
        match = self._any_number_regex.fullmatch(name)
        return match[1] if match else None


def _compile_pattern(text: str, escape: Callable[[str], str]) -> re.Pattern[str]:
    """Compile `text` to a regex whose group 1 is the student. `escape` converts the literal parts."""
    prefix, suffix = (".*?".join(map(escape, part.split("*"))) for part in text.split(PLACEHOLDER))
    return re.compile(f"{prefix}(.+){suffix}", re.IGNORECASE)


def propose_patterns(name: str, any_number: bool = False) -> Iterator[NamePattern]:
    """Yield patterns that match `name`. With `any_number`, each number in them is replaced by `*`.

    The whole name is first, then the patterns that split it at a separator, then those that split a word. Within
    each group, patterns with a literal prefix are first, and longer literal text is before shorter.
    """
    candidates = []  # Each is (whether it splits a word, its rank, its text).
    for index in range(1, len(name)):
        candidates.append((name[index].isalnum(), index, PLACEHOLDER + name[index:]))
        candidates.append((name[index - 1].isalnum(), -index, name[:index] + PLACEHOLDER))
    for text in [PLACEHOLDER, *(text for _, _, text in sorted(candidates))]:
        try:
            yield NamePattern(re.sub(r"\d+", "*", text) if any_number else text)
        except BadInput:
            continue
