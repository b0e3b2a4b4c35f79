"""Whether estimators differ, from their errors on each dataset (Demšar, JMLR 7, 2006)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from lidbench.errors import InputError
from lidbench.report import bootstrap
from lidbench.report.standings import DECIMALS, Board

LEVEL = 0.05


@dataclass(frozen=True)
class CriticalDifference:
    """What a critical-difference diagram shows.

    Attributes:
        ranks: Each estimator's mean rank over the datasets, best first.
        distance: How far apart two mean ranks must be for Nemenyi's test to separate them, at 5%.
        groups: The longest runs of estimators that it does not separate.
        p_value: Friedman's, for the hypothesis that all are alike. It needs three estimators.
    """

    ranks: pd.Series
    distance: float
    groups: list[list[str]]
    p_value: float
    datasets: int


def critical_difference(board: Board) -> CriticalDifference:
    _refuse_changes(board)
    ranks = board.standings.set_index("estimator")["mean_rank"].dropna().sort_values(kind="stable")
    count, datasets = len(ranks), len(board.errors)
    if count < 2 or datasets < 2:
        raise InputError(f"Ranks need two estimators and two datasets, and these are {count} and {datasets}.")
    critical = stats.studentized_range.ppf(1 - LEVEL, count, np.inf) / np.sqrt(2)
    distance = float(critical * np.sqrt(count * (count + 1) / (6 * datasets)))
    ends = ranks.searchsorted(ranks + distance)
    # A run that ends where the one before it does lies inside that one.
    runs = [(start, end) for start, end in enumerate(ends) if start == 0 or end > ends[start - 1]]
    groups = [list(ranks.index[start:end]) for start, end in runs if end - start > 1]
    errors = board.errors[ranks.index].round(DECIMALS)
    differ = count > 2 and (errors.nunique(axis=1) > 1).any()
    p_value = stats.friedmanchisquare(*errors.to_numpy().T).pvalue if differ else np.nan
    return CriticalDifference(ranks, distance, groups, float(p_value), datasets)


def compare(pairs: Sequence[tuple[Board, str, str]]) -> pd.DataFrame:
    """A record for each pair of estimators on a board. Holm's correction runs over all the pairs."""
    table = pd.DataFrame([_pair(*pair) for pair in pairs])
    table.insert(
        list(table.columns).index("p_value") + 1, "p_holm", multipletests(table["p_value"], method="holm")[1]
    )
    return table


def _pair(board: Board, first: str, second: str) -> dict[str, Any]:
    _refuse_changes(board)
    differences = (board.errors[first] - board.errors[second]).round(DECIMALS)
    gains = differences if board.metric.higher_is_better else -differences
    low, high = bootstrap.interval(board.draws[first] - board.draws[second])
    return {
        "estimator": first,
        "rival": second,
        "board": board.name,
        "metric": board.metric.column,
        "error": board.errors[first].mean(),
        "rival_error": board.errors[second].mean(),
        "difference": differences.mean(),
        "low": low,
        "high": high,
        "wins": int((gains > 0).sum()),
        "ties": int((gains == 0).sum()),
        "losses": int((gains < 0).sum()),
        "p_value": _wilcoxon(differences),
        "datasets": len(differences),
        "answered": board.answered[first].mean(),
        "rival_answered": board.answered[second].mean(),
    }


def _wilcoxon(differences: pd.Series) -> float:
    """Two-sided. Ties carry no sign, so they are dropped."""
    decided = differences[differences != 0]
    return float(stats.wilcoxon(decided).pvalue) if len(decided) else 1.0


def _refuse_changes(board: Board) -> None:
    if board.is_change:
        raise InputError(
            "Tested one by one, known changes of LID would favour a constant answer. "
            "`lidbench leaderboard` scores them together."
        )
