"""Rank estimators on the same datasets, with bootstrap intervals and ties."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lidbench.errors import InputError
from lidbench.report import bootstrap, tunings
from lidbench.report.absences import includes_another, never_run
from lidbench.report.choice import Choice
from lidbench.report.field import Field, on_samples
from lidbench.report.metrics import METRICS, Metric
from lidbench.report.penalties import Errors, penalised
from lidbench.report.standings import Board, Standing

_BIAS = Metric("absolute_bias", "Absolute error of the mean")
_CHANGES = {
    "change": Metric("change_miss", "Share of the change missed or invented", percent=True),
    "mean-change": Metric("mean_change_miss", "Share of the change missed or invented", percent=True),
}
_BOARDS = {
    "relative_mae": {"per-point": METRICS["relative-mae"], "whole-dataset": METRICS["mean-error"]},
    "mae": {"per-point": METRICS["mae"], "whole-dataset": _BIAS},
    "rounded_mae": {
        "per-point": METRICS["rounded-mae"],
        "whole-dataset": Metric("rounded_mean_error", "Error of the mean after rounding"),
    },
    "exact": {
        "per-point": METRICS["exact"],
        "whole-dataset": replace(METRICS["exact"], column="exact_mean", title="Share of exact means"),
    },
    "mean_error": {"whole-dataset": METRICS["mean-error"]},
    "bias": {"whole-dataset": _BIAS},
    "concordance": {"per-point": METRICS["concordance"]},
    "change": _CHANGES,
}
"""For each metric that can be asked for, its boards and what each of them ranks by."""


@dataclass(frozen=True)
class Section:
    """Some of a field's datasets, which get boards of their own. That of all datasets has no name."""

    name: str
    title: str
    field: Field
    suites: Sequence[str] = ()

    def suites_on(self, board: Board) -> list[str]:
        """Those of its `suites` that have a dataset on this board."""
        return [name for name in self.suites if board.field.datasets.keys() & self.field.suites[name]]

    def heading(self, board: Board) -> str:
        return f"{self.title}: {', '.join(self.suites_on(board))}" if self.suites else self.title


def boards(field: Field, metric: Metric | None = None) -> list[Board]:
    """Every board that the results allow. By default they rank the relative error, and known changes."""
    if found := list(_boards(field, _kinds(metric))):
        return found
    if metric is not None and metric.column == "change":
        raise InputError(
            "No stored dataset changes the LID of another by a known amount. Try --suite paired."
        )
    if field.scores["true_lid"].isna().all():
        raise InputError("No stored dataset has a true LID, so there is nothing to rank. Try --suite table1.")
    raise InputError("None of these results has a value of that metric. Choose another with --metric.")


def boards_by_section(sections: Iterable[Section], metric: Metric | None) -> list[tuple[Section, Board]]:
    """A suite may have no board of that metric. It is an error only if all datasets together have none."""
    return [
        (section, board)
        for section in sections
        for board in (
            _boards(section.field, _kinds(metric)) if section.name else boards(section.field, metric)
        )
    ]


def main_board(field: Field, metric: Metric | None = None) -> Board:
    """The one board that holds every estimator: the per-point one if all are pointwise."""
    kinds = _kinds(metric)
    if not all(info.pointwise for info in field.estimators.values()):
        kinds = {name: kinds[name] for name in ("whole-dataset", "mean-change") if name in kinds} or kinds
    return next(_boards(field, kinds), None) or boards(field, metric)[0]


