"""Recognise a failure that may be due to the grading machine: a module or a file that the student may have had."""

import re
from collections.abc import Collection

from linreg.notebook.program import Program
from linreg.probing.calls import ErrorInfo
from linreg.sandbox.report import ExecutionReport

_SHELL_COMMAND = re.compile(r"^\s*(!(?!\s*(pip|conda)\b)|%%?(mkdir|cp|mv|bash|sh|sx|system)\b)", re.MULTILINE)
_OPEN_ERRORS = ("FileNotFoundError", "PermissionError", "NotADirectoryError", "OSError", "URLError")


def get_undefined_name(error: ErrorInfo) -> str:
    """Return the name in a NameError, or "" for another error."""
    match = re.match(r"name '(\w+)' is not defined", error["message"])
    return match[1] if match else ""


def describe_missing_resource(errors: list[ErrorInfo], program: Program) -> str:
    """Return the reason if one of `errors` is due to an absent module or a shell command's file, else ""."""
    for error in errors:
        module_match = re.fullmatch(r"No module named '((?!linreg)\w+)'", error["message"])
        if module_match and error["type"] == "ModuleNotFoundError":
            return f"it needs the module {module_match[1]}, which was not handed in and is not installed here."
        is_file_error = error["type"] in ("FileNotFoundError", "OSError")
        if is_file_error and any(map(_SHELL_COMMAND.search, program.cells.values())):
            return "it needs a file that is not here. A shell command may have made it, and those are not run."
    return ""


def describe_unread_data(
    dependencies: Collection[int],
    errors: list[ErrorInfo],
    report: ExecutionReport,
    program: Program,
    file_names: Collection[str],
) -> str:
    """Return the reason if an answer's code names one of `file_names` and failed to read it, else "".

    `dependencies` is the indices of the statements that the answer depends on, and `errors` is what its calls raised.
    """
    sources = {index: program.statements[index].statement.source for index in sorted(dependencies)}
    for error in [*(report.errors[index] for index in sources if index in report.errors), *errors]:
        if error["type"] in _OPEN_ERRORS or error["message"].startswith("There is no file "):
            texts = [error["message"], *sources.values()]
        else:  # A try or an if around the read raises nothing, and leaves its variable undefined.
            definitions = program.find_definitions(get_undefined_name(error))
            guarded_sources = [
                sources[index] for index in definitions if index in sources and index not in report.errors
            ]
            texts = [source for source in guarded_sources if source.startswith(("try", "if"))]
        for text in texts:
            if names := [name for name in file_names if name.casefold() in text.casefold()]:
                return (
                    f"it depends on code that names {max(names, key=len)} and fails here, perhaps for a path that "
                    f"exists only on another machine ({error['type']}: {error['message'].rstrip('.')})."
                )
    return ""
