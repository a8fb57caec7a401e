"""Students' directories as two commits created them, before notebooks had an edition stamp.

tests/samples/unstamped_editions/ has a directory for each commit, with some of the files that its `start` wrote. They
must stay byte for byte, because the engine recognises them by checksum. Their added .txt suffix hides them from nbval
and ruff. Lesson 5 of ed21a7b has supplied cells that define the names of later exercises. Lesson 2 of
90b8bc0 has a newer edition.
"""

import json
import tomllib
from pathlib import Path

from tests.support.generated_class import strip_markers
from tests.support.lessons import COURSE, get_source
from tests.support.submissions import write_directory

SAMPLES_DIRECTORY = Path(__file__).parents[1] / "samples/unstamped_editions"
VERSIONS = ["ed21a7b", "90b8bc0"]


def create_released_workspace(version, parent_directory):
    """Create class/student in `parent_directory`, with the sample files of `version`, and return its path.

    The data sets come from the current course, which has the same ones.
    """
    files = {
        path.as_posix(): source.read_bytes()
        for path, source in COURSE.supporting_files.items()
        if path.parent.name == "data"
    }
    for sample in (SAMPLES_DIRECTORY / version).rglob("*.txt"):
        files[sample.relative_to(SAMPLES_DIRECTORY / version).with_suffix("").as_posix()] = sample.read_bytes()
    return write_directory(parent_directory / "class/student", files)


def fill_released_answers(path, version):
    """Write the answers that were correct at `version` into the student's notebook at `path`."""
    answers = tomllib.loads((SAMPLES_DIRECTORY / f"{version}.toml").read_text(encoding="utf-8"))
    _replace_cell_sources(path, answers[path.name])


def fill_answers(path, worked_path, kept_sources=()):
    """Write the answers of the lesson at `worked_path` into the notebook at `path`, except over `kept_sources`."""
    sources = {cell["id"]: get_source(cell) for cell in json.loads(worked_path.read_bytes())["cells"]}
    answers = {cell_id: strip_markers(source) for cell_id, source in sources.items() if "### BEGIN SOLUTION" in source}
    _replace_cell_sources(path, answers, kept_sources)


def _replace_cell_sources(path, sources_by_id, kept_sources=()):
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["id"] in sources_by_id and get_source(cell) not in kept_sources:
            cell["source"] = sources_by_id[cell["id"]]
    path.write_text(json.dumps(notebook))
