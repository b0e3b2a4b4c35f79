"""From evidence to the scorer's input: a row of features for each candidate, from 1 to the rank."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import digamma

from lidbench_estimators.arrays import FloatArray
from lidbench_estimators.unbend.evidence import AXES, RANKS, VIEWS, Evidence

HIGH = 150  # above this, all dimensions look alike to neighbours
# The inner and outer edge of each ring of neighbours, as places in RANKS.
RINGS = np.array([(0, 2), (1, 3), (2, 4), (3, 5), (4, 6), (5, 7), (6, 8), (8, 10)])


def features(evidence: Evidence) -> FloatArray:
    rank, whole = evidence.rank, evidence.whole
    dims = np.arange(1, rank + 1)
    capped = dims.clip(max=HIGH)
    left = np.cumsum(np.exp(whole[::-1]))[::-1]
    ends = (dims == rank) & (rank < min(evidence.width, evidence.rows - 1))  # no noise fills the other axes
    columns = [
        # The candidate itself.
        *(np.log(capped), np.log(dims / capped), 1 / dims, np.log(dims / rank)),
        *(dims == rank, dims == rank - 1, dims > AXES),
        # The size of the sample.
        *(np.log(evidence.rows), np.log(evidence.rows) / dims),
        *(np.log(min(rank, 2 * HIGH)), np.log1p(rank - dims)),
        *(rank == evidence.width, rank == evidence.rows - 1, np.log(rank / evidence.rows)),
        # The spectrum of the whole region.
        ends,
        ends * (whole[-1] - whole[0]),
        ends * (whole[-1] - whole[rank // 2]),
        ends * np.log(capped),
        (dims == rank) * np.log(rank * np.exp(2 * whole).sum()),
        np.log(dims * np.exp(2 * whole).sum()),  # over the participation ratio
        *(_after(np.log(left)), whole[-1] - whole[0], whole[rank // 2] - whole[-1 - rank // 8]),
        *(whole[0] - whole[rank // 4], whole[rank // 4] - whole[rank // 2], whole - whole[-1 - rank // 4]),
        *_shape(whole, -np.diff(whole, append=whole[-1])),
        # How neighbourhoods grow.
        *(np.log(capped / reading) for reading in readings(evidence).ravel()),
        *np.log(evidence.growth[:, 1, [3, 7]] + 1e-2).ravel(),
        *np.log(evidence.growth[0, 2, 1:8] * readings(evidence)[0, :7] + 1e-2),
    ]
    blocks = [np.column_stack(np.broadcast_arrays(*columns))]
    for view, found in zip(VIEWS, evidence.views, strict=True):
        block = _of_view(found, rank, view.formula)
        blocks.append(np.pad(block, [(0, rank - len(block)), (0, 0)]))
    return np.hstack(blocks, dtype=np.float32)


def readings(evidence: Evidence) -> FloatArray:
    """The dimension at which neighbourhoods grow across each of RINGS, in each of the three coordinates."""
    ranks = RANKS.clip(max=evidence.rows - 1)
    inner, outer = RINGS.T
    outer = outer.clip(max=ranks.argmax())
    inner = np.minimum(inner, outer - 2).clip(min=0)
    steps = evidence.growth[:, 0, outer] - evidence.growth[:, 0, inner]
    return np.asarray(((digamma(ranks[outer]) - digamma(ranks[inner])) / steps.clip(min=1e-3)).clip(min=0.2))


def _of_view(found: FloatArray, rank: int, formula: str) -> FloatArray:
    """Features for as many candidates as the view has axes. The last has no next axis to differ from."""
    logs, size = found[0], found.shape[1]
    has_next = np.arange(size) < size - 1
    gaps, upper = found[-2:].clip(min=0) * has_next
    columns = [has_next, ~has_next & (size == rank), np.log(upper + 0.02), *_shape(logs, gaps)]
    if formula == "chart":
        _, share, left = found[:3]
        drop = np.log((left - _after(left)).clip(min=0) + 0.02)
        columns += [logs, share, _after(share), _after(_after(share)), _after(left), drop, _after(drop)]
        columns += [_mean_so_far(share), _after(np.maximum.accumulate(share[::-1])[::-1])]
    elif formula != "plain":
        _, later, plain, held_out, peaked = found[:5]
        unexplained = held_out - plain
        columns += [logs, _after(logs), _mean_so_far(unexplained), _mean_so_far(unexplained[::-1])[::-1]]
        for row in (later.clip(min=-6), plain, unexplained, peaked):
            columns += [row, _after(row)]
    return np.column_stack(columns)


def _shape(logs: FloatArray, gaps: FloatArray) -> list[FloatArray]:
    """A spectrum around each place: its gap against the others', its level, and its slope on either side."""
    places, last = np.arange(len(logs)), len(logs) - 1
    sizes = np.log(gaps + 0.02)
    return [
        *(sizes, np.minimum(gaps, 8), _before(sizes), _after(sizes)),
        np.log((gaps + 1e-3) / (uniform_filter1d(gaps, 9) + 1e-3)),
        np.maximum.accumulate(_before(sizes)),
        np.maximum.accumulate(_after(sizes)[::-1])[::-1],
        np.log1p(logs.max() - logs),
        np.log((logs[places // 2] - logs).clip(min=0) + 0.05),
        np.log((_after(logs) - logs[(places + 4 + places // 2).clip(max=last)]).clip(min=0) + 0.05),
    ]


def _before(row: FloatArray) -> FloatArray:
    return np.concatenate([[row.min()], row[:-1]])


def _after(row: FloatArray) -> FloatArray:
    return np.concatenate([row[1:], row[-1:]])


def _mean_so_far(row: FloatArray) -> FloatArray:
    return np.cumsum(row) / np.arange(1, len(row) + 1)
