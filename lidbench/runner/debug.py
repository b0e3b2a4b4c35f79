"""Run one cell in this process, where a debugger has the terminal."""

import bdb
import pdb
import pickle
import sys
import traceback

from lidbench.errors import Unsupported
from lidbench.registry.component import Component
from lidbench.runner.child import failure
from lidbench.runner.draw import draw
from lidbench.runner.execute import finished
from lidbench.runner.manifest import Manifest
from lidbench.runner.measure import lacking, measure
from lidbench.runner.messages import Outcome
from lidbench.runner.plan import Plan
from lidbench.store import Cell, Store
from lidbench.system import machine


def debug(manifest: Manifest, store: Store, device: str) -> Cell:
    """Run the first cell that failed when it last ran, or else the first of all. Nothing is stored."""
    estimator, dataset, seed = _choose(manifest.plan, store)
    print(f"Running {estimator.label} on {dataset.label}, seed {seed}.", file=sys.stderr)
    drawn = None
    try:
        drawn = draw(dataset.recipe, seed)
        if reason := lacking(estimator, drawn.problem):
            raise Unsupported(reason)
        outcome = Outcome(pickle.dumps(measure(estimator.recipe, drawn.problem, seed, device)))
    except bdb.BdbQuit:
        outcome = Outcome(reason="The debugger was left before the cell had finished.")
    except Exception as error:
        outcome = failure(error)
        if not outcome.skipped:
            traceback.print_exc()
            pdb.post_mortem(error.__traceback__)
    return finished(manifest.blank(estimator, dataset, seed, drawn), outcome, machine.threads())


def _choose(plan: Plan, store: Store) -> tuple[Component, Component, int]:
    failed = {slot for slot, cell in store.last_attempts().items() if cell.status == "failed"}
    cells = [(one, dataset, seed) for dataset, seed, estimators in plan.samples() for one in estimators]
    return min(cells, key=lambda cell: (cell[0].label, cell[1].label, cell[2]) not in failed)
