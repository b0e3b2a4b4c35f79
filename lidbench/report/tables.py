"""Lay records out as a table of datasets, or of suites, by estimators."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import pandas as pd

from lidbench.report.formats import Table, Text
from lidbench.report.metrics import Metric
from lidbench.report.records import COUNTS, STATUSES, gaps

Record = dict[Any, Any]


def table_of(
    records: pd.DataFrame, metric: Metric, unranked: Collection[str] = (), notes: Sequence[str] = ()
) -> Table:
    """Mean ± standard deviation over seeds, with the best of each row marked and every gap explained."""
    key = "suite" if "suite" in records else "dataset"
    entries = records.to_dict("records")
    rows: dict[str, dict[str, Record]] = {}
    order = {name: index for index, name in enumerate(records[key].unique())}
    for entry in sorted(entries, key=lambda entry: order[entry[key]]):
        name = f"{entry[key]} ({entry['part']})" if entry.get("part") else str(entry[key])
        rows.setdefault(name, {})[entry["estimator"]] = entry
    estimators = list(records["estimator"].unique())
    quoted = {
        entry["estimator"] for entry in entries if not math.isnan(entry.get("published_mean", math.nan))
    }
    measured = {entry["estimator"] for entry in entries if _was_asked(entry)}
    has_truth = key == "dataset" or metric.is_estimate
    header = [key, *["true"] * has_truth]
    for estimator in estimators:
        header += [estimator] * (estimator in measured) + [f"{estimator} (paper)"] * (estimator in quoted)

    def line(name: str, row: dict[str, Record], truth: str) -> list[Text]:
        best = _best([entry for label, entry in row.items() if label not in unranked], metric)
        cells = [Text(name), *[Text(truth)] * has_truth]
        for estimator in estimators:
            found = row.get(estimator, {})
            if estimator in measured:
                cells.append(Text(_value(found, metric) if _was_asked(found) else "", bold=estimator in best))
            if estimator in quoted:
                cells.append(Text(_spread(found.get("published_mean"), found.get("published_std"), 2)))
        return cells

    body = [line(name, row, _truth(row, metric)) for name, row in rows.items()]
    means = _means(rows, metric) if key == "dataset" and not metric.is_estimate else {}
    return Table(
        f"{metric.title}, mean ± std over seeds",
        header,
        [*body, line("mean", means, "")] if means else body,
        [*_notes(entries, key), *notes],
        keys=1 + has_truth,
        can_turn=True,
        totals=int(bool(means)),
    )


def _was_asked(entry: Record) -> bool:
    return any(entry.get(status) for status in STATUSES)


def _truth(row: dict[str, Record], metric: Metric) -> str:
    truths = [entry[metric.truth] for entry in row.values() if not math.isnan(entry[metric.truth])]
    return f"{round(truths[0], 2):g}" if truths else "?"


def _means(rows: dict[str, dict[str, Record]], metric: Metric) -> dict[str, Record]:
    """Each estimator's mean over the datasets. One that lacks a dataset has none: it would not compare."""
    counted = [
        row
        for row in rows.values()
        if any(not entry.get("part") and not math.isnan(entry[metric.column]) for entry in row.values())
    ]
    means = {}
    for estimator in {label for row in counted for label in row} if len(counted) > 1 else ():
        entries = [row[estimator] for row in counted if estimator in row]
        total = sum(entry[metric.column] for entry in entries) if len(entries) == len(counted) else math.nan
        # It takes the counts of an entry with gaps, if there is one, and so its mark.
        marked = next((entry for entry in entries if gaps(entry) and not math.isnan(total)), None)
        whole = dict.fromkeys(COUNTS, 0) | {"ok": 1, metric.truth: 0, "estimator": estimator}
        means[estimator] = (marked or whole) | {metric.column: total / len(counted), "std": math.nan}
        means[estimator].pop("published_mean", None)
    return means


def _best(entries: list[Record], metric: Metric) -> set[str]:
    """The estimators with the best value as it is printed. One with a gap in its results cannot win."""
    badness = {
        entry["estimator"]: round(metric.badness(entry[metric.column], entry[metric.truth]), metric.decimals)
        for entry in entries
        if not gaps(entry)
    }
    lowest = min((value for value in badness.values() if not math.isnan(value)), default=None)
    return {estimator for estimator, value in badness.items() if value == lowest}


def _value(entry: Record, metric: Metric) -> str:
    if not entry["ok"]:
        return "failed" if entry["failed"] else "skipped" if entry["skipped"] else "missing"
    shown = _spread(entry[metric.column], entry["std"], metric.decimals) or "n/a"
    return f"{shown}*" if gaps(entry) else shown


def _spread(mean: float | None, std: float | None, decimals: int) -> str:
    if mean is None or math.isnan(mean):
        return ""
    style = f"z.{decimals}f" if abs(mean) < 1e6 else ".2e"
    return f"{mean:{style}}" + ("" if std is None or math.isnan(std) else f"±{std:{style}}")


def _notes(entries: list[Record], key: str) -> Iterator[str]:
    """One note for each estimator and cause, however many datasets it affects."""
    affected: dict[tuple[str, str], list[str]] = {}
    for entry in entries:
        if not entry.get("part") and (cause := gaps(entry)):
            affected.setdefault((entry["estimator"], cause), []).append(entry[key])
    for (estimator, cause), names in affected.items():
        yield f"* {estimator} on {', '.join(names)}: {cause}"
