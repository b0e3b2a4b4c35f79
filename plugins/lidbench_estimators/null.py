"""Null baselines. A dataset on which they score well is trivial."""

from dataclasses import dataclass

from lidbench_estimators.base import GlobalEstimator, at_least
from lidbench_estimators.spaces import Points, Space
from lidbench_estimators.spread import principal_axes, without_outliers


@dataclass(eq=False)
class Ambient(GlobalEstimator[Space]):
    """The number of coordinates, whatever the data."""

    needs = "distances"

    def dimension(self, space: Space) -> float:
        return space.embedded.width - 1 if space.metric == "precomputed" else space.width


@dataclass(eq=False)
class PCARank(GlobalEstimator):
    """The number of principal axes whose spread is above `tolerance` times the largest."""

    tolerance: float = 1e-3

    def check_settings(self) -> None:
        super().check_settings()
        at_least(0, tolerance=self.tolerance)

    def dimension(self, points: Points) -> float:
        bulk = without_outliers(points.standardise(points.some(50_000).values))
        variances, _ = principal_axes(bulk - bulk.mean(axis=0))
        return int((variances > self.tolerance**2 * variances[0]).sum())
