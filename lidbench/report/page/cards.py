"""What the page says of each suite, estimator and dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lidbench.report.choice import some, spans
from lidbench.report.field import Field


@dataclass(frozen=True)
class Card:
    """A fact that is empty is left out."""

    name: str
    summary: str
    facts: dict[str, str]


def estimators(field: Field) -> list[Card]:
    return [
        Card(
            label,
            info.summary,
            {
                "Family": info.family,
                "Answers": "at each point" if info.pointwise else "once for a whole dataset",
                "Source": info.citation or ("lidbench" if info.in_house else "none given"),
                "Settings": _settings(info.settings),
                "Tuned on": ", ".join(field.tuned_on(label)),
                "Scale from": info.scale_from,
                "Results from": field.sources.get(label, ""),
            },
        )
        for label, info in field.estimators.items()
    ]


def datasets(field: Field) -> list[Card]:
    groups = field.scores.groupby("dataset")
    means, seeds = (
        groups[["true_lid", "true_change", "n", "ambient"]].mean().to_dict("index"),
        groups["seed"].unique(),
    )
    return [
        Card(
            label,
            info.summary,
            {
                "True LID": _number(means[label]["true_lid"], "{:.4g}, as the mean over the points asked")
                or "unknown",
                "True change": _number(means[label]["true_change"], "{:+.3g}"),
                "Changed from": info.base,
                "Points": _number(means[label]["n"], "{:,.0f}"),
                "Coordinates": _number(means[label]["ambient"], "{:,.0f}"),
                "Seeds": spans(seeds[label].tolist()),
                "Source": info.citation or "none given",
                "Settings": _settings(info.settings),
                "Suites": ", ".join(name for name, labels in field.suites.items() if label in labels),
            },
        )
        for label, info in field.datasets.items()
    ]


def suites(field: Field) -> list[Card]:
    cards = []
    for name, labels in field.suites.items():
        if own := [label for label in labels if label in field.datasets]:
            truths = field.scores[field.scores["dataset"].isin(own)].groupby("dataset")["true_lid"].mean()
            ends = dict.fromkeys(_number(end, "{:.4g}") for end in (truths.min(), truths.max()))
            sources = dict.fromkeys(field.datasets[label].citation for label in own)
            facts = {
                "Datasets": str(len(own)),
                "True LID": " to ".join(ends),
                "Sources": "; ".join(filter(None, sources)),
                "Tuned on it": some(label for label in field.estimators if name in field.tuned_on(label))
                or "none",
            }
            cards.append(Card(name, field.descriptions.get(name, ""), facts))
    return cards


def _settings(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items() if value is not None)


def _number(value: float, form: str) -> str:
    return "" if pd.isna(value) else form.format(value)
