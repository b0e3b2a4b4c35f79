"""Every estimator on every dataset, as a table of colours."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray

from lidbench.report.metrics import Metric
from lidbench.report.plots.labels import fold, font_size, plain, text_width, without_paths
from lidbench.report.plots.shades import Shades
from lidbench.report.plots.style import tick_text
from lidbench.report.plots.theme import ThemedFigure, page_width

SMALLEST_TEXT = 5  # points; what journals allow
NAMES_SHARE = 0.36  # the most of the width that the rows' names take
MARGIN = 0.15  # inches
MOST_NAMES = 240  # of rows; beyond that, only some are named
MOST_NUMBERS = 1000  # a larger heat map shows colours alone


@dataclass(frozen=True)
class Layout:
    """How a table fits the page's width. Lengths are in inches, and `size` is the font's.

    Attributes:
        columns: How many fit across. The rest go on in another block below.
        every: One in this many rows is named.
        edges: Of the rows, each as tall as its name.
        pitch: The width of a column.
    """

    columns: int
    size: float
    every: int
    names: list[str]
    headings: list[str]
    edges: NDArray[np.float64]
    pitch: float

    @classmethod
    def of(cls, values: pd.DataFrame) -> Self:
        room = _room(values.index)
        blocks = math.ceil(values.shape[1] / room)
        columns = math.ceil(values.shape[1] / blocks)
        size = np.clip(SMALLEST_TEXT * room / columns / 1.2, SMALLEST_TEXT, font_size("ytick.labelsize"))
        every = math.ceil(len(values) * blocks / MOST_NAMES)
        names = [*without_paths(values.index).values()][::every]
        names = [fold(name, NAMES_SHARE * page_width(), size) for name in names]
        pitch = (page_width() - text_width(names, size) - MARGIN) / columns
        has_two_lines = pitch * 72 > 2.2 * size
        headings = [
            fold(name, 1.5 if has_two_lines else 3, size) for name in without_paths(values.columns).values()
        ]
        lines = np.repeat([name.count("\n") + 1 for name in names], every)[: len(values)]
        heights = (1.1 * lines + (0.6 if len(values) < 40 else 0.15)) * size / 72 / every
        return cls(columns, size, every, names, headings, np.append(0, np.cumsum(heights)), pitch)

    @property
    def middles(self) -> NDArray[np.float64]:
        return (self.edges[1:] + self.edges[:-1]) / 2


def heatmap(values: pd.DataFrame, metric: Metric) -> Figure:
    """Datasets go down the page, where their long names fit, unless there are far more estimators."""
    if values.shape[1] > max(_room(values.index), 2 * len(values)):
        values = values.T
    layout, table = Layout.of(values), values.to_numpy(float)
    shades, starts = Shades.of(table, metric), range(0, values.shape[1], layout.columns)
    colours = ListedColormap(shades.colours).with_extremes(bad="0.85")
    norm = BoundaryNorm(shades.bounds, len(shades.colours), extend="both")
    longest = text_width(layout.headings, layout.size)
    upright, height = longest > 0.9 * layout.pitch, layout.edges[-1]
    figure = ThemedFigure(len(starts) * (height + (longest if upright else 0.2) + MARGIN) + 0.55)
    *axes, key = figure.subplots(len(starts) + 1, height_ratios=[height] * len(starts) + [0.08])
    for panel, start in zip(axes, starts, strict=True):
        chosen = slice(start, start + layout.columns)
        block, headings = table[:, chosen], layout.headings[chosen]
        sides, rules = (
            np.arange(len(headings) + 1),
            {"edgecolors": "white", "linewidth": 0.3 * (layout.every == 1)},
        )
        panel.pcolormesh(sides, layout.edges, block, cmap=colours, norm=norm, **rules)
        panel.set(xlim=(0, layout.columns), ylim=(height, 0), frame_on=False)
        panel.set_xticks(sides[1:] - 0.5, headings, rotation=90 * upright)
        panel.set_yticks(layout.middles[:: layout.every], layout.names, linespacing=1)
        panel.tick_params(length=0, pad=2, labelsize=layout.size, labeltop=True, labelbottom=False)
        panel.grid(False)
        rows, columns = np.nonzero(np.isnan(block))
        cross = layout.size / 2.5 / layout.every
        panel.plot(
            columns + 0.5, layout.middles[rows], "x", color="0.35", markersize=cross, markeredgewidth=0.5
        )
        if layout.every == 1 and table.size <= MOST_NUMBERS:
            _write_numbers(panel, block, layout, shades, metric.percent)
    bar = figure.colorbar(
        ScalarMappable(norm, colours), key, orientation="horizontal", extendrect=True, extendfrac="auto"
    )
    size = min(font_size("xtick.labelsize"), layout.size + 1)
    bar.set_ticks(
        shades.bounds,
        labels=[tick_text(100 * bound if metric.percent else bound) for bound in shades.bounds],
        size=size,
    )
    gaps = plain("× no result") if np.isnan(table).any() else ""
    title = fold(metric.title + " (%)" * metric.percent, 0.6 * page_width(), size)
    bar.set_label(f"{title}\n{gaps}".strip(), size=size)
    return figure


def _room(labels: pd.Index) -> int:
    """How many columns fit beside the names of these rows."""
    names = min(1.2 * text_width(map(fold, labels), SMALLEST_TEXT), NAMES_SHARE * page_width())
    return int((page_width() - names - MARGIN) * 72 / SMALLEST_TEXT)


def _write_numbers(
    panel: Axes, block: NDArray[np.float64], layout: Layout, shades: Shades, percent: bool
) -> None:
    """Each value in its cell, unless the text would be too small to read."""
    texts = {place: _number(value, percent) for place, value in np.ndenumerate(block)}
    widest = text_width(texts.values(), layout.size)
    size = layout.size * min(0.88 * layout.pitch / max(widest, 0.01), 1)
    if size < SMALLEST_TEXT:
        return
    inks, middles = np.array(shades.inks)[shades.step(block)], layout.middles.tolist()
    for (row, column), text in texts.items():
        number = panel.text(column + 0.5, middles[row], text, size=size, color=inks[row, column])
        number.set(ha="center", va="center_baseline", in_layout=False)


def _number(value: float, percent: bool) -> str:
    """In as few characters as tell it from its neighbours."""
    number = 100 * value if percent else value
    if abs(number) >= 999.5:
        return "" if abs(number) >= 1e6 else f"{number / 1000:.0f}k"
    decimals = 0 if abs(number) >= 9.95 else 1 if percent or abs(number) >= 0.995 else 2
    return "" if np.isnan(number) else f"{number:z.{decimals}f}"
