"""LID as odds.

A distance distribution whose lower tail is F(r)/F(w) = (r/w)^α has LID α. Of two such tails on one range, the
one with LID α gives the larger draw with the odds α/β. A uniform has LID 1, so an AUC, the chance of beating
a uniform, is an LID in disguise. That restates the AUC: it is not the dimension of a classifier's data.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from lidbench.errors import InputError


def auc_to_lid(auc: float) -> float:
    """The LID of the tail that beats a uniform with this probability: AUC / (1 − AUC).

    >>> round(auc_to_lid(0.9), 6)
    9.0
    """
    if not 0 < auc < 1:
        raise InputError(f"An AUC must lie strictly between 0 and 1, not {auc}.")
    return auc / (1 - auc)


def lid_to_auc(lid: float) -> float:
    """The probability that a tail with this LID beats a uniform: LID / (LID + 1)."""
    return _positive(lid) / (lid + 1)


def dimensionality_gain(auc_before: float, auc_after: float) -> float:
    """The ratio of two AUCs' odds. From 0.900 to 0.948 it is 2.026."""
    return auc_to_lid(auc_after) / auc_to_lid(auc_before)


def rank_odds(alpha: float, beta: float) -> float:
    """The odds that a draw from a tail with LID α exceeds one from a tail with LID β: α/β."""
    return _positive(alpha) / _positive(beta)


def density_odds(alpha: float, beta: float, at: float = 1.0) -> float:
    """The Bayes factor for LID α against β from one distance, given as the share `at` of the range.

    It is the ratio of the densities, (α/β)·at^(α−β), which at the end of the range equals the rank odds.
    """
    if not 0 < at <= 1:
        raise InputError(f"A share of the range must be above 0 and at most 1, not {at}.")
    return rank_odds(alpha, beta) * math.pow(at, alpha - beta)


def lid_ratio(first: Iterable[float], second: Iterable[float]) -> float:
    """The ratio of two points' LIDs, as the Mann-Whitney odds between their neighbour distances.

    Each sample is divided by its largest distance, which is then left out.
    """
    ours, theirs = _normalised(first), _normalised(second)
    wins = sum(bisect_left(theirs, value) + bisect_right(theirs, value) for value in ours) / 2
    losses = len(ours) * len(theirs) - wins
    return wins / losses if losses else math.inf


def pooled_lid(lids: Iterable[float], weights: Iterable[float] | None = None) -> float:
    """The LID of the geometric pool Π F_i^w_i of tails, which is the weighted mean of their LIDs.

    An ordinary mixture of the same tails has the smallest of their LIDs instead.
    """
    values = [_positive(lid) for lid in lids]
    shares = [1.0] * len(values) if weights is None else list(weights)
    if len(shares) != len(values) or not 0 < sum(shares) < math.inf or min(shares) < 0:
        raise InputError("Give one weight for each LID. None may be negative, and not all may be 0.")
    return sum(share * value for share, value in zip(shares, values, strict=True)) / sum(shares)


def _positive(lid: float) -> float:
    if not 0 < lid < math.inf:
        raise InputError(f"An LID must be a finite number above 0, not {lid}.")
    return lid


def _normalised(distances: Iterable[float]) -> list[float]:
    ordered = sorted(map(float, distances))
    if len(ordered) < 2 or not all(0 < distance < math.inf for distance in ordered):
        raise InputError("A sample needs at least two distances, all finite and above 0.")
    return [distance / ordered[-1] for distance in ordered[:-1]]
