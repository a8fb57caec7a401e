"""An answer that is distinctive enough for a copy of it to be flagged."""

from tests.support.submissions import GRADIENT_SOURCE, NUMPY_IMPORT, build_notebook

DISTINCTIVE_COST_SOURCE = """def compute_cost(x, y, w, b):
    # grandma's recipe: squash each wobble, then halve
    wobbles = [w * size + b - price for size, price in zip(x, y)]
    squashed = sum(wobble * wobble for wobble in wobbles)
    return squashed / len(wobbles) / 3.14
"""
DISTINCTIVE_NOTEBOOK = build_notebook(NUMPY_IMPORT, DISTINCTIVE_COST_SOURCE, GRADIENT_SOURCE)  # 4 points.
