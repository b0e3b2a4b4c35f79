"""`lidbench.plot`. It imports what it needs, so that `import lidbench` stays quick."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from lidbench.errors import unknown
from lidbench.registry.selector import labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(
    kind: str,
    store: str | Path = "results",
    *,
    estimators: str | Iterable[str] | None = None,
    datasets: str | Iterable[str] | None = None,
    suite: str | Iterable[str] | None = None,
    seeds: int | str | Iterable[int] | None = None,
    rename: Mapping[str, str] | None = None,
    with_published: bool = False,
    with_files: str | Path | Iterable[str | Path] = (),
    oracles: str | Iterable[str] = (),
    metric: str | None = None,
    against: str = "dim",
    board: str | None = None,
    by_suite: bool = False,
    width: float | str | None = None,
    style: str | Path | None = None,
) -> Figure:
    """The matplotlib figure that `lidbench plot` would write. Its notices come as warnings.

    The arguments are the command's, with `with_files` for `--with`. The figure keeps its style, so that its
    `savefig` embeds no Type 3 font.
    """
    from lidbench.registry.revisions import installed
    from lidbench.registry.seeds import parse_seeds
    from lidbench.report.choice import Choice
    from lidbench.report.metrics import METRICS
    from lidbench.report.plots.drawing import Drawing
    from lidbench.report.request import Request

    name = metric and metric.lower().replace("_", "-")
    if name and name not in METRICS:
        raise unknown("metric", name, METRICS)
    notices: list[str] = []
    suites = [suite] if isinstance(suite, str) else list(suite or ())
    request = Request(
        store,
        Choice(labels(estimators), labels(datasets), suites, None if seeds is None else parse_seeds(seeds)),
        with_published=with_published,
        with_files=[with_files] if isinstance(with_files, str | Path) else list(with_files),
        rename=[f"{old}={new}" for old, new in (rename or {}).items()],
        oracles=[oracles] if isinstance(oracles, str) else list(oracles),
        notify=notices.append,
    )
    drawing = Drawing(kind, METRICS[name] if name else None, against, board, by_suite, width, style)
    figure = drawing.draw(request, installed)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return figure
