"""From a request for results to the figure of one kind."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from lidbench.errors import InputError, unknown
from lidbench.report.field import Field
from lidbench.report.metrics import METRICS, Metric
from lidbench.report.plots import KINDS, errors, pointwise
from lidbench.report.plots.heatmap import heatmap
from lidbench.report.plots.pareto import mixes_hardware, pareto
from lidbench.report.plots.scaling import Scaling
from lidbench.report.plots.style import Styles
from lidbench.report.plots.theme import theme
from lidbench.report.request import Request
from lidbench.report.rivals import Notify, Revisions
from lidbench.store import Store

OF_POINTS = ("points", "curve", "ecdf", "gallery")
SIGNED = (METRICS["bias"], METRICS["change"])  # a heat map shows their sign, which a board drops


@dataclass(frozen=True)
class Drawing:
    """The options of `lidbench plot` that say how to draw."""

    kind: str
    metric: Metric | None = None
    against: str = "dim"
    board: str | None = None
    by_suite: bool = False
    width: float | str | None = None
    style: str | Path | None = None

    def draw(self, request: Request, installed: Callable[[], Revisions]) -> Figure:
        if self.kind not in KINDS:
            raise unknown("kind of figure", self.kind, KINDS)
        if self.by_suite and not (self.kind == "heatmap" and errors.is_ranked(self.metric)):
            raise InputError("--by-suite needs a heatmap of errors. --suite draws one suite in any figure.")
        with theme(self.width, self.style):
            if self.kind in OF_POINTS:
                return self._of_points(request)
            field = request.field(installed, ranked=self.kind != "scaling")
            if self.kind == "scaling":
                return Scaling(self.against, field.order, request.notify, self.metric, self.board).draw(field)
            draw = {"heatmap": self._heatmap, "pareto": self._pareto, "cd": self._cd}[self.kind]
            return draw(field, request.notify)

    def _of_points(self, request: Request) -> Figure:
        if request.with_published or request.with_files:
            raise InputError(
                f"`plot {self.kind}` draws single points, which other people's summaries do not hold. "
                "Run those estimators yourself, or draw scaling, pareto, heatmap or cd."
            )
        results = request.results()
        if self.kind == "curve":
            return pointwise.curves(results, Styles(results.order))
        if self.kind == "ecdf":
            return pointwise.ecdf(results)
        return (pointwise.points if self.kind == "points" else pointwise.gallery)(
            results, Store(request.store)
        )

    def _heatmap(self, field: Field, notify: Notify) -> Figure:
        metric = self.metric
        if metric and not self.by_suite and (metric in SIGNED or not errors.is_ranked(metric)):
            return heatmap(errors.by_dataset(field, metric), metric)
        board = errors.choose_board(field, metric, self.board, notify)
        if self.by_suite:
            return heatmap(errors.suite_table(field, board.name, metric), board.metric)
        return heatmap(errors.board_table(board), errors.dataset_metric(board))

    def _pareto(self, field: Field, notify: Notify) -> Figure:
        board = errors.choose_board(field, self.metric, self.board, notify)
        if mixes_hardware(board):
            notify("+ marks a time from other hardware.")
        elif board.lines[0].other_hardware:
            notify("All times are from other hardware.")
        return pareto(board, own=field.estimators.keys() - field.sources if field.sources else ())

    def _cd(self, field: Field, notify: Notify) -> Figure:
        # Imported here, since the statistics take a second to load.
        from lidbench.report.plots.cd import diagram
        from lidbench.report.significance import LEVEL, critical_difference

        board = errors.choose_board(field, self.metric, self.board, notify)
        test = critical_difference(board)
        if test.p_value >= LEVEL:
            notify(f"Friedman's test finds no difference (p = {test.p_value:.2g}) in rank.")
        return diagram(test, board.metric)
