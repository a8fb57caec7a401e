"""The course and the notebook that this kernel belongs to."""

import os
from functools import cache
from pathlib import Path

from linreg.course.course import Course, find_course

# The notebook's directory. It is read at import, so a later os.chdir has no effect.
working_directory = Path.cwd()
# The notebook's file, which holds its last saved state. The path is empty unless Jupyter sets this variable.
notebook_path = Path(os.environ.get("JPY_SESSION_NAME", ""))


@cache
def get_course() -> Course:
    """Return the course that `working_directory` belongs to."""
    return find_course(working_directory)
