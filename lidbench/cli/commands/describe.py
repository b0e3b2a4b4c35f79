"""Show what an estimator, a dataset or a suite is, and its parameters."""

import argparse
import inspect

from lidbench.cli.common import add_plugin_option, load_registry
from lidbench.contracts import Entry, EstimatorEntry
from lidbench.errors import unknown
from lidbench.registry import parameters
from lidbench.registry.component import DATASET_SETTINGS, ESTIMATOR_SETTINGS, load_target
from lidbench.registry.suite import Suite


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a name that `lidbench list` shows")
    add_plugin_option(parser)


def main(arguments: argparse.Namespace) -> int:
    registry = load_registry(arguments)
    name = arguments.name.partition(":")[0]
    pages = [
        _entry_page(catalogue[name].value, f"{catalogue.kind} from {catalogue[name].origin}")
        for catalogue in (registry.estimators, registry.datasets)
        if name in catalogue
    ]
    if name in registry.suites:
        pages.append(_suite_page(Suite.read(registry.suites[name].value)))
    if not pages:
        raise unknown(
            "name", name, [*registry.estimators.claims, *registry.datasets.claims, *registry.suites.claims]
        )
    print("\n\n".join(pages))
    return 0


def settings(entry: Entry) -> dict[str, str]:
    """Each parameter's default, as a selector would write it."""
    target = load_target(entry)
    values = dict.fromkeys(parameters.accepted(target), "(required)") | parameters.defaults(target)
    return {
        key: str(value).lower() if isinstance(value, bool | None) else str(value)
        for key, value in (values | dict(entry.parameters)).items()
    }


def source(entry: Entry) -> str:
    """Where a method or a dataset comes from."""
    is_own = isinstance(entry, EstimatorEntry) and entry.in_house
    return ", after ".join(filter(None, ["This project" * is_own, entry.citation]))


def _entry_page(entry: Entry, origin: str) -> str:
    defaults = "".join(f"\n  {key}={value}" for key, value in settings(entry).items())
    common = ESTIMATOR_SETTINGS if isinstance(entry, EstimatorEntry) else DATASET_SETTINGS
    others = ", ".join(key for key in common if key not in settings(entry))
    parts = [
        f"{', '.join([entry.name, *entry.aliases])} ({origin})\n{entry.summary}".strip(),
        inspect.getdoc(load_target(entry)),
        source(entry) and f"Source: {source(entry)}",
        defaults and f"Parameters:{defaults}",
        others and f"Like any other, it also takes: {others}.",
    ]
    return "\n\n".join(filter(None, parts))


def _suite_page(suite: Suite) -> str:
    facts = {
        "Estimators": ", ".join(suite.estimators),
        "Seeds": suite.seeds,
        "Includes": ", ".join(suite.include),
        "Sealed": suite.sealed and "nothing may be tuned on it",
    }
    lines = [f"{suite.name} (suite)", suite.description, "", *(f"{k}: {v}" for k, v in facts.items() if v)]
    return "\n".join([*lines, *["Datasets:"] * bool(suite.datasets), *(f"  {one}" for one in suite.datasets)])
