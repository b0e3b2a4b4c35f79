"""Decide which of a store's cells are current, and which planned cells are still missing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Self

from lidbench.errors import InputError
from lidbench.report.choice import Choice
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
        strays = [cell for cell in cells if (cell.estimator.label, cell.estimator.version) not in known]
        events += [(cell.created, [cell.estimator], []) for cell in strays]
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
            is_latest = cell.estimator.version == estimators[cell.estimator.label].version
            if is_latest and samples.is_current(cell):
                slots[_slot(cell)] = cell
        return cls(estimators, datasets, slots, runs)

    @property
    def cells(self) -> list[Cell]:
        """The current cells: by estimator, then dataset, then seed."""
        return [cell for _, cell in self.ordered() if cell]

    def ordered(self) -> list[tuple[Slot, Cell | None]]:
        estimators = {label: place for place, label in enumerate(self.estimators)}
        datasets = {label: place for place, label in enumerate(self.datasets)}
        order = sorted(self.slots, key=lambda slot: (estimators[slot[0]], datasets[slot[1]], slot[2]))
        return [(slot, self.slots[slot]) for slot in order]

    @property
    def suites(self) -> dict[str, list[str]]:
        """The datasets of each suite that was run."""
        return {run.suite: [dataset.label for dataset in run.datasets] for run in self.runs if run.suite}

    def select(self, choice: Choice) -> Self:
        chosen = choice.among(self.estimators, self.datasets, self.suites)
        estimators = {label: self.estimators[label] for label in chosen[0]}
        datasets = {label: self.datasets[label] for label in chosen[1]}
        slots = {s: cell for s, cell in self.slots.items() if s[0] in estimators and s[1] in datasets}
        if self.slots and not slots:
            raise InputError("The store holds no cell of those estimators on those datasets.")
        return replace(self, estimators=estimators, datasets=datasets, slots=slots)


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
