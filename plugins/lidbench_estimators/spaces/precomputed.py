"""Points that are known by their distances alone: all of them, or those to each point's neighbours.

A query is a row of distances to the rows that were fitted, as in scikit-learn.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform

from lidbench import InputError, Unsupported
from lidbench_estimators.arrays import FloatArray, IntArray, blocks, some_rows
from lidbench_estimators.device import Device
from lidbench_estimators.spaces.copies import ROUNDING, groups
from lidbench_estimators.spaces.embedding import embed
from lidbench_estimators.spaces.points import Points
from lidbench_estimators.spaces.reading import Layout, read, read_sparse, require_rows
from lidbench_estimators.spaces.space import Queries, Search, Space

SLACK = 1e-3  # of a typical distance: how far float32 products leave a matrix from symmetric, or 0 from 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Precomputed(Space):
    """`columns` are those of the input that stand for the points."""

    columns: IntArray

    def subset(self, rows: IntArray) -> Self:
        values = self.values[rows][:, rows]
        return replace(self, values=values, group=np.arange(len(rows)), columns=self.columns[rows])

    def check_queries(self, width: int, distances: FloatArray) -> None:
        if width != self.width:
            raise InputError(
                f"With metric=precomputed, a query is a row of {self.width} distances, one to each fitted "
                f"row, but these have {width}."
            )
        _refuse_negative(distances)


@dataclass(frozen=True, eq=False, kw_only=True)
class DistanceMatrix(Precomputed):
    @classmethod
    def of(cls, X: Any) -> Self:
        matrix = _square(X)
        _require_square(matrix.shape)
        _refuse_negative(matrix)
        typical = _typical(matrix[some_rows(len(matrix), 50)])
        _refuse_diagonal(matrix.diagonal(), typical)
        for block in blocks(*matrix.shape):
            if (uneven := np.abs(matrix[block] - matrix[:, block].T) > SLACK * typical).any():
                i, j = np.argwhere(uneven)[0] + (block.start, 0)
                raise InputError(
                    f"The distance from row {i} to row {j} (counting from 0) is {matrix[i, j]:.6g}, but back "
                    f"it is {matrix[j, i]:.6g}. A matrix of distances must be symmetric, or one triangle."
                )
        equal = matrix <= np.maximum(matrix.diagonal()[:, None], ROUNDING * typical)
        first, group = groups(len(matrix), *np.nonzero(equal))
        require_rows(len(matrix), len(first))
        values = matrix[np.ix_(first, first)]
        np.fill_diagonal(values, 0)
        layout = Layout((len(matrix),))
        return cls(
            values=values, group=group, layout=layout, metric="precomputed", scale=typical, columns=first
        )

    def read(self, Q: Any) -> FloatArray:
        matrix = _square(Q, self.width)
        self.check_queries(matrix.shape[1], matrix)
        return matrix[:, self.columns]

    def measure(self, values: FloatArray, rows: slice | IntArray = slice(None)) -> FloatArray:
        return np.divide(values[:, rows], self.scale, dtype=float)

    def coordinates(self) -> Points:
        return embed(self)


@dataclass(frozen=True, eq=False, kw_only=True)
class NeighbourGraph(Precomputed):
    """Each row of a sparse matrix holds the distances to that point's nearest neighbours, and no others."""

    @classmethod
    def of(cls, X: Any) -> Self:
        graph = _both_ways(read_sparse(X))
        _require_square(graph.shape)
        _refuse_negative(graph.data)
        typical, edges = _typical(graph.data), graph.tocoo()
        _refuse_diagonal(graph.diagonal(), typical)
        equal = edges.data <= ROUNDING * typical
        first, group = groups(graph.shape[0], edges.row[equal], edges.col[equal])
        require_rows(graph.shape[0], len(first))
        # Each edge once, between the merged points, and none from a point to itself.
        starts, ends = group[edges.row], group[edges.col]
        kept = np.unique(starts * len(first) + ends, return_index=True)[1]
        kept = kept[starts[kept] != ends[kept]]
        values = sparse.csr_array((edges.data[kept], (starts[kept], ends[kept])), shape=(len(first),) * 2)
        layout = Layout(graph.shape[1:])
        return cls(
            values=values, group=group, layout=layout, metric="precomputed", scale=typical, columns=first
        )

    @cached_property
    def most_neighbours(self) -> int:
        return int(np.diff(self.values.indptr).min())

    def read(self, Q: Any) -> sparse.csr_array:
        graph = _both_ways(read_sparse(Q))
        self.check_queries(graph.shape[1], graph.data)
        edges, point = graph.tocoo(), np.full(self.width, -1)
        if len(self.group) == self.width:
            point = self.group
        else:
            point[self.columns] = np.arange(len(self))
        ends = point[edges.col]
        kept = np.unique(edges.row.astype(np.int64) * (len(self) + 1) + ends + 1, return_index=True)[1]
        kept = kept[(ends[kept] >= 0) & (edges.data[kept] > ROUNDING * self.scale)]
        return sparse.csr_array(
            (edges.data[kept], (edges.row[kept], ends[kept])), (graph.shape[0], len(self))
        )

    def measure(self, values: sparse.csr_array, rows: slice | IntArray = slice(None)) -> FloatArray:
        raise Unsupported("It needs the distances of all pairs, and a neighbour graph has only the nearest.")

    def pairs(self, most: int) -> tuple[int, Iterable[FloatArray]]:
        """Only the pairs up to the distance at which the first point runs out of neighbours are known."""
        distances, indices = self._sorted(self.values, self.most_neighbours)
        known = (distances <= distances[:, -1].min()) & (indices < np.arange(len(self))[:, None])
        return math.comb(len(self), 2), [distances[known]]

    def nearest(
        self, queries: Queries, count: int, device: Device, search: Search
    ) -> tuple[FloatArray, IntArray, str]:
        # No row of the graph holds its own point, so that is put in front.
        distances, indices = self._sorted(queries.values, count - 1)
        return np.pad(distances, [(0, 0), (1, 0)]), np.column_stack([queries.rows, indices]), "cpu"

    def _sorted(self, graph: sparse.csr_array, k: int) -> tuple[FloatArray, IntArray]:
        counts = np.diff(graph.indptr)
        if counts.min() < max(k, 1):
            raise InputError(
                f"{max(k, 1)} neighbours are needed, but a row of the graph has only {counts.min()} distinct "
                "ones. Make the graph with more neighbours, or lower k."
            )
        order = np.lexsort((graph.data, np.arange(len(counts)).repeat(counts)))
        places = order[graph.indptr[:-1, None] + np.arange(k)]
        return graph.data[places] / self.scale, graph.indices[places].astype(np.intp)


