"""Error against time, with the estimators that no other beats at both."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from lidbench.errors import InputError
from lidbench.report.plots.labels import fold, font_size, without_paths
from lidbench.report.plots.placement import name_points
from lidbench.report.plots.style import fit_axis, panels
from lidbench.report.plots.theme import page_width
from lidbench.report.standings import Board

NAMES_PER_SQUARE_INCH = 3  # how crowded the figure may be before it grows taller
MOST_NAMES = 80  # beyond these, the points with the largest errors go unnamed


def pareto(board: Board, own: Collection[str] = ()) -> Figure:
    """A board's errors and times. The estimators in `own` stand out in a second colour."""
    points = board.standings.assign(in_front=on_front(board)).dropna(subset=["seconds", "error"])
    if points.empty:
        raise InputError("No estimator has finished a cell, so there is no time to draw.")
    in_front, is_own = points["in_front"], points["estimator"].isin(own)
    figure, (panel,) = panels([""])
    needed = min(len(points), MOST_NAMES) / NAMES_PER_SQUARE_INCH / (page_width() - 0.5)
    figure.set_figheight(max(figure.get_figheight(), needed + 0.4))
    front = points[in_front].sort_values("seconds")
    panel.step(front["seconds"], front["error"], where="post", color="C0", alpha=0.35, zorder=1)
    colours = pd.Series(np.select([is_own, in_front], ["C1", "C0"], "0.45"), points.index)
    faces = colours.where(~points["uses_truth"], "white")
    panel.scatter(points["seconds"], points["error"], s=14, c=faces, edgecolors=list(colours), linewidths=0.7)
    panel.margins(0.1)
    fit_axis(panel, "x", points["seconds"])
    fit_axis(panel, "y", points["error"], board.metric.percent)
    panel.set(xlabel="Seconds per sample", ylabel=fold(board.metric.title))

    named = points.loc[(in_front | is_own).sort_values(ascending=False, kind="stable").index[:MOST_NAMES]]
    timed_elsewhere = named["other_hardware"] & mixes_hardware(board)
    marks = np.char.add(np.where(named["answered"] < 1, "*", ""), np.where(timed_elsewhere, "+", ""))
    names = without_paths(named["estimator"]).values()
    texts = [
        fold(name + mark, 1.2, font_size("legend.fontsize")) for name, mark in zip(names, marks, strict=True)
    ]
    fonts = [{"weight": "bold", "color": colours[i]} if in_front[i] or is_own[i] else {} for i in named.index]
    name_points(panel, named[["seconds", "error"]].to_numpy(float), texts, fonts)
    return figure


def mixes_hardware(board: Board) -> bool:
    """Whether only some of its times are from other hardware, so that a mark tells them apart."""
    return len({line.other_hardware for line in board.lines}) > 1


def on_front(board: Board) -> NDArray[np.bool_]:
    """For each of the standings, whether no other is both as fast and as good. Oracles do not compete."""
    sign = -1 if board.metric.higher_is_better else 1
    costs = np.array([(line.seconds, sign * line.error) for line in board.lines])
    competes = ~np.isnan(costs).any(axis=1) & [not line.uses_truth for line in board.lines]
    rivals = costs[competes, None]
    beaten = ((rivals <= costs).all(axis=2) & (rivals < costs).any(axis=2)).any(axis=0)
    return np.asarray(competes & ~beaten)
