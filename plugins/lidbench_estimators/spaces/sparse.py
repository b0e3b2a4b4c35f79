"""Sparse rows, which stay sparse however many columns they have."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from lidbench_estimators.arrays import FloatArray, IntArray
from lidbench_estimators.spaces.copies import Copies
from lidbench_estimators.spaces.embedding import embed, from_products
from lidbench_estimators.spaces.points import Points
from lidbench_estimators.spaces.reading import Layout, no_direction, read, read_sparse, require_rows
from lidbench_estimators.spaces.space import Metric, Space

DENSE_NUMBERS = 1 << 27  # up to here, an estimator that needs coordinates simply gets all columns


@dataclass(frozen=True, eq=False, kw_only=True)
class SparseRows(Space):
    """`values` has the columns in `used`, and one more for the length of whatever a query has in the others.

    The Hamming distance is for zeros and ones here, where it is the Manhattan distance.
    """

    used: IntArray

    @classmethod
    def of(cls, matrix: sparse.csr_array, metric: Metric) -> Self:
        require_rows(matrix.shape[0])
        layout = Layout(matrix.shape[1:], normalised=metric == "cosine")
        sizes = np.abs(matrix.data[matrix.data != 0])
        is_in_units = len(sizes) and metric in ("euclidean", "manhattan")
        scale = 2.0 ** np.round(np.log2(np.median(sizes))) if is_in_units else 1.0
        used = np.unique(matrix.indices).astype(np.intp)
        empty = cls(values=None, group=used[:0], layout=layout, metric=metric, scale=scale, used=used)
        values = empty.read(matrix)
        copies = Copies(values)
        return replace(empty, values=values[copies.first], group=copies.group)

    @property
    def has_offsets(self) -> bool:  # type: ignore[override]
        return self.metric in ("euclidean", "cosine")

    @property
    def offset_axes(self) -> int:
        return 0

    @cached_property
    def _columns(self) -> sparse.csr_array:
        return sparse.csr_array(self.values.T)

    @cached_property
    def _squared_norms(self) -> FloatArray:
        return np.asarray(self.values.power(2).sum(axis=1))

    def read(self, Q: Any) -> sparse.csr_array:
        matrix = read_sparse(Q)
        self.layout.check_shape(matrix.shape[1:])
        count, rows = matrix.shape[0], np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
        entries = matrix.data / self.scale
        if self.layout.normalised:
            lengths = np.sqrt(np.bincount(rows, entries**2, count))
            if not lengths.all():
                raise no_direction(int(lengths.argmin()))
            entries /= lengths[rows]
        known, power = np.isin(matrix.indices, self.used), 2 if self.has_offsets else 1
        rest = np.bincount(rows[~known], np.abs(entries[~known]) ** power, count) ** (1 / power)
        places = (rows[known], np.searchsorted(self.used, matrix.indices[known]))
        inside = sparse.csr_array((entries[known], places), shape=(count, len(self.used)))
        values = sparse.csr_array(sparse.hstack([inside, sparse.csr_array(rest[:, None])]))
        # scikit-learn takes 32-bit indices only.
        indices, starts = values.indices.astype(np.int32), values.indptr.astype(np.int32)
        return sparse.csr_array((values.data, indices, starts), shape=values.shape)

    def measure(self, values: sparse.csr_array, rows: slice | IntArray = slice(None)) -> FloatArray:
        if not self.has_offsets:
            from sklearn.metrics.pairwise import manhattan_distances  # slow to import

            return np.asarray(manhattan_distances(values, self.values[rows]))
        squares = -2 * (values @ self._columns).toarray()[:, rows]
        squares += self._squared_norms[rows] + values.power(2).sum(axis=1)[:, None]
        return np.asarray(np.sqrt(np.abs(squares)))

    def offsets(self, values: sparse.csr_array, indices: IntArray) -> FloatArray:
        """Each neighbourhood in axes of its own, as many as it has neighbours."""
        products = np.empty((*indices.shape, indices.shape[1]))
        for row, neighbours in enumerate(indices):
            cloud = sparse.vstack([values[[row]], self.values[neighbours]], format="csr")
            inner = (cloud @ cloud.T).toarray()
            products[row] = inner[1:, 1:] - inner[:1, 1:] - inner[1:, :1] + inner[0, 0]
        return from_products(products)

    def coordinates(self) -> Points:
        if not self.has_offsets:
            return super().coordinates()
        if self.width > len(self) and len(self) * self.width > DENSE_NUMBERS:
            return embed(self)
        entries = self.values[:, :-1].tocoo()
        places = (entries.row, self.used[entries.col])
        whole = sparse.csr_array((entries.data * self.scale, places), shape=(len(self), self.width))
        return Points.of(read(whole)[0], self.layout, self.metric)


def is_worth_keeping(matrix: Any) -> bool:
    """Whether a sparse matrix would be much larger dense. Otherwise the dense search is far quicker."""
    return math.prod(matrix.shape) > max(1 << 22, 10 * matrix.nnz)
