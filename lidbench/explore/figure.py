"""The figures of a report and of a profile."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lidbench.explore.findings import Finding, Queried, Scales, groups
from lidbench.explore.panel import sampled_rows
from lidbench.explore.series import Reconstruction
from lidbench.explore.verdict import Verdict, figures
from lidbench.inputs.model import Array, is_sparse
from lidbench.report.plots.labels import fold
from lidbench.report.plots.pointwise import draw_curve, draw_points
from lidbench.report.plots.style import TRUTH, Styles, logarithmic, panels
from lidbench.runner.preview import main_plane

if TYPE_CHECKING:
    from lidbench.explore.report import Report

MOST_DOTS, MOST_GROUPS, MOST_TICKS = 5000, 12, 30
SKETCH = 100  # random directions, which stand for sparse rows in a picture

Drawings = dict[str, Callable[[Axes], None]]
"""What draws each panel, by its title."""


def evidence(report: Report) -> Figure:
    drawings: Drawings = {}
    if report.series:
        drawings |= _of_series(report.series, report.verdict)
    elif report.scales:
        drawings["Dimension against distance"] = partial(_draw_scales, report.scales, report.verdict)
    # Counts that the verdict did not rest on say nothing of single rows.
    sure = [f for f in report.findings if "confidence" not in f.arrays or f.label == report.verdict.source]
    shown = sure or report.findings
    if not report.series:
        drawings |= _of_rows([finding for finding in shown if finding.interval is None], report.queried)
    styles = Styles(finding.label for finding in shown)
    if drifting := [finding for finding in shown if len(finding.drift) > 1]:
        drawings["Drift with the sample's size"] = partial(_draw_drift, drifting, styles)
    for finding in shown:
        if "curve" in finding.arrays and not ("axis_k" in finding.arrays and report.scales):
            style = styles[finding.label]
            drawings[f"{finding.label} against its scale"] = partial(
                draw_curve, arrays=finding.arrays, style=style
            )
    return _draw(drawings or {"Estimates": partial(_draw_distributions, shown)})


def profile_figure(table: pd.DataFrame, curves: dict[str, pd.DataFrame], in_order: bool) -> Figure:
    """Each part's estimate, and its curve in the same colour. Parts `in_order` are joined by a line."""
    table = table[table["rows"] > 0]
    styles = Styles(table["part"])
    colours = (
        _shades(len(table)) if in_order or len(table) > 10 else [styles[p]["color"] for p in table["part"]]
    )

    def estimates(panel: Axes) -> None:
        if in_order:
            panel.plot(table["best"].to_numpy(), range(len(table)), color="0.7", zorder=1)
        panel.hlines(range(len(table)), table["low"], table["high"], colors=colours)
        panel.scatter(table["best"], range(len(table)), c=colours, s=16, zorder=3)
        _name_rows(panel, list(table["part"]))
        panel.set(xlabel="Dimension, with its interval", xlim=(0, 1.05 * table["high"].max()))

    def scales(panel: Axes) -> None:
        for part, colour in zip(table["part"], colours, strict=True):
            if part in curves:
                _draw_band(panel, curves[part], "neighbours", opacity=0.1, color=colour)
        logarithmic(panel, "x")
        panel.set(xlabel="Neighbours", ylabel="Dimension", ylim=(0, None))

    drawings: Drawings = {f"At {table['rows'].max():,} rows each": estimates}
    return _draw(drawings | ({"Dimension against scale": scales} if curves else {}))


def _draw(drawings: Drawings) -> Figure:
    two_across = 2 if len(drawings) > 1 and matplotlib.rcParams["figure.figsize"][0] >= 5 else 1
    figure, axes = panels(list(drawings), columns=two_across)
    for draw, panel in zip(drawings.values(), axes, strict=True):
        draw(panel)
    return figure


def _of_rows(findings: Sequence[Finding], queried: Queried) -> Drawings:
    if not findings:
        return {}
    colouring, data = findings[-1], queried.data
    lid = colouring.arrays["lid"]
    answered = np.flatnonzero(~np.isnan(lid))
    dots = answered[sampled_rows(len(answered), MOST_DOTS)]
    plane = _plane(queried.points[dots]) if data.embedding is None else data.embedding[queried.rows[dots]]
    name = "Main plane" if data.embedding is None else data.embedding_name
    drawings: Drawings = {
        "Distribution over the rows": partial(_draw_distributions, findings),
        f"{name}, coloured by {colouring.label}": partial(
            draw_points, plane=plane, lid=lid[dots], span=lid[dots]
        ),
    }
    if queried.labels is not None:
        column, members = next(iter(data.labels)), groups(queried.labels[dots])
        largest = sorted(members, key=lambda label: -len(members[label]))[:MOST_GROUPS]
        members = {label: rows for label, rows in members.items() if label in largest}
        drawings[f"{name}, coloured by {column}"] = partial(_draw_labels, plane, members)
        drawings[f"{colouring.label} by {column}"] = partial(_draw_groups, lid[dots], members)
    return drawings


