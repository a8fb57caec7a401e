"""A made-up submission, for trying the grader."""

import numpy as np


def compute_residuals(x, y, w, b):
    return y - (w * x + b)


def compute_cost(x, y, w, b):
    return np.sum(compute_residuals(x, y, w, b) ** 2) / (2 * len(x))


def compute_gradient(x, y, w, b):
    misses = compute_residuals(x, y, w, b)
    return np.mean(misses * x), np.mean(misses)


def estimate_slope(f, at, h):
    rise = f(at + h) - f(at - h)
    return rise / (2 * h)
