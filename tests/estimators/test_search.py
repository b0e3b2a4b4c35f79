import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

import lidbench
from lidbench_estimators.spaces import exact, prepare, shortlist


def assert_exact(data, k, new=None, some=None):
    points = prepare(data)
    queries = points.locate(new) if new is not None else points.some(some or len(points))
    found = points.neighbours(queries, k)
    truth = cdist(queries.values.astype(float), points.values.astype(float))
    truth[queries.rows >= 0, queries.rows[queries.rows >= 0]] = np.inf
    if (
        new is not None and len(points) > k + 1
    ):  # a row that is ten times nearer than any other may be left out
        first, second = np.sort(truth)[:, :2].T
        left_out = (10 * first < second) & (found.indices[:, 0] != truth.argmin(axis=1))
        truth[left_out, truth.argmin(axis=1)[left_out]] = np.inf
    expected = np.sort(truth)[:, :k]
    np.testing.assert_allclose(found.distances * points.scale, expected, rtol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(truth, found.indices, 1), expected, rtol=1e-9)


@pytest.fixture(scope="module", params=["by ranking", "within radii"])
def each_way(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortlist, "FEW_POINTS", 4096 if request.param == "by ranking" else 0)
        yield


@pytest.mark.usefixtures("each_way")
@given(st.integers(0, 999), st.integers(3, 1300), st.integers(1, 40), st.integers(1, 30), st.booleans())
def test_equals_brute_force(seed, n, width, k, new):
    random = np.random.default_rng(seed)
    data = random.standard_t(2, size=(n, width)).astype(random.choice(["f4", "f8"]))
    assert_exact(data, min(k, n // 2), random.normal(size=(50, width)) if new else None)


@pytest.mark.usefixtures("each_way")
@pytest.mark.parametrize("some", [None, 200])
@pytest.mark.parametrize("kind", ["dense helix", "distant clusters", "very distant clusters", "binary"])
def test_is_exact_where_float32_products_are_not(kind, some):
    random = np.random.default_rng(0)
    t, side = random.uniform(-1, 1, 3000), random.integers(2, size=(1500, 1))
    data = {
        "dense helix": np.column_stack([np.sin(3 * t), np.cos(3 * t), t]) @ random.normal(size=(3, 100)),
        "distant clusters": random.normal(size=(1500, 30)) + 1e4 * side,
        "very distant clusters": random.normal(size=(1500, 30)) + 1e9 * side,
        "binary": random.integers(2, size=(1500, 30)),
    }[kind]
    assert_exact(data, 20, some=some)


def test_the_torch_search_is_exact(monkeypatch):
    monkeypatch.setattr(exact, "GPU_WORK", 0)
    monkeypatch.setattr(exact, "choose_device", lambda device: "cpu:0")
    random = np.random.default_rng(0)
    assert_exact(random.normal(size=(700, 30)) + 1e3 * (random.random((700, 1)) < 0.2), 10)


def test_a_gpu_that_runs_out_of_memory_leaves_the_search_to_the_cpu(monkeypatch):
    def no_room(*arguments):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(exact, "choose_device", lambda device: "cuda:0")
    monkeypatch.setattr(shortlist, "_on_device", no_room)
    points = np.random.default_rng(0).normal(size=(300, 30))
    estimator = lidbench.estimator("mle:device=cuda")
    np.testing.assert_array_equal(
        estimator.fit_predict(points), lidbench.estimator("mle").fit_predict(points)
    )
    assert estimator.device_ == "cpu"


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert_exact(np.random.default_rng(0).normal(size=(4200, 12)), 5)


def test_estimators_on_the_same_points_share_one_search(monkeypatch):
    points = prepare(np.random.default_rng(0).normal(size=(500, 20)))
    wide = points.neighbours(points.some(100), 50)
    monkeypatch.delattr(exact, "nearest")
    np.testing.assert_array_equal(points.neighbours(points.some(100), 10).indices, wide.indices[:, :10])


def test_fine_detail_in_float64_is_not_merged():
    assert prepare(1e8 + np.random.default_rng(0).normal(size=(1000, 3))).duplicates == 0


def test_chains_of_near_copies_become_one_row():
    rows = [np.random.default_rng(0).normal(size=(300, 8)).astype(np.float32)]
    for _ in range(3):
        rows.append(np.nextafter(rows[-1], np.float32(9)))
    np.testing.assert_array_equal(prepare(np.vstack(rows)).values, rows[0])


@pytest.mark.parametrize("name", ["mle", "twonn"])
def test_the_approximate_search_is_unbiased_beside_torch(name):
    random = np.random.default_rng(0)
    data = torch.tanh(
        torch.tensor(random.normal(size=(7000, 6))) @ torch.tensor(random.normal(size=(6, 31))) / 3
    )
    estimator = lidbench.estimator(f"{name}:search=approximate")
    found, expected = estimator.fit_predict(data), lidbench.estimator(name).fit_predict(data)
    assert not np.array_equal(found, expected)
    assert found.mean() == pytest.approx(expected.mean(), rel=0.01)
    assert np.abs(found / expected - 1).mean() < 0.02


@pytest.mark.parametrize("selector", ["unbend", "cascade:steps=1", "mle:pool=5"])
def test_no_long_search_stays_exact_when_the_approximate_one_is_asked_for(selector, monkeypatch):
    random = np.random.default_rng(0)
    fitted, new = np.split(np.tanh(random.normal(size=(9000, 3)) @ random.normal(size=(3, 20)) / 3), [7000])
    estimator = lidbench.estimator(f"{selector}:search=approximate").fit(fitted)
    searched, nearest = [], exact.nearest
    monkeypatch.setattr(exact, "nearest", lambda *given: searched.append(len(given[1])) or nearest(*given))
    assert np.median(estimator.predict(new)) == pytest.approx(3, abs=0.2)
    assert 0 < max(searched) < len(new)


@pytest.mark.parametrize("metric", ["manhattan", "hamming", "periodic", "precomputed", "sparse"])
def test_the_fitted_rows_as_queries_share_the_search_of_the_points(metric):
    data = np.random.default_rng(0).random((200, 4))
    if metric == "precomputed":
        data = cdist(data, data)
    if metric == "sparse":
        data, metric = sparse.csr_array(data) @ sparse.eye_array(4, 10**5), "euclidean"
    space = prepare(data, metric)
    assert space.locate(data) is space.everywhere
    assert (space.locate(data * 0.9).rows == -1).all()


def test_the_approximate_search_turns_exact_where_its_codes_are_too_coarse():
    random = np.random.default_rng(0)
    data = random.normal(size=(7000, 16)) + 1e4 * random.normal(size=(4, 16))[random.integers(4, size=7000)]
    found = lidbench.estimator("mle:search=approximate").fit_predict(data)
    np.testing.assert_array_equal(found, lidbench.estimator("mle").fit_predict(data))
