"""Work that the cells on one sample share."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lidbench
from lidbench.store import Store

PLUGIN = """
    import os, time
    from pathlib import Path
    import numpy as np
    import lidbench

    def note(word):
        with open("events", "a") as file:
            file.write(word + "\\n")

    def reader(points, factor=1, pause=0.3, until="", dies=False):
        def train():
            note("train")
            if dies:
                time.sleep(pause)
                os._exit(3)
            while until and until not in Path("events").read_text():
                time.sleep(0.01)
            time.sleep(pause)
            return {"model": np.abs(points).sum(axis=1)}

        model = lidbench.shared(["train", float(points.sum())], train)["model"]
        model *= factor  # which no other cell may see
        return model

    def nested(points):
        return lidbench.shared("outer", lambda: {"lid": reader(points)})["lid"]

    def paired(points, number=0):
        note("start")

        def train():
            note("train")
            while Path("events").read_text().count("train") < 2:
                time.sleep(0.01)
            return {}

        lidbench.shared("train", train)
        return 1

    def other(points):
        note("other")
        return 1

    @lidbench.hookimpl
    def lidbench_estimators():
        return [lidbench.EstimatorEntry(one.__name__, one) for one in (reader, nested, paired, other)]
"""


@pytest.fixture
def run(plugin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = plugin(PLUGIN)
    return lambda estimators, seeds=1, **options: lidbench.run(
        estimators, "helix:n=50", seeds, plugins=path, **{"jobs": 2} | options
    )


def events():
    return Path("events").read_text().split()


def test_outside_a_run_it_just_computes():
    assert [lidbench.shared("key", lambda value=value: {"x": value}) for value in (1, 2)] == [
        {"x": 1},
        {"x": 2},
    ]


@pytest.mark.parametrize("backend", ["fork", "spawn"])
def test_it_is_computed_once_a_sample_and_charged_to_every_cell(run, backend):
    table = run("reader:factor=2+1+3", seeds=2, backend=backend)
    assert events() == ["train"] * 2
    assert (table["mean"] / table["mean"][1]).tolist() == pytest.approx([2, 1, 3])
    assert min(cell.fit_seconds for cell in Store("results").cells()) >= 0.3


def test_shared_work_within_shared_work_is_charged_too(run):
    run("reader,nested,nested:round=true", jobs=1)
    assert events() == ["train"]
    assert min(cell.fit_seconds for cell in Store("results").cells()) >= 0.3


def test_a_cell_makes_way_for_other_work_instead_of_waiting(run):
    table = run("reader:until=other:factor=1+2+3,other", timeout=60)  # the training ends only after `other`
    assert table["ok"].tolist() == [1] * 4
    assert sorted(events()) == ["other", "train"]


def test_another_cell_takes_over_from_one_that_dies(run):
    table = run("reader:dies=true,nested", jobs=1)
    assert table["ok"].tolist() == [0, 1]
    assert events() == ["train"] * 2


def test_an_executor_s_worker_shares_too_and_a_later_run_starts_afresh(run):
    with ThreadPoolExecutor(2) as executor:
        for _ in range(2):
            run("reader:factor=1+2", executor=executor, force=True)
    assert events() == ["train"] * 2


def test_each_worker_gets_a_sample_of_its_own_rather_than_cells_that_must_start_again(run):
    table = run("paired:number=" + "+".join(map(str, range(20))), seeds=2, timeout=60)
    assert table["ok"].tolist() == [2] * 20
    assert events().count("train") == 2
    assert events().count("start") < 55  # in the order of the grid, the first sample's 19 others start twice
