"""Rank estimators on the same datasets and seeds, with bootstrap intervals and ties.

An error has no upper limit, so no penalty for a missing answer could be safe. Instead, an estimator that left
anything unanswered ranks below all that answered everything, and those are ordered by how much they answered.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lidbench.errors import InputError
from lidbench.store import EstimatorInfo

BOARDS = {
    "per-point": ("relative_mae", "Per-point accuracy of the pointwise estimators: mean relative MAE"),
    "whole-dataset": ("mean_error", "Whole-dataset accuracy of all estimators: relative error of the mean"),
}
RESAMPLES = 2000


def comparable(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows on datasets with a truth, and on the seeds that were asked of every estimator run there."""
    scores = scores[scores.groupby("dataset")["true_lid"].transform("count") > 0]
    asked = scores.groupby(["dataset", "seed"])["estimator"].transform("nunique")
    shared = asked == scores.groupby("dataset")["estimator"].transform("nunique")
    scores = scores[shared | ~shared.groupby(scores["dataset"]).transform("any")]
    if scores.empty:
        raise InputError("No stored dataset has a true LID, so there is nothing to rank. Try --suite table1.")
    return scores


def rank(scores: pd.DataFrame, estimators: Mapping[str, EstimatorInfo]) -> pd.DataFrame:
    """Both boards, from comparable scores: one record per board and estimator, best first."""
    pointwise = [label for label, info in estimators.items() if info.pointwise]
    samples = pd.MultiIndex.from_frame(scores[["dataset", "seed"]].drop_duplicates())
    boards = [
        _board(rows, samples, BOARDS[name][0]).assign(board=name)
        for name, rows in zip(BOARDS, [scores[scores["estimator"].isin(pointwise)], scores], strict=True)
        if len(rows)
    ]
    ranking = pd.concat(boards, ignore_index=True)
    tuned_on = [", ".join(estimators[label].tuned_on) for label in ranking["estimator"]]
    return ranking[["board", *ranking.columns[:-1]]].assign(tuned_on=tuned_on)


def _board(scores: pd.DataFrame, samples: pd.MultiIndex, column: str) -> pd.DataFrame:
    scores = scores.assign(answered=1 - scores["nan"] / scores["queries"])

    def spread(values: str) -> pd.DataFrame:
        return scores.pivot(index=["dataset", "seed"], columns="estimator", values=values).reindex(samples)

    errors, answered = spread(column), spread("answered").fillna(0)
    by_dataset = errors.groupby("dataset").mean()
    whole = answered.groupby("dataset").min() == 1
    board = pd.DataFrame(
        {
            "error": by_dataset.mean(),
            "mean_rank": by_dataset.rank(axis=1).where(whole, errors.shape[1]).mean(),
            "seconds": spread("seconds").groupby("dataset").mean().mean(),
            "answered": answered.mean(),
            "other_hardware": scores.groupby("estimator")["other_hardware"].any(),
        }
    )
    board = board.loc[board.assign(gaps=-board["answered"]).sort_values(["gaps", "error"]).index]
    complete = list(board.index[board["answered"] == 1])
    draws = pd.DataFrame(_weights(samples) @ errors[complete].to_numpy(), columns=complete)
    if len(samples) > 1:
        board["low"], board["high"] = draws.quantile(0.025), draws.quantile(0.975)
    # An estimator shares the rank of its group's leader unless 97.5% of the resamples put it behind.
    ranks = list(range(1, len(board) + 1))
    for place, name in enumerate(complete[1:], start=1):
        leader = complete[ranks[place - 1] - 1]
        if len(samples) == 1 or (draws[name] - draws[leader]).quantile(0.025) <= 1e-12:
            ranks[place] = ranks[place - 1]
    board = board.assign(rank=ranks, tied=pd.Series(ranks, board.index).duplicated(keep=False))
    columns = ["rank", "tied", "error", "low", "high", "mean_rank", "seconds", "other_hardware", "answered"]
    return board.reindex(columns=columns).rename_axis("estimator").reset_index()


def _weights(samples: pd.MultiIndex) -> np.ndarray:
    """Resample the datasets, and the seeds within each. Every estimator gets the same resamples."""
    random = np.random.default_rng(0)
    dataset, names = pd.factorize(samples.get_level_values("dataset"))
    picked = random.multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
    weights = np.empty((RESAMPLES, len(samples)))
    for index in range(len(names)):
        seeds = np.count_nonzero(dataset == index)
        counts = random.multinomial(picked[:, index] * seeds, np.full(seeds, 1 / seeds))
        weights[:, dataset == index] = counts / (seeds * len(names))
    return weights
