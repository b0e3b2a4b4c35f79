"""One board: the standings of some estimators by one error."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from lidbench.report import bootstrap, records
from lidbench.report.field import Field
from lidbench.report.metrics import Metric
from lidbench.report.penalties import Errors

DECIMALS = 12  # errors that agree to this many are equal

TITLES = {
    "per-point": "Per-point accuracy of the pointwise estimators",
    "whole-dataset": "Whole-dataset accuracy of all estimators",
    "change": "Known changes of LID, per point, of the pointwise estimators",
    "mean-change": "Known changes of the mean LID, of all estimators",
}


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One estimator's line on a board.

    Attributes:
        rank: None for one that `uses_truth`.
        low: With `high`, the error's 95% interval.
        fewer_seeds: Whether others on the board have seeds that it was not asked for.
        tuned_on: The suites on which its defaults or settings were chosen.
        tuning: How a tuning chose the settings in its label, if one did.
        source: Where its results come from, if not from the store.
    """

    estimator: str
    rank: int | None = None
    tied: bool = False
    error: float
    low: float
    high: float
    mean_rank: float = np.nan
    seconds: float
    other_hardware: bool
    answered: float
    coverage: float
    rerun_failed: bool
    fewer_seeds: bool
    uses_truth: bool
    scale_from: str
    tuned_on: str
    tuning: str
    source: str


@dataclass(frozen=True)
class Board:
    """One ranking.

    Attributes:
        field: The cells that count for it.
        draws: Each estimator's error in each resample. It has no rows if there is nothing to resample.
        entrants: The estimators' lines, without what depends on who else is ranked.
        left_out: The estimators that are not on it, each with the reason.
    """

    name: str
    metric: Metric
    field: Field
    by_sample: Errors
    draws: pd.DataFrame
    entrants: list[Standing]
    left_out: Mapping[str, str]

    @property
    def title(self) -> str:
        return f"{TITLES[self.name]}: {self.metric.title[0].lower()}{self.metric.title[1:]}"

    @property
    def is_change(self) -> bool:
        return self.by_sample.of_changes

    @property
    def labels(self) -> list[str]:
        return [entrant.estimator for entrant in self.entrants]

    @cached_property
    def errors(self) -> pd.DataFrame:
        """Datasets by estimators: the errors that are ranked, or by how much each change is missed."""
        return self.by_sample.by_dataset.loc[list(self.field.datasets), self.labels]

    @cached_property
    def answered(self) -> pd.DataFrame:
        """Datasets by estimators: the share of the queries that got an answer."""
        return self.by_sample.answered.groupby("dataset").mean().reindex_like(self.errors)

    @cached_property
    def reasons(self) -> pd.DataFrame:
        """Datasets by estimators: why answers are lacking, or "" where none is."""
        scores, pair = self.field.scores, ["dataset", "estimator"]
        has_gap = (scores["status"] != "ok") | (scores["nan"] > 0) | scores["rerun_failed"]
        affected = scores[has_gap.groupby([scores[key] for key in pair]).transform("any")]
        causes = records.records(affected).to_dict("records") if len(affected) else []
        stated = {(cause["dataset"], cause["estimator"]): records.gaps(cause) for cause in causes}
        unstated = "Not run here, or not answered on the base dataset." if self.is_change else "Not run."
        labels = self.labels
        texts = [
            [
                stated.get((dataset, label), unstated * (share < 1))
                for label, share in zip(labels, row, strict=True)
            ]
            for dataset, row in zip(self.answered.index, self.answered.to_numpy().tolist(), strict=True)
        ]
        return pd.DataFrame(texts, self.answered.index, self.answered.columns, dtype=object)

    @property
    def truth(self) -> pd.Series:
        """Each dataset's mean true LID, or its true change."""
        column = "true_change" if self.is_change else "true_lid"
        return self.field.scores.groupby("dataset")[column].mean().reindex(self.errors.index)

    @cached_property
    def lines(self) -> list[Standing]:
        """The standings, best first. Those that use the truth come last."""
        sign = -1 if self.metric.higher_is_better else 1
        order = sorted(self.entrants, key=lambda one: (round(sign * one.error, DECIMALS), one.estimator))
        ranked = [one for one in order if not one.uses_truth]
        columns = self.by_sample.values.columns.get_indexer(pd.Index([one.estimator for one in ranked]))
        draws = self.draws.to_numpy()[:, columns]
        places = pd.DataFrame(np.round(sign * self.by_sample.by_dataset.to_numpy()[:, columns], DECIMALS))
        mean_ranks = places.rank(axis=1).to_numpy().mean(axis=0)
        if self.is_change:
            # A constant is right on every test that changes nothing, so the tests cannot be ranked singly.
            mean_ranks[:] = np.nan
            draws = draws if len(draws) else np.array([[one.error for one in ranked]])
        ranks = _ranks(sign * draws)
        counts = Counter(ranks)
        return [
            replace(one, rank=rank, tied=counts[rank] > 1, mean_rank=mean_rank)
            for one, rank, mean_rank in zip(ranked, ranks, mean_ranks.tolist(), strict=True)
        ] + [one for one in order if one.uses_truth]

    @cached_property
    def standings(self) -> pd.DataFrame:
        """The same lines as a table."""
        columns = {name: [getattr(line, name) for line in self.lines] for name in Standing.__annotations__}
        return pd.DataFrame({**columns, "rank": pd.array(columns["rank"], dtype="Int64")})

    def among(self, labels: Iterable[str]) -> Self:
        """The same board with only these estimators on it."""
        chosen = set(labels)
        entrants = [entrant for entrant in self.entrants if entrant.estimator in chosen]
        left_out = {label: reason for label, reason in self.left_out.items() if label in chosen}
        return replace(self, entrants=entrants, left_out=left_out)


def _ranks(draws: np.ndarray) -> list[int]:
    """An estimator shares the rank of its group's leader unless 97.5% of the resamples put it behind."""
    ranks = list(range(1, draws.shape[1] + 1))
    for place in range(1, len(ranks)):
        keeps_up = draws[:, place] - draws[:, ranks[place - 1] - 1] <= 10.0**-DECIMALS
        if not len(keeps_up) or keeps_up.mean() > bootstrap.TAIL:
            ranks[place] = ranks[place - 1]
    return ranks
