"""The batch functions, sparse rows and the approximate search."""

import time
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy import sparse

import lidbench
from lidbench_estimators.functional import mle

FASHION = Path("/usr/share/datasets/fashion-mnist")


def test_mle_of_a_batch_against_cdist_and_topk(race):
    batch = torch.randn(100, 128, generator=torch.Generator().manual_seed(0))

    def by_hand():
        distances = torch.cdist(batch, batch).topk(21, largest=False).values[:, 1:]
        return 18 / torch.log(distances[:, -1:] / distances[:, :-1]).sum(1)

    race(lambda: [mle(batch) for _ in range(100)], lambda: [by_hand() for _ in range(100)], rounds=20)


@pytest.mark.parametrize("rows", [1500, 15_000])
def test_sparse_rows_of_8_million_columns(benchmark, note, rows):
    random = np.random.default_rng(0)
    places = (np.arange(rows).repeat(100), random.zipf(1.2, 100 * rows) % 8_000_000)
    words = sparse.csr_array((random.random(100 * rows), places), shape=(rows, 8_000_000))
    benchmark.pedantic(lambda: lidbench.estimator("mle:metric=cosine").fit_predict(words))
    note(seconds=benchmark.stats["min"])


@pytest.mark.parametrize("rows", [500_000, 1_000_000])
def test_the_approximate_search(benchmark, note, rows):
    """The exact search for every row is timed at 100,000 rows, and taken to grow with their square."""
    random = np.random.default_rng(0)
    points = np.tanh(
        random.standard_normal((rows, 12), "f") @ random.standard_normal((12, 128), "f") / 12**0.5
    )
    points.flags.writeable = False
    started = time.process_time()
    lidbench.estimator("mle").fit_predict(points[:100_000])
    exact = (time.process_time() - started) * (rows / 100_000) ** 2
    started = time.process_time()
    found = benchmark.pedantic(lambda: lidbench.estimator("mle:search=approximate").fit_predict(points))[
        :2000
    ]
    seconds = time.process_time() - started
    truth = lidbench.estimator("mle").fit(points).predict(points[:2000])
    bias, correlation = found.mean() / truth.mean() - 1, np.corrcoef(found, truth)[0, 1]
    note(cpu_seconds=seconds, exact=exact, ratio=exact / seconds, bias=bias, correlation=correlation)


@pytest.mark.skipif(not FASHION.exists(), reason="Debian's dataset-fashion-mnist is not installed")
def test_the_approximate_search_on_fashion_mnist(benchmark, note):
    images = lidbench.dataset(f"fashion-mnist:path={FASHION}").sample(0).points
    started = time.process_time()
    found = benchmark.pedantic(lambda: lidbench.estimator("mle:search=approximate").fit_predict(images))
    seconds = time.process_time() - started
    truth = lidbench.estimator("mle").fit_predict(images)
    exact = time.process_time() - started - seconds
    found, truth = np.compress(np.isfinite(found + truth), [found, truth], axis=1)
    bias, correlation = found.mean() / truth.mean() - 1, np.corrcoef(found, truth)[0, 1]
    note(rows=len(images), cpu_seconds=seconds, ratio=exact / seconds, bias=bias, correlation=correlation)