def sections(field: Field, by_suite: bool = False) -> list[Section]:
    """The suites that nothing was tuned on, if others were; then all datasets; then perhaps each suite."""
    suites = {name: kept for name, labels in field.suites.items() if (kept := field.datasets.keys() & labels)}
    tuned_suites = {suite for label in field.estimators for suite in field.tuned_on(label)}
    tuned = {label for name in tuned_suites for label in suites.get(name, ())}
    untuned = {name: labels for name, labels in suites.items() if not labels & tuned}
    unseen = [label for label in field.datasets if any(label in labels for labels in untuned.values())]

    def narrowed(choice: Choice) -> Field:
        """It keeps every estimator, so that a board can name those that were never run there."""
        return replace(field.select(choice), estimators=field.estimators)

    found = [Section("", "All datasets", field)]
    if tuned and unseen:
        title = "Suites that no estimator here was tuned on"
        found.insert(0, Section("untuned", title, narrowed(Choice(datasets=unseen)), list(untuned)))
    for name, labels in suites.items() if by_suite else ():
        only_gathers_others = labels == field.datasets.keys() and includes_another(name, suites)
        if not only_gathers_others:
            found.append(Section(name, f"Suite {name}", narrowed(Choice(suites=[name]))))
    return found


def _kinds(metric: Metric | None) -> dict[str, Metric]:
    if metric is None:
        return _BOARDS["relative_mae"] | _CHANGES
    if metric.column not in _BOARDS:
        raise InputError(
            f"{metric.title} is no error, so it cannot order a board. Try --metric relative-mae."
        )
    return _BOARDS[metric.column]


def _boards(field: Field, kinds: dict[str, Metric]) -> Iterator[Board]:
    scores = field.scores[field.scores["part"] == ""]
    pointwise = [label for label, info in field.estimators.items() if info.pointwise]
    for name, metric in kinds.items():
        if (measured := field.samples.dropna(subset=f"worst_{metric.column}")).empty:
            continue
        eligible = pointwise if name in ("per-point", "change") else list(field.estimators)
        rows = scores[scores["estimator"].isin(eligible) & on_samples(scores, measured)]
        absent = never_run(eligible, rows, field.suites)
        rows = rows[~rows["estimator"].isin(absent)]
        if errors := penalised(field, rows, metric.column):
            counted = rows["estimator"].isin(errors.values.columns)
            left_out = {
                label: f"they were never run on {', '.join(suites)}"
                for label, suites in absent.items()
                if label not in field.oracles  # which exist only where there is a truth
            }
            left_out |= dict.fromkeys(rows.loc[~counted, "estimator"], "their summaries lack this measure")
            own = field.with_scores(rows[counted])
            draws = _draws(errors, own)
            yield Board(name, metric, own, errors, draws, _entrants(errors, draws, own), left_out)


def _draws(errors: Errors, field: Field) -> pd.DataFrame:
    """Each estimator's error in each resample. There is none where all resamples would be the same."""
    families = {label: info.family or info.name for label, info in field.datasets.items()}
    # The changes of one dataset stay together, since they only make sense together.
    if len(set(families.values())) == 1 and not errors.of_changes:
        families = {label: label for label in families}
    samples = errors.values.index
    if len({(families[dataset], seed) for dataset, seed in samples}) == 1:
        return errors.values.iloc[:0]
    columns = np.column_stack([errors.values, errors.weights, errors.decisive])
    totals = bootstrap.totals(columns, samples.get_level_values("dataset"), families)
    values, weights = np.hsplit(totals[totals[:, -1] > 0, :-1], 2)
    return pd.DataFrame(values / weights, columns=errors.values.columns)


def _entrants(errors: Errors, draws: pd.DataFrame, field: Field) -> list[Standing]:
    by_dataset = field.scores.groupby(["estimator", "dataset"])[["seconds", "coverage"]].mean()
    flags = field.scores.groupby("estimator")[["other_hardware", "rerun_failed"]].any()
    low, high = bootstrap.interval(draws)
    answered = errors.answered.groupby("dataset").mean().mean()
    measured = pd.DataFrame({"error": errors.overall(), "low": low, "high": high, "answered": answered})
    flags["fewer_seeds"] = errors.has_fewer_seeds()
    numbers: Any = measured.join([by_dataset.groupby("estimator").mean(), flags]).to_dict("index")
    return [
        Standing(
            estimator=label,
            uses_truth=label in field.oracles,
            scale_from=info.scale_from,
            tuned_on=", ".join(field.tuned_on(label)),
            tuning=tunings.describe(field, label),
            source=field.sources.get(label, ""),
            **numbers[label],
        )
        for label, info in field.estimators.items()
    ]
