"""What the picture of a score shows: observed against predicted."""

from __future__ import annotations

from goodfit.errors import GoodfitError
from goodfit.metrics.pairs import Pairs, PairSource
from goodfit.reducers.scatter import Cloud, PointColumns, scatter_of
from goodfit.results.scores import Score


def cloud_of(score: Score) -> Cloud:
    source: PairSource | None = score.pairs
    if source is None:
        raise GoodfitError(
            "The figure needs the rows that were scored, and a pickled score holds none. "
            "Score them again."
        )
    if not score.n:
        raise GoodfitError("No row has both an observed value and a prediction to draw.")
    scatter = scatter_of(source.fold, _coordinates, score.n, [("x", "y")], ["error"])
    return scatter.cloud("x", "y")


def _coordinates(pairs: Pairs) -> PointColumns:
    columns: PointColumns = {"x": pairs.predicted, "y": pairs.observed, "error": pairs.error}
    return columns if pairs.weights is None else columns | {"weight": pairs.weights}
