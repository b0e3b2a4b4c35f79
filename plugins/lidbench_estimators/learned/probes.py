"""Count tangent directions, and choose noise scales, with the help of probe points surveyed during the fit.

At each scale, a point votes for its number of eigenvalues above ½, with the squared gap as the weight. Its
votes are pooled with those of nearby probes that look alike. The winner must also be plausible given how
fast the probes' neighbourhoods grow, because a network that has missed a direction shows a clean gap too.
"""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from lidbench_estimators.arrays import FloatArray, IntArray, some_rows
from lidbench_estimators.learned.base import Part
from lidbench_estimators.learned.spectra import spectra
from lidbench_estimators.prepare import prepare
from lidbench_estimators.search import nearest

POOL_SHARE = 1 / 16  # of the probes; a larger pool is steadier, and overrules smaller parts
NEAR_PROBES = 8  # about this many probes choose a query's scale
OWN_WEIGHT = 0.2
ALIKE = 0.3  # probes whose traces differ by this much count as twice as far away
FULL_RANK_WEIGHT = 0.25  # noise and an unlearned manifold fill every axis too, so that vote counts little
FINE, COARSE = 10, 100  # neighbours
NOISE_FLOOR = 0.02  # the most variance that an axis of noise may have


def survey(part: Part[Any], values: FloatArray, scales: FloatArray, count: int, fine_bias: float) -> None:
    """Note what `judge` needs. With a `fine_bias` of b, a vote at scale σ is weighted by σ^−b."""
    rows = some_rows(len(values), count)
    found = spectra(part.network, values[rows], part.frame.variances, scales)
    part.notes.update(probes=values[rows], scales=scales, weights=scales**-fine_bias, traces=_traces(found))
    part.notes.update(votes=_votes(found, part.notes["weights"]), growth=_growth(part, values, rows))
    part.notes["counts"] = judge(part, values[rows], found)["lid"]


def judge(part: Part[Any], values: FloatArray, found: FloatArray) -> dict[str, Any]:
    """Each row's count of tangent directions, the scale that shows it best, and a confidence from 0 to 1."""
    notes = part.notes
    unlike = cdist(_traces(found), notes["traces"], "cityblock") / (ALIKE * found.shape[1])
    pool = _pool(cdist(values, notes["probes"]) * (1 + unlike**2))
    votes = OWN_WEIGHT * _votes(found, notes["weights"]) + (1 - OWN_WEIGHT) * notes["votes"][pool].mean(
        axis=1
    )
    fine, coarse, outer = 1 / notes["growth"][pool].mean(axis=1).T[..., None]
    logs = np.log(np.arange(votes.shape[1]).clip(min=0.3))
    # Neighbours read low in high dimensions, and the more so the faster their estimate rises at finer scales.
    least = 0.9 * np.minimum(np.minimum(fine, coarse), outer)
    most = fine * (1.1 + (fine / 50) ** 2) * np.maximum(fine / coarse, 1) ** 1.6
    below = (np.log(least) - logs).clip(min=0) / 0.1
    above = (logs - np.log(most)).clip(min=0) / (0.06 * (1 + (fine / 30) ** 2))
    scores = np.log(votes + 1e-8) - (below**2 + above**2) / 2
    lid = scores.argmax(axis=1)

    counts, gaps = _counts_and_gaps(found)
    own_gaps = gaps * (counts == lid[:, None])
    share = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
    # A count that fills every axis is only as sure as the neighbours' support for it.
    support = np.where(lid == found.shape[2], np.minimum(1.15 * fine[:, 0] / lid.clip(min=1), 1) ** 3, 1)
    scale = notes["scales"][(own_gaps - np.abs(counts - lid[:, None])).argmax(axis=1)]
    return {"lid": lid, "confidence": share * own_gaps.max(axis=1) * support, "sigma": scale, "curve": counts}


def best_scale(part: Part[Any], values: FloatArray) -> FloatArray:
    """For each row, the note "candidates" at which the note "mismatch" of the probes near it is least."""
    ranks = cdist(values, part.notes["probes"]).argsort(axis=1).argsort(axis=1)
    weights, mismatch = 1 / (ranks + NEAR_PROBES) ** 2, np.nan_to_num(part.notes["mismatch"], nan=1e9)
    cost = weights @ np.abs(mismatch) + np.abs(weights @ mismatch)
    return np.asarray(part.notes["candidates"][cost.argmin(axis=1)])


def _pool(distances: FloatArray) -> IntArray:
    size = min(max(round(POOL_SHARE * distances.shape[1]), 12), distances.shape[1])
    return np.argpartition(distances, size - 1, axis=1)[:, :size]


def _counts_and_gaps(found: FloatArray) -> tuple[IntArray, FloatArray]:
    tangent = found > 0.5
    gaps = np.where(tangent, found, 1).min(axis=2, initial=1) - np.where(tangent, 0, found).max(
        axis=2, initial=0
    )
    return tangent.sum(axis=2), gaps


def _votes(found: FloatArray, weights: FloatArray) -> FloatArray:
    counts, gaps = _counts_and_gaps(found)
    strengths, rank = gaps**2 * weights, found.shape[2]
    votes = np.zeros((len(found), rank + 1))
    np.add.at(votes, (np.arange(len(found))[:, None], counts), strengths)
    votes[:, rank] = FULL_RANK_WEIGHT * (strengths * (counts == rank)).max(axis=1)
    return votes


def _traces(found: FloatArray) -> FloatArray:
    return np.asarray(np.log1p(found.clip(0, 1).sum(axis=2)))


def _growth(part: Part[Any], values: FloatArray, rows: IntArray) -> FloatArray:
    """The inverses of three neighbour estimates of LID: at a fine scale, a coarse one, and beyond any noise.

    Noise swamps short distances, so the last ignores the nearest quarter of the neighbours, and any thin axes
    that form a floor in the spectrum.
    """
    variances = part.frame.variances
    signal = variances >= np.minimum(4 * np.quantile(variances, 0.1), min(NOISE_FLOOR, variances.max()))
    logs = _log_distances(values, rows)
    outer = logs if signal.all() else _log_distances(values[:, signal], rows)
    fine, coarse = (np.mean(each[:, -1:] - each[:, :-1], axis=1) for each in (logs[:, :FINE], logs))
    quarter = max(outer.shape[1] // 4, 1)
    beyond = (outer[:, -1] - outer[:, quarter - 1]) / np.log(outer.shape[1] / quarter)
    return np.column_stack([fine, coarse, beyond]).clip(min=1e-3)


def _log_distances(values: FloatArray, rows: IntArray) -> FloatArray:
    points = prepare(values)
    k = min(np.clip(len(points) // 4, FINE, COARSE), len(points) - 1)
    logs = np.log(nearest(points, points.locate(values[rows]), k).distances)
    return np.asarray(logs if k > 1 else logs.repeat(2, axis=1))
