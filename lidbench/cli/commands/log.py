"""Print what stored cells printed, with the traceback of one that failed."""

import argparse

from lidbench.errors import InputError
from lidbench.registry.seeds import parse_seeds
from lidbench.registry.selector import labels
from lidbench.report.choice import Choice


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("estimator", metavar="ESTIMATOR", help="its label, or a name for all of its labels")
    add("dataset", metavar="DATASET", help="likewise")
    add("store", nargs="?", default="results", metavar="DIR", help="default: results")
    add("--seeds", metavar="N|A-B", help="only these (default: all)")


def main(arguments: argparse.Namespace) -> int:
    from lidbench.store import Store

    # The last attempt counts, even where it failed and tables still show an earlier success.
    if not (last := Store(arguments.store).last_attempts()):
        raise InputError(f"There are no results in {arguments.store}.")
    choice = Choice(labels(arguments.estimator), labels(arguments.dataset))
    estimators, datasets = choice.among({slot[0] for slot in last}, {slot[1] for slot in last}, {})
    seeds = parse_seeds(arguments.seeds) if arguments.seeds else None
    alike: dict[tuple[str, str, str, str], list[int]] = {}
    for (estimator, dataset, seed), cell in sorted(last.items()):
        if estimator in estimators and dataset in datasets and (seeds is None or seed in seeds):
            ending = f"{cell.status}. {cell.reason}".strip()
            alike.setdefault((estimator, dataset, ending, cell.log.rstrip()), []).append(seed)
    if not alike:
        raise InputError(f"The store holds no such cell of {arguments.estimator} on {arguments.dataset}.")
    for (estimator, dataset, ending, log), numbers in alike.items():
        which = f"seed{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
        print(f"== {estimator} on {dataset}, {which}: {ending}", log or "(It printed nothing.)", sep="\n")
    return 0
