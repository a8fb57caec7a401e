"""Test reading the cells of a submitted file."""

import encodings
import pkgutil
from contextlib import suppress

import pytest

from linreg.errors import BadInput
from linreg.notebook.io import read_cells
from tests.support.submissions import CORRECT_NOTEBOOK, COST_SOURCE, get_totals, grade_path, write_directory


@pytest.mark.parametrize("encoding", ["rot13", "hex", "zlib", "undefined", "no-such-codec", "ascii"])
def test_read_cells_invalid_coding_line_names_encoding(encoding):
    with pytest.raises(BadInput, match=f"cannot be decoded as {encoding}, the encoding that its coding line declares"):
        read_cells(f"#!/usr/bin/python\n# coding: {encoding}\nx = 'é'\n".encode(), is_notebook=False)


@pytest.mark.filterwarnings("ignore")
def test_read_cells_any_codec_returns_text_or_raises_bad_input():
    sources_by_codec = {}
    for codec in pkgutil.iter_modules(encodings.__path__):
        with suppress(BadInput):
            sources_by_codec[codec.name] = read_cells(f"# coding: {codec.name}\n{COST_SOURCE}".encode(), False)[0][
                "the file"
            ]
    assert sources_by_codec["latin_1"].endswith(COST_SOURCE)
    assert "rot_13" not in sources_by_codec


@pytest.mark.slow
def test_grade_invalid_coding_line_skips_only_that_file(tmp_path):
    files = {"a.ipynb": CORRECT_NOTEBOOK, "b.py": f"# coding: rot13\n{COST_SOURCE}"}
    rows = grade_path(write_directory(tmp_path / "class", files), tmp_path / "out")
    assert get_totals(rows) == {"a": 8, "b": None}
    assert "rot13" in rows["b"]["attention"]
