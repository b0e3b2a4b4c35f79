"""A curve of dimension against distance, and the stretch of it that is flat."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from lidbench_estimators.arrays import FloatArray, slope
from lidbench_estimators.estimate import Estimate

Z = 1.96  # standard errors on either side of a 95% interval
FEWEST_SCALES = 3
LEAST_SPAN = 1.5  # any curve looks flat across a smaller ratio of distances
RIPPLE = 0.05  # how far beyond its noise a reading may stray: fractals wobble, and edges pull a little
LIFT = 1.25  # noise lifts the finest reading at least this many times above where the curve levels off
PLUNGE = 0.2  # a fall of the log dimension in one scale that edges alone seldom cause
STEEP = 2  # the mean of two readings this many times apart would be like neither
TILT = 0.1  # the steepest slope of log dimension on log distance; 10-D cubes, which read low, have 0.3


@dataclass(frozen=True, eq=False)
class Curve:
    """Readings from the finest scale to the coarsest.

    Attributes:
        neighbours: How many rows lie within `distance` of a typical row.
        distance: In the data's units.
        error: The standard error of `dimension`.
    """

    neighbours: FloatArray
    distance: FloatArray
    dimension: FloatArray
    error: FloatArray

    def plateau(self, coordinates: float) -> slice | None:
        """The finest flat stretch. One that fills all coordinates is noise, if a lower one follows."""
        ends = combinations(range(len(self.distance) + 1), 2)
        flat = [slice(start, stop) for start, stop in ends if self._is_flat(slice(start, stop))]
        if not flat:
            return self._shelf()
        finest = _longest_with_first(flat)
        level = self.dimension[finest].mean()
        stretches = [*flat, *filter(None, [self._shelf()])]
        lower = [s for s in stretches if s.start >= finest.stop and self.dimension[s].mean() < level - 0.5]
        fills_all = level > (1 - 2 * RIPPLE) * coordinates
        return _longest_with_first(lower) if fills_all and lower else finest

    def level(self, scales: slice) -> tuple[float, float]:
        """The dimension over some scales, and the margin that their noise leaves."""
        dimension, error = self.dimension[scales], self.error[scales]
        weights = 1 / (error**2 + (RIPPLE / Z * dimension.mean()) ** 2)
        weights /= weights.sum()
        return float(weights @ dimension), float(Z * np.linalg.norm(weights * error))

    def limit(self, plateau: slice | None) -> tuple[float, float]:
        """The dimension on the plateau or, without one, at the two finest scales, and its 95% margin.

        Edges and curvature bend the curve more at each scale. So the finer half of a plateau is read, and
        the margin includes the way to where the plateau's trend meets distance zero.
        """
        if plateau is None:
            count = 1 if self.dimension[0] > STEEP * self.dimension[:2].min() else 2
            errors = self.error[:count]
            return float(self.dimension[:count].mean()), float(Z * np.linalg.norm(errors) / len(errors))
        half = max(FEWEST_SCALES, (plateau.stop - plateau.start + 1) // 2)
        finer = slice(plateau.start, min(plateau.start + half, plateau.stop))
        dimension, noise = self.level(finer)
        trend = slope(self.distance[plateau], self.dimension[plateau])
        return dimension, noise + float(abs(trend) * self.distance[finer].mean())

    def columns(self, plateau: slice | None) -> dict[str, np.ndarray]:
        """The curve as `lidbench estimate` takes it from an estimator's `scales_`."""
        flat = np.zeros(len(self.distance), bool)
        flat[plateau or slice(0)] = True
        return {
            "neighbours": self.neighbours,
            "distance": self.distance,
            "dimension": self.dimension,
            "low": (self.dimension - Z * self.error).clip(min=0),
            "high": self.dimension + Z * self.error,
            "plateau": flat,
        }

    def _shelf(self) -> slice | None:
        """The two scales at which a curve that noise has lifted levels off, before it can become flat.

        Edges bend a curve the other way: ever more steeply.
        """
        falls = -np.diff(np.log(self.dimension))
        steepest = np.maximum.accumulate(falls)
        # One level step in a steady fall is chance. It must follow a plunge, or a fall that was easing.
        before = np.roll(falls, 1)
        expected = (steepest > PLUNGE) | ((np.abs(falls) <= before) & (before < steepest / 2))
        levels_off = expected & (np.abs(falls) < np.minimum(steepest / 3, 2 * RIPPLE))
        lifted = self.dimension[0] - Z * self.error[0] > LIFT * self.dimension[1:]
        if not (levels_off & lifted).any():
            return None
        start = int(np.where(levels_off & lifted, np.abs(falls), np.inf).argmin())
        return slice(start, start + 2)

    def _is_flat(self, scales: slice) -> bool:
        distance, dimension = self.distance[scales], self.dimension[scales]
        if len(distance) < FEWEST_SCALES or distance[-1] < LEAST_SPAN * distance[0]:
            return False
        level = dimension.mean()
        within_noise = np.abs(dimension - level) <= RIPPLE * level + Z * self.error[scales]
        return bool(within_noise.all() and abs(slope(np.log(distance), np.log(dimension))) <= TILT)


def with_interval(dimension: float, margin: float, queries: int) -> Estimate:
    """The same answer for so many queries."""
    lid = np.full(queries, dimension)
    return Estimate(lid, low=(lid - margin).clip(min=0), high=lid + margin)


def _longest_with_first(stretches: list[slice]) -> slice:
    """The longest of the stretches that start within the first one."""
    return max((s for s in stretches if s.start < stretches[0].stop), key=lambda s: s.stop - s.start)
