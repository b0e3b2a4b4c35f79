"""The report in Python, in a notebook, in a browser and in a single-cell file."""

import json
import shutil

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import torch
from playwright.sync_api import sync_playwright
from scipy import sparse

import lidbench

POINTS = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, torch.tensor, sparse.csr_array, anndata.AnnData])
def test_python_gives_what_the_command_does(cli, tmp_path, form):
    np.save(tmp_path / "x.npy", POINTS)
    (record,) = json.loads(cli("estimate", "x.npy", "--estimators", "mle", "--format", "json").stdout)
    report = lidbench.estimate(form(POINTS), "mle")
    assert report.trust == record["trust"]
    ours = [report.best, report.low, report.high, report.rows["mle"].mean()]
    assert ours == pytest.approx([record[key] for key in ("best", "low", "high", "mean")], rel=1e-5)


def test_python_checks_columns_and_units():
    frame = pd.DataFrame(POINTS * [1, 1000, 1], columns=list("abc")).assign(id=range(200))
    with pytest.raises(lidbench.InputError, match="--scale columns"):
        lidbench.estimate(frame, "mle")
    report = lidbench.estimate(frame, "mle", scale="columns")
    assert list(report.rows) == ["id", "mle"]
    assert "Not coordinates: id" in repr(report)
    with pytest.raises(lidbench.InputError, match="Did you mean 'scale'"):
        lidbench.estimate(frame, scales="columns")


def test_the_page_and_the_notebook_s_cell_in_a_browser(cli, tmp_path):
    script = "<img src=x onerror=alert(1)>"
    frame = pd.DataFrame(POINTS, columns=["x", "y", "</li><b>"]).assign(label=[script, "b"] * 100)
    frame.to_csv(tmp_path / "x.csv", index=False)
    printed = cli("estimate", "x.csv", "--estimators", "mle", "--plot", "x.html").stdout
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        problems, requests = [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda request: requests.append(request.url))

        def check():
            assert page.locator(".verdict p").first.inner_text() in printed
            assert page.locator("h2").all_inner_texts()[0] == "Dimension against distance"
            assert page.get_by_role("cell", name=script).count() == 1
            assert "x, y, </li><b>" in page.locator("li").first.inner_text()
            assert page.evaluate("[...document.images].map(image => image.naturalWidth > 500)") == [True]

        page.goto((tmp_path / "x.html").as_uri())
        check()
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.set_content(lidbench.estimate(frame, "mle")._repr_html_())
        check()
    assert not problems
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "x.html").as_uri()]


def test_single_cells_get_a_copy_with_their_estimates(cli, tmp_path):
    layout = np.random.default_rng(1).random((200, 2))
    # anndata cannot write the strings of pandas 3.
    types = pd.Categorical(["B", "T"] * 100, pd.Index(["B", "T"], object))
    obs = pd.DataFrame({"cell_type": types, "mle": 7.0}, pd.Index([f"c{n}" for n in range(200)], object))
    var = pd.DataFrame(index=pd.Index(list("abcde"), object))
    cells = anndata.AnnData(
        np.eye(200, 5), obs, var, {"kept": "yes"}, obsm={"X_pca": POINTS, "X_umap": layout}
    )
    cells.write_h5ad(tmp_path / "cells.h5ad")
    result = cli("estimate", "cells.h5ad", "--columns", "X_pca", "--estimators", "mle", "--to", "out.h5ad")
    assert result.returncode == 0, result.stderr
    copy = anndata.read_h5ad(tmp_path / "out.h5ad")
    np.testing.assert_allclose(copy.obs["mle"], lidbench.estimator("mle").fit_predict(POINTS))
    assert (list(copy.obs), copy.uns["kept"]) == (["cell_type", "mle_input", "mle"], "yes")
    assert copy.obs_names.tolist() == cells.obs_names.tolist()
    lidbench.estimate(tmp_path / "out.h5ad", "mle", columns="X_pca").save(tmp_path / "again.h5ad")
    again = anndata.read_h5ad(tmp_path / "again.h5ad").obs
    assert (list(again), again["mle_input"].max()) == (
        ["cell_type", "mle_input", "mle_input_input", "mle"],
        7,
    )

    panels = {p.get_title(): p for p in lidbench.estimate(cells, "mle", columns="X_pca").plot(width=9).axes}
    np.testing.assert_allclose(panels["X_umap, coloured by mle"].collections[0].get_offsets(), layout)
    assert [label.get_text() for label in panels["mle by cell_type"].get_yticklabels()] == ["B", "T"]


@pytest.mark.filterwarnings("ignore")  # of the old layout
def test_single_cells_in_the_layout_before_anndata_0_7(tmp_path):
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        file["X"] = POINTS
        file["obs"] = np.array([(f"c{n}", n) for n in range(200)], [("index", "S4"), ("genes", int)])
    lidbench.estimate(tmp_path / "old.h5ad", "mle").save(tmp_path / "out.h5ad")
    obs = anndata.read_h5ad(tmp_path / "out.h5ad").obs
    assert obs.loc["c7", "genes"] == 7
    np.testing.assert_allclose(obs["mle"], lidbench.estimator("mle").fit_predict(POINTS))


def test_only_single_cells_can_be_copied(cli):
    assert "Only an .h5ad input" in cli("estimate", "x.csv", "--to", "x.h5ad").stderr
