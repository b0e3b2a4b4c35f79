"""Count tangent directions, and choose noise scales, with the help of probe points surveyed during the fit.

At each scale, a point votes for its number of eigenvalues above ½, with the squared gap as the weight. Its
votes are pooled with those of nearby probes that look alike. The winner must also be plausible given how
fast the probes' neighbourhoods grow, because a network that has missed a direction shows a clean gap too.
"""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from lidbench_estimators.arrays import FloatArray, IntArray, some_rows
from lidbench_estimators.learned import growth
from lidbench_estimators.learned.base import Part
from lidbench_estimators.learned.spectra import spectra

POOL = (12, 25)  # between these, a sixteenth of the probes; more is steadier, and overrules smaller parts
NEAR_PROBES = 8  # about this many probes choose a query's scale
OWN_WEIGHT = 0.2  # of a point's own votes; more follows fine structure, and more of the network's errors
ALIKE = 0.3  # probes whose traces differ by this much count as twice as far away
FULL_RANK_WEIGHT = 0.25  # noise and an unlearned manifold fill every axis too, so that vote counts little


def survey(part: Part[Any], values: FloatArray, scales: FloatArray, count: int, fine_bias: float) -> None:
    """Note what `judge` needs. With a `fine_bias` of b, a vote at scale σ is weighted by σ^−b."""
    rows, variances = some_rows(len(values), count), part.frame.variances
    found = spectra(part.network, values[rows], variances, scales)
    notes, weights = part.notes, scales**-fine_bias
    notes.update(probes=values[rows], scales=scales, weights=weights, traces=traces(found))
    notes.update(votes=_votes(found, weights), growth=growth.measure(values, rows, variances))
    judged = judge(part, values[rows], found)
    notes.update(counts=judged["lid"], curves=judged["curve"], gaps=judged["gaps"])


def judge(part: Part[Any], values: FloatArray, found: FloatArray) -> dict[str, Any]:
    """Each row's count of tangent directions, the scale that shows it best, and a confidence from 0 to 1.

    "curve" is the row's own count at each scale, and "gaps" its gap wherever that count is the winning one.
    """
    notes = part.notes
    unlike = cdist(traces(found), notes["traces"], "cityblock") / (ALIKE * found.shape[1])
    pool = _pool(cdist(values, notes["probes"]) * (1 + unlike**2))
    own, pooled = _votes(found, notes["weights"]), notes["votes"][pool].mean(axis=1)
    votes = OWN_WEIGHT * own + (1 - OWN_WEIGHT) * pooled
    readings = 1 / notes["growth"][pool].mean(axis=1)
    scores = np.log(votes + 1e-8) - growth.implausibility(readings, found.shape[2])
    lid = scores.argmax(axis=1)

    counts, gaps = _counts_and_gaps(found)
    own_gaps = gaps * (counts == lid[:, None])
    share = 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)
    # A count that fills every axis is only as sure as the neighbours' support for it.
    support = np.where(lid == found.shape[2], growth.support(readings, lid), 1)
    scale = notes["scales"][(own_gaps - np.abs(counts - lid[:, None])).argmax(axis=1)]
    confidence = share * own_gaps.max(axis=1) * support
    return {"lid": lid, "confidence": confidence, "sigma": scale, "curve": counts, "gaps": own_gaps}


def best_scale(part: Part[Any], values: FloatArray) -> FloatArray:
    """For each row, the note "candidates" at which the note "mismatch" of the probes near it is least."""
    ranks = cdist(values, part.notes["probes"]).argsort(axis=1).argsort(axis=1)
    weights, mismatch = 1 / (ranks + NEAR_PROBES) ** 2, np.nan_to_num(part.notes["mismatch"], nan=1e9)
    cost = weights @ np.abs(mismatch) + np.abs(weights @ mismatch)
    return np.asarray(part.notes["candidates"][cost.argmin(axis=1)])


def traces(found: FloatArray) -> FloatArray:
    """The log of a soft count at each scale, by which rows are told to look alike."""
    return np.asarray(np.log1p(found.clip(0, 1).sum(axis=2)))


def _pool(distances: FloatArray) -> IntArray:
    size = min(int(np.clip(distances.shape[1] / 16, *POOL)), distances.shape[1])
    return np.argpartition(distances, size - 1, axis=1)[:, :size]


def _counts_and_gaps(found: FloatArray) -> tuple[IntArray, FloatArray]:
    tangent = found > 0.5
    weakest = np.where(tangent, found, 1).min(axis=2, initial=1)
    return tangent.sum(axis=2), weakest - np.where(tangent, 0, found).max(axis=2, initial=0)


def _votes(found: FloatArray, weights: FloatArray) -> FloatArray:
    counts, gaps = _counts_and_gaps(found)
    strengths, rank = gaps**2 * weights, found.shape[2]
    votes = np.zeros((len(found), rank + 1))
    np.add.at(votes, (np.arange(len(found))[:, None], counts), strengths)
    votes[:, rank] = FULL_RANK_WEIGHT * (strengths * (counts == rank)).max(axis=1)
    return votes
