"""Replace a cell's solutions with starter code. Exported nbgrader configurations import `starter` from here."""

import re

from linreg.errors import BadInput

# A solution block, with any "# broken:" lines before it. In a debugging exercise, those lines are the starter code.
SOLUTION_PATTERN = re.compile(
    r"(?P<broken>(?:^ *# broken: .*\n)*)^(?P<indent> *)### BEGIN SOLUTION *\n(?P<body>(?s:.*?))^ *### END SOLUTION *$",
    re.MULTILINE,
)
_ASSIGNMENT_TARGETS = re.compile(r"^(\w+(?:, *\w+)*) *=(?!=)", re.MULTILINE)
_MARKER = re.compile(r"(BEGIN|END) SOLUTION|# broken:")


def starter(source: str) -> str:
    """Return a cell's `source` as it is in the student edition, with each solution block replaced by a stub."""
    stripped = SOLUTION_PATTERN.sub(_build_stub, source)
    if marker := _MARKER.search(stripped):
        raise BadInput(
            f"Invalid solution markers in the cell that starts {source.splitlines()[0]!r}: "
            f"{marker[0]!r} is not part of a complete solution block."
        )
    return stripped


def _build_stub(solution: re.Match[str]) -> str:
    """Return the starter code for `solution`, a match of SOLUTION_PATTERN."""
    if solution["broken"]:
        return solution["broken"].replace("# broken: ", "").rstrip()
    assignments = _ASSIGNMENT_TARGETS.findall(solution["body"])
    if assignments and not solution["indent"]:
        names = re.split(", *", assignments[-1])
        return f"{' = '.join(names)} = None  # Your answer goes here."
    return f"{solution['indent']}raise NotImplementedError"
