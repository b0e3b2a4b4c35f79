"""Dense coordinates with the Euclidean distance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lidbench_estimators.arrays import FloatArray, IntArray, digest, squared_norms
from lidbench_estimators.device import Device
from lidbench_estimators.spaces import approximate, exact
from lidbench_estimators.spaces.copies import Copies
from lidbench_estimators.spaces.reading import Layout
from lidbench_estimators.spaces.space import Metric, Queries, Search, Space

LARGEST_SHRINKING = 5  # of a distance by a projection, unless two distant rows just happen to meet in it


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Space):
    """`values` keeps the data's own units and precision, so differences between rows are exact.

    Anything else starts from `standardise`, which removes the offset and the units. `scale` is a power of two
    near the typical distance from the centre.
    """

    values: FloatArray
    centre: FloatArray
    copies: Copies | None

    has_offsets = True

    @classmethod
    def of(cls, values: FloatArray, layout: Layout, metric: Metric = "euclidean") -> Self:
        """Merge the copies among checked rows, and find their centre and scale."""
        copies = Copies(values)
        return cls(
            values=copies.merged(values),
            group=copies.group,
            layout=layout,
            metric=metric,
            scale=copies.scale,
            centre=copies.centre,
            copies=copies,
        )

    @cached_property
    def digest(self) -> str:
        # Random projections of the rows tell two datasets apart as well as the rows do, and are far fewer.
        content = self.values if self.copies is None else self.copies.sketch
        return digest(self.metric, self.values.shape, self.scale, self.centre, self.group, content)

    def standardise(self, values: FloatArray) -> FloatArray:
        centred: FloatArray = np.subtract(values, self.centre, dtype=float)
        centred /= self.scale
        return centred

    def coordinates(self) -> "Points":
        return self

    def subset(self, rows: IntArray) -> Self:
        return replace(self, values=self.values[rows], group=np.arange(len(rows)), copies=None)

    def twins(self) -> tuple[IntArray, IntArray]:
        """From the projections, which spares a search for every row."""
        if self.copies is None:
            return super().twins()
        rows, twins, projected = self.copies.twins()
        distances = np.linalg.norm(self.offsets(self.values[rows], twins[:, None])[:, 0], axis=1)
        true = distances < LARGEST_SHRINKING * projected
        return rows[true], twins[true]

    def locate(self, Q: Any) -> Queries:
        """It also knows each single query that is a copy of a point."""
        queries = super().locate(Q)
        if queries is self.everywhere or self.copies is None:
            return queries
        rows = self.copies.find(queries.values)
        if (rows >= 0).all():
            return self.everywhere[rows]
        return Queries(np.where(rows[:, None] >= 0, self.values[rows], queries.values), rows)

    def measure(self, values: FloatArray, rows: slice | IntArray = slice(None)) -> FloatArray:
        """By products, which lose distances below 1e-7 of the extent of the points."""
        others = np.subtract(self.values[rows], values[0], dtype=float) / self.scale
        ours = np.subtract(values, values[0], dtype=float) / self.scale
        squares = (-2 * ours) @ others.T
        squares += squared_norms(others)
        squares += squared_norms(ours)[:, None]
        return np.asarray(np.sqrt(np.abs(squares, out=squares), out=squares))

    def offsets(self, values: FloatArray, indices: IntArray) -> FloatArray:
        return exact.offsets(self, values[:, None], indices, self.scale)

    def nearest(
        self, queries: Queries, count: int, device: Device, search: Search
    ) -> tuple[FloatArray, IntArray, str]:
        find = approximate.nearest if search == "approximate" else exact.nearest
        return find(self, queries, count, device)
