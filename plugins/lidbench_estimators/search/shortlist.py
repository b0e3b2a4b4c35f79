"""Shortlist each query's nearest points by float32 matrix products, in tiles.

A shortlist comes with a floor: no point outside it has a computed squared distance below that. The caller
recomputes the shortlist's distances exactly, and uses the floor to tell whether rounding hid a neighbour.
"""

from collections.abc import Callable

import numpy as np

from lidbench_estimators.arrays import FloatArray, IntArray, blocks, in_parallel, some_rows, squared_norms
from lidbench_estimators.prepare import Points

TILE = 512  # a tile of distances fits in the second-level cache
PILOT_SHARE = 16  # a smaller pilot is cheaper, but lets more candidates through

Shortlists = Callable[[slice], tuple[IntArray, FloatArray]]
"""Gives the shortlists and the floors of a block of up to TILE queries."""


def lift(points: Points, values: FloatArray) -> FloatArray:
    """Rows as (x, |x|², 1), so that one product with `_mirror` of others gives squared distances."""
    lifted = np.ones((len(values), points.width + 2), np.float32)
    for block in blocks(*values.shape):
        rows = points.standardise(values[block]).clip(-1e15, 1e15)
        lifted[block, :-2], lifted[block, -2] = rows, squared_norms(rows)
    return lifted


def _mirror(lifted: FloatArray) -> FloatArray:
    return np.hstack([-2 * lifted[:, :-2], lifted[:, :-3:-1]])


def on_cpu(queries: FloatArray, points: FloatArray, length: int) -> Shortlists:
    """Keep the pairs that are within a radius, which a pilot sample sets for each query.

    When the queries are the points, each tile serves its rows and its columns, which halves the products.
    """
    symmetric = queries is points
    rows_of = blocks(len(queries), 1, TILE)
    # About `expected` of the pilot belong on the shortlist. The radius allows for chance, and the rare query
    # that still gets too few fails the caller's check.
    pilot = points[some_rows(len(points), max(len(points) // PILOT_SHARE, 4 * length, 256))]
    expected = length * len(pilot) / len(points)
    rank = min(int(expected + 2.5 * expected**0.5 + 2), length, len(pilot) - 1)

    def radius(rows: slice) -> FloatArray:
        return np.partition(_mirror(queries[rows]) @ pilot.T, rank, axis=1)[:, rank].copy()

    radii = np.concatenate(in_parallel(radius, blocks(len(queries), len(pilot), 1 << 21)))
    found: list[list[FloatArray]] = [[] for _ in rows_of]

    def keep(block: slice, rows: IntArray, columns: IntArray, squares: FloatArray) -> None:
        # Each pair is one float64 whose whole part is the row and whose fraction grows with the distance.
        share = squares.clip(min=0) / np.maximum(radii[block][rows], 1e-30).astype(float)
        found[block.start // TILE].append(np.stack([rows + share / 2, columns]))

    def scan(block: slice) -> None:
        mirrored = _mirror(queries[block])
        for start in range(block.start if symmetric else 0, len(points), TILE):
            others = slice(start, start + TILE)
            tile = mirrored @ points[others].T
            hits = np.flatnonzero(tile < radii[block, None])
            rows, columns = np.divmod(hits, tile.shape[1])
            keep(block, rows, columns + start, tile.ravel()[hits])
            if symmetric and start != block.start:
                hits = np.flatnonzero(tile < radii[others])
                rows, columns = np.divmod(hits, tile.shape[1])
                keep(others, columns, rows + block.start, tile.ravel()[hits])

    def shortlists(block: slice) -> tuple[IntArray, FloatArray]:
        if not symmetric:
            scan(block)
        count = block.stop - block.start
        keys, columns = np.hstack([*found[block.start // TILE], [[count], [0]]])
        found[block.start // TILE].clear()
        order = np.argsort(keys)
        starts = np.searchsorted(keys[order], np.arange(count + 1))
        places = order.take(starts[:-1, None] + np.arange(length + 1), mode="clip")
        share = np.minimum(2 * (keys[places[:, -1]] - np.arange(count)), 1)
        floors = np.where(np.diff(starts) >= length, share * radii[block], -np.inf)
        return columns[places[:, :-1]].astype(np.intp), floors

    if symmetric:
        in_parallel(scan, rows_of)
    return shortlists


def on_device(queries: FloatArray, points: FloatArray, length: int, device: str) -> Shortlists:
    """The same through torch. Products are in float64, since a GPU may be set to round float32 ones."""
    import torch

    there = torch.as_tensor(points, device=device)

    def shortlists(block: slice) -> tuple[IntArray, FloatArray]:
        mirrored = torch.as_tensor(_mirror(queries[block]), device=device).double()
        squares, columns = [], []
        for others in blocks(len(points), max(TILE, points.shape[1]), 1 << 25):
            tile = mirrored @ there[others].double().T
            best = tile.topk(min(length, tile.shape[1]), largest=False)
            squares.append(best.values)
            columns.append(best.indices + others.start)
        best = torch.cat(squares, 1).topk(length, largest=False)
        return torch.cat(columns, 1).gather(1, best.indices).cpu().numpy(), best.values[:, -1].cpu().numpy()

    return shortlists
