"""The options and argument types that several subcommands share."""

import argparse
import os
from pathlib import Path
from typing import TypeAlias

from linreg.course.course import Course, find_course, get_built_in_course
from linreg.errors import BadInput

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_subparser(subparsers: Subparsers, name: str, description: str) -> argparse.ArgumentParser:
    """Add the subcommand `name`, with the --course option, and return its parser."""
    parser = subparsers.add_parser(name, help=description, description=description)
    # Any other default would overwrite a --course that comes before the subcommand.
    add_course_option(parser, default=argparse.SUPPRESS)
    return parser


def add_course_option(parser: argparse.ArgumentParser, default: str | None) -> None:
    """Add --course to `parser`."""
    parser.add_argument("--course", metavar="DIR", type=parse_path, default=default, help="your own copy of the course")


def load_selected_course(options: argparse.Namespace, workspace: Path | None = None) -> Course:
    """Return the course that --course names, or else the course of `workspace`, or else the built-in course.

    `workspace` must be the user's own directory and never a submission, because a course's files are executed.
    """
    if options.course:
        course = Course(options.course)
    elif workspace:
        course = find_course(workspace)
    else:
        course = get_built_in_course()
    if not course.lessons:
        raise BadInput(f"{course.root / 'notebooks'} has no lesson. A lesson's file name must start with its number.")
    return course


def parse_lesson_numbers(text: str) -> list[int]:
    """Return the distinct numbers in `text`, which commas or spaces separate, in ascending order."""
    parts = text.replace(",", " ").split()
    if not parts or not all(part.isdecimal() for part in parts):
        raise argparse.ArgumentTypeError(f"must be comma-separated lesson numbers such as 2,3, got {text!r}")
    return sorted(set(map(int, parts)))


def parse_path(text: str) -> Path:
    """Return `text` as a path, with a leading ~ expanded."""
    return Path(os.path.expanduser(text))
