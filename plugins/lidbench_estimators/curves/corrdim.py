"""The correlation dimension."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lidbench import InputError
from lidbench_estimators.arrays import FloatArray, slope
from lidbench_estimators.base import GlobalEstimator, at_least
from lidbench_estimators.curves.curve import with_interval
from lidbench_estimators.curves.pairs import PairCounts
from lidbench_estimators.estimate import Estimate
from lidbench_estimators.functional.correlation import correlation_sum, scaling_slope
from lidbench_estimators.neighbours.base import Searching
from lidbench_estimators.neighbours.spacing import TIE
from lidbench_estimators.spaces import Queries, Space

FIRST_PAIR, LAST_PAIR = 10, 100
FEWEST_RISING = 1 / 8  # of the steps in the count that must also be steps in the radius
PAIRED_POINTS = 5000  # their pairs fix C(r) far more finely than the estimate varies


@dataclass(eq=False)
class CorrDim(Searching, GlobalEstimator[Space]):
    """The slope of log C(r) on log r, where C(r) is the share of pairs within r, each pair counted once.

    By default it finds the scaling region itself: the range of r in which the curve is straightest, among the
    pairs of up to 5,000 points. With `window=closest`, r runs from the 10th to the 100th smallest pair
    distance, as in Table 1 of the LIDL paper, and `k` sets how many neighbours the search for them starts
    with. With `window=quantile` it runs from the 1% to the 5% quantile of the pair distances. That reproduces
    the paper's Table 2, though it does not state its window.

    With `theiler`, the rows are a time series, and pairs up to that many rows apart are left out. The details
    then hold a 95% interval, and `scales_` the slope at each scale.
    """

    k: int = 4
    window: Literal["auto", "closest", "quantile"] = "auto"
    theiler: int | None = None

    def check_settings(self) -> None:
        super().check_settings()
        at_least(0, theiler=self.theiler)
        if self.theiler is not None and self.window != "auto":
            raise InputError("theiler goes with window=auto alone.")

    def rows_needed(self) -> int:
        return max(self.k + 1, 21)

    def dimension(self, space: Space) -> float:
        if self.theiler is not None:
            return self._of_series(space, self.theiler)
        probes = space.probes
        self.refuse_ties(probes)
        window = {"auto": _in_scaling_region, "closest": self._in_closest, "quantile": _in_quantiles}
        reading = window[self.window](space)
        self.refuse_regular(probes, reading)
        return reading

    def query(self, queries: Queries) -> Estimate:
        if self.theiler is None:
            return super().query(queries)
        return with_interval(self.dimension_, self.margin_, len(queries))

    def _of_series(self, space: Space, theiler: int) -> float:
        counts = PairCounts.of(space, theiler)
        dimension = _slope(counts.radii, counts.within, counts.within.max(initial=1))
        curve = counts.curve()
        plateau = curve.plateau(space.width)
        level, noise = curve.level(plateau or slice(None))
        self.margin_, self.scales_ = noise + abs(level - dimension), curve.columns(plateau)
        return dimension

    def _in_closest(self, space: Space) -> float:
        k = self.k
        while True:
            neighbours = self.neighbours(space, space.everywhere, min(k, space.most_neighbours))
            later = neighbours.indices > neighbours.queries.rows[:, None]
            radii = np.sort(neighbours.distances[later])[:LAST_PAIR]
            missed_none = len(radii) == LAST_PAIR and radii[-1] <= neighbours.distances[:, -1].min()
            if missed_none or k >= space.most_neighbours:
                return _power(radii[FIRST_PAIR - 1 :], np.arange(FIRST_PAIR, len(radii) + 1.0))
            k *= 4


def _in_scaling_region(space: Space) -> float:
    pairs, distances = space.pairs(PAIRED_POINTS)
    return _slope(*correlation_sum(distances), pairs)


def _slope(radii: FloatArray, counts: FloatArray, pairs: float) -> float:
    dimension = scaling_slope(radii, counts, pairs)
    if np.isnan(dimension):
        raise InputError(
            "corrdim has too few pairs to find a scaling region. Give it more rows or neighbours."
        )
    return dimension


def _in_quantiles(space: Space) -> float:
    pairs, blocks = space.pairs(PAIRED_POINTS)
    needed, closest, limit = pairs // 20, np.empty(0), np.inf
    for distances in blocks:
        closest = np.append(closest, distances[distances < limit])
        if len(closest) > 2 * needed:
            closest = np.partition(closest, needed)[: needed + 1]
            limit = closest[-1]
    if len(closest) < needed:
        raise InputError("window=quantile needs the closest 5% of all pairs, and the graph lacks some.")
    counts = np.geomspace(pairs / 100, needed, 50).round()
    return _power(np.sort(closest)[counts.astype(int) - 1], counts)


def _power(radii: FloatArray, counts: FloatArray) -> float:
    rising = np.count_nonzero(np.diff(radii) > TIE * radii[1:])
    if radii[0] <= 0 or rising < FEWEST_RISING * np.count_nonzero(np.diff(counts)):
        raise InputError(
            "Most of the pair distances that corrdim fits are ties, as on a grid or in rounded data. "
            "Use unrounded values, or another estimator."
        )
    return float(slope(np.log(radii), np.log(counts)))
