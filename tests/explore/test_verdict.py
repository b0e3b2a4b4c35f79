"""Each case of the verdict, on data whose truth is known, in every kind of space."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import lidbench


def random(seed=0):
    return np.random.default_rng(seed)


def points(selector):
    return lidbench.dataset(selector).sample(0).points


def verdict(data, **options):
    report = lidbench.estimate(data, **options)
    assert report.low <= report.best <= report.high
    return report.case, report.trust, report.best


def test_a_small_clean_sphere_is_trusted():
    assert verdict(points("sphere:dim=4:ambient=10:n=500")) == ("manifold", "high", 4)


def test_a_grid_on_a_klein_bottle():
    u, v = np.indices((30, 30)).reshape(2, -1) * 2 * np.pi / 30
    ring, tube = 2 + np.cos(v), np.sin(v)
    bottle = np.transpose([ring * np.cos(u), ring * np.sin(u), tube * np.cos(u / 2), tube * np.sin(u / 2)])
    assert verdict(bottle)[2] == pytest.approx(2, rel=0.1)


def test_an_attractor_is_not_rounded_to_a_count():
    assert verdict(points("henon:n=3000")) == ("fractional", "high", pytest.approx(1.258, rel=0.05))


def test_a_count_that_distances_cannot_confirm_is_not_trusted_highly():
    angles = random().uniform(0, 2 * np.pi, (500, 24))
    report = lidbench.estimate(np.hstack([np.cos(angles), np.sin(angles)]), estimators="unbend")
    assert report.trust != "high" or report.best == pytest.approx(24, rel=0.1)


def test_noise_has_a_floor():
    sphere = points("sphere:dim=2:ambient=20:n=2000")
    report = lidbench.estimate(sphere + 0.01 * random().normal(size=sphere.shape))
    assert (report.case, round(report.best)) == ("noise", 2)
    assert "noise adds dimensions" in str(report.verdict)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_parts_come_with_their_sizes(metric):
    line, cloud = np.pad(random().random((300, 1)), [(0, 0), (0, 5)]), random().normal(size=(700, 6)) + 9
    cloud[:, 4:] = 0
    report = lidbench.estimate(np.vstack([line, cloud]), metric=metric)
    assert (report.case, report.trust) == ("parts", "moderate")
    assert [report.low, report.best, report.high] == pytest.approx([1, 4, 4], rel=0.1)
    assert all(share in str(report.verdict) for share in ("at 30%", "at 70%"))


def test_a_spectrum_without_a_gap_has_no_single_dimension_and_no_count_colours_it():
    report = lidbench.estimate(random().normal(size=(800, 100)) / np.arange(1, 101), scale="none")
    assert (report.case, report.trust) == ("none", "low")
    assert report.low == report.curve["dimension"].min()
    assert "Main plane, coloured by mle" in [panel.get_title() for panel in report.plot(width=9).axes]


def test_the_curve_decides_on_distances_that_have_no_coordinates():
    sphere = points("sphere:dim=3:n=800")
    arcs = 2 * np.arcsin(squareform(pdist(sphere)) / 2)
    with pytest.raises(lidbench.InputError, match="--metric precomputed"):
        lidbench.estimate(arcs)
    report = lidbench.estimate(arcs, metric="precomputed")
    assert (report.verdict.source, report.best) == ("the scale curve", pytest.approx(3, rel=0.06))
    assert report.rows["mle"].mean() == pytest.approx(3, rel=0.06)


def test_a_graph_of_neighbours():
    distances = squareform(pdist(points("sphere:dim=2:n=500")))
    graph = sparse.csr_array(np.where(distances <= np.sort(distances)[:, [40]], distances, 0))
    assert verdict(graph, metric="precomputed")[2] == pytest.approx(2, rel=0.08)


def test_angles_wrap_round():
    angles = (random().normal(180, 25, (1000, 3)) + 180) % 360 - 180
    frame = pd.DataFrame(angles, columns=["phi", "psi", "chi"])
    with pytest.raises(lidbench.InputError, match="--metric periodic"):
        lidbench.estimate(frame)
    assert verdict(frame, metric="periodic", period=360)[2] == pytest.approx(3, rel=0.06)


@pytest.mark.parametrize("metric", [None, "hamming"])
def test_bits_are_read_as_a_lattice(metric):
    bits = np.repeat(random().integers(2, size=(1500, 18)), 2, axis=1)
    report = lidbench.estimate(bits, metric=metric)
    assert report.best == pytest.approx(18, rel=0.06)
    assert report.rows["binomial"][0] == pytest.approx(18, rel=0.06)


def test_tables_of_flags_and_of_ranks(tmp_path):
    pd.DataFrame(random().random((400, 30)) < 0.5).add_prefix("q").to_csv(tmp_path / "flags.csv", index=False)
    pd.DataFrame(random().random((400, 3))).add_prefix("x").rank().to_csv(tmp_path / "ranks.csv", index=False)
    assert verdict(tmp_path / "flags.csv")[2] == pytest.approx(30, rel=0.1)
    assert verdict(tmp_path / "ranks.csv")[2] == pytest.approx(3, rel=0.1)


def test_wide_sparse_rows_stay_sparse():
    rows = sparse.csr_array(points("sphere:dim=2:n=300")) @ sparse.random(3, 30_000, 0.001, random_state=0)
    report = lidbench.estimate(rows)
    assert (list(report.rows), report.best) == (["row", "mle"], pytest.approx(2, rel=0.1))


def test_counts_that_tie_are_read_as_a_lattice():
    report = lidbench.estimate(random().poisson(12, (2000, 4)), metric="manhattan")
    assert (report.case, report.best) == ("lattice", pytest.approx(4, rel=0.1))


def test_an_estimator_that_cannot_take_the_metric_says_so():
    def widest(points):
        return 1.0

    with pytest.raises(lidbench.InputError, match="no metric setting"):
        lidbench.estimate(random().random((50, 2)), widest, metric="manhattan")
