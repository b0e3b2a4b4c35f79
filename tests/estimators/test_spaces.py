"""Every kind of space against distances from scipy, and against the same data in another form."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph

import lidbench
from lidbench.registry import Registry
from lidbench_estimators.spaces import prepare

ENTRIES = {offer.name: offer.value for offer in Registry().estimators if offer.origin == "lidbench"}
ON_DISTANCES = [name for name, entry in ENTRIES.items() if entry.needs == "distances" and name != "binomial"]
ON_SHAPES = ["tle", "ess:k=30", "lpca:k=30"]
POINTS = lidbench.dataset("curved:dim=3:ambient=9:n=300").sample(0).points
MATRIX = squareform(pdist(POINTS))


def lid(selector, data, queries=None, **settings):
    return lidbench.estimator(selector, **settings).fit(data).predict(data if queries is None else queries)


def true_distances(metric, first, second):
    if metric == "periodic":
        return np.linalg.norm((first[:, None] - second + 1.5) % 3 - 1.5, axis=2)
    if metric == "cosine":
        return np.sqrt(np.abs(2 * cdist(first, second, "cosine")))
    distances = cdist(first, second, "cityblock" if metric == "manhattan" else metric)
    return distances * first.shape[1] if metric == "hamming" else distances


def widened(points, columns=8_000_000):
    """The same rows, with their coordinates scattered over many columns."""
    entries = sparse.coo_array(points)
    places = np.linspace(0, columns - 1, points.shape[1]).astype(int)
    return sparse.csr_array((entries.data, (entries.row, places[entries.col])), (len(points), columns))


@given(
    st.integers(0, 999),
    st.sampled_from(["euclidean", "cosine", "manhattan", "hamming", "periodic"]),
    st.booleans(),
    st.booleans(),
)
def test_neighbours_equal_brute_force(seed, metric, is_sparse, new):
    random = np.random.default_rng(seed)
    data = random.normal(size=(120, 40)) * (random.random((120, 40)) < 0.5)
    data[:100, -3:] = 0  # columns that only the queries use
    data = (data > 0) * 1.0 if metric == "hamming" else data
    form = widened if is_sparse and metric != "periodic" else np.asarray
    space = prepare(form(data[:100]), metric, 3 if metric == "periodic" else None)
    found = space.neighbours(space.locate(form(data[100:] if new else data[:20])), 7)
    truth = true_distances(metric, data[100:] if new else data[:20], data[:100])
    expected = np.sort(truth)[:, :7] if new else np.sort(truth)[:, 1:8]
    np.testing.assert_allclose(found.distances * space.scale, expected, rtol=1e-6)
    np.testing.assert_allclose(np.take_along_axis(truth, found.indices, 1), expected, rtol=1e-6)


@pytest.mark.parametrize("levels", [(0, 1), (-3, -2, 0, 4), (0.5, 1.5, 3.5), (0, 0.5), (0, 1, 2.5), (0, 100)])
@pytest.mark.parametrize("shift", [0, 0.25, 1, -1])
@pytest.mark.parametrize("metric", ["manhattan", "hamming"])
def test_distances_between_counts_are_exact(metric, levels, shift):
    data = np.random.default_rng(0).choice(levels, (60, 30))
    space, queries = prepare(data, metric), data[:9] + shift
    found = space.measure(space.read(queries)) * space.scale
    np.testing.assert_allclose(found, true_distances(metric, queries, data), rtol=1e-14)


@pytest.mark.parametrize("name", ON_DISTANCES)
def test_distances_and_sparse_rows_give_what_coordinates_give(name):
    expected = lid(name, POINTS)
    np.testing.assert_allclose(lid(name, MATRIX, metric="precomputed"), expected, rtol=5e-3)
    np.testing.assert_allclose(lid(name, widened(POINTS)), expected, rtol=5e-3)


@pytest.mark.parametrize("metric", ["cosine", "manhattan", "periodic"])
@pytest.mark.parametrize("name", ["mle", "twonn", "gride:k=8", "knn", "corrdim"])
def test_a_metric_equals_its_matrix(name, metric):
    matrix = true_distances(metric, POINTS, POINTS) * (1 - np.eye(len(POINTS)))
    found = lid(name, POINTS, metric=metric, period=3 if metric == "periodic" else None)
    np.testing.assert_allclose(found, lid(name, matrix, metric="precomputed"), rtol=5e-3)


@pytest.mark.parametrize(
    "form",
    [
        lambda: pdist(POINTS),
        lambda: np.triu(MATRIX),
        lambda: np.tril(MATRIX),
        lambda: pairwise_distances(POINTS.astype("f4")),
        lambda: sparse.triu(MATRIX),
        lambda: kneighbors_graph(POINTS, 20, mode="distance"),
        lambda: kneighbors_graph(POINTS, 21, mode="distance", include_self=True),
    ],
)
@pytest.mark.parametrize("name", ["mle", "twonn", "ecap"])
def test_every_form_of_distances(name, form):
    np.testing.assert_allclose(lid(name, form(), metric="precomputed"), lid(name, POINTS), rtol=1e-3)


@pytest.mark.parametrize("form", [lambda X: cdist(X, X), lambda X: kneighbors_graph(X, 45, mode="distance")])
def test_copies_are_merged_in_distances(form):
    data = form(np.vstack([POINTS, POINTS[:100]]))
    estimator = lidbench.estimator("mle:metric=precomputed").fit(data)
    assert estimator.n_duplicates_ == 100
    np.testing.assert_allclose(estimator.predict(data), lid("mle", POINTS)[np.r_[:300, :100]], rtol=1e-6)


@pytest.mark.parametrize("name", ["mle", *ON_SHAPES])
def test_new_points_by_their_distances_or_sparse_rows(name):
    fitted, new = POINTS[:250], POINTS[250:]
    expected = lid(name, fitted, new)
    by_distances = lid(name, MATRIX[:250, :250], MATRIX[250:, :250], metric="precomputed")
    np.testing.assert_allclose(by_distances, expected, rtol=1e-5)
    np.testing.assert_allclose(lid(name, widened(fitted), widened(new)), expected, rtol=1e-5)


@pytest.mark.parametrize("name", ["pca-rank", "lidl-gmm", "danco"])
def test_coordinates_are_found_where_that_is_exact(name):
    expected = lid(name, POINTS).mean()
    assert lid(name, MATRIX.round(6), metric="precomputed").mean() == pytest.approx(expected, rel=0.05)
    assert lid(name, widened(POINTS)).mean() == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (POINTS, "manhattan"),
        (POINTS > 0.1, "hamming"),
        (cdist(POINTS, POINTS, "cityblock"), "precomputed"),
        (kneighbors_graph(POINTS, 40, mode="distance"), "precomputed"),
    ],
)
@pytest.mark.parametrize("name", ["tle", "pca-rank"])
def test_an_estimator_that_needs_coordinates_says_so(name, data, metric):
    with pytest.raises(lidbench.Unsupported, match="needs coordinates"):
        lid(name, data, metric=metric)


@pytest.mark.parametrize("name", ["mle", "twonn", *ON_SHAPES])
def test_angles_read_alike_wherever_they_are_cut(name):
    angles = np.random.default_rng(0).uniform(-180, 180, (600, 4))
    found = lid(name, angles, metric="periodic")
    assert found.mean() == pytest.approx(4, rel=0.1)
    turned = np.radians(angles) + 100
    np.testing.assert_allclose(lid(name, turned, metric="periodic", period=2 * np.pi), found, rtol=1e-6)


def test_bits_of_a_sphere():
    random = np.random.default_rng(0)
    bits = random.normal(size=(1000, 4)) @ random.normal(size=(4, 1024)) > 0
    assert lid("mle:metric=hamming", bits).mean() == pytest.approx(3, rel=0.1)


@pytest.mark.parametrize(
    ("data", "settings", "cause"),
    [
        (POINTS, {"metric": "precomputed"}, "must be a square matrix"),
        (np.exp(-MATRIX), {"metric": "precomputed"}, "similarities"),
        (-MATRIX, {"metric": "precomputed"}, "negative"),
        (MATRIX + np.triu(MATRIX), {"metric": "precomputed"}, "symmetric"),
        (kneighbors_graph(POINTS, 10, mode="distance"), {"metric": "precomputed"}, "has only 10"),
        (kneighbors_graph(POINTS, 30), {"metric": "precomputed"}, "ties"),
        (POINTS * 20, {"metric": "periodic"}, "period=360"),
        (POINTS, {"period": 360}, "goes with metric=periodic"),
        (POINTS, {"metric": "l1"}, "must be one of"),
        (POINTS * (np.arange(300) != 7)[:, None], {"metric": "cosine"}, "Row 7 .* all zeros"),
        (widened(POINTS * (np.arange(300) != 7)[:, None]), {"metric": "cosine"}, "Row 7 .* all zeros"),
        (widened(np.where(np.eye(300, 9, -4), np.nan, POINTS)), {}, "Row 4, column 0"),
    ],
)
def test_unusable_data_is_refused_with_its_cause(data, settings, cause):
    with pytest.raises(lidbench.InputError, match=cause):
        lid("mle", data, **settings)


def test_a_later_change_of_the_data_changes_nothing():
    data = POINTS.copy()
    view = data[:]
    view.flags.writeable = False
    estimators = [lidbench.estimator("mle").fit(each) for each in (data, view)]
    data[:] = np.random.default_rng(0).normal(size=data.shape)
    for estimator in estimators:
        np.testing.assert_array_equal(estimator.predict(POINTS), lid("mle", POINTS))


def test_images_with_their_axes_in_another_order_are_refused():
    images = np.random.default_rng(0).random((100, 4, 5, 3))
    estimator = lidbench.estimator("mle").fit(images)
    np.testing.assert_array_equal(estimator.predict(images.reshape(100, -1)), estimator.predict(images))
    with pytest.raises(lidbench.InputError, match="axes in the same order"):
        estimator.predict(images.transpose(0, 3, 1, 2))


def test_arrow_tables_are_matched_by_name():
    table = pa.table({f"x{i}": column for i, column in enumerate(POINTS.T)})
    expected = lid("mle", POINTS)
    np.testing.assert_array_equal(lid("mle", table.to_pandas(), table.select(range(8, -1, -1))), expected)
    np.testing.assert_array_equal(lid("mle", pa.table({"vector": list(POINTS)})), expected)
