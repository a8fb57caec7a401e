"""Build reproducible zip archives: the same files always give the same bytes."""

import io
import stat
import zipfile
from collections.abc import Mapping

_UNIX_SYSTEM_ID = 3  # In the zip format. The upper 16 bits of `external_attr` then hold the file mode.


def build_zip(files: Mapping[str, bytes]) -> bytes:
    """Return a zip archive of `files`, which maps names to contents. A file that starts with #! is executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            permissions = 0o755 if content.startswith(b"#!") else 0o644
            entry = zipfile.ZipInfo(name)
            entry.create_system = _UNIX_SYSTEM_ID
            entry.external_attr = (stat.S_IFREG | permissions) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
