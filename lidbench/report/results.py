"""Decide which of a store's cells are current, and which planned cells are still missing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from lidbench.errors import InputError, unknown
from lidbench.store import Cell, DatasetInfo, EstimatorInfo, Run, Store

Slot = tuple[str, str, int]
"""An estimator's label, a dataset's label and a seed."""


@dataclass(frozen=True)
class Results:
    """At most one cell for each slot. A slot that was asked for and has no current cell holds None."""

    estimators: dict[str, EstimatorInfo]
    datasets: dict[str, DatasetInfo]
    slots: dict[Slot, Cell | None]
    runs: list[Run]

    @classmethod
    def of_run(cls, run: Run, cells: Iterable[Cell]) -> Self:
        slots: dict[Slot, Cell | None] = {_slot(cell): cell for cell in cells}
        return cls({e.label: e for e in run.estimators}, {d.label: d for d in run.datasets}, slots, [run])

    @classmethod
    def load(cls, store: Store, only: Collection[str] | None = None) -> Self:
        """Read a store, with `only` the named arrays. The latest code and data asked for are current."""
        runs, cells = store.runs(), store.cells(only)
        estimators: dict[str, EstimatorInfo] = {}
        datasets: dict[str, DatasetInfo] = {}
        # A cell that no run accounts for was copied here alone, and stands for its own run.
        known = {(info.label, info.version) for run in runs for info in run.estimators}
        events = [(run.created, run.estimators, run.datasets) for run in runs]
        events += [
            (c.created, [c.estimator], [])
            for c in cells
            if (c.estimator.label, c.estimator.version) not in known
        ]
        for _, asked, drawn in sorted(events, key=lambda event: event[0]):
            estimators.update((info.label, info) for info in asked)
            datasets.update((info.label, info) for info in drawn)
        slots: dict[Slot, Cell | None] = {
            (estimator.label, dataset.label, seed): None
            for run in runs
            for estimator in run.estimators
            for dataset in run.datasets
            for seed in run.seeds
        }
        samples = _Samples(runs)
        for cell in sorted(cells, key=lambda cell: (cell.status != "failed", cell.created)):
            datasets.setdefault(cell.dataset.label, cell.dataset)
            slots.setdefault(_slot(cell), None)
            if cell.estimator.version == estimators[cell.estimator.label].version and samples.is_current(
                cell
            ):
                slots[_slot(cell)] = cell
        return cls(estimators, datasets, slots, runs)

    @property
    def cells(self) -> list[Cell]:
        """The current cells: by estimator, then dataset, then seed."""
        return [cell for _, cell in self.ordered() if cell]

    def ordered(self) -> list[tuple[Slot, Cell | None]]:
        estimators, datasets = (
            {label: i for i, label in enumerate(d)} for d in (self.estimators, self.datasets)
        )
        return sorted(
            self.slots.items(), key=lambda item: (estimators[item[0][0]], datasets[item[0][1]], item[0][2])
        )

    @property
    def suites(self) -> dict[str, list[str]]:
        """The datasets of each suite that was run."""
        return {run.suite: [dataset.label for dataset in run.datasets] for run in self.runs if run.suite}

    def select(self, estimators: Iterable[str] | None = None, datasets: Iterable[str] | None = None) -> Self:
        """Keep the given labels. A bare name that is no label itself keeps every label with that name."""
        kept_estimators = {
            label: self.estimators[label] for label in match(estimators, self.estimators, "estimator")
        }
        kept_datasets = {label: self.datasets[label] for label in match(datasets, self.datasets, "dataset")}
        slots = {
            s: cell for s, cell in self.slots.items() if s[0] in kept_estimators and s[1] in kept_datasets
        }
        if self.slots and not slots:
            raise InputError("The store holds no cell of those estimators on those datasets.")
        return replace(self, estimators=kept_estimators, datasets=kept_datasets, slots=slots)


def match(wanted: Iterable[str] | None, labels: Collection[str], kind: str) -> list[str]:
    """The labels that the user means."""
    found = []
    for word in labels if wanted is None else wanted:
        matching = (
            [word] if word in labels else [label for label in labels if label.partition(":")[0] == word]
        )
        if not matching:
            raise unknown(f"stored {kind}", word, labels)
        found += matching
    return found


class _Samples:
    """The samples drawn since each dataset last changed.

    Machines are judged apart, because one seed can give samples that differ by rounding on two of them.
    """

    def __init__(self, runs: list[Run]) -> None:
        self.current: dict[tuple[str, str], dict[str, str]] = {}
        self.changed: dict[tuple[str, str], float] = {}
        for run in runs:
            for label, digests in run.samples.items():
                before = self.current.setdefault((label, run.hardware), {})
                if any(before.get(seed, digest) != digest for seed, digest in digests.items()):
                    before.clear()
                    self.changed[label, run.hardware] = run.created
                before.update(digests)

    def is_current(self, cell: Cell) -> bool:
        key = (cell.dataset.label, cell.drawn_on)
        drawn = self.current.get(key, {}).get(str(cell.seed))
        return cell.sample == drawn or cell.created >= self.changed.get(key, 0)


def _slot(cell: Cell) -> Slot:
    return cell.estimator.label, cell.dataset.label, cell.seed
