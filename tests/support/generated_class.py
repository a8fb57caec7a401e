"""Generate filled-in copies of the lessons, with their stored figures. No two copies share an answer's source."""

import ast
import json
import random
import re
from collections.abc import Sequence
from pathlib import Path

from linreg.course.course import get_built_in_course

COURSE = get_built_in_course()
VARIABLE_PREFIXES = ("a", "t", "val", "tmp", "res", "out", "part", "my", "err", "acc", "cur", "item")
# Each is a substring of a solution, and a replacement that introduces a mistake.
MUTATIONS = [
    *((" + ", " - "), (" - ", " + "), (" * ", " + "), (" / ", " * "), (" += ", " = "), ("** 2", "* 2")),
    *(("** 2", "^ 2"), ("(2 * ", "(1 * "), ("range(", "range(1, "), ("np.mean", "np.sum"), ("axis=0", "axis=1")),
]
CHOICE_MUTATIONS = [('"a"', '"b"'), ('"b"', '"c"'), ('"c"', '"a"'), ('"d"', '"a"')]
ERROR_RATE = 0.25


def strip_markers(source: str) -> str:
    """Return `source` without its solution markers and `# broken:` comments."""
    return re.sub(r"(?m)^ *(###|# broken:).*\n?", "", source)


def _generate_answer(source: str, rng: random.Random, error_rate: float) -> str:
    """Return the solution in `source` with renamed variables, and with a mistake at probability `error_rate`."""
    if not source.startswith("def ") or '"""' not in source:
        return _generate_value_answer(strip_markers(source), rng, error_rate)
    head, quotes, body = strip_markers(source).rpartition('"""')
    name_nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)]
    for name in sorted({node.id for node in name_nodes if _is_renamable_target(node)}):
        body = re.sub(rf"(?<!\.)\b{name}\b", f"{rng.choice(VARIABLE_PREFIXES)}_{name}", body)
    mutations = [(old, new) for old, new in MUTATIONS if old in body]
    if rng.random() < error_rate and mutations:
        body = body.replace(*rng.choice(mutations), 1)
    return f"{head}{quotes}\n    attempt = {rng.randrange(10**9)}{body}"


def _generate_value_answer(source: str, rng: random.Random, error_rate: float) -> str:
    """Return the cell `source`, which assigns a variable, with a mistake at probability `error_rate`."""
    mutations = [(old, new) for old, new in [*MUTATIONS, *CHOICE_MUTATIONS] if old in source]
    if rng.random() < error_rate and mutations:
        source = source.replace(*rng.choice(mutations), 1)
    return f"{source}\n# Attempt {rng.randrange(10**9)}".replace("worked example", f"s{rng.randrange(10**9)}")


def _is_renamable_target(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store) and name.id not in ("w", "b")


def fill_lesson(lesson: Path, student: int, error_rate: float = ERROR_RATE) -> bytes:
    """Return the notebook at `lesson` as student number `student` fills it in, with this `error_rate`."""
    rng = random.Random(f"{lesson.name} {student}")
    notebook = json.loads(lesson.read_bytes())
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if "### BEGIN SOLUTION" in source:
            cell["source"] = _generate_answer(source, rng, error_rate).splitlines(keepends=True)
    for number in range(rng.randrange(4)):  # Add cells with the student's own experiments.
        source = f"sample = np.arange({rng.randrange(2, 999)}) * {rng.random():.4f}\nprint(sample.mean())"
        cell = {"cell_type": "code", "id": f"own-{number}", "metadata": {}, "execution_count": None, "outputs": []}
        notebook["cells"].insert(rng.randrange(2, len(notebook["cells"])), {**cell, "source": source})
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def generate_class(
    directory: Path, student_count: int, lessons: Sequence[int] = (2,), error_rate: float = ERROR_RATE
) -> Path:
    """Write a subdirectory of `directory` with the filled-in `lessons` for each student, and return `directory`.

    `error_rate` is the probability that an answer has a mistake, if any mutation applies to it.
    """
    for student in range(student_count):
        student_directory = directory / f"s{student:04}"
        student_directory.mkdir(parents=True)
        for number, lesson in COURSE.lessons.items():
            if number in lessons:
                (student_directory / lesson.name).write_bytes(fill_lesson(lesson, student, error_rate))
    return directory
