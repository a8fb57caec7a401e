"""Functions that cases pass as arguments to a student's function.

They are the only part of the exercises that the student's process loads. Their names appear in feedback, as in
`estimate_slope(f=square, at=3, h=0.5)`, so they are nouns, and renaming one changes that feedback.
"""

import numpy as np


def square(value: float) -> float:
    """Return `value` squared."""
    return value**2


def cube(value: float) -> float:
    """Return `value` cubed."""
    return value**3


def cost(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """Return half the mean squared error of the line `w * x + b`."""
    residuals = w * x + b - y
    return residuals @ residuals / (2 * len(x))


def gradient(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """Return the derivatives of `cost` with respect to `w` and `b`."""
    residuals = w * x + b - y
    return residuals @ x / len(x), residuals.sum() / len(x)


def twice_the_cost(x: np.ndarray, y: np.ndarray, w: float, b: float) -> float:
    """Return twice `cost`, to detect an answer that ignores its `cost_function` argument."""
    return 2 * cost(x, y, w, b)


def twice_the_gradient(x: np.ndarray, y: np.ndarray, w: float, b: float) -> tuple[float, float]:
    """Return twice `gradient`, to detect an answer that ignores its `gradient_function` argument."""
    dj_dw, dj_db = gradient(x, y, w, b)
    return 2 * dj_dw, 2 * dj_db
