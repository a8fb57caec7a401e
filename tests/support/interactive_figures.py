"""Open the interactive figures of utils.py and lab_utils_multi.py without a notebook."""

from unittest import mock

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np

import lab_utils_multi
import utils
from linreg import figures


def _explore_house_scaling():
    X, y = lab_utils_multi.load_house_data()
    lab_utils_multi.explore_scaling(X, (X - X.mean(0)) / X.std(0), y)


_FIGURE_FUNCTIONS = {
    "line": lambda: utils.explore_line(np.array([1.0, 2]), np.array([300.0, 500])),
    "cost": lambda: utils.explore_cost(*utils.load_data()),
    "descent": lambda: utils.explore_descent(*utils.load_data()),
    "scaling": _explore_house_scaling,
}


def open_interactive_figure(name):
    """Return the sliders, the image widget and the axes of the figure `name`."""
    plt.switch_backend("agg")
    with (
        mock.patch.object(ipywidgets, "VBox", wraps=ipywidgets.VBox) as box,
        mock.patch.object(plt, "close", wraps=plt.close) as close,
        mock.patch.object(figures, "_display_with_caption"),
    ):
        _FIGURE_FUNCTIONS[name]()
    *rows, image = box.call_args.args[0]
    return [row.children[0] for row in rows], image, close.call_args.args[0].axes
