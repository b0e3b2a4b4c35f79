"""Dense rows with a distance that is not Euclidean."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

import lidbench
from lidbench import InputError
from lidbench_estimators.arrays import FloatArray, IntArray
from lidbench_estimators.device import Device
from lidbench_estimators.spaces.copies import Copies
from lidbench_estimators.spaces.exact import suits_tree
from lidbench_estimators.spaces.reading import Layout
from lidbench_estimators.spaces.space import Queries, Search, Space

USUAL_PERIODS = (1.0, 2 * np.pi, 360.0)
FEW_PAIRS = 1 << 18  # measuring this many is quicker than building a tree
MOST_STEPS = 8  # counts of a wider range are quicker subtracted than written out as bits
MOST_SIGNS = 1 << 25  # so many bits of counts take 130 MB
FILLED = 0.95  # values that span this much of a usual period, and no more than it, show it


@dataclass(frozen=True, eq=False, kw_only=True)
class _CountingBits(Space):
    """A distance that, on some data, is a number of differing bits. Matrix products count those quickly."""

    @abstractmethod
    def _as_signs(self, values: FloatArray) -> FloatArray | None:
        """The rows' bits as ±1 in float32, if they can be written so."""

    @abstractmethod
    def _measure_directly(self, values: FloatArray, points: FloatArray) -> FloatArray: ...

    @cached_property
    def _extremes(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @cached_property
    def _signs(self) -> FloatArray | None:
        return self._as_signs(self.values)

    def measure(self, values: FloatArray, rows: slice | IntArray = slice(None)) -> FloatArray:
        if self._signs is None or (signs := self._as_signs(values)) is None:
            distances = self._measure_directly(values, self.values[rows])
            return np.divide(distances, self.scale, out=distances)
        products = signs @ self._signs[rows].T
        twice_differing = np.subtract(signs.shape[1], products, out=products)
        return np.multiply(twice_differing, 0.5 / self.scale, dtype=float)


@dataclass(frozen=True, eq=False, kw_only=True)
class Manhattan(_CountingBits):
    """The sum of the coordinates' absolute differences."""

    @classmethod
    def of(cls, values: FloatArray, layout: Layout) -> Self:
        copies = Copies(values)
        merged = copies.merged(values)
        return cls(values=merged, group=copies.group, layout=layout, metric="manhattan", scale=copies.scale)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.values, balanced_tree=False)

    def _as_signs(self, values: FloatArray) -> FloatArray | None:
        """A small count has a bit for each step up from the lowest, which says whether it took that step."""
        low, high = self._extremes
        if not 1 <= high - low <= MOST_STEPS or (high - low) * self.values.size > MOST_SIGNS:
            return None
        steps = np.subtract(values, low, dtype=float)
        if not np.array_equal(steps, np.rint(steps).clip(0, int(high - low))):
            return None
        return np.hstack([(steps > step) * np.float32(2) - 1 for step in range(int(high - low))])

    def _measure_directly(self, values: FloatArray, points: FloatArray) -> FloatArray:
        return np.asarray(cdist(values, points, "cityblock"))

    def nearest(
        self, queries: Queries, count: int, device: Device, search: Search
    ) -> tuple[FloatArray, IntArray, str]:
        if len(queries) * len(self) < FEW_PAIRS or not suits_tree(*self.values.shape):
            return super().nearest(queries, count, device, search)
        distances, indices = self._tree.query(queries.values, count, p=1, workers=lidbench.threads())
        return np.asarray(distances / self.scale), np.asarray(indices), "cpu"


@dataclass(frozen=True, eq=False, kw_only=True)
class Hamming(_CountingBits):
    """The number of coordinates that differ."""

    @classmethod
    def of(cls, values: FloatArray, layout: Layout) -> Self:
        copies = Copies(values)
        return cls(values=copies.merged(values), group=copies.group, layout=layout, metric="hamming")

    def _as_signs(self, values: FloatArray) -> FloatArray | None:
        low, high = np.array(self._extremes)
        signs = (values == high).astype(np.float32) - (values == low)
        return signs if signs.all() else None

    def _measure_directly(self, values: FloatArray, points: FloatArray) -> FloatArray:
        return np.asarray(np.rint(cdist(values, points, "hamming") * self.width))


@dataclass(frozen=True, eq=False, kw_only=True)
class Periodic(Space):
    """The Euclidean distance on a torus: each coordinate's difference goes the shorter way round.

    `values` are in turns, from 0 to 1, so `scale` is the period.
    """

    has_offsets = True

    @classmethod
    def of(cls, values: FloatArray, layout: Layout, period: float | None) -> Self:
        period = period or _evident_period(values)
        turns = _in_turns(values, period)
        # On circles, the two ends of the period are one point.
        circles = np.hstack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])
        copies = Copies(circles)
        return cls(
            values=turns[copies.first], group=copies.group, layout=layout, metric="periodic", scale=period
        )

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.values, balanced_tree=False, boxsize=np.ones(self.width))

    def read(self, Q: Any) -> FloatArray:
        return _in_turns(self.layout.read(Q), self.scale)

    def measure(self, values: FloatArray, rows: slice | IntArray = slice(None)) -> FloatArray:
        others = self.values[rows]
        return np.array([np.linalg.norm(_shorter_way(others - row), axis=1) for row in values])

    def offsets(self, values: FloatArray, indices: IntArray) -> FloatArray:
        return _shorter_way(self.values[indices] - values[:, None])

    def nearest(
        self, queries: Queries, count: int, device: Device, search: Search
    ) -> tuple[FloatArray, IntArray, str]:
        distances, indices = self._tree.query(queries.values, count, workers=lidbench.threads())
        return np.asarray(distances), np.asarray(indices), "cpu"


def _in_turns(values: FloatArray, period: float) -> FloatArray:
    # A tiny negative angle rounds to a whole turn, which the second remainder makes 0.
    return np.asarray(np.divide(values, period, dtype=float) % 1 % 1)


def _shorter_way(turns: FloatArray) -> FloatArray:
    return np.asarray(turns - np.rint(turns))


def _evident_period(values: FloatArray) -> float:
    span = float(np.ptp(values))
    for period in USUAL_PERIODS:
        if FILLED * period <= span <= 1.001 * period:
            return period
    raise InputError(
        f"The values run from {values.min():.4g} to {values.max():.4g}, which does not show their period. "
        "Give it: period=360 for degrees, or period=6.283185307 for radians."
    )