def _square(X: Any, size: int | None = None) -> FloatArray:
    """Rows of distances, with a condensed or triangular matrix made whole."""
    matrix, layout = read(X)
    if layout.shape == (1,):
        count = size or math.ceil(math.sqrt(2 * len(matrix)))
        return squareform(matrix[:, 0]) if count * (count - 1) == 2 * len(matrix) else matrix
    is_triangle = len(matrix) == matrix.shape[1] and not (matrix[0, 1:].any() and matrix[1:, 0].any())
    if is_triangle and not (np.triu(matrix, 1).any() and np.tril(matrix, -1).any()):
        return np.maximum(matrix, matrix.T)
    return matrix


def _both_ways(graph: sparse.csr_array) -> sparse.csr_array:
    """A graph that lists each edge once, as one triangle, with the other triangle filled in."""
    edges = graph.tocoo()
    if graph.shape[0] != graph.shape[1] or ((edges.row < edges.col).any() and (edges.row > edges.col).any()):
        return graph
    ends = (np.append(edges.row, edges.col), np.append(edges.col, edges.row))
    return sparse.csr_array((np.tile(edges.data, 2), ends), graph.shape)


def _typical(distances: FloatArray) -> float:
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def _require_square(shape: tuple[int, ...]) -> None:
    if shape[0] != shape[1]:
        raise InputError(
            "With metric=precomputed the data must be a square matrix of distances, its condensed form, or a "
            f"sparse neighbour graph, but its shape is {shape}."
        )
    require_rows(shape[0])


def _refuse_negative(distances: FloatArray) -> None:
    if distances.size and distances.min() < -ROUNDING * distances.max():
        raise InputError(f"No distance can be negative, but one is {distances.min():.6g}.")


def _refuse_diagonal(diagonal: FloatArray, typical: float) -> None:
    if diagonal.max() > 10 * SLACK * typical:
        raise InputError(
            f"Row {diagonal.argmax()} (counting from 0) is {diagonal.max():.6g} away from itself. If these "
            "are similarities s, such as correlations, turn them into distances first: sqrt(2 − 2s)."
        )
