"""Dense coordinates with the Euclidean distance."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from lidbench import InputError
from lidbench_estimators.arrays import FloatArray, IntArray, digest, some_rows, squared_norms
from lidbench_estimators.device import Device
from lidbench_estimators.spaces import approximate, exact
from lidbench_estimators.spaces.copies import Copies
from lidbench_estimators.spaces.reading import Layout, owned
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
        require_rows(len(values))
        probe = values[some_rows(len(values), 255)].astype(float)
        centre = np.sort(probe, axis=0)[len(probe) // 2]
        reach = np.abs(probe - centre).max(axis=1)
        scale = 2.0 ** np.round(np.log2(np.median(reach[reach > 0]))) if reach.any() else 1.0
        copies = Copies(values, centre, scale)
        require_rows(len(values), len(copies.first))
        return cls(
            values=owned(values) if len(copies.first) == len(values) else values[copies.first],
            group=copies.group,
            layout=layout,
            metric=metric,
            scale=scale,
            centre=centre,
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

    def read(self, Q: Any) -> FloatArray:
        return self.layout.read(Q)

    def locate(self, Q: Any) -> Queries:
        values = self.read(Q)
        if np.array_equal(values, self.values):
            return self.everywhere
        rows = np.full(len(values), -1) if self.copies is None else self.copies.find(values)
        if (rows >= 0).all():
            return self.everywhere[rows]
        return Queries(np.where(rows[:, None] >= 0, self.values[rows], values), rows)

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


def require_rows(rows: int, distinct: int | None = None) -> None:
    if rows < 2:
        raise InputError(f"At least 2 rows are needed, but the data has {rows}.")
    if distinct == 1:
        raise InputError(f"All {rows} rows are equal, so they have no dimension to estimate.")
