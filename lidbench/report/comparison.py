"""One estimator against its rivals, pair by pair: what `lidbench compare` prints."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from lidbench.errors import InputError
from lidbench.report import ranking, significance
from lidbench.report.boards import GAP_NOTE
from lidbench.report.choice import match, some
from lidbench.report.field import Field
from lidbench.report.formats import Table, Text
from lidbench.report.metrics import Metric
from lidbench.report.standings import Board

Pair = tuple[str, str]
Asked = Mapping[str, frozenset[tuple[str, int]]]
"""The datasets and seeds that were asked of each estimator."""

MAX_PAIRS = 2000
HEADER = ["estimator", "rival", "difference", "95% interval", "W-T-L", "p", "p (Holm)"]


def compare(
    field: Field,
    firsts: Sequence[str],
    seconds: Sequence[str],
    metric: Metric | None,
    names: Mapping[str, str],
) -> tuple[pd.DataFrame, list[Table]]:
    """The records, and a table for each kind of error. "all" among the rivals stands for every other one."""
    asked = {
        str(label): frozenset(zip(rows["dataset"], rows["seed"], strict=True))
        for label, rows in field.scores.groupby("estimator")
    }
    pairs = _pairs(field, firsts, seconds, asked)
    boards = _boards(field, pairs, asked, metric)
    records = significance.compare([(boards[pair], *pair) for pair in pairs])
    records[["estimator", "rival"]] = records[["estimator", "rival"]].map(
        lambda label: names.get(label, label)
    )
    metrics = {board.name: board.metric for board in boards.values()}
    return records, [_table(rows, metrics[str(name)]) for name, rows in records.groupby("board", sort=False)]


def _pairs(field: Field, firsts: Sequence[str], seconds: Sequence[str], asked: Asked) -> list[Pair]:
    labels = field.estimators
    ours = [
        label
        for word in firsts
        for label in ([word] if word in labels else match([word], labels, "estimator"))
    ]
    if "all" in seconds and "all" not in labels:
        wanted = [(a, b) for a, b in product(ours, labels) if b not in field.oracles and asked[a] & asked[b]]
    else:
        wanted = [*product(ours, match(seconds, labels, "estimator"))]
    distinct: dict[frozenset[str], Pair] = {}
    for pair in wanted:
        distinct.setdefault(frozenset(pair), pair)
    pairs = [pair for both, pair in distinct.items() if len(both) == 2]
    if not 0 < len(pairs) <= MAX_PAIRS:
        raise InputError(f"Name different estimators that share a dataset, in at most {MAX_PAIRS:,} pairs.")
    return pairs


def _boards(field: Field, pairs: list[Pair], asked: Asked, metric: Metric | None) -> dict[Pair, Board]:
    """Each pair meets on the samples that were asked of both. Pairs with the same samples share a board."""
    groups: dict[Any, list[Pair]] = {}
    for first, second in pairs:
        if not (shared := asked[first] & asked[second]):
            raise InputError(f"{first} and {second} were run on no dataset and seed in common.")
        pointwise = field.estimators[first].pointwise and field.estimators[second].pointwise
        groups.setdefault((shared, pointwise), []).append((first, second))
    boards = {}
    for (shared, _), members in groups.items():
        labels = {label for pair in members for label in pair}
        rows = field.scores[field.scores["estimator"].isin(labels)]
        rows = rows[pd.MultiIndex.from_frame(rows[["dataset", "seed"]]).isin(shared)]
        board = ranking.main_board(field.with_scores(rows), metric)
        if lacking := labels.difference(board.labels):
            raise InputError(
                f"There is no value of that metric for {some(sorted(lacking))}. Choose another with --metric."
            )
        boards.update(dict.fromkeys(members, board))
    return boards


def _table(records: pd.DataFrame, metric: Metric) -> Table:
    def signed(value: float) -> str:
        return "+" * (value > 0) + metric.show(value)

    def row(entry: dict[Any, Any]) -> list[Text]:
        cells = [
            entry["estimator"] + "*" * (entry["answered"] < 1),
            entry["rival"] + "*" * (entry["rival_answered"] < 1),
            signed(entry["difference"]),
            "" if pd.isna(entry["low"]) else f"{signed(entry['low'])} to {signed(entry['high'])}",
            f"{entry['wins']}-{entry['ties']}-{entry['losses']}",
            f"{entry['p_value']:.2g}",
        ]
        return [*map(Text, cells), Text(f"{entry['p_holm']:.2g}", bold=entry["p_holm"] < significance.LEVEL)]

    notes = [
        f"A difference {'above' if metric.higher_is_better else 'below'} 0 favours the estimator. "
        "W-T-L: the datasets won, tied and lost. p: Wilcoxon's signed-rank test over the datasets, two-sided."
    ]
    if (records[["answered", "rival_answered"]] < 1).any(axis=None):
        notes.append(GAP_NOTE)
    return Table(f"{metric.title}, in pairs", HEADER, [*map(row, records.to_dict("records"))], notes)
