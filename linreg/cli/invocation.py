"""Find how the user started linreg, so that a message can suggest a command that works for them."""

import os
from pathlib import Path

HOME_VARIABLE = "LINREG_HOME"  # run.py sets this environment variable to its own directory.


def get_program_arguments() -> list[str]:
    """Return the arguments that start linreg: Python and run.py if that was used, since it puts nothing on the PATH."""
    script = Path(os.environ.get(HOME_VARIABLE, ""), "run.py")
    if HOME_VARIABLE not in os.environ or not script.is_file():
        return ["linreg"]
    interpreter = "py" if os.name == "nt" else "python3"
    return [interpreter, script.name if script.parent == Path.cwd() else str(script)]
