"""An estimate, an error or a cost against a setting of the datasets or of the estimators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lidbench.errors import InputError
from lidbench.report.choice import Choice, some
from lidbench.report.field import Field
from lidbench.report.metrics import METRICS, Metric
from lidbench.report.plots import sweeps
from lidbench.report.plots.curves import RATIO, curves, dots
from lidbench.report.plots.errors import by_dataset, choose_board, dataset_metric, is_ranked
from lidbench.report.plots.style import Styles
from lidbench.report.plots.theme import theme
from lidbench.report.results import Results
from lidbench.report.rivals import Notify

MOST_FAMILIES = 4  # of datasets with the same sweep that get a panel each; more are averaged
MOST_LEVELS = 3  # of estimators without the swept setting that are drawn for comparison


@dataclass(frozen=True)
class Scaling:
    """With no metric: estimate over truth for single datasets, and the leaderboard's error for their mean."""

    setting: str
    order: Sequence[str]
    notify: Notify
    metric: Metric | None = None
    board: str | None = None

    def draw(self, field: Field) -> Figure:
        if not (field.scores["status"] == "ok").any():
            raise InputError("No cell has finished, so there is nothing to draw.")
        if sweeps.is_of_datasets(field, self.setting):
            return self._against_datasets(field)
        return self._against_estimators(field)

    def _against_datasets(self, field: Field) -> Figure:
        setting, metric, notify, styles = self.setting, self.metric, self.notify, Styles(self.order)
        places = sweeps.among_datasets(field, setting)
        if not places["swept"].any():
            places = places.sort_values("x", kind="stable")
            titles = [_with_value(str(label), setting, x) for label, x in places["x"].items()]
            rows = _placed(field, "dataset", places.assign(panel=titles, x=0))
            return dots(*_over_seeds(rows.assign(series=rows["estimator"]), metric, notify), styles)
        if not places["swept"].all():
            notify(f"Left out, since {setting} is not swept there: {some(places.index[~places['swept']])}.")
        places = places[places["swept"]]
        grids = places.groupby("family")["x"].agg(frozenset)
        if len(grids) > MOST_FAMILIES and grids.nunique() == 1 and _can_average(field, metric):
            errors, metric = self._errors(field.select(Choice(datasets=list(places.index))))
            means = errors.groupby(places["x"], sort=False).mean().rename_axis(index="x", columns="series")
            summary = means.melt(ignore_index=False, value_name="y").reset_index()
            return _mean_curves(summary, len(grids), setting, metric, styles)
        rows = _placed(field, "dataset", places.assign(panel=places["family"]))
        return curves(*_over_seeds(rows.assign(series=rows["estimator"]), metric, notify), setting, styles)

    def _against_estimators(self, field: Field) -> Figure:
        setting, metric, notify = self.setting, self.metric, self.notify
        places = sweeps.among_estimators(field, setting)
        if not places["swept"].any():
            raise InputError(
                f"No estimator was run with two values of {setting}. Sweep it, as in NAME:{setting}=5+10."
            )
        swept = places["swept"]
        places = places.assign(series=places["family"].where(swept, places.index), x=places["x"].where(swept))
        styles = Styles(places.loc[swept, "series"])  # the curves take the clearest colours, and solid lines
        asked = field.scores.loc[field.scores["estimator"].isin(places.index[swept]), "dataset"].unique()
        field = field.select(Choice(datasets=list(asked)))
        if len(asked) == 1 or not _can_average(field, metric):
            rows = _placed(field, "estimator", _with_few_levels(places, notify))
            return curves(*_over_seeds(rows.assign(panel=rows["dataset"]), metric, notify), setting, styles)
        errors, metric = self._errors(field)
        summary = places.join(errors.mean().rename("y"), how="inner")
        best_first = summary.sort_values("y", ascending=not metric.higher_is_better)
        summary = summary[summary.index.isin(_with_few_levels(best_first, notify).index)]
        return _mean_curves(summary, len(errors), setting, metric, styles)

    def _errors(self, field: Field) -> tuple[pd.DataFrame, Metric]:
        """Datasets by estimators: the errors that the leaderboard averages, or else the measured costs."""
        if self.metric and not is_ranked(self.metric):
            return by_dataset(field, self.metric), self.metric
        board = choose_board(field, self.metric, self.board, self.notify)
        return board.errors, dataset_metric(board)


def of_run(results: Results, setting: str, order: Sequence[str]) -> Figure:
    """The curve of a run's sweep. The run's table has already told of any gaps."""
    with theme():
        return Scaling(setting, order, notify=lambda _: None).draw(Field.of(results))


def _with_value(label: str, setting: str, value: Any) -> str:
    if pd.isna(value) or f":{setting}=" in label:
        return label
    return f"{label} ({setting}={f'{value:.6g}' if isinstance(value, float) else value})"


def _with_few_levels(places: pd.DataFrame, notify: Notify) -> pd.DataFrame:
    """The swept estimators, and the first few of the others."""
    surplus = places.index[~places["swept"]][MOST_LEVELS:]
    if len(surplus):
        notify(f"Only {MOST_LEVELS} estimators are drawn for comparison. Left out: {some(surplus)}.")
    return places.drop(surplus)


def _placed(field: Field, column: str, places: pd.DataFrame) -> pd.DataFrame:
    """The scores of the labels that have a place, in the order of the places."""
    return places.rename_axis(column).reset_index().merge(field.scores, on=column)


def _over_seeds(rows: pd.DataFrame, metric: Metric | None, notify: Notify) -> tuple[pd.DataFrame, Metric]:
    """Each value's mean and range over the seeds, as `report` has it."""
    if metric is None:
        finished = rows[rows["status"] == "ok"]
        metric = RATIO if (finished["true_lid"] > 0).all() else METRICS["estimate"]
    rows = rows.assign(ratio=rows["mean"] / rows["true_lid"])
    if rows[metric.column].isna().all():
        raise InputError(f"No finished cell has a value for {metric.title.lower()}.")
    has_values = rows.groupby("estimator")[metric.column].transform("count") > 0
    if not has_values.all():
        notify(
            f"Left out, since they have no such value: {some(rows.loc[~has_values, 'estimator'].unique())}."
        )
    rows = rows[has_values]
    if len(gaps := rows.loc[(rows["status"] != "ok") | (rows["nan"] > 0), "estimator"].unique()):
        notify(f"Drawn from the answers that there are, since some are missing: {some(gaps)}.")
    columns = {"y": (metric.column, "mean"), "low": (metric.column, "min"), "high": (metric.column, "max")}
    if metric.is_estimate:
        columns["truth"] = (metric.truth, "mean")
    summary = rows.groupby(["panel", "series", "x"], sort=False, dropna=False).agg(**columns)
    return summary.reset_index(), metric


def _can_average(field: Field, metric: Metric | None) -> bool:
    return bool(field.scores["true_lid"].notna().any()) if metric is None else not metric.is_estimate


def _mean_curves(summary: pd.DataFrame, count: int, setting: str, metric: Metric, styles: Styles) -> Figure:
    summary = summary.assign(panel=f"Mean of {count} datasets", low=summary["y"], high=summary["y"])
    return curves(summary, metric, setting, styles)
