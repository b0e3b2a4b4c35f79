"""Figures of the estimates at single points. Those of a store use each pair's lowest finished seed."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from lidbench.errors import InputError
from lidbench.report.plots.labels import fold, without_paths
from lidbench.report.plots.style import TRUTH, Styles, line_height, logarithmic, panels
from lidbench.report.plots.theme import ThemedFigure, page_width
from lidbench.report.results import Results
from lidbench.store import Arrays, Cell, Store

Array = NDArray[Any]

AXIS_TITLES = {"axis_delta": "δ", "axis_sigma": "σ", "axis_k": "Neighbours k"}
MOST_CLASSES = 20
MOST_LEVELS = 5  # of true LID, each of which gets a curve of its own
MOST_GALLERIES = 8
GALLERY_COLUMNS = 10
LEGEND_BESIDE: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "labelspacing": 0.2}
NARROWEST_MAP, NARROWEST_IMAGE = 0.7, 0.35  # inches


def draw_points(panel: Axes, plane: Array, lid: Array, span: Array) -> None:
    """Points in a plane, coloured by LID on a scale that covers most of `span`."""
    dots = _scatter(panel, plane, lid, _colours(span, np.empty(0)), size=6)
    panel.figure.colorbar(dots, ax=panel, label="Estimated LID", format="%g")


def draw_curve(
    panel: Axes, arrays: Arrays, style: dict[str, Any], which: slice | Array = slice(None)
) -> None:
    """The median and the middle half of the points' curves of LID against scale."""
    axis = next(name for name in arrays if name.startswith("axis_"))
    curves = arrays["curve"][which]
    reached = ~np.isnan(curves).all(axis=0)
    low, median, high = np.nanquantile(curves[:, reached], [0.25, 0.5, 0.75], axis=0)
    panel.plot(arrays[axis][reached], median, markersize=3, **style)
    panel.fill_between(arrays[axis][reached], low, high, color=style["color"], alpha=0.2, linewidth=0)
    logarithmic(panel, "x")
    name = AXIS_TITLES.get(axis, axis.removeprefix("axis_"))
    panel.set(xlabel=fold(name), ylabel="LID: median and quartiles")


def points(results: Results, store: Store) -> Figure:
    """A row for each dataset: its truth, then each estimator's answers, all on one colour scale."""
    shown, names = _with_previews(results, store, "plane"), without_paths(results.datasets)
    maps: dict[tuple[str, str | None], tuple[Array, Array]] = {}  # the estimator None is the truth
    for cell, plane in shown:
        if "truth" in cell.arrays:
            maps.setdefault((cell.dataset.label, None), (plane, cell.arrays["truth"]))
        maps[cell.dataset.label, cell.estimator.label] = plane, cell.arrays["lid"]
    rows = list(dict.fromkeys(dataset for dataset, _ in maps))
    columns = sorted(dict.fromkeys(name for _, name in maps), key=lambda name: name is not None)
    slots = [(row, column) for row in rows for column in columns]
    across = min(len(columns), int(page_width() / NARROWEST_MAP))
    if across == len(columns):
        titles = [(column or "Truth") if row == rows[0] else "" for row, column in slots]
    else:
        across, slots = math.ceil(across / 1.5), [slot for slot in slots if slot in maps]
        titles = [f"{column or 'Truth'}\non {names[row]}" for row, column in slots]
    figure, axes = panels(titles, aspect=0.95, columns=across)
    side = page_width() / across
    truths = [lid for (_, name), (_, lid) in maps.items() if name is None]
    colours = _colours(np.concatenate([lid for _, lid in maps.values()]), np.concatenate([[], *truths]))
    for panel, slot in zip(axes, slots, strict=True):
        panel.set(xticks=[], yticks=[], frame_on=False)
        if slot in maps:
            dots = _scatter(panel, *maps[slot], colours, size=min(2.5 * side**2, 10))
        if across == len(columns) and slot[1] == columns[0]:
            panel.set_ylabel(fold(names[slot[0]], side))
    figure.set_figheight(figure.get_figheight() + 4 * line_height())
    bar = figure.colorbar(dots, ax=axes, location="bottom", shrink=0.7, aspect=40, pad=0.02, format="%g")
    bar.set_label("LID")
    return figure


def curves(results: Results, styles: Styles) -> Figure:
    cells = [cell for cell in _first_seeds(results) if "curve" in cell.arrays]
    if not cells:
        raise InputError("No stored estimator gave a curve. `plot scaling --against` draws a swept setting.")
    figure, axes = panels(_titles(cells))
    for panel, cell in zip(axes, cells, strict=True):
        truth = cell.arrays.get("truth", np.empty(0))
        levels = np.unique(truth)
        parts = [truth == level for level in levels] if 1 < len(levels) <= MOST_LEVELS else [slice(None)]
        for part in parts:
            draw_curve(panel, cell.arrays, styles[cell.estimator.label], part)
        for level in levels if len(levels) <= MOST_LEVELS else []:
            panel.axhline(level, **TRUTH)
    return figure


