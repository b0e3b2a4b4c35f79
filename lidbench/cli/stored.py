"""What the commands that read a store share: their options, and the request that those make."""

from __future__ import annotations

import argparse
from collections.abc import Collection
from typing import TYPE_CHECKING

from lidbench.cli.common import add_format_option, notice
from lidbench.registry.revisions import installed
from lidbench.registry.seeds import parse_seeds
from lidbench.registry.selector import labels
from lidbench.report.choice import Choice
from lidbench.report.metrics import METRICS, RANKABLE, Metric

if TYPE_CHECKING:
    from lidbench.report.field import Field
    from lidbench.report.request import Request
    from lidbench.report.results import Results
    from lidbench.store import Store


def add_store_options(parser: argparse.ArgumentParser, rename: bool = True) -> None:
    add = parser.add_argument
    add("store", nargs="?", default="results", metavar="DIR", help="default: results")
    add("--estimators", action="append", metavar="E", help="show only these")
    add("--datasets", action="append", metavar="D", help="show only these")
    add("--suite", action="append", metavar="NAME", help="show only its datasets; may be repeated")
    add(
        "--seeds",
        metavar="N|A-B",
        help="show only seeds 0 to N-1, or A to B (default: all but those of tuning)",
    )
    if rename:
        add("--rename", action="append", metavar="OLD=NEW", help="show a label as another; may be repeated")


def add_rival_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--with-published", action="store_true", help="add the results that ship with lidbench")
    add(
        "--with",
        dest="with_files",
        action="append",
        metavar="FILE.json",
        help="add another person's summaries; may be repeated",
    )
    add(
        "--oracle",
        action="append",
        metavar="NAME:SETTING",
        help="fold a sweep into its best setting on each dataset, which uses the truth and is not ranked",
    )


def add_metric_option(
    parser: argparse.ArgumentParser, default: str | None, purpose: str, choices: Collection[str] = METRICS
) -> None:
    parser.add_argument(
        "--metric",
        type=lambda name: name.lower().replace("_", "-"),
        choices=choices,
        default=default,
        metavar="M",
        help=f"{purpose}: {', '.join(choices)}",
    )


def add_ranking_option(parser: argparse.ArgumentParser) -> None:
    add_metric_option(parser, None, "the error, by default the relative one", RANKABLE)


def add_table_options(parser: argparse.ArgumentParser, rivals: bool = False) -> None:
    add = parser.add_argument
    add_format_option(parser)
    add_metric_option(parser, "estimate", "what the table shows")
    add("--by-part", action="store_true", help="add a row for each labelled part of a dataset")
    add("--transpose", action="store_true", help="give each estimator a row, and each dataset a column")
    if rivals:
        add_rival_options(parser)
    else:
        add("--with-published", action="store_true", help="add the figures that a suite quotes from a paper")


def choice(arguments: argparse.Namespace) -> Choice:
    seeds = None if arguments.seeds is None else frozenset(parse_seeds(arguments.seeds))
    return Choice(labels(arguments.estimators), labels(arguments.datasets), arguments.suite or (), seeds)


def metric(arguments: argparse.Namespace) -> Metric | None:
    return METRICS[arguments.metric] if arguments.metric else None


def request(arguments: argparse.Namespace) -> Request:
    from lidbench.report.request import Request

    given = vars(arguments)
    return Request(
        arguments.store,
        choice(arguments),
        with_published=given.get("with_published", False),
        with_files=given.get("with_files") or (),
        rename=given.get("rename") or (),
        oracles=given.get("oracle") or (),
        notify=notice,
    )


def field(arguments: argparse.Namespace, ranked: bool = True) -> Field:
    return request(arguments).field(installed, ranked)


def report_damage(store: Store, consequence: str) -> None:
    for path in dict.fromkeys(store.damaged):
        notice(f"{path} is damaged. {consequence}")


def print_table(results: Results, arguments: argparse.Namespace) -> None:
    """Print the table of a run that has just ended."""
    from lidbench.report import printing
    from lidbench.report.field import Field

    found = Field.of(results, arguments.by_part, details=True)
    layout = {"quote": arguments.with_published, "transpose": arguments.transpose}
    print(printing.report(found, METRICS[arguments.metric], arguments.format, notice, **layout))
