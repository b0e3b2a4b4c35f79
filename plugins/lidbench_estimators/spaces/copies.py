"""Find rows that are equal, or equal but for rounding, without comparing all pairs.

Rows are projected on a few random directions, which roughly keeps their distances. Two rows are copies if
their projections differ by no more than float32 rounding, and by far less than the usual gap between rows.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from lidbench_estimators.arrays import FloatArray, IntArray, blocks, is_sparse, some_rows, squared_norms
from lidbench_estimators.spaces.reading import owned, require_rows

DIRECTIONS = 6  # more would keep distances better, and slow the tree
ROUNDING = 2.0**-21  # float32's last bit, with room for the projection to stretch it
SHARE_OF_SPACING = 1e-3  # above this, a difference is detail that float64 data really holds
ORIGINAL_RATIO = 0.1  # a row this much nearer to a query than any other is the query itself, rounded
ORIGINAL_CHANCE = 0.01  # unless chance puts rows that near more often than this, as it does on a curve
ORIGINAL_EVIDENCE = 10  # the further neighbours that tell
DUST = 0.75  # a set of lower dimension than this falls into ever smaller clumps
TWIN_SHARE = 0.06  # chance gives under half as many rows such an original


def nearest_is_original(distances: FloatArray) -> NDArray[np.bool_]:
    """Whether each query is its nearest row but for rounding, as when it has been through a text file.

    In d dimensions, T_1 / T_2 is below r with probability r^d. The further neighbours say what d is.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, by_chance = distances[:, 0] / distances[:, 1], ORIGINAL_CHANCE ** _inverse_dimension(distances)
    return np.asarray(ratio <= np.fmin(ORIGINAL_RATIO, by_chance))


def shows_twins(distances: FloatArray) -> bool:
    """Whether many of these points are their nearest but for rounding. Fractal dust pairs up by itself."""
    return bool(
        nearest_is_original(distances).mean() >= TWIN_SHARE
        and _inverse_dimension(distances).mean() < 1 / DUST
    )


def _inverse_dimension(distances: FloatArray) -> FloatArray:
    """From the neighbours beyond the nearest."""
    further = distances[:, 1 : ORIGINAL_EVIDENCE + 1]
    expected = sum(1 - 1 / j for j in range(2, further.shape[1] + 1))  # of the sum below, in one dimension
    return np.asarray(np.log(further[:, -1:] / further).sum(axis=1) / max(expected, 0.5))


