import itertools
import json
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Annotation
from PIL import Image

import lidbench
from lidbench.api.figures import plot
from lidbench.report.plots import KINDS
from lidbench.report.plots.labels import fold, without_paths
from lidbench.store import Cell, DatasetInfo, EstimatorInfo, Run, Store

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    lidbench.run("mle,ambient", "gaussian:dim=1+3+9:ambient=2x:n=200,blobs:dims=1-2:n=200", 1, out=folder)
    return folder


@pytest.fixture
def grid(tmp_path):
    """Store each estimator on each dataset. `factor` takes their settings, and says how far off it is."""

    def settings(label):
        pairs = (part.split("=") for part in label.split(":")[1:])
        return {key: value if value.isalpha() else float(value) for key, value in pairs}

    def write(estimators, datasets, factor):
        store = Store(tmp_path / "results")
        infos = [EstimatorInfo(label, label.split(":")[0], label, settings(label)) for label in estimators]
        sets = [DatasetInfo(label, label.split(":")[0], settings(label)) for label in datasets]
        store.write_run(Run(0, infos, sets, [0]))
        for info, (place, dataset) in itertools.product(infos, enumerate(sets, start=1)):
            truth = np.full(4, float(place))
            arrays = {"truth": truth, "lid": truth * factor(info.settings | dataset.settings)}
            store.write(Cell(info, dataset, 0, dataset.label, shape=[9, 99], fit_seconds=1, arrays=arrays))
        return store.root

    return write


def texts(figure):
    return [text.get_text() for text in figure.findobj(matplotlib.text.Text) if text.get_text()]


def names_of_points(figure):
    return {note.get_text(): note for note in figure.findobj(Annotation) if note.get_text()}


def leaderboard(cli, board):
    records = json.loads(cli("leaderboard", "--format", "json").stdout)
    return {record["estimator"]: record for record in records if record["board"] == board}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_fits_a_column_and_embeds_no_type_3_font(store, tmp_path, kind):
    before = dict(matplotlib.rcParams)
    figure = plot(kind, store, width="84mm")
    figure.savefig(tmp_path / "out.pdf")
    content = (tmp_path / "out.pdf").read_bytes()
    assert (b"/Type3" in content, b"/FontFile2" in content) == (False, True)
    assert figure.get_figwidth() == pytest.approx(84 / 25.4)
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) >= -0.01
    assert dict(matplotlib.rcParams) == before


def test_the_command_takes_a_width_a_style_and_new_names(cli, store, tmp_path):
    (tmp_path / "paper.mplstyle").write_text("axes.prop_cycle: cycler(color=['123456'])\nsavefig.dpi: 50\n")
    for name in ("a.svg", "b.svg", "a.png"):
        options = ["--width", "289.08pt", "--style", "paper.mplstyle", "--rename", "mle=Ours", "--to", name]
        assert cli("plot", "scaling", store, *options).returncode == 0
    drawn = (tmp_path / "a.svg").read_text()
    assert ("#123456" in drawn, ">Ours<" in drawn, "mle" in drawn) == (True, True, False)
    assert drawn == (tmp_path / "b.svg").read_text()
    assert Image.open(tmp_path / "a.png").width == 200


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gallery --datasets gaussian", "no images"),
        ("points --with-published", "single points"),
        ("pareto --width 600", "8.5cm"),
        ("pareto --style absent.mplstyle", "absent.mplstyle"),
        ("pareto --style broken.mplstyle", "font.size"),
        ("pareto --by-suite", "heatmap"),
        ("pareto --board perpoint", "per-point"),
        ("scaling --against ambiant", "ambient"),
        ("scaling --against k", "two values of k"),
        ("cd --estimators mle", "two estimators"),
    ],
)
def test_a_figure_that_cannot_be_drawn_names_the_cause(cli, store, tmp_path, words, cause):
    (tmp_path / "broken.mplstyle").write_text("font.size: huge\n")
    kind, *options = words.split()
    result = cli("plot", kind, store, *options, "--to", "a.png")
    assert (result.returncode, cause in result.stderr, (tmp_path / "a.png").exists()) == (2, True, False)


