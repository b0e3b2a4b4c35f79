"""The curve of dimension against distance, from the nearest neighbours to a good part of the whole set."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lidbench import InputError
from lidbench_estimators.base import at_least
from lidbench_estimators.curves import gride
from lidbench_estimators.curves.curve import Curve, with_interval
from lidbench_estimators.curves.parts import NEAR, parts
from lidbench_estimators.estimate import Estimate
from lidbench_estimators.neighbours.base import Searching
from lidbench_estimators.neighbours.spacing import TIE
from lidbench_estimators.spaces import Neighbours, Queries, Space

THINNED_ANCHORS = 1500  # coarse scales vary less, so fewer rows fix them
PARTED_ROWS = 4000  # among which parts are looked for
THINNING = 4  # each subsample has this many times fewer rows than the last, which gives two more scales
EVEN = 0.8  # rows whose ratios vary less than this share of what chance gives are evenly spaced
TIED = 0.1  # as are those with this share of ties between the two nearest distances
FINEST_EVEN = 4  # the first k at which a random quarter of evenly spaced rows reads within 3%


@dataclass(eq=False)
class Plateau(Searching):
    """The dimension where its curve against distance is flat, or else at the two finest scales.

    The curve has a reading for each doubling of the number of neighbours: up to `k` from one search, and
    beyond that from random subsamples. Evenly spaced rows are read on the subsamples alone, if there are any.

    The finest scales are read at `anchors` rows, of which the default fixes the first to ±3%.

    After `fit`, `scales_` holds the curve's columns, and `parts_` the dimension and share of each part that
    has a dimension of its own.
    """

    k: int = 32
    anchors: int = 4000
    random_state: int = 0
    smallest_k = 16

    def check_settings(self) -> None:
        super().check_settings()
        at_least(100, anchors=self.anchors)

    def rows_needed(self) -> int:
        return 10

    def learn(self, space: Space) -> None:
        finest = self.neighbours(space, space.some(self.anchors), _reach(self.k, space))
        thinned = list(self._thinned(space))
        has_ties = np.mean(np.diff(finest.distances[:, :2]) <= TIE * finest.distances[:, :1]) > TIED
        is_even = has_ties or _is_evenly_spaced(finest)
        ranks = [] if is_even and thinned else [k for k in _ranks(finest) if k >= FINEST_EVEN or not has_ties]
        readings = [_reading([finest], k, len(space)) for k in ranks]
        for found in thinned:
            thinning = len(space) / len(found[0].space)
            reached = 1.5 * readings[-1][0] if readings else 0.9 * FINEST_EVEN * thinning
            readings += [_reading(found, k, len(space)) for k in _ranks(found[0]) if k * thinning > reached]
        readings = [reading for reading in readings if np.isfinite(reading).all()]
        if not readings:
            raise InputError(
                "The distances between the rows are ties. Use more rows, or an estimator such as lpca."
            )
        curve = Curve(*np.transpose(readings))
        plateau = curve.plateau(space.width)
        self.dimension_, self.margin_ = curve.limit(plateau)
        self.scales_ = curve.columns(plateau)
        self.parts_ = [] if is_even else self._parts(space)

    def query(self, queries: Queries) -> Estimate:
        return with_interval(self.dimension_, self.margin_, len(queries))

    def _thinned(self, space: Space) -> Iterator[list[Neighbours]]:
        """For ever smaller subsamples, the neighbours within enough disjoint ones of that size."""
        order = np.random.default_rng(self.random_state).permutation(len(space))
        size = len(space) // THINNING
        while size >= 2 * self.k and space.most_neighbours == len(space) - 1:
            count = min(len(space) // size, -(-THINNED_ANCHORS // size))
            subsamples = [space.subset(np.sort(rows)) for rows in order[: count * size].reshape(count, size)]
            yield [part.neighbours(part.some(THINNED_ANCHORS), _reach(self.k, part)) for part in subsamples]
            size //= THINNING

    def _parts(self, space: Space) -> list[tuple[float, float]]:
        if len(space) > PARTED_ROWS and space.most_neighbours == len(space) - 1:
            space = space.subset(space.some(PARTED_ROWS).rows)
        if space.most_neighbours < 2 * NEAR:
            return []
        return parts(space.neighbours(space.everywhere, NEAR))


def _reach(k: int, space: Space) -> int:
    return min(k, space.most_neighbours, len(space) // 2)


def _ranks(neighbours: Neighbours) -> list[int]:
    """The values of k, in powers of two, whose 2k-th neighbour has been found."""
    return [2**power for power in range(neighbours.distances.shape[1].bit_length() - 1)]


def _is_evenly_spaced(neighbours: Neighbours) -> bool:
    distances = neighbours.distances
    limit = EVEN - 2 / len(neighbours) ** 0.5
    values = {
        k: gride.inverse_dimensions(distances, k) for k in _ranks(neighbours) if 8 * k < len(neighbours)
    }
    return any(each.std() < limit * gride.random_spread(k) * each.mean() for k, each in values.items())


def _reading(found: list[Neighbours], k: int, rows: int) -> tuple[float, float, float, float]:
    """One point of a `Curve`, from searches in disjoint subsamples of one size among so many rows."""
    space, distances = found[0].space, np.vstack([each.distances for each in found])
    error = np.sqrt(sum(gride.variance_of_mean(each, k) for each in found)) / len(found)
    with np.errstate(divide="ignore", invalid="ignore"):  # all distances may be ties
        dimension = 1 / gride.inverse_dimensions(distances, k).mean()
        distance = np.exp(np.log(distances[:, [k - 1, 2 * k - 1]]).mean()) * space.scale
        return k * rows / len(space), distance, dimension, error * dimension**2
