import json
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import lidbench
from lidbench.registry import Registry
from lidbench.runner.fingerprint import trace
from lidbench.store import Store

EDITABLE = """
    import lidbench
    from helper import VALUE

    def edited(points):
        return VALUE + {}

    @lidbench.hookimpl
    def lidbench_estimators():
        return [lidbench.EstimatorEntry("edited", edited)]
"""


def records(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("results/cells/*.npz")}


def test_records_match_a_direct_computation(cli):
    (record,) = records(
        cli("run", "--estimators", "mle:k=12", "--datasets", "helix:n=300", "--format", "json")
    )
    samples = [lidbench.dataset("helix:n=300").sample(seed).points for seed in range(5)]
    lids = np.array([lidbench.estimator("mle:k=12").fit(points).predict(points) for points in samples])
    expected = {
        "true_lid": 1,
        "mean": lids.mean(),
        "std": lids.mean(axis=1).std(ddof=1),
        "mae": np.abs(lids - 1).mean(),
    }
    assert {key: record[key] for key in expected} == pytest.approx(expected)
    assert [record[key] for key in ("estimator", "dataset", "ok", "failed")] == [
        "mle:k=12",
        "helix:n=300",
        5,
        0,
    ]
    assert records(cli("report", "--format", "json")) == [record]


def test_the_main_command(cli):
    result = cli("run", "--estimators", "lidl,mle", "--datasets", "helix,sphere", "--seeds", 2)
    sphere = next(line for line in result.stdout.splitlines() if line.startswith("sphere")).split()
    assert [float(cell.partition("±")[0]) for cell in sphere[1:]] == pytest.approx([7, 7, 6.53], abs=0.2)


def test_a_rerun_does_only_what_is_missing(cli, tmp_path):
    grid = ["run", "--datasets", "helix", "--seeds"]
    cli(*grid, 2, "--estimators", "mom")
    first = stamps(tmp_path)
    cli(*grid, 3, "--estimators", "mom")
    second = stamps(tmp_path)
    assert (len(first), len(second)) == (2, 3)
    assert first.items() <= second.items()
    cli(*grid, 3, "--estimators", "odds:k=100")  # the same estimator by another label
    assert len({cell.created for cell in Store("results").cells()}) == 3
    cli(*grid, 2, "--estimators", "mom", "--force")
    assert not first.items() & stamps(tmp_path).items()


def test_edited_code_is_never_served_stale(cli, plugin, tmp_path):
    def run(value, addend, seeds=1):
        plugin(f"VALUE = {value}", "helper.py")
        words = [
            "--estimators",
            "edited,ambient",
            "--datasets",
            "helix",
            "--seeds",
            seeds,
            "--format",
            "json",
        ]
        return records(cli("run", "--plugin", plugin(EDITABLE.format(addend)), *words))[0]["mean"]

    assert run(1, 0, seeds=2) == 1
    before = stamps(tmp_path)
    assert run("1  # a comment", 0, seeds=2) == 1
    assert stamps(tmp_path) == before
    assert [run(1, 1), run(5, 1)] == [2, 6]
    assert len(stamps(tmp_path)) == len(before) + 2
    edited, ambient = records(cli("report", "--format", "json"))
    assert (edited["mean"], edited["ok"], edited["missing"], ambient["ok"]) == (6, 1, 1, 2)
    assert run(1, 0) == 1
    assert records(cli("report", "--format", "json"))[0]["mean"] == 1


def test_editing_one_built_in_leaves_the_others_keys_alone():

    mle, lidl = map(trace, Registry().select_estimators("mle,lidl"))
    assert "lidbench_estimators.neighbours.growth" in mle.hashes.keys() - lidl.hashes.keys()
    assert "lidbench_estimators.base" in mle.hashes.keys() & lidl.hashes.keys()
    assert "torch" in lidl.preload - mle.preload


def test_a_library_is_imported_ahead_even_if_its_module_was_first_met_inside_a_function(plugin, tmp_path):
    (tmp_path / "both_ways.py").write_text("import scipy.fft\nVALUE = 1")
    source = "def later():\n    import both_ways\n" + textwrap.dedent(EDITABLE.format(0))
    (edited,) = Registry([plugin(source.replace("helper", "both_ways"))]).select_estimators("edited")
    assert "scipy.fft" in trace(edited).preload


def test_a_cell_that_overwrites_its_points_leaves_the_next_cell_s_alone(tmp_path):
    class Overwriting:
        def fit(self, X):
            self.size = np.abs(X).mean()
            X[:] = 0
            return self

        def predict(self, Q):
            return np.full(len(Q), self.size)

    twins = [lidbench.EstimatorEntry(name, Overwriting, revision=len(name)) for name in ("first", "second")]
    table = lidbench.run(twins, "helix", 1, jobs=1, out=tmp_path)
    size = np.abs(lidbench.dataset("helix").sample(0).points).mean()
    assert table["mean"].tolist() == pytest.approx([size, size])