def ecdf(results: Results) -> Figure:
    import seaborn as sns  # slow to load, and the other kinds do without it

    cells = [cell for cell in _first_seeds(results) if "labels" in cell.arrays]
    if not cells:
        raise InputError("No stored dataset has labels. `lidbench describe NAME` says which have parts.")
    figure, axes = panels(_titles(cells), aspect=0.65, columns=min(len(cells), max(int(page_width() / 3), 1)))
    for panel, cell in zip(axes, cells, strict=True):
        answered = ~np.isnan(cell.arrays["lid"])
        lid, labels = cell.arrays["lid"][answered], cell.arrays["labels"][answered]
        classes, counts = np.unique(labels, return_counts=True)
        classes = np.sort(classes[np.argsort(-counts, kind="stable")[:MOST_CLASSES]])
        styles = Styles(map(str, classes))
        classes = classes[np.argsort([np.median(lid[labels == name]) for name in classes])]
        for name in classes:
            sns.ecdfplot(x=lid[labels == name], ax=panel, **styles[str(name)] | {"marker": ""})
        names = [fold(str(name)[:24]) for name in classes]
        panel.legend(panel.lines, names, ncols=max(math.ceil(len(names) / 12), 1), **LEGEND_BESIDE)
        panel.set(xlabel="Estimated LID", ylabel="Share of the class")
    return figure


def gallery(results: Results, store: Store) -> Figure:
    shown = _with_previews(results, store, "images")
    if len(shown) > MOST_GALLERIES:
        raise InputError(f"That would be {len(shown)} galleries. Choose with --estimators and --datasets.")
    columns = min(GALLERY_COLUMNS, int(page_width() / NARROWEST_IMAGE))
    row_height = (page_width() - 0.3) / columns + 1.4 * line_height()
    figure = ThemedFigure((3 * row_height + 2 * line_height()) * len(shown))
    parts, titles = figure.subfigures(len(shown), squeeze=False)[:, 0], _titles([cell for cell, _ in shown])
    for (cell, images), part, title in zip(shown, parts, titles, strict=True):
        lid = cell.arrays["lid"]
        order = np.argsort(lid)[: np.count_nonzero(~np.isnan(lid))]
        count = min(columns, len(order))
        starts = {"low": 0, "middle": (len(order) - count) // 2, "high": len(order) - count}
        part.suptitle(fold(title.replace("\n", " "), page_width()))
        for row, (name, start) in zip(part.subplots(3, count, squeeze=False), starts.items(), strict=True):
            row[0].set_ylabel(name)
            for panel, index in zip(row, order[start : start + count], strict=True):
                panel.imshow(images[index].squeeze(), cmap="gray", vmin=0, vmax=255)
                panel.set(xticks=[], yticks=[], frame_on=False)
                panel.set_title(f"{lid[index]:.{0 if lid[index] >= 20 else 1}f}", size="small", y=1, pad=2)
    return figure


def _colours(lid: Array, truth: Array) -> Normalize:
    """A scale for every truth and all but the wildest estimates, logarithmic if it spans decades."""
    low, high = np.nanquantile(lid, [0.01, 0.99])
    low, high = truth.min(initial=low), truth.max(initial=high)
    if high > 30 * max(low, 1):
        return SymLogNorm(1, vmin=low, vmax=high)
    return Normalize(low, max(high, low + 0.1))


def _scatter(panel: Axes, plane: Array, lid: Array, colours: Normalize, size: float) -> PathCollection:
    dots = panel.scatter(plane[:, 0], plane[:, 1], c=lid, s=size, linewidths=0, norm=colours, rasterized=True)
    panel.set_aspect("equal", adjustable="datalim")
    panel.set(xticks=[], yticks=[])
    return dots


def _first_seeds(results: Results) -> list[Cell]:
    first: dict[tuple[str, str], Cell] = {}
    for cell in results.cells:
        if cell.status == "ok" and not np.isnan(cell.arrays["lid"]).all():
            first.setdefault((cell.estimator.label, cell.dataset.label), cell)
    return list(first.values())


def _with_previews(results: Results, store: Store, name: str) -> list[tuple[Cell, Array]]:
    previews = [(cell, store.preview(cell.sample) or {}) for cell in _first_seeds(results)]
    shown = [(cell, preview[name]) for cell, preview in previews if name in preview]
    if not shown:
        raise InputError(
            f"The store holds no {'images' if name == 'images' else 'points'} with estimates to draw."
        )
    return shown


def _titles(cells: list[Cell]) -> list[str]:
    names = without_paths(cell.dataset.label for cell in cells)
    return [f"{cell.estimator.label}\non {names[cell.dataset.label]}" for cell in cells]
