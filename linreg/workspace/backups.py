"""Choose the directory in which a student's files are backed up before they are replaced."""

import itertools
import time
from pathlib import Path

from linreg.course.course import BACKUP_DIRECTORY


def choose_backup_directory(workspace: Path) -> Path:
    """Return a timestamped path in `workspace` that does not exist yet, so that no backup is overwritten."""
    timestamp = time.strftime("%Y-%m-%d_%H-%M-%S")
    names = itertools.chain([timestamp], (f"{timestamp}_{number}" for number in itertools.count(2)))
    paths = (workspace / BACKUP_DIRECTORY / name for name in names)
    return next(path for path in paths if not path.exists())
