"""Estimate the dimension of your own data at every scale, and say how far to trust it."""

import argparse
from dataclasses import asdict

from lidbench.cli.common import (
    add_device_option,
    add_format_option,
    add_look_options,
    add_plugin_option,
    load_registry,
    notice,
)
from lidbench.errors import InputError
from lidbench.explore.api import estimate
from lidbench.inputs.options import Options, add_options
from lidbench.system.files import check_outputs, expand


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="an array, a table, a folder of images, or - for standard input")
    add("--estimators", action="append", metavar="E", help="instead of the default panel")
    add("--to", type=expand, metavar="FILE", help="write each row's estimates to .csv, .parquet or .h5ad")
    add(
        "--plot",
        type=expand,
        metavar="FILE",
        help="draw the evidence in .png, .svg or .pdf, or report in .html",
    )
    add("--query", metavar="FILE", help="estimate at these points instead")
    add(
        "--sample", type=int, metavar="N", help="estimate at N random rows; all rows stay as their neighbours"
    )
    add(
        "--search",
        choices=["exact", "approximate"],
        help="default: exact, unless that takes over two minutes",
    )
    add("--delay", type=int, metavar="N", help="with --series, the delay in rows; default: automatic")
    add_options(parser)
    add_look_options(parser)
    add_device_option(parser)
    add_format_option(parser)
    add_plugin_option(parser)


def main(arguments: argparse.Namespace) -> int:
    _check_outputs(arguments)
    report = estimate(
        arguments.file,
        arguments.estimators,
        query=arguments.query,
        sample=arguments.sample,
        search=arguments.search,
        delay=arguments.delay,
        device=arguments.device,
        plugins=load_registry(arguments),
        notify=notice,
        **asdict(Options.from_arguments(arguments)),
    )
    print(report.render(arguments.format), flush=True)
    if arguments.format != "table":
        notice("\n".join(report.conclusions))
    for path in filter(None, [arguments.to, arguments.plot]):
        report.save(path, arguments.width, arguments.style)
        notice(f"Wrote {path}")
    return int(bool(report.refused))


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Refuse before the work what would be refused after it."""
    from lidbench.explore.report import PLOT_FORMATS, ROW_FORMATS
    from lidbench.explore.rows import require_cells

    check_outputs([arguments.to, arguments.plot], [arguments.file, arguments.query, *arguments.plugin])
    for path, formats in ((arguments.to, ROW_FORMATS), (arguments.plot, PLOT_FORMATS)):
        if path and path.suffix.lower() not in formats:
            raise InputError(f"{path} must end in {', '.join(formats[:-1])} or {formats[-1]}.")
    if arguments.to and arguments.to.suffix.lower() == ".h5ad":
        require_cells(arguments.query or arguments.file)
