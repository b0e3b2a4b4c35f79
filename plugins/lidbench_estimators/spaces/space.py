"""What every kind of data offers an estimator: its distinct points, and their nearest neighbours."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

import lidbench
from lidbench_estimators.arrays import FloatArray, IntArray, blocks, digest, in_parallel, same_rows, some_rows
from lidbench_estimators.device import Device
from lidbench_estimators.spaces.copies import (
    ORIGINAL_EVIDENCE,
    TWIN_SHARE,
    groups,
    nearest_is_original,
    shows_twins,
)
from lidbench_estimators.spaces.reading import Layout

if TYPE_CHECKING:
    from lidbench_estimators.spaces.points import Points

Metric = Literal["euclidean", "cosine", "manhattan", "hamming", "periodic", "precomputed"]
Search = Literal["exact", "approximate"]

PROBES, PROBED = 64, 20  # the points, and their neighbours, that show how the data is spaced
FEWEST_TWINS = 16  # in a small sample, chance can reach any share
WORTH_SHARING = 2e8  # a search of fewer multiplications is quicker done again than read from another cell
DISTANCES_AT_ONCE = 1 << 21
ROWS_PAIRED_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Queries:
    """Query points, in the form of the space's `values`. `rows` is the fitted point that each is, or -1."""

    values: Any
    rows: IntArray

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | IntArray) -> Queries:
        return Queries(self.values[which], self.rows[which])


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each query's nearest points, nearest first and never itself. Lengths are in units of `space.scale`.

    Attributes:
        device: Where the search ran.
    """

    space: Space
    queries: Queries
    distances: FloatArray
    indices: IntArray
    device: str = "cpu"

    def __len__(self) -> int:
        return len(self.queries)

    def __getitem__(self, which: slice | IntArray) -> Neighbours:
        return Neighbours(
            self.space, self.queries[which], self.distances[which], self.indices[which], self.device
        )

    def first(self, k: int) -> Neighbours:
        return replace(self, distances=self.distances[:, :k], indices=self.indices[:, :k])

    def offsets(self) -> FloatArray:
        """The vectors from each query to its neighbours, of shape (queries, k, axes)."""
        return self.space.offsets(self.queries.values, self.indices)


@dataclass(frozen=True, eq=False, kw_only=True)
class Space(ABC):
    """The distinct points of the data, with a distance. A subclass says how to `measure` them.

    Attributes:
        values: A row for each point.
        group: The point that each row of the input became.
        scale: The unit of all lengths, which keeps their squares from overflowing.
        kept: Work that estimators fitted to this same space can share.
    """

    values: Any
    group: IntArray
    layout: Layout
    metric: Metric
    scale: float = 1.0
    kept: dict[str, Any] = field(default_factory=dict, init=False)

    has_offsets: ClassVar[bool] = False
    """Whether each neighbourhood has coordinates of its own, even if the whole has none."""

    def read(self, Q: Any) -> Any:
        """Queries as the user gave them, checked and in the form of `values`."""
        return self.layout.read(Q)

    @abstractmethod
    def measure(self, values: Any, rows: slice | IntArray = slice(None)) -> FloatArray:
        """The distance from each row of `values` to each of the points in `rows`."""

    def offsets(self, values: Any, indices: IntArray) -> FloatArray:
        raise self._no_coordinates()

    def coordinates(self) -> Points:
        """The same points with Euclidean coordinates, where that changes no distance."""
        raise self._no_coordinates()

    @cached_property
    def embedded(self) -> Points:
        """`coordinates`, found once."""
        return self.coordinates()

    def _no_coordinates(self) -> lidbench.Unsupported:
        return lidbench.Unsupported(
            f"It needs coordinates, and data with metric={self.metric} has none that keep its distances. "
            "Use an estimator that needs distances alone, such as mle or twonn."
        )

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def width(self) -> int:
        """The length of a row, which no dimension can exceed."""
        return math.prod(self.layout.shape)

    @property
    def offset_axes(self) -> int:
        """The length of an offset, or 0 if that is the number of neighbours."""
        return self.width

    @property
    def duplicates(self) -> int:
        return len(self.group) - len(self)

    @cached_property
    def first_rows(self) -> IntArray:
        """Where each point first stands in the input."""
        return np.unique(self.group, return_index=True)[1]

    @property
    def most_neighbours(self) -> int:
        return len(self) - 1

    @cached_property
    def digest(self) -> str:
        return digest(type(self).__name__, self.metric, self.values)

    @cached_property
    def everywhere(self) -> Queries:
        """All of the points, as queries."""
        return Queries(self.values, np.arange(len(self)))

    @cached_property
    def probes(self) -> Neighbours:
        """The neighbours of a few points, on which the checks of the spacing are made."""
        return self.neighbours(self.some(PROBES), min(PROBED, self.most_neighbours))

    @cached_property
    def without_twins(self) -> Self:
        """With each row and its rounded original as one point, if far more rows pair up than by chance."""
        if self.most_neighbours <= ORIGINAL_EVIDENCE or not shows_twins(self.probes.distances):
            return self
        rows, twins = self.twins()
        if len(rows) < max(TWIN_SHARE * len(self), FEWEST_TWINS):
            return self
        first, group = groups(len(self), rows, twins)
        return replace(self.subset(first), group=group[self.group])

    def twins(self) -> tuple[IntArray, IntArray]:
        """The points that are their nearest neighbour but for rounding, and those neighbours."""
        found = self.neighbours(self.everywhere, ORIGINAL_EVIDENCE + 1)
        rows = np.flatnonzero(nearest_is_original(found.distances))
        return rows, found.indices[rows, 0]

    def some(self, most: int) -> Queries:
        """Up to `most` of the points, as queries."""
        return self.everywhere if most >= len(self) else self.everywhere[some_rows(len(self), most)]

    def subset(self, rows: IntArray) -> Self:
        """The space of these points alone. They must not repeat."""
        return replace(self, values=self.values[rows], group=np.arange(len(rows)))

    def locate(self, Q: Any) -> Queries:
        """The user's queries, read. If they are the points themselves, they can share the points' search."""
        values = self.read(Q)
        return (
            self.everywhere
            if same_rows(values, self.values)
            else Queries(values, np.full(values.shape[0], -1))
        )

    def pairs(self, most: int) -> tuple[int, Iterable[FloatArray]]:
        """The number of pairs among up to `most` points, and blocks that hold each one's distance once.

        The blocks' other entries are infinite.
        """
        chosen = self if most >= len(self) else self.subset(some_rows(len(self), most))

        def to_earlier(block: slice) -> FloatArray:
            distances = chosen.measure(chosen.values[block], slice(block.stop))
            distances[:, block][np.tri(block.stop - block.start, dtype=bool).T] = np.inf
            return distances

        return math.comb(len(chosen), 2), map(to_earlier, blocks(len(chosen), 1, ROWS_PAIRED_AT_ONCE))

    def neighbours(
        self, queries: Queries, k: int, device: Device = "cpu", search: Search = "exact"
    ) -> Neighbours:
        """The k nearest neighbours of each query. The largest search is kept for other estimators to use."""
        fitted = bool((queries.rows >= 0).all())
        kept: Neighbours | None = self.kept.get(search)
        if kept and kept.distances.shape[1] >= k and self._covers(kept, queries, fitted):
            found = kept
        else:
            # Searching for all points at once takes half the products of searching for each.
            searched = self.everywhere if fitted and len(queries) > len(self) / 2 else queries
            what = f"A search for {k} neighbours"
            lidbench.require_memory(48 * len(searched) * k, what, "Use fewer queries.")
            found = self._search_once(searched, k, device, search)
            if kept is None or found.distances.size >= kept.distances.size:
                self.kept[search] = found
        answered_for_all = found.queries is self.everywhere and queries is not self.everywhere
        rows = queries.rows if answered_for_all else slice(None)
        return Neighbours(self, queries, found.distances[rows, :k], found.indices[rows, :k], found.device)

    def nearest(
        self, queries: Queries, count: int, device: Device, search: Search
    ) -> tuple[FloatArray, IntArray, str]:
        """The distances and indices of the `count` nearest points, a query's own included, and the device."""
        distances, indices = np.empty((len(queries), count)), np.empty((len(queries), count), np.intp)

        def rank(block: slice) -> None:
            measured, own = self.measure(queries.values[block]), queries.rows[block]
            measured[own >= 0, own[own >= 0]] = -1
            shortlist = np.argpartition(measured, count - 1, axis=1)[:, :count]
            lengths = np.take_along_axis(measured, shortlist, axis=1)
            order = np.lexsort((shortlist, lengths))
            distances[block] = np.take_along_axis(lengths, order, axis=1)
            indices[block] = np.take_along_axis(shortlist, order, axis=1)

        in_parallel(rank, blocks(len(queries), len(self), DISTANCES_AT_ONCE))
        return distances, indices, "cpu"

    def _covers(self, kept: Neighbours, queries: Queries, fitted: bool) -> bool:
        if kept.queries is self.everywhere:
            return fitted
        if not np.array_equal(kept.queries.rows, queries.rows):
            return False
        return fitted or same_rows(kept.queries.values, queries.values)

    def _search_once(self, queries: Queries, k: int, device: Device, search: Search) -> Neighbours:
        """A long search is shared among the cells of a run that have the same sample."""

        def compute() -> dict[str, Any]:
            return self._without_own(queries, k, device, search)

        if float(len(queries)) * len(self) * self.width < WORTH_SHARING:
            found: Mapping[str, Any] = compute()
        else:
            asked = queries.rows if (queries.rows >= 0).all() else queries.values
            found = lidbench.shared(
                ["neighbours", self.digest, digest(asked), int(k), device, search], compute
            )
        return Neighbours(self, queries, found["distances"], found["indices"], str(found["device"]))

    def _without_own(self, queries: Queries, k: int, device: Device, search: Search) -> dict[str, Any]:
        own = queries.rows >= 0  # a fitted point is its own nearest, since copies are merged
        wanted = k if own.all() else max(k, min(ORIGINAL_EVIDENCE, self.most_neighbours))
        distances, indices, place = self.nearest(queries, min(wanted + 1, len(self)), device, search)
        if own.all():
            distances, indices = distances[:, 1:], indices[:, 1:]
        else:
            own |= nearest_is_original(distances)
            distances, indices = (
                np.where(own[:, None], each[:, 1 : k + 1], each[:, :k]) for each in (distances, indices)
            )
        return {"distances": distances, "indices": indices, "device": np.array(place)}
