"""Curves of an estimate, an error or a cost against a parameter, with a band over seeds."""

import re

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from lidbench.errors import InputError
from lidbench.report.metrics import Metric
from lidbench.report.plots.style import Styles, logarithmic, panels, themed
from lidbench.report.results import Results
from lidbench.report.scores import score

AXIS_TITLES = {"dim": "True dimension", "ambient": "Ambient dimension", "n": "Points", "noise": "Noise"}
# Good estimators lie on one line, where filled markers would hide each other.
HOLLOW = {"markerfacecolor": "none", "markeredgecolor": "auto", "markersize": 8, "markeredgewidth": 1.2}


@themed
def scaling(results: Results, against: str, metric: Metric, styles: Styles) -> Figure:
    """One panel for each family of datasets that differ in `against`, which may be an estimator's setting."""
    data = _arrange(results, against).dropna(subset=["x", metric.column])
    if data.empty:
        raise InputError(f"No finished cell has both {against} and {metric.title.lower()} to draw.")
    figure, axes = panels(list(data["panel"].unique()))
    for panel, (_, rows) in zip(axes, data.groupby("panel", sort=False), strict=True):
        for name, curve in rows.groupby("series", sort=False):
            style = styles[str(name)] | HOLLOW
            sns.lineplot(curve, x="x", y=metric.column, errorbar=("pi", 100), ax=panel, **style)
        truth = rows.groupby("x")["true_lid"].mean()
        if metric.column == "mean":
            panel.plot(truth.index, truth, color="0.2", linewidth=1, linestyle=(0, (1, 2)), zorder=1)
        if rows["x"].min() > 0:
            logarithmic(panel, "x")
        spans_decades = metric.column == "seconds" or (against, metric.column) == ("dim", "mean")
        if spans_decades and rows[metric.column].min() > 0:
            logarithmic(panel, "y")
        hint = " (dotted: truth)" if metric.column == "mean" and truth.notna().any() else ""
        panel.set(xlabel=AXIS_TITLES.get(against, against), ylabel=metric.title + hint)
    styles.legend(figure, data["series"].unique(), **HOLLOW)
    return figure


def _arrange(results: Results, against: str) -> pd.DataFrame:
    """The scores, with each one's place on the x axis, its curve and its panel."""
    data = score(results)
    data = data[data["status"] == "ok"]

    def without(labels: pd.Series) -> pd.Series:
        return labels.str.replace(f":{re.escape(against)}=[^:]*", "", regex=True)

    of_datasets = {label: info.settings.get(against) for label, info in results.datasets.items()}
    if against not in AXIS_TITLES and not any(value is not None for value in of_datasets.values()):
        settings = {label: info.settings.get(against) for label, info in results.estimators.items()}
        x = pd.to_numeric(data["estimator"].map(settings), errors="coerce")
        return data.assign(x=x, series=without(data["estimator"]), panel=data["dataset"])
    measured = {
        "dim": data.groupby("dataset")["true_lid"].transform("mean"),
        "ambient": data["ambient"],
        "n": data["n"],
    }
    x = measured.get(against, pd.to_numeric(data["dataset"].map(of_datasets), errors="coerce"))
    family = without(data["dataset"])
    swept = x.groupby(family).transform("nunique") > 1
    data = data.assign(x=x, series=data["estimator"], panel=family.where(swept, ""))
    return data[swept] if swept.any() else data
