"""Compare the dimension of several arrays, files or groups, at one sample size."""

import argparse
from dataclasses import asdict

from lidbench.cli.common import (
    add_device_option,
    add_format_option,
    add_look_options,
    add_plugin_option,
    figure_path,
    load_registry,
    notice,
)
from lidbench.explore.api import profile
from lidbench.inputs.options import Options, add_options
from lidbench.report.formats import render


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="each array of a file or stack is a part, as is each file")
    add("--by", metavar="COLUMN", help="make a part of each value of this column")
    add("--estimators", metavar="E", help="one estimator to compare by; default: counts, or the scale curve")
    add("--sample", type=int, metavar="N", help="the rows to read each part at; default: the smallest part's")
    add(
        "--neighbours",
        type=int,
        metavar="K",
        help="compare the curves from K neighbours; default: the finest",
    )
    add("--plot", type=figure_path, metavar="FILE", help="draw the parts in a .png, .svg or .pdf file")
    add_options(parser)
    add_look_options(parser)
    add_device_option(parser)
    add_format_option(parser)
    add_plugin_option(parser)


def main(arguments: argparse.Namespace) -> int:
    from lidbench.explore.tables import profile_table

    records = profile(
        arguments.files,
        arguments.estimators,
        by=arguments.by,
        sample=arguments.sample,
        neighbours=arguments.neighbours,
        plot=arguments.plot,
        width=arguments.width,
        style=arguments.style,
        device=arguments.device,
        plugins=load_registry(arguments),
        notify=notice,
        **asdict(Options.from_arguments(arguments)),
    )
    flat = records.assign(higher_than=records["higher_than"].str.join("; "))
    print(render(arguments.format, flat if arguments.format == "csv" else records, profile_table(records)))
    if arguments.plot:
        notice(f"Wrote {arguments.plot}")
    return 0
