"""Test whether one estimator is better than others, dataset by dataset."""

import argparse

from lidbench.cli import stored
from lidbench.cli.common import add_format_option
from lidbench.registry.revisions import installed
from lidbench.registry.selector import labels
from lidbench.report.formats import render


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="an estimator's label")
    parser.add_argument("second", metavar="B", help="its rivals, such as mle,ess:k=20, or all")
    stored.add_store_options(parser)
    stored.add_rival_options(parser)
    stored.add_ranking_option(parser)
    add_format_option(parser)


def main(arguments: argparse.Namespace) -> int:
    from lidbench.report.comparison import compare

    field, names = stored.request(arguments).unnamed_field(installed)
    firsts, seconds = (labels(text) or [] for text in (arguments.first, arguments.second))
    records, tables = compare(field, firsts, seconds, stored.metric(arguments), names)
    print(render(arguments.format, records, *tables))
    return 0
