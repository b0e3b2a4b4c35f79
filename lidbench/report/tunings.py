"""How each estimator's defaults or settings were chosen, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lidbench.report.choice import grouped, seeds_in_words
from lidbench.report.field import Field

Tuning = Mapping[str, Any]


def describe(field: Field, label: str) -> str:
    """How a tuning chose the settings in this label, or "" if none did."""
    tuning = field.tuned.get(label)
    return _budget(tuning) + _data(tuning) if tuning else ""


def notes(field: Field, labels: Sequence[str]) -> Iterator[str]:
    """One note for all of these estimators that were tuned on the same data."""
    defaults = ((label, ", ".join(field.estimators[label].tuned_on)) for label in labels)
    for suites, names in grouped(defaults):
        yield f"Defaults tuned on other seeds of {suites}, with no set budget: {names}."
    scored, chosen = set(field.scores["seed"].unique()), []
    for label in labels:
        if tuning := field.tuned.get(label):
            warning = ", which this board scores too" if scored.intersection(tuning.get("seeds", ())) else ""
            chosen.append((f"{label} is {_budget(tuning)}", f"Tuned{_data(tuning)}{warning}"))
    for data, choices in grouped(chosen):
        yield f"{data}: {choices}."


def _budget(tuning: Tuning) -> str:
    sweep = f" ({tuning['sweep']})" if tuning.get("sweep") else ""
    return f"the best of {tuning.get('tried', 'the')} settings{sweep}"


def _data(tuning: Tuning) -> str:
    suites = f" on {', '.join(tuning['suites'])}" if tuning.get("suites") else ""
    return suites + (f", {seeds_in_words(tuning['seeds'])}" if tuning.get("seeds") else "")
