"""The formulas behind the scores. Each takes the answers of all estimators on one sample, one row each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

PER_POINT = ["mae", "relative_mae", "rounded_mae", "exact"]
OF_THE_MEAN = ["absolute_bias", "mean_error", "rounded_mean_error", "exact_mean"]
"""The same four errors, of the mean estimate against the mean truth."""
HIGHER_IS_BETTER = {"exact", "exact_mean", "concordance"}


def errors(lid: Array, truth: Array) -> list[Array]:
    """The four errors of each answer, in the order of `PER_POINT`. They are NaN where the answer is."""
    error, rounded = np.abs(lid - truth), np.abs(np.rint(lid) - truth)
    return [error, error / np.maximum(truth, 1), rounded, 1 - np.sign(rounded)]


def mean_where(values: Array, chosen: Array) -> Array:
    """Each row's mean over its chosen entries, or NaN if it has none."""
    counts = np.count_nonzero(chosen, axis=-1)
    totals: Array = np.where(chosen, values, 0).sum(axis=-1)
    return totals / np.where(counts, counts, np.nan)


def accuracy(lid: Array, truth: Array) -> dict[str, Array]:
    """Every measure of the answers that were given."""
    answered = ~np.isnan(lid)
    mean, true_mean = mean_where(lid, answered), mean_where(truth, answered)
    measures = {name: mean_where(e, answered) for name, e in zip(PER_POINT, errors(lid, truth), strict=True)}
    if truth.min() < truth.max():
        pairs = zip(lid, answered, strict=True)
        measures["concordance"] = np.array([concordance(row[given], truth[given]) for row, given in pairs])
    return measures | of_the_mean(mean, true_mean)


def of_the_mean(mean: Array, true_mean: Array) -> dict[str, Array]:
    """The measures of the mean answer."""
    return dict(zip(OF_THE_MEAN, errors(mean, true_mean), strict=True), bias=mean - true_mean)


def accuracy_and_worst(lid: Array, truth: Array, ambient: float) -> dict[str, Array]:
    """`accuracy`, and what a gap costs: the worst that anyone answered, the ambient dimension included.

    "worst_X" is the measure X of the worst answers on the whole sample, and "gap_X" that of the worst answers
    at the queries which an estimator left out.
    """
    everyone = np.vstack([lid, np.full(len(truth), ambient)])
    measures = accuracy(everyone, truth)
    worst = {
        name: worst_of(name, values) for name, values in measures.items() if name not in ("bias", *PER_POINT)
    }
    scores = {name: values[:-1] for name, values in measures.items()}
    # Each error grows with the distance from the truth, so the worst answer is the lowest or the highest.
    extremes = np.stack([np.fmin.reduce(everyone), np.fmax.reduce(everyone)])
    gaps = np.isnan(lid)
    for name, at_extremes in zip(PER_POINT, errors(extremes, truth), strict=True):
        at_each_query = worst_of(name, at_extremes)
        worst[name] = at_each_query.mean()
        if gaps.any():
            scores[f"gap_{name}"] = mean_where(at_each_query, gaps & ~gaps.all(axis=1, keepdims=True))
    return scores | {f"worst_{name}": np.full(len(lid), value) for name, value in worst.items()}


def worst_of(name: str, values: Any) -> Any:
    """The worst of a measure's values along the first axis, passing over NaN."""
    return (np.fmin if name in HIGHER_IS_BETTER else np.fmax).reduce(values)


def change(measured: Array, true: Array, ambient: float) -> dict[str, Array]:
    """How each query's change of LID compares with the true one. `ambient` is the change in coordinates."""
    answered = ~np.isnan(measured)
    mean, miss = mean_where(measured, answered), np.abs(measured - true)
    mean_miss = np.abs(mean - mean_where(true, answered))
    # No gap may cost less than answering "no change" would.
    floor = np.fmax(np.abs(true), np.abs(ambient - true))
    worst, worst_mean = np.fmax.reduce([*miss, floor]).mean(), np.fmax.reduce([*mean_miss, floor.mean()])
    return {
        "change": mean,
        "change_answered": answered.mean(axis=1),
        "change_size": mean_where(np.abs(measured), answered),
        "change_miss": mean_where(miss, answered),
        "mean_change_miss": mean_miss,
        "worst_change_miss": np.full(len(measured), worst),
        "worst_mean_change_miss": np.full(len(measured), worst_mean),
    }


def concordance(lid: Array, truth: Array) -> float:
    """How often two points of different true LID are ordered correctly. A tie counts as half."""
    order = np.argsort(lid)
    lid, truth = lid[order], truth[order]
    right = pairs = 0.0
    for level in np.unique(truth)[1:]:
        lower, higher = lid[truth < level], lid[truth == level]
        right += (lower.searchsorted(higher, "left") + lower.searchsorted(higher, "right")).sum() / 2
        pairs += len(lower) * len(higher)
    return right / pairs if pairs else np.nan
