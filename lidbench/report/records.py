"""Summarise the scores over seeds: one record per estimator and dataset."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from lidbench.report.scores import MEASURES
from lidbench.store import Run

KEYS = ["estimator", "dataset", "part"]
STATUSES = ["ok", "failed", "skipped", "missing"]
FIRST = ["true_lid", "mean", "std", "mae", "relative_mae", "seconds", "ok", "failed"]


def records(scores: pd.DataFrame, spread_of: str = "mean") -> pd.DataFrame:
    """Means over seeds, counts of seeds by status, and under "std" the spread of one column."""
    flags = {status: scores["status"] == status for status in STATUSES}
    groups = scores.assign(**flags).groupby(KEYS, sort=False)
    table = groups[["true_lid", *MEASURES, "delta"]].mean().join(groups[[*STATUSES, "nan"]].sum().astype(int))
    table["std"] = groups[spread_of].std()
    reasons = scores[scores["reason"] != ""].drop_duplicates([*KEYS, "reason"])
    table["reasons"] = reasons.groupby(KEYS)["reason"].agg("; ".join).reindex(table.index, fill_value="")
    table = table[[*FIRST, *table.columns.difference(FIRST, sort=False)]].reset_index()
    return table if (table["part"] != "").any() else table.drop(columns="part")


def with_published(table: pd.DataFrame, runs: Iterable[Run]) -> pd.DataFrame:
    """Add the figures that the runs' suites quote from a paper."""
    figures = {
        (estimator, dataset, ""): figure
        for run in runs
        for estimator, row in run.published.items()
        for dataset, figure in row.items()
    }
    keys = table.reindex(columns=KEYS, fill_value="").itertuples(index=False, name=None)
    means, stds = np.array([figures.get(key, (np.nan, np.nan)) for key in keys], dtype=float).T
    return table.assign(published_mean=means, published_std=stds)
