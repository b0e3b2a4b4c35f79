"""A plan as the store records it: the version of each estimator, each dataset, and a run for each grid."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any

from lidbench.contracts import DatasetEntry, EstimatorEntry
from lidbench.registry.component import Component
from lidbench.runner import fingerprint
from lidbench.runner.draw import Drawn
from lidbench.runner.fingerprint import Code
from lidbench.runner.plan import Grid, Plan
from lidbench.store import Cell, DatasetInfo, EstimatorInfo, Run, Store, digest
from lidbench.system import machine


class Manifest:
    def __init__(self, plan: Plan, store: Store, command: str, tuning: bool, in_session: bool) -> None:
        self.plan, self.command, self.tuning = plan, command, tuning
        estimators, datasets = plan.estimators, plan.datasets
        self.estimator_code = {label: fingerprint.trace(one, in_session) for label, one in estimators.items()}
        self.dataset_code = {label: fingerprint.trace(one, in_session) for label, one in datasets.items()}
        self.estimators = {
            label: _estimator_info(one, self.estimator_code[label], store)
            for label, one in estimators.items()
        }
        self.datasets = {label: _dataset_info(one) for label, one in datasets.items()}
        now = time.time()
        self.runs = [self._run(grid, now + 1e-6 * place) for place, grid in enumerate(plan.grids)]
        self._runs_of = {
            label: [run for run in self.runs if any(info.label == label for info in run.datasets)]
            for label in datasets
        }

    def blank(self, estimator: Component, dataset: Component, seed: int, drawn: Drawn | None = None) -> Cell:
        """A cell with all that is known before it runs."""
        named = self.estimators[estimator.label], self.datasets[dataset.label], seed
        if drawn is None:
            return Cell(*named, sample="")
        return Cell(*named, drawn.digest, shape=list(drawn.problem.points.shape), arrays=drawn.known)

    def add_sample(self, dataset: Component, seed: int, drawn: Drawn) -> bool:
        """Record a sample, and say whether its seed is the first of a run."""
        runs = self._runs_of[dataset.label]
        for run in runs:
            run.samples.setdefault(dataset.label, {})[str(seed)] = drawn.digest
            run.statistics[drawn.digest] = drawn.statistics
        return any(run.seeds[0] == seed for run in runs)

    def _run(self, grid: Grid, created: float) -> Run:
        suites = {
            suite.name: {"description": suite.description, "datasets": self._datasets_of(suite.name)}
            for suite in grid.suites
        }
        return Run(
            created=created,
            estimators=[self.estimators[one.label] for one in grid.estimators],
            datasets=[self.datasets[one.label] for one in grid.datasets],
            seeds=list(grid.seeds),
            command=self.command,
            hardware=machine.hardware(),
            suite=grid.suites[-1].name if grid.suites else "",
            published=grid.suites[-1].published if grid.suites else {},
            suites=suites,
            tuning=self.tuning,
            tuned={label: how for suite in grid.suites for label, how in suite.tuned.items()},
            oracles=list(dict.fromkeys(sweep for suite in grid.suites for sweep in suite.oracles)),
        )

    def _datasets_of(self, name: str) -> list[str]:
        grids = [grid for grid in self.plan.grids if any(suite.name == name for suite in grid.suites)]
        return list(dict.fromkeys(one.label for grid in grids for one in grid.datasets))


def _estimator_info(component: Component, code: Code, store: Store) -> EstimatorInfo:
    entry = component.entry
    assert isinstance(entry, EstimatorEntry)
    # The runner sets these two itself, unless the user did.
    supplied = {"random_state", "device"} - set(component.recipe.given)
    settings = {key: value for key, value in component.recipe.settings.items() if key not in supplied}
    files = fingerprint.of_files(settings)
    version = digest(
        _plain(settings), files, entry.revision, code.hashes, code.libraries, fingerprint.harness()
    )
    # Only running a cell shows all that it imports. Where such a file has changed, so does the version.
    while changed := fingerprint.changed(store.modules(version)):
        version = digest(version, changed)
    return EstimatorInfo(
        label=component.label,
        name=entry.name,
        version=version,
        settings=_plain(settings),
        pointwise=entry.pointwise,
        family=entry.family,
        citation=entry.citation,
        tuned_on=list(entry.tuned_on),
        libraries=code.libraries,
        revision=entry.revision,
        summary=entry.summary,
        bibtex=entry.bibtex,
        scale_from=entry.scale_from,
        in_house=entry.in_house,
    )


def _dataset_info(component: Component) -> DatasetInfo:
    entry = component.entry
    assert isinstance(entry, DatasetEntry)
    return DatasetInfo(
        label=component.label,
        name=entry.name,
        settings=_plain(component.recipe.settings),
        revision=entry.revision,
        summary=entry.summary,
        citation=entry.citation,
        bibtex=entry.bibtex,
        family=entry.family or entry.name,
        files=fingerprint.of_files(component.recipe.settings),
        base=component.base.label if component.base else "",
    )


def _plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings as JSON holds them. The memory address in an object's text would differ on every run."""
    text = json.dumps(settings, default=lambda value: re.sub(r" at 0x\w+", "", str(value)))
    return dict(json.loads(text))