def test_scaling_shows_estimate_over_truth_or_else_the_estimates(store):
    (panel,) = plot("scaling", store).axes
    np.testing.assert_allclose(panel.lines[1].get_xydata(), [[1, 2], [3, 2], [9, 2]])
    assert (panel.get_ylabel(), panel.get_xscale(), panel.get_yscale()) == ("Estimate / truth", "log", "log")
    _, ambient, truth = (
        line.get_xydata() for line in plot("scaling", store, metric="estimate").axes[0].lines
    )
    np.testing.assert_allclose([ambient, truth], [[[1, 2], [3, 6], [9, 18]], [[1, 1], [3, 3], [9, 9]]])


def test_no_line_joins_unrelated_datasets(grid):
    (panel,) = plot("scaling", grid(["a"], ["ring", "ball", "cube"], lambda _: 1.5)).axes
    assert (list(panel.lines[0].get_xdata()), panel.lines[0].get_linestyle()) == ([1.5] * 3, "None")
    assert [text.get_text() for text in panel.get_yticklabels()] == [
        "ring (dim=1)",
        "ball (dim=2)",
        "cube (dim=3)",
    ]


def test_a_sweep_over_many_datasets_is_one_curve(grid):
    datasets = [f"set{i}:hard={i}" for i in range(24)]
    store = grid(["a:k=1", "a:k=2", "a:k=4", "b"], datasets, lambda s: 1 + s["hard"] / s.get("k", 10))
    figure = plot("scaling", store, against="k", rename={"a": "Ours"})
    ((curve, level),) = [panel.lines for panel in figure.axes]
    np.testing.assert_allclose(curve.get_xydata(), [[1, 11.5], [2, 5.75], [4, 2.875]])
    np.testing.assert_allclose(level.get_ydata(), 1.15)
    assert [text.get_text() for text in figure.legends[0].texts] == ["Ours", "b"]


def test_a_sweep_of_many_datasets_noise_is_one_curve(grid):
    datasets = [f"set{i}:noise={noise}" for i in range(6) for noise in (0, 0.1, 0.2)]
    (panel,) = plot("scaling", grid(["a"], datasets, lambda s: 1 + 2 * s["noise"]), against="noise").axes
    np.testing.assert_allclose(panel.lines[0].get_xydata(), [[0, 0], [0.1, 0.2], [0.2, 0.4]])


def test_a_setting_that_is_no_number_gets_dots(grid):
    store = grid(["a:rule=knee", "a:rule=fixed"], ["ring"], lambda s: len(s["rule"]))
    (panel,) = plot("scaling", store, against="rule").axes
    assert [text.get_text() for text in panel.get_xticklabels()] == ["knee", "fixed"]
    assert (list(panel.lines[0].get_ydata()), panel.lines[0].get_linestyle()) == ([4, 5], "None")


@pytest.mark.parametrize(("asked", "board"), [(None, "whole-dataset"), ("per-point", "per-point")])
def test_figures_show_the_errors_of_the_leaderboard(cli, fill, asked, board):
    estimators = {
        "local": lambda d, s: 1.1 + d,
        "patchy": lambda d, s: "failed" if d == s == 0 else 1.2,
        "whole": lambda *_: np.repeat([1.5, 0.75], 5),  # right on average, and wrong at every point
    }
    fill(estimators, globals_=["whole"], suite="easy")
    expected = {name: record["error"] for name, record in leaderboard(cli, board).items()}
    points = names_of_points(plot("pareto", board=asked))
    assert {name.rstrip("*"): note.xy[1] for name, note in points.items()} == pytest.approx(expected)
    for by_suite in (False, True):
        panel = plot("heatmap", board=asked, by_suite=by_suite).axes[0]
        names = [text.get_text() for text in panel.get_xticklabels()]
        means = panel.collections[0].get_array().mean(axis=0)
        assert dict(zip(names, means, strict=True)) == pytest.approx(expected)


def test_the_heat_map_of_suites_keeps_one_that_was_not_run_on_all(put):
    for name, answers in {"small": {"slow": 2, "quick": 3}, "large": {"quick": 4}}.items():
        estimators = {label: lambda *_, lid=lid: lid for label, lid in answers.items()}
        store = put(estimators, {f"{name} set": 2}, suite=name)
    panel = plot("heatmap", store.root, by_suite=True).axes[0]
    assert [text.get_text() for text in panel.get_xticklabels()] == ["quick", "slow"]
    assert panel.collections[0].get_array().tolist() == [[0.75, None], [0.5, 0], [1, None]]


