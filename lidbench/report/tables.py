"""Lay records out as a table of datasets by estimators."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from lidbench.report.formats import Table, Text
from lidbench.report.metrics import Metric


def comparison(records: pd.DataFrame, metric: Metric) -> Table:
    """Mean ± standard deviation over seeds, with the best of each row marked and every gap explained."""
    entries = records.to_dict("records")
    rows: dict[str, dict[str, dict[Any, Any]]] = {}
    order = {name: index for index, name in enumerate(records["dataset"].unique())}
    for entry in sorted(entries, key=lambda entry: order[entry["dataset"]]):
        rows.setdefault(_row_name(entry), {})[entry["estimator"]] = entry
    estimators = list(records["estimator"].unique())
    quoted = {
        entry["estimator"] for entry in entries if not math.isnan(entry.get("published_mean", math.nan))
    }
    header = ["dataset", "true"]
    for estimator in estimators:
        header += [estimator, f"{estimator} (published)"] if estimator in quoted else [estimator]
    body = []
    for name, row in rows.items():
        truths = [entry["true_lid"] for entry in row.values() if not math.isnan(entry["true_lid"])]
        best = _best(list(row.values()), metric)
        cells = [Text(name), Text(f"{round(truths[0], 2):g}" if truths else "?")]
        for estimator in estimators:
            found = row.get(estimator, {})
            cells.append(Text(_value(found, metric) if found else "", bold=estimator in best))
            if estimator in quoted:
                cells.append(Text(_spread(found.get("published_mean"), found.get("published_std"), 2)))
        body.append(cells)
    return Table(f"{metric.title}, mean ± std over seeds", header, body, list(_notes(entries)), can_turn=True)


def _row_name(entry: dict[Any, Any]) -> str:
    return f"{entry['dataset']} ({entry['part']})" if entry.get("part") else str(entry["dataset"])


def _is_whole(entry: dict[Any, Any]) -> bool:
    return not (entry["failed"] or entry["skipped"] or entry["missing"] or entry["nan"])


def _best(entries: list[dict[Any, Any]], metric: Metric) -> set[str]:
    """The estimators with the best value as it is printed. One with a gap in its results cannot win."""
    badness = {
        entry["estimator"]: round(metric.badness(entry[metric.column], entry["true_lid"]), metric.decimals)
        for entry in entries
        if _is_whole(entry)
    }
    lowest = min((value for value in badness.values() if not math.isnan(value)), default=None)
    return {estimator for estimator, value in badness.items() if value == lowest}


def _value(entry: dict[Any, Any], metric: Metric) -> str:
    if not entry["ok"]:
        return "failed" if entry["failed"] else "skipped" if entry["skipped"] else "missing"
    shown = _spread(entry[metric.column], entry["std"], metric.decimals) or "n/a"
    return shown if _is_whole(entry) else f"{shown}*"


def _spread(mean: float | None, std: float | None, decimals: int) -> str:
    if mean is None or math.isnan(mean):
        return ""
    style = f"z.{decimals}f" if abs(mean) < 1e6 else ".2e"
    return f"{mean:{style}}" + ("" if std is None or math.isnan(std) else f"±{std:{style}}")


def _notes(entries: list[dict[Any, Any]]) -> Iterator[str]:
    """One note for each estimator and cause, however many datasets it affects."""
    affected: dict[tuple[str, str], list[str]] = {}
    for entry in entries:
        if not entry.get("part") and not _is_whole(entry):
            seeds = sum(entry[status] for status in ("ok", "failed", "skipped", "missing"))
            gaps = [f"{entry[s]} of {seeds} seeds {s}" for s in ("failed", "skipped") if entry[s]]
            gaps += [f"{entry['missing']} of {seeds} seeds missing or outdated"] if entry["missing"] else []
            gaps += [f"{entry['nan']} estimates are NaN"] if entry["nan"] else []
            cause = f"{', '.join(gaps)}. {entry['reasons']}".strip()
            affected.setdefault((entry["estimator"], cause), []).append(entry["dataset"])
    for (estimator, cause), datasets in affected.items():
        yield f"* {estimator} on {', '.join(datasets)}: {cause}"
