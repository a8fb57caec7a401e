"""Classify and normalise the names of submitted files, on disk or in a zip."""

import re
import unicodedata

from linreg.course.course import BACKUP_DIRECTORY

MAX_DIRECTORY_DEPTH = 50

_GENERATED_NAME_PATTERN = re.compile(
    rf"{BACKUP_DIRECTORY}|\._.*|\.ipynb_checkpoints|__MACOSX|__pycache__|site-packages|node_modules|\.?venv"
    r"|\.git|\.course|.*_assignfeedback_.*|\.virtual_documents|\.DS_Store|Thumbs\.db|desktop\.ini|\.Trash.*"
)
_EXTENSION_PATTERN = re.compile(r"(?i)(\.ipynb|\.tar)?\.(ipynb|py|zip|json|txt|pdf|html?|docx?|odt|rtf|rar|7z|t?gz)$")


def is_generated_name(name: str) -> bool:
    """Return whether a program, and not a student, creates the file or directory called `name`."""
    return bool(_GENERATED_NAME_PATTERN.fullmatch(name))


def is_zip(name: str) -> bool:
    """Return whether `name` has the extension .zip, in any letter case."""
    return name.lower().endswith(".zip")


def remove_extension(name: str) -> str:
    """Return `name` without a known extension. Any other text after a dot may be part of a student's name."""
    return _EXTENSION_PATTERN.sub("", name) or name


def normalize_file_name(name: str) -> str:
    """Return `name` with undecodable bytes escaped, and in NFC, because macOS stores accents decomposed."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