def _of_series(series: Reconstruction, verdict: Verdict) -> Drawings:
    vectors, last = series.panel.points, series.scales

    def sums(panel: Axes) -> None:
        for (coordinates, scales), colour in zip(
            series.curves.items(), _shades(len(series.curves)), strict=True
        ):
            share = scales.table["neighbours"] / len(vectors)
            panel.plot(scales.table["distance"], share, color=colour, label=str(coordinates))
        logarithmic(panel, "x")
        panel.set(xlabel="Distance r", ylabel="C(r): the share of pairs within r", yscale="log")
        panel.yaxis.set_major_formatter("{x:g}")
        panel.legend(title="Coordinates", ncols=2)

    def settling(panel: Axes) -> None:
        readings = [(count, s.dimension, s.low, s.high) for count, s in series.curves.items()]
        table = pd.DataFrame(readings, columns=["coordinates", "dimension", "low", "high"])
        _draw_band(panel, table, "coordinates", marker="o")
        panel.set(xlabel="Coordinates", ylabel="Dimension", xticks=table["coordinates"])
        panel.set_ylim(0, 1.2 * table["high"].max())

    def attractor(panel: Axes) -> None:
        shown = vectors[sampled_rows(len(vectors), MOST_DOTS)]
        panel.scatter(shown[:, 0], shown[:, 1], s=1, linewidths=0, rasterized=True)
        panel.set(xlabel="First coordinate", ylabel="Second coordinate")

    return {
        "Dimension against distance": partial(_draw_scales, last, verdict),
        "Correlation sum": sums,
        "Dimension as coordinates are added": settling,
        "Delay embedding": attractor,
    }


def _draw_scales(scales: Scales, verdict: Verdict, panel: Axes) -> None:
    _draw_band(panel, scales.table, "distance", marker="o", label="with 95% interval")
    if scales.span:
        distances = scales.plateau["distance"]
        panel.axvspan(distances.min(), distances.max(), color="0.93", zorder=0)
        middle = np.sqrt(distances.min() * distances.max())
        panel.text(middle, 0.97, "plateau", transform=panel.get_xaxis_transform(), ha="center", va="top")
    if verdict.case not in ("none", "parts"):
        panel.axhline(verdict.best, label=f"best estimate, {figures(verdict.best)}", **TRUTH)
    logarithmic(panel, "x")
    top = 1.25 * max(scales.table["dimension"].max(), verdict.best)
    panel.set(xlabel="Distance", ylabel="Dimension", ylim=(0, top))
    panel.legend()


def _draw_band(panel: Axes, table: pd.DataFrame, along: str, opacity: float = 0.2, **style: Any) -> None:
    (line,) = panel.plot(table[along], table["dimension"], markersize=3, **style)
    panel.fill_between(
        table[along], table["low"], table["high"], color=line.get_color(), alpha=opacity, linewidth=0
    )


def _draw_distributions(findings: Sequence[Finding], panel: Axes) -> None:
    styles = Styles(finding.label for finding in findings)
    for finding in findings:
        lid = finding.arrays["lid"][sampled_rows(len(finding.arrays["lid"]), MOST_DOTS)]
        panel.ecdf(lid[~np.isnan(lid)], color=styles[finding.label]["color"])
    panel.legend(panel.lines, [fold(finding.label, 1.5) for finding in findings])
    low, high = np.nanquantile([finding.arrays["lid"] for finding in findings], [0.002, 0.998])
    panel.set(xlabel="Estimated LID", ylabel="Share of rows at or below", xlim=(low - 0.5, high + 0.5))


def _draw_drift(findings: Sequence[Finding], styles: Styles, panel: Axes) -> None:
    for finding in findings:
        panel.plot(list(finding.drift), list(finding.drift.values()), **styles[finding.label])
    logarithmic(panel, "x")
    panel.legend(panel.lines, [fold(finding.label, 1.5) for finding in findings])
    panel.set(xlabel="Rows fitted", ylabel="Mean LID", ylim=(0, 1.1 * panel.get_ylim()[1]))


def _draw_labels(plane: Array, members: dict[str, Array], panel: Axes) -> None:
    styles = Styles(members)
    panel.scatter(plane[:, 0], plane[:, 1], s=4, color="0.8", linewidths=0, rasterized=True)
    for label, rows in members.items():
        colour = styles[label]["color"]
        panel.scatter(plane[rows, 0], plane[rows, 1], s=6, color=colour, linewidths=0, rasterized=True)
    panel.set_aspect("equal", adjustable="datalim")
    panel.set(xticks=[], yticks=[])


def _draw_groups(lid: Array, members: dict[str, Array], panel: Axes) -> None:
    """Also the key to the colours of `_draw_labels`."""
    styles = Styles(members)
    colours = [styles[label]["color"] for label in members]
    low, median, high = np.transpose([np.quantile(lid[rows], [0.25, 0.5, 0.75]) for rows in members.values()])
    panel.hlines(range(len(members)), low, high, colors=colours)
    panel.scatter(median, range(len(members)), c=colours, s=16, zorder=3)
    _name_rows(panel, list(members))
    panel.set(xlabel="LID: median and quartiles", xlim=(0, None))


def _name_rows(panel: Axes, names: list[str]) -> None:
    every = -(-len(names) // MOST_TICKS)
    short = [name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}" for name in names[::every]]
    panel.set_yticks(range(0, len(names), every), [fold(name, 3) for name in short])
    panel.set_ylim(len(names) - 0.5, -0.5)


def _shades(count: int) -> list[Any]:
    return list(matplotlib.colormaps["viridis"](np.linspace(0, 0.9, count)))


def _plane(points: Any) -> Array:
    if is_sparse(points):
        points = points @ np.random.default_rng(0).standard_normal((points.shape[1], SKETCH), np.float32)
    return main_plane(points)
