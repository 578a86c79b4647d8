"""`goodfit.sklearn.Regressor` beside scikit-learn's `LinearRegression`, on the same arrays."""

from __future__ import annotations

import numpy as np
from harness import main, race
from sklearn.linear_model import LinearRegression

from goodfit.sklearn import Regressor


def _race(method, rows, columns, target, calls):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X.sum(axis=1) + rng.normal(size=rows)

    def call_on(model):
        model.fit(X, y)
        return (lambda: model.fit(X, y).coef_) if method == "fit" else (lambda: model.predict(X))

    ours, peer = call_on(Regressor()), {"LinearRegression": call_on(LinearRegression())}
    return race(f"Regressor.{method}, {rows:,} × {columns}", ours, peer, target, calls=calls)


def fit_small():
    return _race("fit", 100, 3, None, 50)


def predict_small():
    return _race("predict", 100, 3, None, 50)


def fit_large():
    return _race("fit", 1_000_000, 10, 2, 1)


def predict_large():
    return _race("predict", 1_000_000, 10, None, 1)


BENCHMARKS = [fit_small, predict_small, fit_large, predict_large]

if __name__ == "__main__":
    main(BENCHMARKS)
