"""List and read the entries of an untrusted zip, within size limits and without extracting it to disk."""

import struct
import zipfile
import zlib
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from linreg.errors import BadInput
from linreg.submissions.file_names import MAX_DIRECTORY_DEPTH, normalize_file_name

MAX_ZIP_BYTES = 10_000_000_000  # Uncompressed.
# The limit applies to a class's zip, and to each zip inside it together with the zips nested in that one.
MAX_ZIP_ENTRIES = 100_000
MAX_ZIP_DEPTH = 3

# What reading a damaged zip can raise. BadInput is a ValueError, so it is included.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, struct.error, RuntimeError, EOFError, ValueError, OverflowError, OSError)

_UTF8_FLAG = 0x800
_UNICODE_PATH_FIELD_ID = 0x7075
# A name is shortened to its head and its tail, which has the extension: 255 characters in total.
_NAME_HEAD_LENGTH, _NAME_TAIL_LENGTH = 200, 55


class ZipEntry(NamedTuple):
    """A file or an empty directory in a zip."""

    info: zipfile.ZipInfo
    parts: tuple[str, ...]  # The decoded and sanitised path.
    has_known_encoding: bool
    is_duplicate: bool  # Whether several files in the zip have this path.


def list_zip_entries(archive: zipfile.ZipFile, max_entries: int, encoding: str | None) -> list[ZipEntry]:
    """Return the files and empty directories in `archive`. Raise BadInput if it exceeds `max_entries` or is too large.

    `encoding` is tried first for the names that are not flagged as UTF-8.
    """
    infos = archive.infolist()
    if len(infos) > max_entries:
        raise BadInput(f"it is over the limit of {MAX_ZIP_ENTRIES:,} entries")
    if sum(info.file_size for info in infos) > MAX_ZIP_BYTES:
        raise BadInput(f"unpacked, it is over the limit of {MAX_ZIP_BYTES // 10**9} GB")
    names, is_decoded = _decode_names(infos, encoding)
    members = [(parts, info) for parts, info in zip(map(_split_path, names), infos, strict=True) if parts]
    file_counts = Counter(parts for parts, info in members if not info.is_dir())
    parent_directories = {parts[:length] for parts, _ in members for length in range(len(parts))}
    return [
        ZipEntry(info, parts, is_decoded or bool(info.flag_bits & _UTF8_FLAG), is_duplicate=file_counts[parts] > 1)
        for parts, info in members
        if not (info.is_dir() and parts in parent_directories)
    ]


def read_zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """Return the content of the entry `info` in `archive`."""
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInput("it is compressed by an unusual method. Unzip it, and grade the directory")
    with archive.open(info) as stream:
        return stream.read(info.file_size)  # No more than the declared size, even if the header understates it.


def _decode_names(infos: list[zipfile.ZipInfo], encoding: str | None) -> tuple[list[str], bool]:
    """Return the names in `infos`, and whether their encoding is known. If it is not, they are decoded as cp437."""
    for candidate in filter(None, [encoding, "utf-8"]):  # Finder writes UTF-8 without setting the flag.
        with suppress(UnicodeDecodeError):
            return [_decode_name(info, candidate).replace("\\", "/") for info in infos], True
    # Backslashes are kept here, because the second byte of a double-byte character can equal a backslash.
    return [info.orig_filename for info in infos], False


def _decode_name(info: zipfile.ZipInfo, encoding: str) -> str:
    if info.flag_bits & _UTF8_FLAG:
        return info.orig_filename
    raw_name = info.orig_filename.encode("cp437")
    unicode_path = _find_unicode_path(info.extra, raw_name)
    return unicode_path.decode() if unicode_path else raw_name.decode(encoding)


def _find_unicode_path(extra: bytes, raw_name: bytes) -> bytes | None:
    """Return the UTF-8 name that some programs store in `extra` beside `raw_name`, or None.

    zipfile reads this field only from Python 3.12. It consists of an id (2 bytes), the size of the rest (2), a
    version (1), the CRC-32 of `raw_name` (4) and the name.
    """
    while len(extra) >= 4:
        field_id, size = struct.unpack_from("<HH", extra)
        if field_id == _UNICODE_PATH_FIELD_ID and extra[5:9] == struct.pack("<I", zlib.crc32(raw_name)):
            return extra[9 : 4 + size]
        extra = extra[4 + size :]
    return None


def _split_path(path: str) -> tuple[str, ...]:
    """Return the parts of `path`, shortened to a depth and a length that a file system supports."""
    parts = [normalize_file_name(part) for part in path.split("/") if part not in ("", ".", "..")]
    if len(parts) > MAX_DIRECTORY_DEPTH:
        parts[MAX_DIRECTORY_DEPTH:] = ["_".join(parts[MAX_DIRECTORY_DEPTH:])]
    return tuple(part[:_NAME_HEAD_LENGTH] + part[_NAME_HEAD_LENGTH:][-_NAME_TAIL_LENGTH:] for part in parts)
