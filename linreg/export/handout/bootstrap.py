"""Set up a handout's kernel after its bundle has been extracted."""

import sys

from linreg.course.course import get_built_in_course
from linreg.interactive import ipython_extension, kernel


def open_handout() -> None:
    """Make the kernel use the extracted helpers, data and lesson. A repeated call only prints their directory."""
    course = get_built_in_course()
    if str(course.root) not in sys.path:
        sys.path[:0] = map(str, course.helper_directories)
        for helper in course.helpers:
            sys.modules.pop(helper.stem, None)  # A different module with this name may already be imported.
        kernel.working_directory = course.root
        if not kernel.notebook_path.is_file():
            (kernel.notebook_path,) = course.lessons.values()
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            # This replaces any handler that an installed copy of linreg registered.
            ipython_extension.install_name_error_handler(shell)
    print(f"Ready. Until the kernel stops, this lesson's helpers and data are in {course.root}")
