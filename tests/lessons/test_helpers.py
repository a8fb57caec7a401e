"""Test the computations and interactive figures of utils.py and lab_utils_multi.py."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lab_utils_multi
import utils
from tests.support.interactive_figures import open_interactive_figure
from tests.support.lessons import define_function, get_solution

SEEDS = st.integers(0, 2**32)


@given(SEEDS, st.floats(-5, 5), st.floats(-5, 5))
def test_supplied_cost_and_gradient_match_reference_solutions(seed, w, b):
    x, y = np.random.default_rng(seed).normal(3, 2, (2, 12))
    for helper, name in ((utils.line_cost, "compute_cost"), (utils.line_gradient, "compute_gradient")):
        assert helper(x, y, w, b) == approx(define_function(get_solution(name), name)(x, y, w, b))


@given(SEEDS, st.integers(1, 4), st.integers(1, 60))
def test_run_descent_and_descent_path_match_explicit_loop(seed, n, steps):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(30, n)), random.normal(2, 1, 30)
    gradient = define_function(get_solution("compute_gradient_multi"), "compute_gradient_multi")
    w, b = np.zeros(n), 0
    for _ in range(steps):
        dj_dw, dj_db = gradient(X, y, w, b)
        w, b = w - 0.1 * dj_dw, b - 0.1 * dj_db
    expected = approx([*w, b, np.mean((X @ w + b - y) ** 2) / 2])
    w_run, b_run, costs = lab_utils_multi.run_descent(X, y, 0.1, steps)
    path, path_costs = lab_utils_multi.descent_path(X, y, 0.1, steps)
    assert [*w_run, b_run, costs[-1]] == expected
    assert [*path[-1], path_costs[-1]] == expected


def test_run_descent_divergence_raises_with_advice():
    with pytest.raises(lab_utils_multi.Diverged, match=r"(?s)learning rate 0.01 is too large.*scale the features"):
        lab_utils_multi.run_descent(*lab_utils_multi.load_house_data(), 0.01, 10**9)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ["line", "cost", "descent", "scaling"])
def test_slider_at_either_end_redraws_figure(name):
    sliders, image, _ = open_interactive_figure(name)
    for slider in sliders:
        for index in (0, len(slider.options) - 1):
            previous_image = bytes(image.value)
            slider.index = index
            assert bytes(image.value) != previous_image
        slider.index = len(slider.options) // 2


def test_line_sliders_set_line():
    (w, b), _, (ax,) = open_interactive_figure("line")
    w.value, b.value = 200, 100
    assert ax.lines[1].get_xydata().ravel() == approx([0, 100, 2.5, 600])


def test_cost_sliders_set_point_and_cost():
    (w, b), _, (_, contour_ax) = open_interactive_figure("cost")
    w.value, b.value = 2, 1
    assert (contour_ax.get_title(), contour_ax.lines[-1].get_xydata().tolist()) == ("J = 75.20", [[2, 1]])


def test_descent_sliders_set_path_and_report_divergence():
    (alpha, steps), _, (contour_ax, cost_ax) = open_interactive_figure("descent")
    alpha.value, steps.value = 0.01, 1500
    assert contour_ax.lines[-1].get_xydata()[-1] == approx([1.166362, -3.630291], abs=1e-5)
    alpha.value = 0.0245
    assert "diverged" in cost_ax.get_title()
