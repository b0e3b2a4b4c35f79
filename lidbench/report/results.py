"""Decide which of a store's cells are current, and which planned cells are still missing."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Self

from lidbench.errors import InputError
from lidbench.report.choice import Choice
from lidbench.report.samples import History
from lidbench.store import TUNING_SEEDS, Cell, DatasetInfo, EstimatorInfo, Run, Store

Slot = tuple[str, str, int]
"""An estimator's label, a dataset's label and a seed."""


@dataclass(frozen=True)
class Results:
    """At most one cell for each slot. A slot that was asked for and has no current cell holds None.

    Attributes:
        failed_reruns: The failure that came after a slot's finished cell, where there is one.
        order: Every estimator's label before any was chosen, so that each keeps its style across figures.
    """

    estimators: dict[str, EstimatorInfo]
    datasets: dict[str, DatasetInfo]
    slots: dict[Slot, Cell | None]
    runs: list[Run]
    failed_reruns: dict[Slot, Cell] = field(default_factory=dict)
    order: list[str] = field(default_factory=list)

    @classmethod
    def of_run(cls, run: Run, cells: Iterable[Cell]) -> Self:
        return cls.of_runs([run], cells)

    @classmethod
    def of_runs(cls, runs: list[Run], cells: Iterable[Cell]) -> Self:
        """The results of runs that have just ended."""
        slots: dict[Slot, Cell | None] = {_slot(cell): cell for cell in cells}
        estimators = {info.label: info for run in runs for info in run.estimators}
        datasets = {info.label: info for run in runs for info in run.datasets}
        return cls(estimators, datasets, slots, runs, {}, [*estimators])

    @classmethod
    def load(cls, store: Store, only: Collection[str] | None = None, flat: bool = False) -> Self:
        """Read `only` the named or `flat` arrays. The latest code and data asked for are current."""
        runs, cells = store.runs(), store.cells(only, flat)
        estimators: dict[str, EstimatorInfo] = {}
        datasets: dict[str, DatasetInfo] = {}
        # A cell that no run accounts for was copied here alone, and stands for its own run.
        known = {(info.label, info.version) for run in runs for info in run.estimators}
        events = [(run.created, run.estimators, run.datasets) for run in runs]
        strays = [cell for cell in cells if (cell.estimator.label, cell.estimator.version) not in known]
        events += [(cell.created, [cell.estimator], []) for cell in strays]
        for _, asked, drawn in sorted(events, key=lambda event: event[0]):
            estimators.update((info.label, _upgraded(info)) for info in asked)
            datasets.update((info.label, info) for info in drawn)
        slots: dict[Slot, Cell | None] = dict.fromkeys(_asked(runs))
        failed_reruns: dict[Slot, Cell] = {}
        history = History(runs)
        for cell in sorted(cells, key=lambda cell: (cell.status != "failed", cell.created)):
            datasets.setdefault(cell.dataset.label, cell.dataset)
            before = slots.setdefault(slot := _slot(cell), None)
            is_latest = cell.estimator.version == estimators[cell.estimator.label].version
            if is_latest and history.is_current(cell):
                slots[slot] = cell
                failure = before if before and before.status == "failed" else failed_reruns.pop(slot, None)
                if failure and failure.created > cell.created:
                    failed_reruns[slot] = failure
        return cls(estimators, datasets, slots, runs, failed_reruns, [*estimators])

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
        """The datasets of each suite that was run, by itself or as part of another."""
        suites = {}
        for run in self.runs:
            suites.update({run.suite: [info.label for info in run.datasets]} if run.suite else {})
            suites.update({name: list(suite["datasets"]) for name, suite in run.suites.items()})
        return suites

    def without_tuning(self) -> Self:
        """Leave out what only `lidbench tune` asked for, and runs on tuning seeds if there are others."""
        runs = [run for run in self.runs if not run.tuning]
        runs = [run for run in runs if min(run.seeds, default=0) < TUNING_SEEDS] or runs
        if len(runs) == len(self.runs):
            return self
        hidden = set(_asked(self.runs)).difference(_asked(runs))
        return self._keep([slot for slot in self.slots if slot not in hidden])

    def select(self, choice: Choice) -> Self:
        chosen = choice.among(self.estimators, self.datasets, self.suites)
        seeds = choice.among_seeds(seed for _, _, seed in self.slots)
        estimators = {label: self.estimators[label] for label in chosen[0]}
        datasets = {label: self.datasets[label] for label in chosen[1]}
        slots = [s for s in self.slots if s[0] in estimators and s[1] in datasets and s[2] in seeds]
        if self.slots and not slots:
            raise InputError("The store holds no cell of those estimators on those datasets and seeds.")
        return replace(self, estimators=estimators, datasets=datasets)._keep(slots)

    def renamed(self, names: Mapping[str, str]) -> Self:
        """The same results under other labels."""

        def new(label: str) -> str:
            return names.get(label, label)

        estimators = {new(label): replace(info, label=new(label)) for label, info in self.estimators.items()}
        datasets = {
            new(label): replace(info, label=new(label), base=new(info.base))
            for label, info in self.datasets.items()
        }
        slots = {
            (new(e), new(d), seed): cell
            and replace(cell, estimator=estimators[new(e)], dataset=datasets[new(d)])
            for (e, d, seed), cell in self.slots.items()
        }
        failed = {(new(e), new(d), seed): cell for (e, d, seed), cell in self.failed_reruns.items()}
        return type(self)(estimators, datasets, slots, self.runs, failed, [*map(new, self.order)])

    def _keep(self, slots: list[Slot]) -> Self:
        estimators, datasets = {slot[0] for slot in slots}, {slot[1] for slot in slots}
        return replace(
            self,
            estimators={label: info for label, info in self.estimators.items() if label in estimators},
            datasets={label: info for label, info in self.datasets.items() if label in datasets},
            slots={slot: self.slots[slot] for slot in slots},
        )


def _upgraded(info: EstimatorInfo) -> EstimatorInfo:
    """Results of version 0.2.0 mark lidbench's own estimators by their citation alone."""
    return replace(info, citation="", in_house=True) if info.citation == "This project" else info


def _asked(runs: Iterable[Run]) -> Iterable[Slot]:
    for run in runs:
        yield from product([e.label for e in run.estimators], [d.label for d in run.datasets], run.seeds)


def _slot(cell: Cell) -> Slot:
    return cell.estimator.label, cell.dataset.label, cell.seed
