"""The dimension of bits, categories and counts, whose distances are whole numbers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammaln

from lidbench import InputError, Unsupported
from lidbench_estimators.arrays import FloatArray, IntArray, blocks, is_sparse
from lidbench_estimators.base import GlobalEstimator, at_least
from lidbench_estimators.neighbours.base import Searching
from lidbench_estimators.spaces import Metric, Space
from lidbench_estimators.spaces.space import DISTANCES_AT_ONCE, ROWS_PAIRED_AT_ONCE

ANCHORS = 1000  # the points whose balls are counted
INNER_SHARE = 0.2  # of the outer ball's points; this gives the least variance
LARGEST_RADIUS = 10_000  # beyond this, distances are as good as continuous
BETTER_FIT = 0.05  # in nats a neighbour: by this much a grid must beat free symbols, to be believed of them

LogShells = Callable[[int, float], FloatArray]
"""The log of the number of lattice points at each distance from 1 to a radius, in some dimension."""


@dataclass(eq=False)
class Binomial(Searching, GlobalEstimator[Space]):
    """Of the points within the radius `outer`, a share V(inner, d) / V(outer, d) lie within `inner`.

    V counts the lattice points in a ball, less its centre, since copies are merged. For counts, the lattice
    is a grid with the Manhattan distance. For bits, or for q categories with `metric=hamming`, it is
    Σ_{i≤t} C(d, i)(q − 1)^i, unless the counts at all radii fit a grid far better, as when many bits encode
    a few continuous quantities. By default `outer` is the typical distance to the k-th neighbour, and
    `inner` holds about a fifth of those points.
    """

    outer: int | None = None
    inner: int | None = None
    metric: Metric = field(default="manhattan", kw_only=True)

    def check_settings(self) -> None:
        super().check_settings()
        at_least(1, inner=self.inner)
        at_least((self.inner or 1) + 1, outer=self.outer)

    def dimension(self, space: Space) -> float:
        distances = self.neighbours(space, space.some(ANCHORS // 10)).distances * space.scale
        whole = np.rint(distances)
        if np.abs(distances - whole).max() > 1e-6 or whole.max() > LARGEST_RADIUS:
            raise Unsupported(
                f"It needs distances that are whole numbers up to {LARGEST_RADIUS:,}, as bits and counts "
                "have with metric=hamming or manhattan. For other data, use mle or twonn."
            )
        step = int(np.gcd.reduce(whole.astype(int).ravel()))  # repeated columns multiply every distance
        typical = int(np.median(whole[:, -1]))
        outer = max((self.outer or typical) // step, (self.inner or 0) // step + 1, 2)
        shells = _shells(space, step, outer)
        within = shells.cumsum() / max(shells.sum(), 1)
        inner = self.inner // step if self.inner else 1 + int(np.abs(within[:-1] - INNER_SHARE).argmin())
        if not inner or not 0 < within[inner - 1] < 1:
            raise InputError(
                f"The points within a distance of {outer * step} are all, or none, within {inner * step}. "
                "Set inner and outer to other radii, or raise k."
            )
        on_grid, fit = _solve(_on_grid, shells, inner)
        if symbols := _symbols(space):
            as_symbols, their_fit = _solve(partial(_of_symbols, symbols=symbols), shells, inner)
            if their_fit > fit - BETTER_FIT:
                return min(as_symbols, space.width)
        return min(on_grid, space.width)


def _shells(space: Space, step: int, radius: int) -> IntArray:
    """How many pairs lie at each whole distance from 1 to the radius."""
    anchors, counts = space.some(ANCHORS), np.zeros(radius + 1, np.intp)
    unit = step / space.scale
    at_once = min(DISTANCES_AT_ONCE, ROWS_PAIRED_AT_ONCE * len(space))
    for block in blocks(len(anchors), len(space), at_once):
        distances = space.measure(anchors.values[block])
        within = distances.take(np.flatnonzero(distances < (radius + 0.5) * unit))
        counts += np.bincount(np.rint(within / unit).astype(int), minlength=radius + 1)
    return counts[1:]


def _symbols(space: Space) -> int:
    """How many symbols a coordinate may hold, or 0 if its values are ordered."""
    if space.metric == "precomputed":
        return 0
    values = space.some(ANCHORS).values
    count = len(np.unique(np.append(values.data, 0) if is_sparse(values) else values))
    return count if space.metric == "hamming" or count == 2 else 0


def _solve(log_shells: LogShells, shells: IntArray, inner: int) -> tuple[float, float]:
    """The dimension that gives the inner ball its share, and the mean log-likelihood of all shells there."""

    def log_shares(dimension: float) -> FloatArray:
        logs = log_shells(len(shells), dimension)
        return np.asarray(logs - np.logaddexp.reduce(logs))

    def excess(log_dimension: float) -> float:
        return float(np.exp(log_shares(np.exp(log_dimension))[:inner]).sum() - share)

    share, ends = shells[:inner].sum() / shells.sum(), np.log([0.01, 1e7])
    dimension = float(np.exp(brentq(excess, *ends) if excess(ends[0]) > 0 > excess(ends[1]) else ends[0]))
    return dimension, float(np.average(log_shares(dimension).clip(min=-50), weights=shells))


def _on_grid(radius: int, dimension: float) -> FloatArray:
    """S_t is the coefficient of x^t in ((1 + x)/(1 − x))^d, so t S_t = 2d S_{t−1} + (t − 2) S_{t−2}."""
    ratios = [2 * dimension]
    for t in range(2, radius + 1):
        ratios.append((2 * dimension + (t - 2) / ratios[-1]) / t)
    return np.log(ratios).cumsum()


def _of_symbols(radius: int, dimension: float, symbols: int) -> FloatArray:
    """Shell t has C(d, t)(q − 1)^t points, and none once t passes d + 1."""
    t = np.arange(1, radius + 1)
    rest = (dimension - t + 1).clip(min=0)
    return np.asarray(gammaln(dimension + 1) - gammaln(t + 1) - gammaln(rest) + t * np.log(symbols - 1))
