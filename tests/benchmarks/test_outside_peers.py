"""Our estimators against torchid and DADApy, which need environments of their own.

    conda create -p torchid -c conda-forge python=3.13 pytorch-cpu pip
    torchid/bin/pip install torchid faiss-cpu
    python -m venv dadapy && dadapy/bin/pip install dadapy
    TORCHID_PYTHON=torchid/bin/python DADAPY_PYTHON=dadapy/bin/python make bench

Both sides get the same float32 rows, and are timed by their processor time, without imports. The rows are
Gaussian or, for binomial, counts from 0 to 4.
"""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import lidbench

PEERS = {
    "torchid": (
        "import torch; from torchid import estimators as e; X = torch.from_numpy(X)",
        {
            "mle": "e.MLE().fit(X, n_neighbors=20)",
            "mada": "e.MADA(n_neighbors=20).fit(X)",
            "mom": "e.MOM().fit(X)",
            "tle": "e.TLE().fit(X)",
            "ess": "e.ESS().fit(X)",
            "twonn": "e.TwoNN().fit(X)",
            "mind-ml": "e.MiND_ML(D=X.shape[1]).fit(X)",
            "danco": "e.DANCo().fit(X)",
            "corrdim": "e.CorrInt().fit(X)",
        },
    ),
    "dadapy": (
        "from dadapy import Data, IdDiscrete",
        {
            "twonn": "Data(X, maxk=3, n_jobs=1).compute_id_2NN()",
            "gride": "Data(X, maxk=3, n_jobs=1).return_id_scaling_gride(2)",
            "abide": "Data(X, n_jobs=1).return_ids_kstar_binomial()",
            "binomial": "d = IdDiscrete(X.astype(int), condensed=True, n_jobs=1); "
            "d.compute_distances(d_max=4 * X.shape[1]); outer = round(1.3 * X.shape[1]); "
            "d.compute_id_binomial_lk(outer, outer - 3, 'mle', plot=False)",
        },
    ),
}
TIMER = """
import time, numpy
X = numpy.load("points.npy")
{setup}
times = []
while len(times) < 5 and sum(times) < 3:
    started = time.process_time()
    {call}
    times.append(time.process_time() - started)
print(min(times))
"""


@pytest.mark.parametrize(("peer", "name"), [(peer, name) for peer in PEERS for name in PEERS[peer][1]])
@pytest.mark.parametrize("shape", [(2000, 20), (10_000, 100)], ids=["small", "large"])
def test_against(benchmark, note, tmp_path, peer, name, shape):
    python = os.environ.get(variable := f"{peer.upper()}_PYTHON") or pytest.skip(f"{variable} is not set")
    random = np.random.default_rng(0)
    points = (
        random.integers(5, size=shape).astype("f")
        if name == "binomial"
        else random.standard_normal(shape, "f")
    )
    np.save(tmp_path / "points.npy", points)
    setup, calls = PEERS[peer]
    code = TIMER.format(setup=setup, call=calls[name])
    theirs = float(subprocess.check_output([Path(python).absolute(), "-c", code], cwd=tmp_path).split()[-1])
    estimator, times = lidbench.estimator(name), []

    def ours():
        started = time.process_time()
        estimator.fit_predict(points)
        times.append(time.process_time() - started)

    benchmark.pedantic(ours, rounds=5)
    note(seconds=min(times), peer=theirs, ratio=theirs / min(times))
