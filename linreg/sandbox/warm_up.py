"""Call each library once before forking, so that every student's process does not repeat its lazy initialisation."""

import io
from collections.abc import Callable

import numpy as np

from linreg.probing import plots


def _warm_up_pandas() -> None:
    import pandas as pd

    table = pd.read_csv(io.StringIO("a,b\n1.5,x\n2,y\n,y"), encoding="utf-8-sig")
    table.groupby("b").mean().to_string()
    pd.util.hash_pandas_object(table.dropna().assign(c=1))


def _warm_up_sklearn() -> None:
    import pandas as pd
    from sklearn.linear_model import LinearRegression, Ridge
    from sklearn.model_selection import cross_val_score

    table = pd.DataFrame({"a": np.arange(6.0), "b": np.arange(6.0) ** 2})
    for model in (LinearRegression(), Ridge()):
        cross_val_score(model, table, table["a"], cv=2)


def _warm_up_pyplot() -> None:
    import matplotlib.pyplot as plt

    plots.warm_up_matplotlib()
    plt.close(plt.subplots()[0])


# By the name of the library after whose import it is called.
WARM_UP_FUNCTIONS: dict[str, Callable[[], None]] = {
    "pandas": _warm_up_pandas,
    "sklearn": _warm_up_sklearn,
    "matplotlib.pyplot": _warm_up_pyplot,
}
