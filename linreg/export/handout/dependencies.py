"""Find the modules and data files that one lesson needs, by static analysis."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path, PurePath

import linreg
from linreg.course.course import Course
from linreg.course.release import list_exercise_files, serialize_student_edition
from linreg.export.handout import bootstrap
from linreg.notebook.io import get_source, list_code_cells, read_notebook
from linreg.notebook.statements import parse_cell

ENGINE_DIRECTORY = Path(linreg.__file__).resolve().parent


def collect_lesson_files(course: Course, lesson: int) -> dict[PurePath, bytes]:
    """Return the files that `lesson` needs, keyed by their paths in an installed package with `course` built in."""
    modules = _find_lesson_modules(course, lesson)
    engine_modules = {
        path for path in modules if path.is_relative_to(ENGINE_DIRECTORY) and not _is_course_module(course, path)
    }
    course_files = [*(modules - engine_modules), *_find_data_files(course, lesson)]
    course_directory = PurePath(ENGINE_DIRECTORY.name, "_course")
    notebook_path = course.lessons[lesson]
    return {
        **{PurePath(path.relative_to(ENGINE_DIRECTORY.parent)): path.read_bytes() for path in engine_modules},
        **{course_directory / path.relative_to(course.root): path.read_bytes() for path in course_files},
        **{course_directory / path.name: path.read_bytes() for path in course.metadata_files},
        course_directory / notebook_path.relative_to(course.root): serialize_student_edition(notebook_path),
    }


def _find_data_files(course: Course, lesson: int) -> list[Path]:
    """List the data files of `course`, except those that only lessons other than `lesson` name.

    A file that no lesson names is included, because code may build its name at run time.
    """
    paths = [path for path in (*course.supporting_files.values(), *list_exercise_files(course)) if path.suffix != ".py"]
    lesson_source = _read_lesson_source(course, lesson)
    course_source = "".join(_read_lesson_source(course, number) for number in course.lessons)
    return [
        path for path in paths if path.name in lesson_source or path.name not in course_source or path.stem == "README"
    ]


def _is_course_module(course: Course, path: Path) -> bool:
    return path in course.helpers or path.is_relative_to(course.root / "exercises")


@cache
def _read_lesson_source(course: Course, lesson: int) -> str:
    """Concatenate all text that may name a data file for `lesson`: its worked notebook and its course modules."""
    course_modules = [path for path in _find_lesson_modules(course, lesson) if _is_course_module(course, path)]
    return "\n".join(path.read_text(encoding="utf-8") for path in [course.lessons[lesson], *course_modules])


@cache
def _find_lesson_modules(course: Course, lesson: int) -> set[Path]:
    """Return the modules that `lesson`, its solutions and its exercises import, directly or indirectly."""
    cells = list_code_cells(read_notebook(course.lessons[lesson]))
    statements = [statement for cell in cells for statement in parse_cell(get_source(cell))[0]]
    module_names = {bootstrap.__name__, *(name for statement in statements for name in statement.effects.imports)}
    search_path = [ENGINE_DIRECTORY.parent, *course.helper_directories]
    pending_modules = [path for name in module_names for path in _resolve_import(name, search_path, course)]
    if lesson in course.exercise_files:
        pending_modules.append(course.exercise_files[lesson])
    modules: set[Path] = set()
    while pending_modules:
        module = pending_modules.pop()
        if module not in modules:
            modules.add(module)
            pending_modules += _find_direct_imports(module, course)
    return modules


@cache
def _find_direct_imports(module: Path, course: Course) -> list[Path]:
    """List the engine and course modules that `module` imports, including inside its functions."""
    imported_modules: list[Path] = []
    for node in ast.walk(ast.parse(module.read_bytes())):
        if isinstance(node, ast.Import):
            root, names = ENGINE_DIRECTORY.parent, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            root = module.parents[node.level - 1] if node.level else ENGINE_DIRECTORY.parent
            names = [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names]
        else:
            continue
        for name in names:
            imported_modules += _resolve_import(name, [root, *course.helper_directories], course)
    return imported_modules


def _resolve_import(module_name: str, search_path: Iterable[Path], course: Course) -> Iterator[Path]:
    """Yield the engine and course files that importing `module_name` would run, including its parent packages."""
    parts = module_name.split(".")
    for directory in search_path:
        for depth in range(1, len(parts) + 1):
            base_path = directory.joinpath(*parts[:depth])
            for path in (base_path / "__init__.py", base_path.with_name(f"{base_path.name}.py")):
                if (path.is_relative_to(ENGINE_DIRECTORY) or _is_course_module(course, path)) and path.is_file():
                    yield path
