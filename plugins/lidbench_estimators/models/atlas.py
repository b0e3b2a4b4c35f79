"""Split data into parts that lie far apart, and give each a frame.

A manifold is a local thing, so each part can be learned alone, at a scale of its own.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lidbench_estimators.arrays import FloatArray, IntArray, blocks, some_rows, squared_norms
from lidbench_estimators.models.frame import Frame
from lidbench_estimators.spaces import Points, prepare
from lidbench_estimators.spread import without_outliers

MOST_NUMBERS = 50_000_000  # training sees too few batches to gain from more data than this, or more rows
MOST_ROWS = 60_000
LANDMARKS = 4000  # the rows that are split into parts; every other row goes with its nearest
LINKS = 15  # with fewer, the chance gaps along a curve would cut it
SMALLEST_SHARE = 0.04  # a smaller cluster is a detail of the nearest part, and is read at that part's scale
FEWEST_POINTS = 150
FINEST_SHARE = 1 / 6  # the finest scale, relative to the spacing of the points where they are dense


@dataclass(frozen=True, eq=False)
class Region:
    """The rows of one part, in its frame and less its far outliers, and the part's share of the data."""

    frame: Frame
    values: FloatArray
    share: float

    @cached_property
    def space(self) -> Points:
        """For every search among these rows."""
        return prepare(self.values)

    @property
    def finest_scale(self) -> float:
        """The least noise that the rows resolve, by their distances to their fifth neighbours."""
        return FINEST_SHARE * float(np.quantile(self._distances[:, -1], 0.1))

    @property
    def top_frequency(self) -> float:
        """Of a wave that turns about half way between a typical row and its fifth neighbour."""
        return 3 / float(np.median(self._distances[:, -1]))

    @property
    def rough_dimension(self) -> float:
        """Levina and Bickel's estimate from five neighbours, which is enough to size a network."""
        logs = np.log(self._distances[:, -1:] / self._distances[:, :-1])
        return logs.size / max(float(logs.sum()), logs.size / self.values.shape[1], 1e-9)

    @cached_property
    def _distances(self) -> FloatArray:
        space = self.space
        return space.neighbours(space.some(300), min(5, len(space) - 1)).distances * space.scale


@dataclass(frozen=True, eq=False)
class Atlas:
    """Takes rows in the data's coordinates to their parts' frames.

    Attributes:
        centre: With `scale`, what standardises the data.
        landmarks: Standardised rows. A row belongs to the part of the nearest, which `owners` gives.
    """

    centre: FloatArray
    scale: float
    landmarks: FloatArray
    owners: IntArray
    frames: tuple[Frame, ...] = ()

    def place(self, values: FloatArray) -> Iterator[tuple[int, IntArray, FloatArray]]:
        """For each part that has some of the rows: its number, which rows, and those rows in its frame."""
        standard = (values.astype(float) - self.centre) / self.scale
        return ((part, rows, self.frames[part](standard[rows])) for part, rows in self.assign(standard))

    def assign(self, standard: FloatArray) -> Iterator[tuple[int, IntArray]]:
        owner = self.owners[closest(standard, self.landmarks)]
        return ((int(part), np.flatnonzero(owner == part)) for part in np.unique(owner))


def chart(
    points: Points, frame_of: Callable[[FloatArray, Points], Frame], splits: bool
) -> tuple[Atlas, list[Region]]:
    """The atlas of the data, and the rows that each of its parts is to be learned from."""
    most = min(MOST_ROWS, max(MOST_NUMBERS // points.width, 1000))
    values = points.standardise(points.some(most).values)
    atlas = Atlas(points.centre, points.scale, np.zeros((1, points.width)), np.zeros(1, np.intp))
    if splits:
        landmarks = values[some_rows(len(values), LANDMARKS)]
        owners = split(points if len(landmarks) == len(points) else prepare(landmarks))
        atlas = replace(atlas, landmarks=landmarks, owners=owners) if owners.any() else atlas
    regions = []
    for _, rows in atlas.assign(values):
        bulk = without_outliers(values[rows])
        frame = frame_of(bulk, points)
        regions.append(Region(frame, frame(bulk), len(rows) / len(values)))
    return replace(atlas, frames=tuple(region.frame for region in regions)), regions


def split(points: Points) -> IntArray:
    """Number the large components of the mutual neighbour graph. Other points join the nearest of them."""
    count = len(points)
    smallest = max(FEWEST_POINTS, SMALLEST_SHARE * count)
    if count < 2 * smallest:
        return np.zeros(count, np.intp)
    indices = points.neighbours(points.everywhere, LINKS).indices
    edges = (np.arange(count).repeat(LINKS), indices.ravel())
    graph = coo_array((np.ones(indices.size), edges), shape=(count, count)).tocsr()
    component = connected_components(graph.multiply(graph.T))[1]
    large = np.bincount(component)[component] >= smallest
    kept, part = np.unique(component[large], return_inverse=True)
    if len(kept) < 2:
        return np.zeros(count, np.intp)
    values = points.standardise(points.values)
    return part[closest(values, values[large])]


def closest(values: FloatArray, anchors: FloatArray) -> IntArray:
    """The anchor nearest to each row."""
    norms, batches = squared_norms(anchors), blocks(len(values), len(anchors), 1 << 20)
    return np.concatenate([(norms - 2 * values[block] @ anchors.T).argmin(axis=1) for block in batches])
