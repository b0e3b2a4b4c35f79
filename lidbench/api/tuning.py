"""Pick the best of a sweep, on seeds that are never published, and record how."""

import json
from dataclasses import dataclass, replace
from typing import Any

from lidbench.api.experiment import Experiment
from lidbench.errors import InputError
from lidbench.registry.seeds import parse_seeds
from lidbench.report import ranking
from lidbench.report.field import Field
from lidbench.report.metrics import Metric
from lidbench.report.results import Results
from lidbench.report.standings import Board
from lidbench.store import TUNING_SEEDS

DEFAULT_SEEDS = 3
PUBLISHED_SEEDS = 100  # suites count their seeds from 0, and none of them has as many


@dataclass(frozen=True)
class Tuning:
    """The ranked sweep and its best label. `record` is what boards disclose of it."""

    results: Results
    board: Board
    best: str
    record: dict[str, Any]

    def as_toml(self) -> str:
        """The record as a suite file holds it."""
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in self.record.items()]
        return "\n".join([f"[tuned.{json.dumps(self.best, ensure_ascii=False)}]", *lines])


def tune(sweep: str, experiment: Experiment, metric: Metric | None = None) -> Tuning:
    """Run a sweep on the experiment's suites or datasets. A count of seeds starts from `TUNING_SEEDS`."""
    seeds = parse_seeds(DEFAULT_SEEDS if experiment.seeds is None else experiment.seeds, TUNING_SEEDS)
    if min(seeds) < PUBLISHED_SEEDS:
        raise InputError(
            f"Tables are made from the seeds below {PUBLISHED_SEEDS}, so nothing may be tuned on them. "
            f"Leave --seeds out, or write --seeds {TUNING_SEEDS}-{TUNING_SEEDS + DEFAULT_SEEDS - 1}."
        )
    experiment = replace(experiment, estimators=sweep, seeds=seeds, tuning=True)
    plan = experiment.plan
    if sealed := [suite.name for grid in plan.grids for suite in grid.suites if suite.sealed]:
        raise InputError(f"The suite {sealed[0]} is sealed, so nothing may be tuned on it. Choose another.")
    if len(plan.estimators) < 2:
        raise InputError(f"{sweep} leaves nothing to choose. Join values with +, as in mle:k=10+20+40.")
    results = experiment.run()
    if not any(cell.status == "ok" for cell in results.cells):
        raise InputError(f"No setting gave an estimate. {results.cells[0].reason}")
    board = ranking.main_board(Field.of(results), metric)
    best = str(board.standings["estimator"].iloc[0])
    suites = list(dict.fromkeys(suite.name for grid in plan.grids for suite in grid.suites))
    record = {"sweep": sweep, "suites": suites or list(plan.datasets), "seeds": seeds}
    tuning = Tuning(results, board, best, record | {"tried": len(plan.estimators)})
    for run in results.runs:
        experiment.store.write_run(replace(run, tuned={best: tuning.record}))
    return tuning
