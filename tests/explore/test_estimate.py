import io
import json
import subprocess
import sys
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import lidbench
from lidbench.explore.panel import Panel
from lidbench.registry import Registry


def gaussian(n, d):
    return np.random.default_rng(0).normal(size=(n, d))


@pytest.fixture
def estimate(cli, tmp_path):
    def call(data, *words, estimators="mle"):
        pd.DataFrame(data).to_csv(tmp_path / "data.csv", index=False)
        result = cli("estimate", "data.csv", "--estimators", estimators, "--format", "json", *words)
        result.record = json.loads(result.stdout)[0] if result.stdout else None
        return result

    return call


def mle(points, queries=None):
    return lidbench.estimator("mle").fit(points).predict(points if queries is None else queries)


def test_the_default_panel(cli, tmp_path):
    points = lidbench.dataset("sphere:dim=3:ambient=12:n=600").sample(0).points
    pd.DataFrame({"embedding": list(points)}).to_parquet(tmp_path / "e.parquet")
    result = cli("estimate", "e.parquet", "--to", "lid.parquet", "--plot", "lid.png")
    assert result.stdout.startswith("Dimension against distance")
    assert "Best estimate: 3 (cascade). Trust is high: it is a manifold" in result.stdout
    assert "no more than the noise" in result.stdout
    assert list(pd.read_parquet(tmp_path / "lid.parquet")) == ["row", "mle", "cascade", "cascade_confidence"]
    assert (tmp_path / "lid.png").read_bytes().startswith(b"\x89PNG")


def test_every_record_repeats_the_verdict(estimate):
    records = json.loads(estimate(gaussian(400, 2), estimators="mle,twonn").stdout)
    first, second = ({key: record[key] for key in ("best", "low", "high", "trust")} for record in records)
    assert first == second
    assert first["low"] < first["best"] == pytest.approx(2, abs=0.1)
    assert [scale["neighbours"] for scale in records[0]["scales"]][:3] == [1, 2, 4]


def test_ids_and_labels_come_back_as_typed_and_in_order(estimate, tmp_path):
    points, ids, labels = gaussian(300, 3), [f"{i:03}" for i in range(300)], ["=1+1", "NA", "-1"] * 100
    frame = pd.DataFrame(points).add_prefix("x").assign(id=ids, label=labels)
    frame.loc[5, "x1"] = None
    result = estimate(frame, "--to", "out.csv", "--drop-incomplete")
    assert "id (id), label (label)" in result.stderr
    assert {name: part["rows"] for name, part in result.record["by_label"].items()} == {
        "=1+1": 100,
        "NA": 100,
        "-1": 99,
    }
    written = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert (written["id"].tolist(), written["label"].tolist()[:3]) == (ids, ["'=1+1", "NA", "-1"])
    assert written["mle"][5] == ""
    np.testing.assert_allclose(written["mle"].drop(5).astype(float), mle(np.delete(points, 5, axis=0)))


def test_a_sample_keeps_every_row_as_a_reference(estimate, tmp_path):
    assert estimate(gaussian(500, 4), "--sample", 40, "--to", "out.csv").record["rows"] == 40
    written = pd.read_csv(tmp_path / "out.csv")["mle"].dropna()
    np.testing.assert_allclose(written, mle(gaussian(500, 4))[written.index])


def test_queries_take_the_data_s_columns_and_scaling(estimate, tmp_path):
    frame = pd.DataFrame(gaussian(400, 3) * [1, 1000, 1], columns=list("abc"))
    frame[:9][list("cab")].to_csv(tmp_path / "query.csv", index=False)
    estimate(frame, "--scale", "columns", "--to", "all.csv")
    estimate(frame, "--scale", "columns", "--query", "query.csv", "--to", "some.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "some.csv"), pd.read_csv(tmp_path / "all.csv")[:9])


def test_mixed_units_stop_and_ask(estimate):
    frame = pd.DataFrame(gaussian(1000, 3) * [1, 1000, 1], columns=["a", "grams", "c"])
    refusal = estimate(frame)
    assert refusal.returncode == 2
    assert all(word in refusal.stderr for word in ("'grams'", "--scale columns", "--scale none"))
    assert estimate(frame, "--scale", "columns").record["mean"] == pytest.approx(3, abs=0.2)
    assert estimate(frame, "--scale", "none").record["mean"] < 1.5


def test_an_outlier_is_no_mixed_unit_and_copies_are_reported(estimate):
    result = estimate(np.vstack([gaussian(1000, 3), gaussian(7, 3), [[1000, 0, 0]]]))
    assert result.record["median"] == pytest.approx(3, abs=0.2)
    assert "Duplicate rows: 7" in result.stderr


def test_cosine_normalises_and_keeps_the_dimension(estimate):
    directions = lidbench.dataset("sphere:dim=5").sample(0).points
    stretched = directions * np.random.default_rng(1).uniform(1, 9, (1000, 1))
    assert estimate(stretched, "--metric", "cosine").record["mean"] == pytest.approx(mle(directions).mean())


def test_drift_with_the_sample_s_size_is_shown(estimate):
    record = estimate(gaussian(3000, 20)).record
    assert list(record["drift"]) == ["375", "1500", "3000"]
    assert record["drift"]["375"] < 0.92 * record["drift"]["3000"]
    assert (record["case"], record["trust"]) == ("none", "low")


def test_real_differences_between_points_are_not_called_noise(estimate):
    assert (
        "no more than" not in estimate(lidbench.dataset("mixture:n=1500").sample(0).points).record["verdict"]
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gaussian(8, 3), "at least 21"),
        (np.ones((100, 3)), "rows are equal"),
        (np.indices((20, 20)).reshape(2, -1).T, "ties"),
    ],
)
def test_refusals(estimate, data, message):
    result = estimate(data)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_input_is_never_overwritten(estimate, tmp_path):
    (tmp_path / "link.csv").symlink_to("data.csv")
    assert "never overwritten" in estimate(gaussian(50, 2), "--to", "link.csv").stderr
    assert pd.read_csv(tmp_path / "data.csv").shape == (50, 2)


