"""Exact neighbours: by a tree in few dimensions, and otherwise by checked matrix products."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import KDTree

import lidbench
from lidbench_estimators.arrays import FloatArray, IntArray, blocks, in_parallel, squared_norms
from lidbench_estimators.device import Device, choose_device
from lidbench_estimators.spaces import shortlist

if TYPE_CHECKING:
    from lidbench_estimators.spaces.points import Points
    from lidbench_estimators.spaces.space import Queries

SPARE = 3  # more spare candidates cost time on every query, and save redoing a few
GPU_WORK = 2e11  # below this many multiplications, the CPU is done before CUDA has started


def nearest(points: Points, queries: Queries, count: int, device: Device) -> tuple[FloatArray, IntArray, str]:
    """The distances and indices of the nearest points, and the device that found them."""
    if device != "cuda" and suits_tree(len(points), points.width):
        return *_by_tree(points, queries, count), "cpu"
    work = float(len(queries)) * len(points) * points.width
    if (device == "cuda" or work > GPU_WORK) and (place := choose_device(device)) != "cpu":
        import torch

        with suppress(torch.OutOfMemoryError):  # the CPU is slower, but has the room
            return *_by_products(points, queries, count, place), place
    return *_by_products(points, queries, count, "cpu"), "cpu"


def suits_tree(count: int, width: int) -> bool:
    return width < 20 and count > 50 * 2**width


def _by_tree(points: Points, queries: Queries, count: int) -> tuple[FloatArray, IntArray]:
    if "tree" not in points.kept:
        values = np.divide(points.values, points.scale, dtype=float)
        points.kept["tree"] = KDTree(values, balanced_tree=False)
    scaled = np.divide(queries.values, points.scale, dtype=float)
    distances, indices = points.kept["tree"].query(scaled, count, workers=lidbench.threads())
    return distances, indices


def _by_products(points: Points, queries: Queries, count: int, place: str) -> tuple[FloatArray, IntArray]:
    distances, indices = np.empty((len(queries), count)), np.empty((len(queries), count), np.intp)
    if "extended" not in points.kept:
        points.kept["extended"] = shortlist.extend(points, points.values)
    extended = points.kept["extended"]
    extended_queries = extended if queries is points.everywhere else shortlist.extend(points, queries.values)
    length = min(count + SPARE, len(points))
    shortlists = shortlist.choose(extended_queries, extended, length, place)
    doubtful = np.empty(len(queries), bool)

    def settle(block: slice) -> None:
        candidates, floors = shortlists(block)
        distances[block], indices[block] = rank(points, queries.values[block], candidates, count)
        last = distances[block, -1]
        error = _rounding(points.width, np.float32, extended_queries[block, -2], last)
        doubtful[block] = ~(last**2 + error < floors)

    in_parallel(settle, blocks(len(queries), 1, shortlist.TILE))
    rows = np.flatnonzero(doubtful)
    for block in blocks(len(rows), len(points), 1 << 24):
        distances[rows[block]], indices[rows[block]] = _in_float64(points, queries.values[rows[block]], count)
    return distances, indices


def rank(points: Points, values: FloatArray, candidates: IntArray, count: int) -> tuple[FloatArray, IntArray]:
    """The distances and indices of each row's nearest candidates, measured by subtraction."""
    squares = _exact_squares(points, values, candidates)
    order = np.argsort(squares, axis=1)[:, :count]
    return np.sqrt(np.take_along_axis(squares, order, axis=1)), np.take_along_axis(candidates, order, axis=1)


def _rounding(
    width: int, dtype: type[np.floating], norm_squared: FloatArray, radius: FloatArray
) -> FloatArray:
    """A bound on the error of |q|² + |x|² − 2q·x for any x within `radius` of q."""
    unit = float(np.finfo(dtype).eps) / 2
    underflow = float(np.finfo(dtype).tiny) * width
    return np.asarray((width + 6) * unit * (2 * np.sqrt(norm_squared) + radius) ** 2 + underflow)


def _in_float64(points: Points, values: FloatArray, count: int) -> tuple[FloatArray, IntArray]:
    """Measure exactly every point that float64 products cannot rule out."""
    queries = points.standardise(values)
    squares = np.empty((len(queries), len(points)))
    for block in blocks(len(points), points.width):
        others = points.standardise(points.values[block])
        squares[:, block] = squared_norms(others) - 2 * queries @ others.T
    norms = squared_norms(queries)
    last = np.partition(squares, count - 1, axis=1)[:, count - 1]
    error = _rounding(points.width, np.float64, norms, np.sqrt((last + norms).clip(min=0)))
    rows, columns = np.divmod(np.flatnonzero(squares <= (last + 2 * error)[:, None]), len(points))
    exact = np.concatenate(
        [_exact_squares(points, values[rows[b]], columns[b, None]) for b in blocks(len(rows), points.width)]
    )[:, 0]
    starts = np.searchsorted(rows, np.arange(len(values)))
    places = np.lexsort((exact, rows))[starts[:, None] + np.arange(count)]
    return np.sqrt(exact[places]), columns[places]


def _exact_squares(points: Points, values: FloatArray, candidates: IntArray) -> FloatArray:
    # Scaling the squares is cheaper than scaling the offsets, where the squares cannot overflow.
    unit = 1.0 if 1e-50 < points.scale < 1e50 else points.scale
    squares = np.empty(candidates.shape)
    for block in blocks(len(values), candidates.shape[1] * points.width, 1 << 16):
        # With the candidates on the first axis, the subtraction runs over long stretches of memory.
        squares[block] = squared_norms(offsets(points, values[block], candidates[block].T, unit)).T
    return squares * (unit / points.scale) ** 2


def offsets(points: Points, values: FloatArray, indices: IntArray, scale: float) -> FloatArray:
    """The points at `indices` less `values`, which must broadcast against them, in units of `scale`."""
    differences = points.values.take(indices, axis=0).astype(float, copy=False)
    differences -= values.astype(float, copy=False)
    if scale != 1:
        differences /= scale
    return differences