def test_changed_data_is_never_served_stale(cli, tmp_path):
    def run(width, seeds):
        np.save(tmp_path / "x.npy", np.random.default_rng(0).normal(size=(50, width)))
        words = [
            "--estimators",
            "ambient",
            "--datasets",
            "file:path=x.npy",
            "--seeds",
            seeds,
            "--format",
            "json",
        ]
        return records(cli("run", *words))[0]["mean"], records(cli("report", "--format", "json"))[0]["mean"]

    assert [run(3, 2), run(4, 1), run(3, 1)] == [(3, 3), (4, 4), (3, 3)]


def test_a_failure_never_replaces_a_success(cli, toys):
    words = ["run", "--plugin", toys, "--estimators", "spread:pause=0.3", "--datasets", "helix", "--seeds", 1]
    assert cli(*words, "--timeout", 0.2).returncode == 1
    assert cli(*words).returncode == 0
    assert cli(*words, "--timeout", 0.2, "--force").returncode == 1
    assert records(cli("report", "--format", "json"))[0]["ok"] == 1


def test_a_damaged_cell_is_named_left_out_and_recomputed(cli, tmp_path):
    words = ["run", "--estimators", "ambient", "--datasets", "helix", "--seeds", 2]
    cli(*words)
    victim = next(tmp_path.glob("results/cells/*.npz"))
    victim.write_bytes(victim.read_bytes()[:300])
    report = cli("report")
    assert f"{victim.name} is damaged" in report.stderr
    assert "1 of 2 seeds missing" in report.stdout
    cli(*words)
    assert records(cli("report", "--format", "json"))[0]["ok"] == 2


def test_jobs_executors_and_shards_give_the_same_numbers(cli, toys, tmp_path):
    grid = {"estimators": "spread,mle", "datasets": "helix,cube:n=200", "seeds": 3, "plugins": toys}
    numbers = ["estimator", "dataset", "mean", "std", "ok"]
    alone = lidbench.run(**grid, out="alone", jobs=1)[numbers]
    pd.testing.assert_frame_equal(lidbench.run(**grid, out="both", jobs=2)[numbers], alone)
    with ThreadPoolExecutor(2) as executor:
        pd.testing.assert_frame_equal(lidbench.run(**grid, out="own", executor=executor)[numbers], alone)
    for index in (1, 2, 3):
        assert lidbench.run(**grid, out=f"shard{index}", shard=f"{index}/3")["ok"].sum() == 4
        shutil.copytree(f"shard{index}", "merged", dirs_exist_ok=True)
    merged = pd.DataFrame(records(cli("report", "merged", "--format", "json")))
    pd.testing.assert_frame_equal(merged[numbers], alone, check_dtype=False)


def test_a_script_needs_no_main_guard_and_may_define_its_own_estimator(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, numpy as np, lidbench\n"
        "VALUE = float(sys.argv[1])\n"
        "class Mine:\n"
        "    def fit(self, X): return self\n"
        "    def predict(self, Q): return np.full(len(Q), VALUE)\n"
        "print(lidbench.run([Mine], 'helix', seeds=1)['mean'][0])\n"
    )
    outputs = [
        subprocess.check_output([sys.executable, "script.py", v], cwd=tmp_path, text=True) for v in "445"
    ]
    assert outputs == ["4.0\n", "4.0\n", "5.0\n"]
    assert len(stamps(tmp_path)) == 2


def test_code_with_no_file_runs_as_in_a_notebook(tmp_path):
    namespace = {"__name__": "__main__"}
    exec("def line(seed): return [[i, i] for i in range(9)]\ndef rows(points): return len(points)", namespace)
    table = lidbench.run([namespace["rows"]], [namespace["line"]], seeds=1, out=tmp_path)
    assert table.loc[0, ["estimator", "dataset", "mean"]].tolist() == ["rows", "line", 9]


def test_the_runner_sets_the_seed_unless_the_user_did(cli, plugin):
    path = plugin("""
        import lidbench
        def seed(points, random_state=0):
            return random_state
        @lidbench.hookimpl
        def lidbench_estimators():
            return [lidbench.EstimatorEntry("seed", seed)]
    """)
    assert lidbench.run("seed,seed:random_state=9", "helix", 3, plugins=path)[
        "mean"
    ].tolist() == pytest.approx([1, 9])


def test_a_sweep_saves_its_curve(cli, tmp_path):
    result = cli("run", "--estimators", "mle:k=5+9", "--datasets", "gaussian:dim=1+3:n=99", "--seeds", 1)
    for key in ("dim", "k"):
        assert f"results/scaling-gaussian-{key}.png" in result.stderr
        assert (tmp_path / f"results/scaling-gaussian-{key}.png").read_bytes().startswith(b"\x89PNG")
