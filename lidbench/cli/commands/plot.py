"""Draw a figure of stored results."""

import argparse

from lidbench.cli import stored
from lidbench.cli.common import add_look_options, figure_path, notice
from lidbench.registry.revisions import installed
from lidbench.report.plots import KINDS
from lidbench.system.files import check_outputs


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("kind", choices=KINDS, metavar="KIND", help="; ".join(map(": ".join, KINDS.items())))
    stored.add_store_options(parser)
    stored.add_rival_options(parser)
    add("--to", type=figure_path, required=True, metavar="FILE", help="a .png, .svg or .pdf file")
    stored.add_metric_option(parser, None, "what scaling, pareto, heatmap and cd show")
    add(
        "--against",
        default="dim",
        metavar="X",
        help="the x axis of scaling: dim, ambient, n, or any setting of the datasets or estimators",
    )
    add(
        "--board",
        metavar="NAME",
        help="whose errors to draw: per-point, whole-dataset, change or mean-change "
        "(default: the board that holds every estimator)",
    )
    add("--by-suite", action="store_true", help="give the heatmap a row for each suite")
    add_look_options(parser)


def main(arguments: argparse.Namespace) -> int:
    from lidbench.report.plots.drawing import Drawing
    from lidbench.report.plots.theme import write

    request = stored.request(arguments)
    check_outputs([arguments.to], [*request.inputs, arguments.style])
    options = {name: getattr(arguments, name) for name in ("against", "board", "by_suite", "width", "style")}
    write(Drawing(arguments.kind, stored.metric(arguments), **options).draw(request, installed), arguments.to)
    notice(f"Wrote {arguments.to}")
    return 0
