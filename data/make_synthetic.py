"""Generate the three synthetic data sets: python data/make_synthetic.py [OUTPUT_DIRECTORY]

Least squares and batch gradient descent depend on the data only through the row count, the means and the covariances.
So this script samples plausible rows, and then transforms them linearly to match the values in moments.json.
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.random import RandomState  # Its streams, unlike Generator's, are frozen across releases.

DATA_DIRECTORY = Path(__file__).resolve().parent
MOMENTS = json.loads((DATA_DIRECTORY / "moments.json").read_text())


def match_moments(rows: np.ndarray, name: str) -> np.ndarray:
    """Return `rows` transformed to have the means and covariances of the first columns of the data set `name`."""
    n = rows.shape[1]
    centred = rows - rows.mean(axis=0)
    sample_factor = np.linalg.cholesky(centred.T @ centred / len(rows))
    target_factor = np.linalg.cholesky(np.array(MOMENTS[name]["covariance"])[:n, :n])
    return (target_factor @ np.linalg.solve(sample_factor, centred.T)).T + MOMENTS[name]["mean"][:n]


def generate_city_profits(random: RandomState) -> np.ndarray:
    """Return many small towns and a few large cities. Some small towns make a loss."""
    m = MOMENTS["city_profits"]["rows"]
    while True:
        sample = np.column_stack([random.gamma(0.7, size=m), random.standard_t(8, size=m)])
        rows = match_moments(sample, "city_profits")
        population, profit = rows.T
        if 5 < population.min() < 5.1 and 21 < population.max() < 23 and profit.min() > -3:
            return rows


def generate_houses(random: RandomState) -> np.ndarray:
    """Return integer features, priced by the published fit plus a residual that is orthogonal to them."""
    m = MOMENTS["houses"]["rows"]
    mean, covariance = np.array(MOMENTS["houses"]["mean"]), np.array(MOMENTS["houses"]["covariance"])
    w = np.linalg.solve(covariance[:4, :4], covariance[:4, 4])
    mse = covariance[4, 4] - w @ covariance[:4, 4]
    while True:
        sample = [random.gamma(4, size=m), random.randn(m), random.rand(m), random.gamma(1.2, size=m)]
        X = match_moments(np.column_stack(sample), "houses").round()
        X[:, 1] = X[:, 1].clip(1, 4)
        X[:, 2] = X[:, 2].clip(1, 2)
        design = np.column_stack([X, np.ones(m)])
        noise = random.randn(m)
        noise -= design @ np.linalg.lstsq(design, noise)[0]
        price = (X - mean[:4]) @ w + mean[4] + noise * np.sqrt(mse) / noise.std()
        if X[:, 0].min() > 750 and X[:, 3].min() >= 5 and X[:, 3].max() < 120 and price.min() > 140:
            return np.column_stack([X, price])


def generate_usa_housing_prices(random: RandomState) -> np.ndarray:
    """Return normally distributed columns whose values are all positive."""
    while True:
        rows = match_moments(random.randn(MOMENTS["usa_housing_price"]["rows"], 6), "usa_housing_price")
        if rows.min() > 0:
            return rows


def main(output_directory: Path) -> None:
    """Write the three CSV files to `output_directory`."""
    for name, generate_rows, row_format in [
        ("city_profits", generate_city_profits, "%.7f,%.7f"),
        ("houses", generate_houses, "%d,%d,%d,%d,%.5f"),
        ("usa_housing_price", generate_usa_housing_prices, "%.2f,%.6f,%.6f,%.2f,%.4f,%.2f"),
    ]:
        header = ",".join(MOMENTS[name]["columns"])
        with open(output_directory / f"{name}.csv", "w", newline="\n") as file:
            np.savetxt(file, generate_rows(RandomState(1)), fmt=row_format, header=header, comments="")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else DATA_DIRECTORY)
