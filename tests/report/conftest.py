import itertools

import numpy as np
import pytest

from lidbench.store import Cell, DatasetInfo, EstimatorInfo, Run, Store

TRUTH = np.repeat([2.0, 4.0], 5)


@pytest.fixture
def fill(tmp_path):
    """Store cells by hand. Each estimator is a function of the dataset's number and the seed, which gives the
    factor by which its estimates are off, or "failed", "skipped" or "missing"."""
    clock = itertools.count()

    def write(estimators, datasets=3, seeds=3, suite="", published=None, globals_=()):
        store = Store(tmp_path / "results")
        infos = [
            EstimatorInfo(
                name, name, name, {"k": 5}, name not in globals_, "global" if name in globals_ else "local"
            )
            for name in estimators
        ]
        sets = [DatasetInfo(f"set:n={10 + i}", "set", {"n": 10 + i}) for i in range(datasets)]
        store.write_run(
            Run(next(clock), infos, sets, list(range(seeds)), "lidbench run", "", suite, published or {})
        )
        for info, (index, dataset), seed in itertools.product(infos, enumerate(sets), range(seeds)):
            factor = estimators[info.label](index, seed)
            status = factor if isinstance(factor, str) else "ok"
            arrays = {"truth": TRUTH, "labels": np.repeat(["low", "high"], 5)}
            arrays |= {"lid": TRUTH * factor} if status == "ok" else {}
            reason = "" if status == "ok" else "50% of #it_broke"
            if status != "missing":
                shape, sample = [10 + index, 5], f"{index}-{seed}"
                store.write(
                    Cell(
                        info,
                        dataset,
                        seed,
                        sample,
                        status,
                        reason,
                        shape,
                        1,
                        0.5,
                        hardware="box",
                        arrays=arrays,
                    )
                )
        return store

    return write