def test_lidl_s_delta_is_reported_with_its_estimate(estimate):
    record = estimate(gaussian(200, 2), estimators="lidl:steps=5:delta_min=0.1:delta_max=0.4").record
    assert record["delta"] == pytest.approx(0.2)


def test_standard_input(cli, monkeypatch):
    text = pd.DataFrame(gaussian(100, 2)).to_csv(sep=" ", index=False, header=False)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    (record,) = json.loads(cli("estimate", "-", "--estimators", "mle", "--format", "json").stdout)
    assert record["mean"] == pytest.approx(mle(gaussian(100, 2)).mean())


def test_a_folder_of_images(cli, tmp_path):
    images = (250 * lidbench.dataset("blobs:dims=2:n=120").sample(0).points).astype(np.uint8)
    for index, image in enumerate(images):
        (folder := tmp_path / "pictures" / "ab"[index // 60]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image.reshape(16, 16)).save(folder / f"{index:03}.png")
    cli("estimate", "pictures", "--estimators", "mle", "--to", "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert written.loc[60, ["file", "class"]].tolist() == ["b/060.png", "b"]
    np.testing.assert_allclose(written["mle"], mle(images))


def test_a_total_below_the_table_is_left_out_with_a_notice(estimate):
    frame = pd.DataFrame(gaussian(100, 3), columns=list("xyz")).rename(index="s{}".format)
    frame.loc["Total"] = frame.sum()
    result = estimate(frame.reset_index(names="name"))
    assert result.record["rows"] == 100
    assert "Lines: 100 data, 1 header, 1 footer" in result.stderr
    assert "'Total'" in result.stderr


def test_to_has_a_row_for_each_row_whatever_the_text_holds(cli, tmp_path):
    notes = ["plain"] * 200
    notes[30], notes[150] = '"Hello, he said', 'a 5" disk'
    lines = [f"#{i}\t{notes[i]}\t{x}\t{y}" for i, (x, y) in enumerate(gaussian(200, 2))]
    (tmp_path / "data.tsv").write_text("\n".join(["id\tnote\tx\ty", *lines]))
    result = cli("estimate", "data.tsv", "--estimators", "mle", "--to", "out.csv")
    assert "Lines: 200 data, 1 header" in result.stderr
    assert pd.read_csv(tmp_path / "out.csv")["id"].tolist() == [f"#{i}" for i in range(200)]


def test_a_continuous_target_makes_no_groups(estimate):
    frame = pd.DataFrame(gaussian(400, 3)).add_prefix("x").assign(target=np.arange(400) * 7 % 60 + 20)
    assert estimate(frame).record["by_label"] == {}


def test_a_far_row_is_named_and_counted(estimate):
    result = estimate(np.vstack([gaussian(500, 3), [[1000, 0, 0]]]))
    assert (result.record["rows"], result.record["unanswered"]) == (500, 1)
    assert [result.record["mean"], result.record["best"]] == pytest.approx([3, 3], abs=0.25)
    assert "outlier" in result.stderr
    assert "row 500," in result.stderr


def test_a_whole_dataset_estimator_is_fitted_to_each_label(estimate, tmp_path):
    line = np.random.default_rng(1).random((600, 1)) * np.ones(5) + 20
    frame = pd.DataFrame(np.vstack([line, gaussian(600, 5)])).add_prefix("x")
    frame["label"] = np.repeat(["line", "cloud"], 600)
    groups = estimate(frame, "--to", "out.csv", estimators="twonn").record["by_label"]
    written = pd.read_csv(tmp_path / "out.csv").groupby("label")["twonn"].mean()
    for label, truth in {"line": 1, "cloud": 5}.items():
        assert groups[label]["interval_low"] < truth < groups[label]["interval_high"] < 1.4 * truth
        assert written[label] == pytest.approx(groups[label]["mean"])


def test_a_whole_dataset_estimator_s_interval_covers_the_truth_95_times_in_100():
    twonn, intervals = Registry().select_estimators("twonn")[0], []
    for seed in range(60):
        panel = Panel(np.random.default_rng(seed).random((300, 2)), {"metric": "periodic", "period": 1})
        low, high = panel.interval(twonn, panel.own_finding(twonn).mean)
        intervals.append((low, high))
    low, high = np.transpose(intervals)
    assert np.mean((low < 2) & (high > 2)) >= 0.88
    assert np.mean(high - low) < 1


def test_an_estimator_that_fails_on_subsamples_keeps_its_estimate():
    def whole(points):
        if len(points) < 100:
            raise ValueError("too few")
        return 2.5

    frame = pd.DataFrame(gaussian(100, 3)).add_prefix("x").assign(label=["a", "b"] * 50)
    (record,) = json.loads(lidbench.estimate(frame, whole).render("json"))
    assert (record["mean"], record["interval_low"], record["by_label"]["a"]["mean"]) == (2.5, None, None)


def test_a_skewed_estimator_does_not_drag_the_best_estimate_down(estimate):
    assert estimate(gaussian(2000, 5), estimators="mle:k=3").record["best"] == pytest.approx(5, abs=0.3)


@pytest.mark.parametrize("value", [-568, 568])
@pytest.mark.parametrize("rows", [9, 300])
def test_no_best_estimate_is_impossible(estimate, toys, value, rows):
    record = estimate(gaussian(rows, 3), "--plugin", toys, estimators=f"constant:value={value}").record
    assert 0 <= record["low"] <= record["best"] <= record["high"] <= 3
    assert record["trust"] == "low"


def test_an_image_of_the_input_is_never_overwritten(cli, tmp_path):
    (tmp_path / "img").mkdir()
    Image.new("L", (4, 4)).save(image := tmp_path / "img" / "0.png")
    before = image.read_bytes()
    assert "never overwritten" in cli("estimate", "img", "--plot", "img/0.png").stderr
    assert image.read_bytes() == before


def test_to_writes_as_cp_would(estimate, tmp_path, monkeypatch):
    (private := tmp_path / "private.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to(private)
    monkeypatch.setenv("HOME", str(tmp_path))
    estimate(gaussian(50, 2), "--to=~/link.csv")
    assert (tmp_path / "link.csv").is_symlink()
    assert (len(pd.read_csv(private)), private.stat().st_mode & 0o777) == (50, 0o600)


def test_to_is_written_when_nobody_reads_the_output(tmp_path):
    np.save(tmp_path / "x.npy", gaussian(50, 2))
    command = [sys.executable, "-m", "lidbench", "estimate", "x.npy", "--estimators", "mle", "--to", "x.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert len(pd.read_csv(tmp_path / "x.csv")) == 50


def test_control_characters_stay_text(cli, tmp_path):
    frame = pd.DataFrame(gaussian(100, 2), columns=["x", "y\x1b[2J"]).assign(
        label=["\x1b[31m\x07", "$a$"] * 50
    )
    frame.to_csv(tmp_path / "data.csv", index=False)
    result = cli("estimate", "data.csv", "--estimators", "mle", "--plot", "out.svg")
    assert r"\x1b[31m\x07" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr
    assert ElementTree.parse(tmp_path / "out.svg").getroot().tag.endswith("svg")


def test_a_sheet_and_an_encoding_are_chosen(cli, tmp_path):
    frame = pd.DataFrame(gaussian(60, 2), columns=["x", "y"]).assign(id=[f"проба {i}" for i in range(60)])
    frame.to_csv(tmp_path / "data.csv", index=False, encoding="koi8_r")
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        frame[:40].to_excel(book, sheet_name="first", index=False)
        frame.to_excel(book, sheet_name="second", index=False)
    for words in (["data.csv", "--encoding", "koi8_r"], ["data.xlsx", "--sheet", "second"]):
        assert cli("estimate", *words, "--estimators", "mle", "--to", "out.csv").returncode == 0
        assert pd.read_csv(tmp_path / "out.csv")["id"].tolist() == frame["id"].tolist()


def test_a_long_exact_search_gives_way_to_the_approximate_one(estimate, plugin, monkeypatch):
    source = """
        import lidbench

        def searcher(points, search="exact"):
            return {"exact": 1.0, "approximate": 2.0}[search]

        @lidbench.hookimpl
        def lidbench_estimators():
            return [lidbench.EstimatorEntry("searcher", searcher)]
    """
    call = partial(estimate, gaussian(200, 30), "--plugin", plugin(source), estimators="searcher")
    assert call().record["mean"] == 1
    monkeypatch.setattr("lidbench.explore.study.PRODUCTS_PER_SECOND", 1)
    assert (result := call()).record["mean"] == 2
    assert "the search is approximate" in result.stderr
    assert call("--search", "exact").record["mean"] == 1
