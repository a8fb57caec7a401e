"""Show each interpretation of ambiguous input with the exact command that selects it."""

import argparse
import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from linreg._utils.text import join_printable_lines
from linreg.cli.invocation import get_program_arguments
from linreg.errors import AmbiguousInputError

_MUTUALLY_EXCLUSIVE_OPTIONS = {"--resubmission", "--new-students"}


def format_interpretations(error: AmbiguousInputError, options: argparse.Namespace) -> str:
    """Return the message for `error`, which the `linreg grade` command with these `options` raised."""
    paths = error.paths or options.paths
    lines = [f"Nothing was changed, because there is more than one reading. {error.reason}"]
    for description, added_options in error.interpretations:
        lines += ["", f"  {description}:", f"    {_format_grade_command(paths, options, added_options)}"]
    if len(paths) < len(options.paths):
        lines += ["", "Grade the other paths in a command of their own."]
    return join_printable_lines(lines)


def _format_grade_command(
    paths: list[Path], options: argparse.Namespace, added_options: Mapping[str, str | bool]
) -> str:
    """Return the shell command that grades `paths` with `options`, which `added_options` follow and override."""
    overridden = set(added_options)
    if overridden & _MUTUALLY_EXCLUSIVE_OPTIONS:
        overridden |= _MUTUALLY_EXCLUSIVE_OPTIONS
    values = {}
    for name, value in vars(options).items():
        option = f"--{name.replace('_', '-')}"
        if name not in ("handler", "paths") and option not in overridden:
            values[option] = value
    values.update(added_options)

    arguments = [*get_program_arguments(), "grade"]
    arguments += [f"./{path}" if str(path).startswith("-") else str(path) for path in paths]
    for option, value in values.items():
        if value is True:
            arguments.append(option)
        elif value is not None and value is not False:
            text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
            arguments += [f"{option}={text}"] if text.startswith("-") else [option, text]
    return " ".join(map(_quote_argument, arguments))


def _quote_argument(argument: str) -> str:
    if os.name != "nt":
        return shlex.quote(argument)
    # PowerShell needs quotes around braces too.
    return f'"{argument}"' if "{" in argument else subprocess.list2cmdline([argument])