def test_the_heat_map_of_suites_leads_with_the_untuned_one_and_shows_it_once(put):
    for name in ("home", "away"):
        store = put({"a": lambda *_: 3}, {f"{name} set": 2}, about={"a": {"tuned_on": ["home"]}}, suite=name)
    rows = plot("heatmap", store.root, by_suite=True).axes[0].get_yticklabels()
    assert [text.get_text() for text in rows] == ["away (untuned)", "All datasets", "home"]


def test_the_diagram_joins_those_within_the_critical_difference(fill):
    # Demšar's table 5 has q = 2.343 for three methods, so on 6 datasets the difference is 1.35.
    figure = plot("cd", fill({"a": lambda *_: 1.1, "b": lambda *_: 1.2, "c": lambda *_: 1.3}, 6, 1).root)
    assert {"CD = 1.35", "a (1.0)", "b (2.0)", "c (3.0)"} <= set(texts(figure))
    bars = [line.get_xdata() for line in figure.axes[0].lines if line.get_gid()]
    np.testing.assert_allclose(bars, [[1, 2], [2, 3]], atol=0.02)


def test_a_crowded_pareto_plot_names_its_points_apart_and_marks_the_front(tmp_path):
    store, dataset = Store(tmp_path), DatasetInfo("set", "set")
    for place, (error, seconds) in enumerate(np.random.default_rng(0).lognormal(-2, 1, (20, 2))):
        info, arrays = (
            EstimatorInfo(*[f"method{place}"] * 3),
            {"truth": np.ones(1), "lid": np.array([1 + error])},
        )
        store.write(Cell(info, dataset, 0, "sample", shape=[9, 9], fit_seconds=seconds, arrays=arrays))
    figure = plot("pareto", tmp_path, width=3.3)
    figure.draw_without_rendering()
    points = names_of_points(figure)
    assert len(points) == 20
    assert not figure.legends
    for first, second in itertools.combinations(points.values(), 2):
        assert not first.get_window_extent().padded(-1).overlaps(second.get_window_extent().padded(-1))
    for note in points.values():
        beaten = any(np.less(other.xy, note.xy).all() for other in points.values())
        assert (note.get_weight() == "bold") != beaten


def test_points_share_one_colour_bar(store):
    *maps, bar = plot("points", store, datasets="gaussian").axes
    assert (len(maps), bar.get_xlabel()) == (9, "LID")
    assert len({panel.collections[0].get_clim() for panel in maps}) == 1


@pytest.mark.parametrize("kind", ["scaling", "pareto", "heatmap", "cd"])
def test_hostile_labels_stay_text(fill, tmp_path, kind):
    labels = {"\x1b[31m\x00": r"\x1b[31m\x00", "<b>&-->": "<b>&-->", r"$\bad{$": r"$\bad{$", "_x": "_x"}
    figure = plot(kind, fill({label: lambda d, s, k=k: 1.1 + k for k, label in enumerate(labels)}, 2, 1).root)
    figure.savefig(tmp_path / "out.svg")
    shown = "".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    assert all(text in shown for text in labels.values())


def test_labels_stay_text_where_a_style_has_latex_set_them():
    with matplotlib.rc_context({"text.usetex": True}):
        assert fold(r"50%_\input{x}") == r"50\%\_\textbackslash{}input\{x\}"


@given(st.text(), st.floats(0.1, 8))
def test_any_label_folds_to_a_few_lines_that_xml_can_hold(label, inches):
    element = ElementTree.Element("text")
    element.text = fold(label, inches)
    assert (ElementTree.fromstring(ElementTree.tostring(element)).text or "") == element.text
    assert element.text.count("\n") < 4


def test_names_lose_their_paths_and_stay_distinct():
    names = {
        "mnist:path=/home/me/idx:n=500": "mnist:n=500",
        'file:path="C:\\my data\\cells.csv"': "file cells",
        "file:path=runs/a/emb.npy": "file emb (a)",
        "file:path=runs/b/emb.npy": "file emb (b)",
    }
    assert without_paths(names) == names
