"""`lidbench estimate` and `profile` with their defaults, and the scale curve alone."""

import tomllib
from importlib.resources import files

import numpy as np
import pytest
from sklearn import datasets

import lidbench
from lidbench.registry import Registry

CLI = ["-m", "lidbench"]


def curved(rows, dimension, coordinates):
    random = np.random.default_rng(0)
    mixing = random.normal(size=(dimension, coordinates)) / dimension**0.5
    return np.tanh(random.normal(size=(rows, dimension)) @ mixing).astype(np.float32)


@pytest.mark.parametrize(
    "shape", [(500, 8, 100), (5000, 8, 100), (50_000, 8, 100), (200_000, 10, 128), (5000, 20, 784)], ids=str
)
def test_the_default_panel(process, tmp_path, all_cores, shape):
    np.save(tmp_path / "points.npy", curved(*shape))
    process(*CLI, "estimate", "points.npy")


@pytest.mark.parametrize("shape", [(20_000, 3, 3), (20_000, 8, 100), (20_000, 12, 784)], ids=str)
def test_the_scale_curve(benchmark, note, shape):
    benchmark.pedantic(lidbench.estimator("plateau").fit, (curved(*shape),), rounds=3)
    note(seconds=benchmark.stats["min"])


@pytest.mark.parametrize("rows", [20_000, 200_000])
def test_a_series(process, tmp_path, rows):
    np.save(tmp_path / "x.npy", lidbench.dataset(f"lorenz:interval=0.01:n={rows}").sample(0).points[:, 0])
    process(*CLI, "estimate", "x.npy", "--series")


@pytest.mark.parametrize("options", ["", "--estimators unbend", "--neighbours 1"])
def test_a_profile_of_twelve_layers(process, tmp_path, all_cores, options):
    np.save(tmp_path / "layers.npy", [curved(2000, dimension, 384) for dimension in range(4, 28, 2)])
    process(*CLI, "profile", "layers.npy", *options.split())


FRACTALS = ["henon", "lorenz", "sierpinski", "menger", "cantor-dust:dim=3.5"]


def known_sets(seed):
    """The name, points and true LID of each set, and whether it is a manifold of one dimension."""
    suites = files("lidbench_datasets") / "suites"
    for suite in ("lifelike", "strata"):
        for name in tomllib.loads((suites / f"{suite}.toml").read_text("utf-8"))["datasets"]:
            for component in Registry().select_datasets(name):
                sample = component.recipe.build().sample(seed)
                yield component.label, sample.points, sample.lid, suite == "lifelike"
    for name in FRACTALS:
        sample = lidbench.dataset(name).sample(seed)
        yield name, sample.points, sample.lid, False
    yield "S curve", datasets.make_s_curve(1500, random_state=seed)[0], 2, True
    yield "holed roll", datasets.make_swiss_roll(1500, hole=True, random_state=seed)[0], 2, True
    yield "blobs", datasets.make_blobs(1500, 6, random_state=seed)[0], 6, True
    yield "noisy circles", datasets.make_circles(1500, noise=0.005, random_state=seed)[0], 1, False
    yield "classes", datasets.make_classification(1500, 12, n_redundant=5, random_state=seed)[0], 7, True


def test_how_often_high_trust_is_right(benchmark, note):
    def judge_all():
        records = []
        for name, points, truth, is_manifold in known_sets(seed=2):
            report = lidbench.estimate(points, metric="euclidean", scale="none")
            is_right = np.mean(np.abs(report.best - truth) <= 0.1 * truth) >= 0.8
            records.append((report.trust == "high", is_right, is_manifold))
            print(f"{name}: {np.median(truth):.3g}. {report.verdict}")
        return np.transpose(records)

    high, right, manifold = benchmark.pedantic(judge_all, rounds=1)
    note(sets=len(high), high=high.sum(), high_and_right=(high & right).sum())
    note(manifolds=manifold.sum(), manifolds_high=(high & manifold).sum())
