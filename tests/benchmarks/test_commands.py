"""Whole commands and large inputs, on all cores."""

import subprocess
import sys
import time

import numpy as np
import pytest

import lidbench
from lidbench.store import Cell, DatasetInfo, EstimatorInfo, Store

pytestmark = pytest.mark.usefixtures("all_cores")

CLI = ["-m", "lidbench"]
MAIN = [*CLI, "run", "--estimators", "lidl,mle", "--datasets", "helix,sphere"]


def embeddings(rows, columns):
    random = np.random.default_rng(0)
    return np.tanh(random.standard_normal((rows, 20), "f") @ random.standard_normal((20, columns), "f") / 5)


@pytest.mark.parametrize("word", ["--help", "list", "odds 0.9", "describe mle", "describe lidl"])
def test_start_up(process, word):
    process(*CLI, *word.split(), rounds=5)


@pytest.mark.parametrize("name", ["mle", "tangent"])
def test_check(process, name):
    process(*CLI, "check", name)


def test_odds_of_a_million_distances(process, tmp_path):
    np.save(tmp_path / "distances.npy", np.random.default_rng(0).random(1_000_000))
    process(*CLI, "odds", "--distances", "distances.npy", "distances.npy")


@pytest.mark.parametrize("store", ["empty", "full"])
def test_main_command(process, tmp_path, store):
    if store == "full":
        subprocess.run([sys.executable, *MAIN], cwd=tmp_path, check=True)
    process(*MAIN)


def test_overhead_of_2000_cells(process):
    process(*CLI, "run", "--estimators", "ambient", "--datasets", "helix", "--seeds", 2000, "--jobs", 1)


def test_two_jobs(race, tmp_path):
    def run(jobs):
        return lambda: lidbench.run("lidl", "helix,sphere", 15, jobs=jobs, out=tmp_path / str(time.time()))

    race(run(2), run(1), rounds=1)


@pytest.fixture(scope="module", params=[1000, 10_000])
def filled_store(request, tmp_path_factory):
    store, lid = Store(tmp_path_factory.mktemp("results")), np.random.default_rng(0).uniform(1, 3, 1000)
    for index in range(request.param):
        estimator, dataset = f"estimator-{index % 20}", f"dataset-{index // 200}"
        infos = EstimatorInfo(estimator, estimator, estimator), DatasetInfo(dataset, dataset)
        store.write(Cell(*infos, index // 20 % 10, dataset, arrays={"lid": lid, "truth": lid.round()}))
    return store.root


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("report", ""),
        ("leaderboard", ""),
        ("leaderboard", "--to board.html"),
        ("plot heatmap", "--to map.png"),
    ],
)
def test_reading_a_store(process, filled_store, command, options):
    process(*CLI, *command.split(), filled_store, *options.split())


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((200_000, 100), "mle"),
        ((100_000, 384), "mle"),
        ((1_000_000, 128), "mle --sample 1000"),
        ((100_000, 384), "tangent --sample 1000"),
        ((100_000, 384), "ess,mle,tangent --to lid.csv"),
    ],
    ids=str,
)
def test_estimate_array(process, tmp_path, shape, options):
    np.save(tmp_path / "points.npy", embeddings(*shape))
    process(*CLI, "estimate", "points.npy", "--estimators", *options.split())


@pytest.mark.parametrize("shape", [(1000, 10), (100_000, 100)], ids=str)
def test_estimate_text(process, tmp_path, shape):
    np.savetxt(tmp_path / "points.csv", embeddings(*shape), "%.6f", ",")
    process(*CLI, "estimate", "points.csv", "--estimators", "mle", "--sample", 1000)


def test_lidl_in_1000_dimensions(process):
    grid = ["--estimators", "lidl", "--datasets", "gaussian:dim=1000:ambient=2x:n=10000", "--seeds", 1]
    process(*CLI, "run", *grid)


@pytest.mark.parametrize("shape", [(5000, 28, 28), (2000, 64, 64, 3)], ids=str)
def test_glow(process, tmp_path, shape):
    brightness = np.random.default_rng(0).random((shape[0], *[1] * len(shape[1:])))
    np.save(
        tmp_path / "images.npy",
        (np.random.default_rng(1).integers(256, size=shape) * brightness).astype(np.uint8),
    )
    process(*CLI, "estimate", "images.npy", "--estimators", "lidl-glow")
