"""The errors that boards rank: one for each sample and estimator, with every gap at the worst answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lidbench.report.field import SAMPLE, Field


@dataclass(frozen=True)
class Errors:
    """Tables of samples by estimators. An estimator's error is its `values` over its `weights`.

    Attributes:
        asked: Whether the estimator was asked for the sample. On another seed of a dataset that it was asked
            for, it has its mean over its own seeds, which leaves its error on that dataset as it is.
        decisive: For each sample, whether it can tell an estimator from a constant.
        of_changes: Whether these are errors of the change from a base dataset.
    """

    values: pd.DataFrame
    weights: pd.DataFrame
    answered: pd.DataFrame
    asked: pd.DataFrame
    decisive: pd.Series
    of_changes: bool

    @cached_property
    def by_dataset(self) -> pd.DataFrame:
        return self.values.groupby("dataset").mean()

    def overall(self) -> pd.Series:
        return self.by_dataset.sum() / self.weights.groupby("dataset").mean().sum()

    def has_fewer_seeds(self) -> pd.Series:
        """For each estimator, whether it was asked for only some of a dataset's seeds."""
        seeds = self.asked.groupby("dataset")
        return (seeds.any() & ~seeds.all()).any()


def penalised(field: Field, scores: pd.DataFrame, column: str) -> Errors | None:
    """The errors in one column of the scores, or None if no sample has that error.

    A change of LID, m against the true c, is weighed as Σ|m − c| / (Σ|m| + Σ|c|). That is 0 if every change
    is right. It is 1 at most, and a constant answer, which is right wherever c is 0, gets exactly 1.
    """
    if field.samples[f"worst_{column}"].isna().all():
        return None
    worst = field.samples.set_index(SAMPLE)[f"worst_{column}"].dropna()
    is_change = column.endswith("change_miss")
    share = scores["change_answered"] if is_change else 1 - scores["nan"] / scores["queries"]
    rows = scores.assign(answered=share.fillna(0)).set_index(SAMPLE)
    rows = rows[rows.index.isin(worst.index)]
    # Other people's summaries may lack a measure. That is no gap, so such an estimator is left out.
    lacks_measure = (rows["answered"] == 1) & rows[column].isna()
    rows = rows[~rows["estimator"].isin(rows.loc[lacks_measure, "estimator"])]
    if rows.empty or (is_change and not rows["true_change"].abs().sum()):
        return None

    # Sorted, so that the resamples do not depend on the order in which the cells were run.
    sample, samples = pd.factorize(rows.index, sort=True)
    estimator, estimators = pd.factorize(rows["estimator"], sort=True)

    def as_table(name: str) -> pd.DataFrame:
        table = np.full((len(samples), len(estimators)), np.nan)
        table[sample, estimator] = rows[name]
        return pd.DataFrame(table, samples.set_names(SAMPLE), estimators.rename("estimator"))

    values = as_table(column)
    answered = as_table("answered").where(values.notna(), 0)
    at_gaps = worst.reindex(values.index).to_numpy()[:, None]
    if f"gap_{column}" in rows:
        own = as_table(f"gap_{column}").to_numpy()
        at_gaps = np.where(np.isnan(own), at_gaps, own)
    penalty = (1 - answered) * at_gaps
    weights = pd.DataFrame(1.0, values.index, values.columns)
    decisive = pd.Series(True, values.index)
    if is_change:
        true = as_table("true_change").max(axis=1).abs()
        size = as_table("change_size" if column == "change_miss" else "change").abs().fillna(0)
        weights = answered * size.add(true, axis=0) + penalty
        decisive = true > 0
    asked = as_table("answered").notna()
    tables = answered * values.fillna(0) + penalty, weights, answered
    values, weights, answered = (_from_own_seeds(table, asked) for table in tables)
    return Errors(values, weights, answered, asked, decisive, is_change)


def _from_own_seeds(table: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    """Fill the seeds that were not asked for. A dataset that was not asked for at all stays a gap."""
    own = table.where(asked)
    means = own.groupby("dataset").transform("mean")
    return table.where(asked | means.isna(), means)
