import numpy as np
import pytest

import lidbench
from lidbench.report.metrics import METRICS
from lidbench.report.plots import overview, scaling
from lidbench.report.plots.style import Styles
from lidbench.report.results import Results
from lidbench.report.scores import score
from lidbench.store import Store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    lidbench.run("mle,ambient", "gaussian:dim=1+3+9:ambient=2x:n=200,blobs:dims=1-2:n=200", 2, out=folder)
    return folder


@pytest.mark.parametrize(
    ("words", "suffix", "start"),
    [
        ("scaling", "svg", b"<?xml"),
        ("scaling --against ambient --metric time", "pdf", b"%PDF"),
        *[(kind, "png", b"\x89PNG") for kind in ("pareto", "heatmap", "points", "curve", "ecdf", "gallery")],
    ],
)
def test_each_kind_is_written_by_its_extension(cli, store, tmp_path, words, suffix, start):
    kind, *options = words.split()
    assert cli("plot", kind, store, *options, "--to", f"out.{suffix}").returncode == 0
    assert (tmp_path / f"out.{suffix}").read_bytes().startswith(start)


def test_a_scaling_curve_shows_the_estimates_and_the_truth_on_log_axes(store):
    results = Results.load(Store(store))
    (panel,) = scaling.scaling(results, "dim", METRICS["estimate"], Styles(results.estimators)).axes
    _, ambient, truth = (line.get_xydata() for line in panel.lines)
    np.testing.assert_allclose([ambient, truth], [[[1, 2], [3, 6], [9, 18]], [[1, 1], [3, 3], [9, 9]]])
    assert (panel.get_xscale(), panel.get_yscale()) == ("log", "log")


def test_many_long_labels_stay_inside_the_figure(fill):
    results = Results.load(
        fill({f"a-long-$estimator$-name:k={k}": lambda d, s, k=k: 1.1 + k for k in range(30)})
    )
    styles, metric = Styles(results.estimators), METRICS["relative-mae"]
    assert len({str(styles[name]) for name in results.estimators}) == 30
    for figure in (
        overview.pareto(score(results), metric, styles),
        overview.heatmap(score(results), metric),
        scaling.scaling(results, "n", metric, styles),
    ):
        figure.draw_without_rendering()
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) >= 0


def test_nothing_to_draw_is_a_clear_error(cli, store):
    result = cli("plot", "gallery", store, "--datasets", "gaussian", "--to", "a.png")
    assert (result.returncode, "no images" in result.stderr) == (2, True)
