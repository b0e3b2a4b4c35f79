import json

import numpy as np
import pandas as pd
import pytest

import lidbench


def gaussian(rows, dimension, seed=0):
    return np.pad(np.random.default_rng(seed).normal(size=(rows, dimension)), [(0, 0), (0, 8 - dimension)])


def gapless(rows, seed, power=1.0):
    return np.random.default_rng(seed).normal(size=(rows, 60)) / np.arange(1, 61) ** power


def test_arrays_stacks_and_files_come_in_order(cli, tmp_path):
    layers = {"z": gaussian(300, 5), "a": gaussian(300, 2), "m": gaussian(300, 2, seed=1)}
    np.savez(tmp_path / "layers.npz", **layers)
    np.save(tmp_path / "stack.npy", list(layers.values()))
    for name, layer in layers.items():
        np.save(tmp_path / f"{name}.npy", layer)
    for files in (["layers.npz", "--plot", "x.png"], ["stack.npy"], ["z.npy", "a.npy", "m.npy"]):
        records = json.loads(cli("profile", *files, "--format", "json").stdout)
        assert [(record["best"], record["trust"]) for record in records] == [(d, "high") for d in (5, 2, 2)]
    assert [record["part"] for record in records] == files
    assert [record["higher_than"] for record in records] == [["a.npy", "m.npy"], [], []]
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")


def test_groups_of_a_column_and_one_that_is_too_small(cli, tmp_path):
    frame = pd.DataFrame(np.vstack([gaussian(400, 1), gaussian(200, 4), gaussian(10, 3)])[:, :4]).add_prefix(
        "x"
    )
    frame.assign(kind=["line"] * 400 + ["cloud"] * 200 + ["rare"] * 10).to_csv(
        tmp_path / "x.csv", index=False
    )
    result = cli("profile", "x.csv", "--by", "kind", "--estimators", "twonn", "--format", "json")
    parts = {record["part"]: record for record in json.loads(result.stdout)}
    assert parts["line"]["low"] < 1 < parts["line"]["high"] < parts["cloud"]["low"] < 4
    assert (parts["line"]["rows"], parts["rare"]["best"]) == (200, None)
    assert "rare (10)" in result.stderr
    assert "in 1 of 1 pairs" in " ".join(cli("profile", "x.csv", "--by", "kind").stdout.split())


def test_size_alone_makes_no_difference():
    small, large = gapless(250, 0), gapless(4000, 1)
    alone = [lidbench.estimator("plateau").fit(part).dimension_ for part in (small, large)]
    assert alone[1] > 1.25 * alone[0]
    table = lidbench.profile({"small": small, "large": large, "wider": gapless(250, 2, 0.5)}, scale="none")
    assert table["higher_than"].tolist() == [[], [], ["small", "large"]]
    assert table["best"][1] == pytest.approx(table["best"][0], rel=0.1)


def test_copies_do_not_count_towards_the_size():
    table = lidbench.profile([np.repeat(gaussian(100, 8), 5, axis=0), gaussian(500, 8, 1)], neighbours=2)
    assert table["rows"].tolist() == [100, 100]
    assert table["source"][0] == "the scale curve at 2 to 8 neighbours"


def test_bits_are_compared_as_lattices():
    bits = {str(count): np.random.default_rng(0).integers(2, size=(600, count)) for count in (16, 30)}
    assert lidbench.profile(bits)["best"].tolist() == pytest.approx([16, 30], rel=0.07)


def test_equal_parts_differ_in_no_more_than_5_profiles_in_100():
    def finds_a_difference(seed):
        parts = np.random.default_rng(seed).normal(size=(4, 100, 12))
        return any(lidbench.profile(list(parts), metric="manhattan")["higher_than"])

    assert sum(map(finds_a_difference, range(40))) <= 4


def test_a_named_count_keeps_its_own_lopsided_interval():
    class Counter:
        def fit(self, points):
            self.rank = np.linalg.matrix_rank(points)
            return self

        def predict(self, queries, details=False):
            values = {
                "lid": self.rank,
                "low": self.rank - 0.5,
                "high": 4 * self.rank - 5.5,
                "confidence": 0.6,
            }
            arrays = {name: np.full(len(queries), value, float) for name, value in values.items()}
            return arrays if details else arrays["lid"]

    table = lidbench.profile({"two": gaussian(100, 2), "five": gaussian(100, 5)}, Counter)
    assert table[["best", "low", "high"]].to_numpy().tolist() == [[2, 1.5, 2.5], [5, 4.5, 8]]
    assert table["higher_than"].tolist() == [[], ["two"]]


def test_the_plot_never_overwrites_a_part(cli, tmp_path):
    (tmp_path / "a.svg").write_text("1,2\n3,4\n")
    assert "never overwritten" in cli("profile", "a.svg", "--plot", "a.svg").stderr
