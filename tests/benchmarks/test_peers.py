"""Our estimators against scikit-dimension called directly, and against LIDL as published."""

import numpy as np
import pytest
from skdim import id as peers

import lidbench

PEERS = {
    "mle": lambda X: peers.MLE().fit(X, n_neighbors=20),
    "mada": lambda X: peers.MADA().fit(X),
    "mom": lambda X: peers.MOM().fit(X),
    "tle": lambda X: peers.TLE().fit(X),
    "ess": lambda X: peers.ESS().fit(X),
    "lpca": lambda X: peers.lPCA().fit_pw(X),
    "twonn": lambda X: peers.TwoNN().fit(X),
    "gride": lambda X: peers.GRIDE().fit(X),
    "mind-ml": lambda X: peers.MiND_ML(D=X.shape[1]).fit(X),
    "danco": lambda X: peers.DANCo().fit(X),
    "knn": lambda X: peers.KNN(k=5, ps=len(X) // np.array([8, 4, 2, 1]), gamma=1).fit(X),
    "corrdim": lambda X: peers.CorrInt().fit(X),
}
TABLE_1 = ["helix", "swiss-roll", "gaussian", "sphere", "cube"]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def estimate(selector, *samples):
    estimator = lidbench.estimator(selector)
    return lambda: [estimator.fit(points).predict(points) for points in samples]


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("shape", [(2000, 20), (10_000, 100)], ids=["small", "large"])
def test_neighbours(race, name, shape):
    points = np.random.default_rng(0).normal(size=shape)
    race(estimate(name, points), lambda: PEERS[name](points), rounds=5)


@pytest.mark.parametrize("flow", ["maf", "nsf"])
def test_lidl(race, flow):
    samples = [lidbench.dataset(name).sample(0).points for name in TABLE_1]
    estimate("lidl-paper:epochs=1", samples[0])()  # torch's optimisers import more on first use
    race(estimate(f"lidl-{flow}", *samples), estimate(f"lidl-paper:flow={flow}", *samples), rounds=3)


def test_tangent(race):
    points = lidbench.dataset("m6").sample(0).points
    race(estimate("tangent", points), lambda: PEERS["ess"](points), rounds=1)


def test_mle_on_embeddings(race):
    random = np.random.default_rng(0)
    points = np.tanh(random.normal(size=(100_000, 20)) @ random.normal(size=(20, 384)) / 5).astype(np.float32)
    race(estimate("mle", points), lambda: PEERS["mle"](points), rounds=1)
