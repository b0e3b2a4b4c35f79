"""Shortlist each query's nearest points by float32 matrix products, in tiles.

A shortlist comes with a floor: no point outside it has a computed squared distance below that. The caller
recomputes the shortlist's distances exactly, and uses the floor to tell whether rounding hid a neighbour.

Positive floats sort as their bits do. So a distance and the number of its point are packed into one integer,
a key, and sorting keys is several times as fast as `argsort` or `argpartition`.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lidbench_estimators.arrays import (
    CACHED_NUMBERS,
    FloatArray,
    IntArray,
    blocks,
    in_parallel,
    some_rows,
    squared_norms,
)

if TYPE_CHECKING:
    from lidbench_estimators.spaces.points import Points

TILE = 512  # a tile of distances fits in the second-level cache
FEW_POINTS = 4096  # up to here, ranking every distance is quicker than setting radii first
DEVICE_NUMBERS = 1 << 24  # in a tile on a GPU, where the search then needs under 400 MB beside the points
MEMBER_COST = 2  # of ranking a group's member, against a group's minimum; this sets the size of the groups
SMALLEST_GROUP = 4  # smaller ones save less than their minima cost
PILOT_SHARE = 16  # a smaller pilot is cheaper, but lets more candidates through
ROW_SHIFT, SQUARE_SHIFT = 54, 23  # a key has 9 bits for a row of a tile, and under them 31 for a float32

Keys = NDArray[np.int64]
Shortlists = Callable[[slice], tuple[IntArray, FloatArray]]
"""Gives the shortlists and the floors of a block of up to TILE queries."""


def extend(points: Points, values: FloatArray) -> FloatArray:
    """Rows as (x, |x|², 1), so that one product with `_mirror` of others gives squared distances."""
    extended = np.ones((len(values), points.width + 2), np.float32)
    for block in blocks(*values.shape):
        rows = points.standardise(values[block]).clip(-1e15, 1e15)
        extended[block, :-2], extended[block, -2] = rows, squared_norms(rows)
    return extended


def _mirror(extended: FloatArray) -> FloatArray:
    return np.hstack([-2 * extended[:, :-2], extended[:, :-3:-1]])


def choose(queries: FloatArray, points: FloatArray, length: int, device: str) -> Shortlists:
    """Shortlists of `length` points, by the quickest way for this job."""
    if device != "cpu":
        return _on_device(queries, points, length, device)
    if len(points) <= FEW_POINTS:
        return _by_ranking(queries, points, length)
    return _among_themselves(points, length) if queries is points else _within_radii(queries, points, length)


def _by_ranking(queries: FloatArray, points: FloatArray, length: int) -> Shortlists:
    """Rank all distances: first the least of each few, and then the members of the best of those groups."""
    size = max(int((len(points) / length / MEMBER_COST) ** 0.5), 1)
    size = size if size >= SMALLEST_GROUP else 1
    groups = -(-len(points) // size)
    padded = np.zeros((size * groups, points.shape[1]), np.float32)
    padded[: len(points)], padded[len(points) :, -2] = points, 1e38
    label_bits = _label_bits(len(padded))
    numbers = np.arange(len(padded), dtype=np.int32).reshape(size, groups)

    def smallest(squares: FloatArray, labels: NDArray[np.int32]) -> NDArray[np.int32]:
        keys = np.ascontiguousarray(squares).view(np.int32)
        keys &= ~label_bits
        keys |= labels
        keys.partition(length - 1)
        return keys[:, :length]

    def nearest(mirrored: FloatArray) -> NDArray[np.int32]:
        if size == 1:
            return smallest(mirrored @ padded.T, numbers[0])
        count = len(mirrored)
        squares = padded @ mirrored.T  # this way round, the minima are taken over long runs of memory
        best = smallest(squares.reshape(size, groups, count).min(axis=0).T, numbers[0]) & label_bits
        members = np.tile(best, size) + numbers[:, 0].repeat(length)
        return smallest(squares.take(members * count + np.arange(count)[:, None]), members)

    def shortlists(block: slice) -> tuple[IntArray, FloatArray]:
        mirrored = _mirror(queries[block])
        parts = blocks(len(mirrored), len(points), size * CACHED_NUMBERS // 2)
        keys = np.vstack([nearest(mirrored[rows]) for rows in parts])
        return (keys & label_bits).astype(np.intp), (keys[:, -1] & ~label_bits).view(np.float32)

    return shortlists


def _within_radii(queries: FloatArray, points: FloatArray, length: int) -> Shortlists:
    """Keep the pairs that are within a radius, which a pilot sample sets for each query."""
    radii = _radii(queries, points, length)

    def shortlists(block: slice) -> tuple[IntArray, FloatArray]:
        mirrored, found = _mirror(queries[block]), []
        for others in blocks(len(points), len(mirrored), TILE**2):
            rows, columns, squares = _below(mirrored @ points[others].T, radii[block])
            found.append(_keys(rows, squares, columns + others.start, len(points)))
        return _first_keys(found, radii[block], length, len(points))

    return shortlists


def _among_themselves(points: FloatArray, length: int) -> Shortlists:
    """As `_within_radii` with the points as queries. A tile serves its rows and its columns alike.

    The points go by falling radius, so a pair within a column's radius is within its row's too.
    """
    radii = _radii(points, points, length)
    order, parts = np.argsort(-radii), blocks(len(points), 1, TILE)
    radii = radii[order]
    found: list[list[Keys]] = [[] for _ in parts]
    candidates, floors = np.empty((len(points), length), np.intp), np.empty(len(points))

    def scan(block: slice) -> None:
        mirrored = _mirror(points[order[block]])
        for others in parts[block.start // TILE :]:
            rows, columns, squares = _below(mirrored @ points.take(order[others], axis=0).T, radii[block])
            found[block.start // TILE].append(_keys(rows, squares, order[others][columns], len(points)))
            if others != block:
                mutual = np.flatnonzero(squares < radii[others][columns])
                keys = _keys(columns[mutual], squares[mutual], order[block][rows[mutual]], len(points))
                found[others.start // TILE].append(keys)

    def collect(block: slice) -> None:
        keys, rows = found[block.start // TILE], order[block]
        candidates[rows], floors[rows] = _first_keys(keys, radii[block], length, len(points))
        keys.clear()

    in_parallel(scan, parts)
    in_parallel(collect, parts)
    return lambda block: (candidates[block], floors[block])


def _radii(queries: FloatArray, points: FloatArray, length: int) -> FloatArray:
    """Squared radii that nearly always hold `length` points. Too few points fail the caller's check."""
    pilot = points[some_rows(len(points), max(len(points) // PILOT_SHARE, 4 * length, 256))]
    expected = length * len(pilot) / len(points)  # how many of the pilot belong on a shortlist
    rank = min(int(expected + 2.5 * expected**0.5 + 1.3), length, len(pilot) - 1)

    def radius(rows: slice) -> FloatArray:
        squares = _mirror(queries[rows]) @ pilot.T
        squares.view(np.int32).partition(rank)
        return squares[:, rank].copy()

    return np.concatenate(in_parallel(radius, blocks(len(queries), min(len(pilot), 2 * TILE), TILE**2)))


def _below(tile: FloatArray, radii: FloatArray) -> tuple[IntArray, IntArray, FloatArray]:
    """The rows, columns and values of the entries that are below their row's radius."""
    places = np.flatnonzero(tile < radii[:, None])
    rows = places // tile.shape[1]
    return rows, places - rows * tile.shape[1], tile.take(places)


def _label_bits(points: int) -> int:
    """The mask of a key's last bits, which hold the number of a point."""
    return (1 << (points - 1).bit_length()) - 1


def _keys(rows: IntArray, squares: FloatArray, labels: IntArray, points: int) -> Keys:
    """Each pair as one integer: its row in the tile, then its squared distance, then its point."""
    bits = np.maximum(squares.view(np.int32), 0, dtype=np.int64)
    return (rows << ROW_SHIFT) | ((bits << SQUARE_SHIFT) & ~_label_bits(points)) | labels


def _first_keys(
    found: list[Keys], radii: FloatArray, length: int, points: int
) -> tuple[IntArray, FloatArray]:
    """The shortlists and floors of a block of queries, from the keys of all pairs within their radii."""
    label_bits = _label_bits(points)
    keys = np.concatenate([*found, [np.iinfo(np.int64).max & ~label_bits]])  # so that there is always one
    keys.sort()
    starts = np.append(np.searchsorted(keys, np.arange(len(radii)) << ROW_SHIFT), len(keys) - 1)
    first, counts = keys.take(starts[:-1, None] + np.arange(length + 1), mode="clip"), np.diff(starts)
    next_bits = (first[:, -1] & ~label_bits) % (1 << ROW_SHIFT) >> SQUARE_SHIFT
    floors = np.where(counts > length, next_bits.astype(np.int32).view(np.float32), radii)
    return first[:, :-1] & label_bits, np.where(counts < length, -np.inf, floors)


def _on_device(queries: FloatArray, points: FloatArray, length: int, device: str) -> Shortlists:
    """Rank through torch. Products are in float64, since a GPU may be set to round float32 ones."""
    import torch

    there = torch.as_tensor(points, device=device)
    one_at_a_time = threading.Lock()  # the threads' other work goes on, and their tiles do not add up

    def shortlists(block: slice) -> tuple[IntArray, FloatArray]:
        with one_at_a_time:
            return rank(block)

    def rank(block: slice) -> tuple[IntArray, FloatArray]:
        mirrored = torch.as_tensor(_mirror(queries[block]), device=device).double()
        squares, columns = [], []
        for others in blocks(len(points), max(TILE, points.shape[1]), DEVICE_NUMBERS):
            tile = mirrored @ there[others].double().T
            best = tile.topk(min(length, tile.shape[1]), largest=False)
            squares.append(best.values)
            columns.append(best.indices + others.start)
        best = torch.cat(squares, 1).topk(length, largest=False)
        return torch.cat(columns, 1).gather(1, best.indices).cpu().numpy(), best.values[:, -1].cpu().numpy()

    return shortlists
