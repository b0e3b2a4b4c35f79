"""Run the cells of a plan that the store does not have yet."""

import pickle
import sys
import time
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle
from tqdm import tqdm

from lidbench.registry.component import Component
from lidbench.runner.dispatch import Dispatcher, Task
from lidbench.runner.draw import Drawn, draw
from lidbench.runner.fingerprint import Code
from lidbench.runner.isolation import Pool
from lidbench.runner.limits import Limits
from lidbench.runner.manifest import Manifest
from lidbench.runner.measure import lacking, measure
from lidbench.runner.messages import Job, Outcome, Parcel
from lidbench.runner.preview import preview
from lidbench.store import Cell, Store
from lidbench.system import machine
from lidbench.system.signals import clean_termination

RECORD_SHARE = 0.02  # of a run's time that may go into keeping its record up to date


class Execution:
    """One run of a plan. Samples are drawn here, in turn, while the workers go through their cells."""

    def __init__(self, manifest: Manifest, store: Store, limits: Limits, force: bool) -> None:
        self.manifest, self.store, self.limits, self.force = manifest, store, limits, force
        self.reused: list[Cell] = []
        self.computed: list[Cell] = []
        self.has_started = False
        # A pool of its own, so that no more supervisors than workers import the estimators' libraries.
        self.drawing = Pool()

    def run(self, executor: Executor | None = None) -> list[Cell]:
        """Return every cell of the plan, whether it was stored already, ran now or failed."""
        samples = self.manifest.plan.samples()
        self.total = sum(len(estimators) for _, _, estimators in samples)
        self.dispatcher = Dispatcher(self.limits, executor, self._show_progress)
        pause = 0.1 if sys.stderr.isatty() else 5  # a log file keeps every redraw
        self.progress = tqdm(
            total=self.total, unit="cell", smoothing=0, leave=False, delay=1, miniters=0, mininterval=pause
        )
        with clean_termination(), self.progress, closing(self.dispatcher), closing(self.drawing):
            self._write_runs()
            for dataset, seed, estimators in samples:
                self._start_sample(dataset, seed, estimators)
                self._show_progress()
            self._write_runs()
            self.dispatcher.wait()
        return self.reused + self.computed

    def _start_sample(self, dataset: Component, seed: int, estimators: list[Component]) -> None:
        outcome = self._draw(dataset, seed)
        if not outcome.result:
            failure = replace(outcome, reason=f"The dataset failed. {outcome.reason}", skipped=False)
            for estimator in estimators:
                self._store(self.manifest.blank(estimator, dataset, seed), failure)
            return
        drawn: Drawn = pickle.loads(outcome.result)
        if self.manifest.add_sample(dataset, seed, drawn) and self.store.preview(drawn.digest) is None:
            self.store.write_preview(drawn.digest, preview(drawn.problem))
        to_run = []
        for estimator in estimators:
            cell = self.manifest.blank(estimator, dataset, seed, drawn)
            if reason := lacking(estimator, drawn.problem):
                self._store(cell, Outcome(reason=reason, skipped=True))
            elif not self._reuse(cell):
                to_run.append((estimator, cell))
        # Even if the run is cut short, reports must learn that a dataset has changed.
        if to_run and (not self.has_started or time.monotonic() > self.next_record):
            self._write_runs()
            self.has_started = True
        group = f"{drawn.digest}-{seed}" if len(to_run) > 1 else ""
        self.dispatcher.expect(group, len(to_run))
        problem = Parcel.of(drawn.problem)
        for estimator, cell in to_run:
            function = partial(measure, estimator.recipe, seed=seed, device=self.limits.device)
            job = self._job(function, problem, self.manifest.estimator_code[estimator.label])
            self.dispatcher.add(Task(replace(job, group=group), partial(self._store, cell)))

    def _draw(self, dataset: Component, seed: int) -> Outcome:
        """Draw on this machine, and with one thread, since more could round differently."""
        job = self._job(
            partial(draw, dataset.recipe), Parcel.of(seed), self.manifest.dataset_code[dataset.label]
        )
        return self.drawing.call(replace(job, threads=1, memory=self.limits.memory_bytes))

    def _reuse(self, wanted: Cell) -> bool:
        stored = None if self.force else self.store.find(wanted)
        # The cause of a skip, such as a missing file, can go away.
        if stored is None or stored.status != "ok":
            return False
        cell = replace(stored, estimator=wanted.estimator, dataset=wanted.dataset)
        if (cell.estimator, cell.dataset) != (stored.estimator, stored.dataset):
            self.store.write(cell)
        self.reused.append(cell)
        return True

    def _job(self, function: partial[Any], argument: Parcel, code: Code) -> Job:
        return Job(
            function=cloudpickle.dumps(function),
            argument=argument,
            timeout=self.limits.timeout,
            memory=int((self.limits.memory or 0) * 1e9),
            threads=self.limits.threads,
            backend=self.limits.backend,
            path=sys.path,
            folder=str(Path.cwd()),
            preload=[function.func.__module__, *sorted(code.preload)],
            sources=code.sources,
            changes=code.changes,
        )

    def _store(self, cell: Cell, outcome: Outcome) -> None:
        # A file that is not here was made by the cell, or lies on a worker, so no later run could check it.
        if modules := {name: content for name, content in outcome.modules.items() if Path(name).is_file()}:
            self.store.write_modules(cell.estimator.version, modules)
        self.store.write(cell := finished(cell, outcome, self.limits.threads))
        self.computed.append(cell)

    def _write_runs(self) -> None:
        started = time.monotonic()
        for run in self.manifest.runs:
            self.store.write_run(run)
        self.next_record = started + (time.monotonic() - started) / RECORD_SHARE

    def _show_progress(self) -> None:
        # Counting stored cells as done would make the time remaining look too short.
        self.progress.total = self.total - len(self.reused)
        self.progress.update(len(self.computed) - self.progress.n)


def finished(blank: Cell, outcome: Outcome, threads: int) -> Cell:
    """The cell with its outcome."""
    measured = pickle.loads(outcome.result) if outcome.result else {}
    details = measured.pop("arrays", {})
    return replace(
        blank,
        status="ok" if outcome.result else "skipped" if outcome.skipped else "failed",
        reason=outcome.reason,
        log=outcome.log,
        created=time.time(),
        threads=threads,
        drawn_on=machine.hardware(),
        arrays={name: details[name] for name in details if name not in Drawn.KNOWN} | dict(blank.arrays),
        **measured,
    )
