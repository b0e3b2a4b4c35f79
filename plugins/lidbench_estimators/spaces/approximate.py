"""Approximate neighbours from faiss's inverted lists, searched as hard as it takes to leave no bias.

The points are split into lists around k-means centres. A query scans 4-bit codes of the points in its nearest
lists, and measures the best few exactly. A missed neighbour makes the data look sparser far out, so too few
lists or candidates lower every estimate.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import lidbench
from lidbench_estimators.arrays import FloatArray, IntArray, blocks
from lidbench_estimators.device import Device
from lidbench_estimators.spaces import exact

if TYPE_CHECKING:
    from lidbench_estimators.spaces.points import Points
    from lidbench_estimators.spaces.space import Queries

LISTS = 2  # times sqrt(n): more lists are shorter, and take longer to choose among
TRAINING_ROWS, TRAINING_ROUNDS = 40, 6  # for each list; better centres would save less than they cost
FEWEST_QUERIES = 10  # for each list: building the lists takes as long as some exact queries
CHECKED, FEWEST_CHECKED = 600, 20  # the exact queries that measure the bias, and their neighbours
LARGEST_BIAS, LEAST_CORRELATION = 0.007, 0.97  # a margin inside 1% and 0.95, for the check's own noise
FIRST_EFFORT, GROWTH = (8, 2), 1.5  # lists to scan, and candidates to measure for each neighbour
MOST_CANDIDATES = 50  # beyond this, or half of the lists, the exact search is about as quick
HOPELESS = 10  # this far off and hardly gaining, the codes are too coarse for the neighbourhoods
QUERIES_AT_ONCE = 1 << 14


def nearest(points: Points, queries: Queries, count: int, device: Device) -> tuple[FloatArray, IntArray, str]:
    """As `exact.nearest`, to which it leaves any job that approximation would not speed up."""
    lists = int(LISTS * len(points) ** 0.5)
    is_large = min(len(queries), len(points) / 4) >= FEWEST_QUERIES * lists
    if is_large and not exact.suits_tree(len(points), points.width):
        if "lists" not in points.kept:
            points.kept["lists"] = _build(points, lists)
        coded, index = points.kept["lists"]
        # The candidates go by the number of neighbours, so the search asks for as many as its check did.
        searched = max(count, FEWEST_CHECKED + 1)
        if _calibrate(coded, index, points, searched):
            distances, indices = _search(index, points, queries, searched)
            return distances[:, :count], indices[:, :count], "cpu"
    return exact.nearest(points, queries, count, device)


def _rows(points: Points, values: FloatArray) -> FloatArray:
    """In float32, and with an even number of coordinates, since each code stands for two."""
    rows = points.standardise(values).clip(-1e15, 1e15).astype(np.float32)
    return np.pad(rows, [(0, 0), (0, points.width % 2)])


def _build(points: Points, lists: int) -> tuple[Any, Any]:
    """The lists of codes, and the index around them that measures their best candidates in float32."""
    import faiss  # slow to import

    faiss.omp_set_num_threads(lidbench.threads())
    sample = _rows(points, points.some(TRAINING_ROWS * lists).values)
    coded: Any = faiss.index_factory(sample.shape[1], f"IVF{lists},PQ{sample.shape[1] // 2}x4fs")
    coded.cp.niter = coded.pq.cp.niter = TRAINING_ROUNDS
    index = faiss.IndexRefineFlat(coded)
    index.train(sample)
    for block in blocks(len(points), 1, QUERIES_AT_ONCE):
        index.add(_rows(points, points.values[block]))
    return coded, index


def _calibrate(coded: Any, index: Any, points: Points, count: int) -> bool:
    """Search more lists or measure more candidates, whichever helps more, until the readings are right."""
    checked = points.some(CHECKED)
    truth = _readings(exact.nearest(points, checked, count, "cpu")[0])

    def shortfall(effort: tuple[int, int]) -> float:
        """How many times too far from the exact readings this effort leaves the search."""
        coded.nprobe, index.k_factor = effort
        found = _readings(_search(index, points, checked, count)[0])
        bias = np.abs(found.mean(axis=1) / truth.mean(axis=1) - 1).max()
        noise = 1 - np.corrcoef(found[-1], truth[-1])[0, 1]
        return float(max(bias / LARGEST_BIAS, noise / (1 - LEAST_CORRELATION)))

    (lists, candidates), before = FIRST_EFFORT, np.inf
    while lists <= coded.nlist / 2 and candidates <= MOST_CANDIDATES:
        choices = [(round(lists * GROWTH), candidates), (lists, round(candidates * GROWTH))]
        left, (lists, candidates) = min((shortfall(choice), choice) for choice in choices)
        if left <= 1:
            coded.nprobe, index.k_factor = lists, candidates
            return True
        if left > max(HOPELESS, 0.95 * before):
            break
        before = left
    return False


def _readings(distances: FloatArray) -> FloatArray:
    """Each fitted query's inverse dimension, from its nearest five neighbours and from all of them."""
    logs = np.log(distances[:, 1:])
    return np.array([(each[:, -1:] - each[:, :-1]).mean(axis=1) for each in (logs[:, :5], logs)])


def _search(index: Any, points: Points, queries: Queries, count: int) -> tuple[FloatArray, IntArray]:
    distances, indices = np.empty((len(queries), count)), np.empty((len(queries), count), np.intp)
    for part in blocks(len(queries), 1, QUERIES_AT_ONCE):
        rows, batch = np.arange(part.start, part.stop), queries[part]
        candidates = index.search(_rows(points, batch.values), count)[1]
        distances[part], indices[part] = exact.rank(points, batch.values, candidates, count)
        # Short lists can leave a query too few candidates, and rounding can cost it its own row.
        short = (candidates[:, -1] < 0) | ((batch.rows >= 0) & (indices[part, 0] != batch.rows))
        if short.any():
            distances[rows[short]], indices[rows[short]], _ = exact.nearest(
                points, batch[short], count, "cpu"
            )
    return distances, indices
