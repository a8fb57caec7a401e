"""Build the cell that embeds a handout's files, and strip that cell's code from a submission."""

import base64
import re
from collections.abc import Mapping
from pathlib import PurePath

from linreg._utils.archives import build_zip

# Colab shows a form's title in place of its code, and JupyterLab a collapsed cell's first line.
_BUNDLE_CELL_TEMPLATE = """\
# @title Run this cell first. It holds the lesson's checks, hints, helpers and data.
def _unpack_lesson(packed):
    import base64, hashlib, io, sys, tempfile, zipfile

    if sys.version_info < (3, 11):
        raise RuntimeError("This lesson needs Python 3.11 or newer, and this kernel has " + sys.version.split()[0])
    mark = hashlib.sha256(packed.encode()).hexdigest()
    folders = globals().setdefault("_unpacked_lessons", {})  # They are deleted when the kernel ends.
    folder = folders.get(mark) or folders.setdefault(mark, tempfile.TemporaryDirectory(prefix="linreg-"))
    zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder.name)
    if not str(getattr(sys.modules.get("linreg"), "__file__", "")).startswith(folder.name):
        sys.path.insert(0, folder.name)
        for name in [name for name in sys.modules if name.startswith("linreg")]:
            del sys.modules[name]
    from linreg.export.handout.bootstrap import open_handout

    open_handout()


_unpack_lesson('%s')"""
_BUNDLE_PATTERN = re.compile(
    r"^def _unpack_lesson\(packed\):.*\n(?:[ \t\r].*\n|\n)*+_unpack_lesson\(\s*[\"'][\w+/=]*+[\"']\s*\)", re.MULTILINE
)


def build_bundle_cell(files: Mapping[PurePath, bytes]) -> str:
    """Return the source of the cell that unpacks `files`. The same files always give the same source."""
    archive = build_zip({path.as_posix(): content for path, content in sorted(files.items())})
    return _BUNDLE_CELL_TEMPLATE % base64.b64encode(archive).decode()


def strip_bundle(source: str) -> str:
    """Return `source` with blank lines instead of the bundle, so that the student's code keeps its line numbers."""
    if "_unpack_lesson" not in source:
        return source
    return _BUNDLE_PATTERN.sub(lambda match: "\n" * match[0].count("\n"), source)
