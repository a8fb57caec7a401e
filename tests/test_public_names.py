"""The engine's names that released courses, helpers and nbgrader configurations import."""

import importlib

import pytest

RELEASED_NAMES = {
    "linreg": "check hint CheckFailed",
    "linreg.authoring": (
        "Arguments Array Choice Draw Figure Function Mistake Model Output Personal Prediction Step StudentId Value "
        "floats mistakes no_library no_loops"
    ),
    "linreg.cli": "main",
    "linreg.edition": "starter",
    "linreg.errors": "BadInput",
    "linreg.figures": "BLUE GREEN GREY ORANGE PURPLE Slider set_style show show_with_sliders",
    "linreg.supplied": "supplied",
    "linreg.tables.layout": "find_column",
    "linreg.tables.options": "listed",
    "linreg.tables.reader": "read_table",
}


@pytest.mark.parametrize(("module_name", "names"), RELEASED_NAMES.items(), ids=RELEASED_NAMES)
def test_released_names_are_importable(module_name, names):
    module = importlib.import_module(module_name)
    assert [name for name in names.split() if not hasattr(module, name)] == []
