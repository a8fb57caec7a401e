"""NumPy equivalents of scikit-learn's splitter and pipelines, so that the expected values need not import it."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from linreg.authoring import Array, Step

if TYPE_CHECKING:
    import pandas as pd

SINGULAR_VALUE_CUTOFF = 1e-10  # Relative to the largest. One-hot columns are collinear with the intercept.


def split_rows(row_count: int, test_share: float, seed: int, shuffle: bool = True) -> tuple[Array, Array]:
    """Return the indices of the training rows and of the test rows, as train_test_split chooses them."""
    test_count = math.ceil(test_share * row_count)
    if not 0 < test_count < row_count:
        raise ValueError(f"test_share={test_share} leaves an empty set for row_count={row_count}")
    if not shuffle:
        return np.arange(row_count - test_count), np.arange(row_count - test_count, row_count)
    indices = np.random.RandomState(seed).permutation(row_count)
    return indices[test_count:], indices[:test_count]


class LinearModel:
    """Least squares on `make_features(X)` and the one-hot encoded `text_columns`. An unknown category is all zeros."""

    def __init__(self, X: "pd.DataFrame", y: "pd.Series", make_features: Step, text_columns: Sequence[str]) -> None:
        self._make_features = make_features
        self._categories = {name: X[name].drop_duplicates().to_numpy() for name in text_columns}
        design, targets = self._make_design_matrix(X), np.asarray(y)
        means = design.mean(axis=0)
        self._weights = np.linalg.lstsq(design - means, targets - targets.mean(), SINGULAR_VALUE_CUTOFF)[0]
        self._intercept = targets.mean() - means @ self._weights

    def _make_design_matrix(self, X: "pd.DataFrame") -> Array:
        indicators = (X[name].to_numpy()[:, None] == categories for name, categories in self._categories.items())
        return np.column_stack([self._make_features(X), *indicators])

    def predict(self, X: "pd.DataFrame") -> Array:
        """Return the prediction for each row of `X`."""
        return self._make_design_matrix(X) @ self._weights + self._intercept