def _centre_and_scale(values: FloatArray) -> tuple[FloatArray, float]:
    """The median of some rows, and a power of two near their typical distance from it."""
    some = values[some_rows(len(values), 255)].astype(float)
    centre = np.sort(some, axis=0)[len(some) // 2]
    reach = np.abs(some - centre).max(axis=1)
    return centre, 2.0 ** np.round(np.log2(np.median(reach[reach > 0]))) if reach.any() else 1.0


def _spacing(sketch: FloatArray) -> float:
    """The typical distance from a row to its tenth neighbour."""
    probes, rank = sketch[some_rows(len(sketch), 15)], min(10, len(sketch) - 1)
    return float(np.median(np.partition(cdist(probes, sketch, "sqeuclidean"), rank)[:, rank]) ** 0.5)


def groups(count: int, starts: ArrayLike, ends: ArrayLike) -> tuple[IntArray, IntArray]:
    """The first row of each group of rows that the given links join, in order, and each row's group."""
    links = coo_array(
        (np.ones(np.size(starts)), (np.asarray(starts), np.asarray(ends))), shape=(count, count)
    )
    return _in_order(connected_components(links)[1])


def _in_order(labels: NDArray[np.integer[Any]]) -> tuple[IntArray, IntArray]:
    """As `groups`, from a label for each row that is below the number of rows."""
    rows, first_with_label = np.arange(len(labels)), np.full(len(labels), len(labels))
    np.minimum.at(first_with_label, labels, rows)
    is_first = first_with_label[labels] == rows
    return rows[is_first], (is_first.cumsum() - 1)[first_with_label[labels]]


class Copies:
    """Groups the rows of an array or a sparse matrix, of which at least two must differ.

    Attributes:
        first: The first row of each group, in order.
        group: Each row's group.
        centre: With `scale`, the rows' rough place and size. Sparse rows are taken as they are.
        sketch: The projections of the rows that are not exactly equal.
    """

    centre: FloatArray

    def __init__(self, array: Any) -> None:
        count, width = array.shape
        require_rows(count)
        self.centre, self.scale = (np.zeros(width), 1.0) if is_sparse(array) else _centre_and_scale(array)
        self._directions = np.random.default_rng(0).normal(size=(width, DIRECTIONS)) / DIRECTIONS**0.5
        sketch, rounding = self._project(array)
        # Equal rows go first, since a tree cannot split them.
        _, distinct, group = np.unique(sketch[:, 0], return_index=True, return_inverse=True)
        sketch = self.sketch = sketch[distinct]
        self._limit = SHARE_OF_SPACING * _spacing(sketch)
        merged = self._link(sketch, self._tolerance(sketch, rounding[distinct]))
        self.first, self.group = _in_order(merged[group])
        self._tree_groups = self.group[distinct]
        require_rows(count, len(self.first))

    def merged(self, values: FloatArray) -> FloatArray:
        """The first row of each group, in memory that nobody else can change."""
        return owned(values) if len(self.first) == len(values) else values[self.first]

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.sketch, balanced_tree=False, compact_nodes=False)

    def find(self, array: FloatArray) -> IntArray:
        """The group that each row is a copy of, or -1."""
        sketch, rounding = self._project(array)
        tolerance = self._tolerance(sketch, rounding)
        distance, nearest = self._tree.query(sketch, distance_upper_bound=2 * tolerance.max(initial=0))
        return np.where(distance <= tolerance, self._tree_groups.take(nearest, mode="clip"), -1)

    def twins(self) -> tuple[IntArray, IntArray, FloatArray]:
        """The groups whose projection is another's but for rounding, those others, and the distance."""
        sketch = self.sketch[np.unique(self._tree_groups, return_index=True)[1]]
        distances, nearest = map(np.asarray, KDTree(sketch).query(sketch, ORIGINAL_EVIDENCE + 2))
        rows = np.flatnonzero(nearest_is_original(distances[:, 1:]))
        return rows, nearest[rows, 1], distances[rows, 1]

    def _project(self, array: Any) -> tuple[FloatArray, FloatArray]:
        if is_sparse(array):
            return array @ self._directions, ROUNDING * np.sqrt(array.power(2).sum(axis=1))
        sketch, rounding = np.empty((len(array), DIRECTIONS)), np.empty(len(array))
        for block in blocks(*array.shape):
            rows = np.divide(array[block], self.scale, dtype=float)
            rounding[block] = ROUNDING * np.sqrt(squared_norms(rows))
            rows -= self.centre / self.scale
            sketch[block] = rows @ self._directions
        return sketch, rounding

    def _tolerance(self, sketch: FloatArray, rounding: FloatArray) -> FloatArray:
        # The projection has rounding of its own, which can differ between equal rows.
        return np.minimum(rounding, self._limit) + 1e-14 * np.sqrt(squared_norms(sketch)) + 1e-150

    def _link(self, sketch: FloatArray, tolerance: FloatArray) -> IntArray:
        """Number the groups of rows that are within tolerance. The sketch is sorted by its first column."""
        gaps = np.diff(sketch[:, 0], prepend=-np.inf, append=np.inf)
        suspects = np.flatnonzero(np.minimum(gaps[:-1], gaps[1:]) <= tolerance)
        labels = np.arange(len(sketch))
        while len(suspects) > 1:
            tree = KDTree(sketch[suspects])
            found = tree.query(sketch[suspects], [2], distance_upper_bound=2 * tolerance.max())
            distance, nearest = np.ravel(found[0]), np.ravel(found[1])
            close = distance <= tolerance[suspects]
            if not close.any():
                break
            first, component = groups(len(sketch), suspects[close], suspects[nearest[close]])
            labels = first[component][labels]
            suspects = np.unique(labels[suspects])  # a group's first row stands for it in the next round
        return labels
