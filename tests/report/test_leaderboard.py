import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright


def board(cli, *words, name="per-point"):
    result = cli("leaderboard", "--format", "json", *words)
    assert result.returncode == 0, result.stderr
    return {record["estimator"]: record for record in json.loads(result.stdout) if record["board"] == name}


def test_ranks_intervals_and_ties(cli, fill):
    fill(
        {
            "best": lambda d, s: 1.1 + 0.01 * d,
            "twin": lambda d, s: 1.145 - 0.02 * d,
            "worst": lambda d, s: 2 + d,
        }
    )
    ranked = board(cli)
    assert [(name, r["rank"], r["tied"]) for name, r in ranked.items()] == [
        ("best", 1, True),
        ("twin", 1, True),
        ("worst", 3, False),
    ]
    worst = ranked["worst"]
    assert (worst["error"], worst["mean_rank"], worst["seconds"]) == (2, 3, 0.5)
    assert 1 <= worst["low"] < 2 < worst["high"] <= 3


def test_global_estimators_are_ranked_on_the_mean_alone(cli, fill):
    fill({"local": lambda *_: 1.1, "whole": lambda *_: np.repeat([1.5, 0.75], 5)}, globals_=["whole"])
    assert list(board(cli)) == ["local"]
    assert {name: r["error"] for name, r in board(cli, name="whole-dataset").items()} == pytest.approx(
        {"whole": 0, "local": 0.1}
    )


@pytest.mark.parametrize("dodge", ["failed", "skipped", "missing", np.array([np.nan] * 9 + [1])])
def test_dodging_a_hard_dataset_cannot_improve_a_rank(cli, fill, dodge):
    fill({"dodger": lambda d, s: 1.0 if d else dodge, "honest": lambda d, s: 1.2 if d else 50.0})
    assert [(name, record["rank"]) for name, record in board(cli).items()] == [("honest", 1), ("dodger", 2)]


def test_estimators_meet_on_the_same_seeds(cli, fill):
    fill({"long": lambda d, seed: 1.1 if seed < 2 else 9.0}, seeds=5)
    fill({"short": lambda *_: 1.2}, seeds=2)
    assert {name: r["error"] for name, r in board(cli).items()} == pytest.approx({"long": 0.1, "short": 0.2})


def test_an_author_sees_their_place_among_the_published(cli, toys):
    cli("run", "--plugin", toys, "--estimators", "constant", "--suite", "table1", "--seeds", 1)
    ranked = board(cli, "--with-published")
    assert ranked["tangent"]["rank"] < ranked["mle"]["rank"] < ranked["constant"]["rank"]
    assert ranked["constant"]["answered"] == ranked["lidl-paper"]["answered"] == 1


def test_times_from_other_hardware_are_marked(cli, fill, monkeypatch, tmp_path):
    fill({"old": lambda *_: 1.1})
    cli("leaderboard", "--summaries", "shipped.json")
    (tmp_path / "shipped.json").write_text(
        (tmp_path / "shipped.json").read_text().replace('"box"', '"another box"')
    )
    monkeypatch.setattr("lidbench.report.field.PUBLISHED", tmp_path / "shipped.json")
    ranked = board(cli, "--with-published")
    assert {name: r["other_hardware"] for name, r in ranked.items()} == {
        "old": False,
        "old (published)": True,
    }


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_in_a_browser(cli, fill, tmp_path):
    script = "<script>alert(1)</script>"
    estimators = {"a": lambda d, s: 1.1 + d, script: lambda d, s: 1.2, "whole": lambda d, s: 12.0}
    fill(estimators, globals_=["whole"])
    fill(estimators, datasets=1, suite="easy", globals_=["whole"])
    assert cli("leaderboard", "--to", "board.html").returncode == 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        problems, requests = [], []
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "board.html").as_uri())
        table = page.locator("table:visible").last
        names = table.locator("tbody tr:visible td:nth-child(2)")
        assert names.all_inner_texts() == [script, "a", "whole"]
        table.get_by_role("button", name="error").dblclick()
        assert names.all_inner_texts() == ["whole", "a", script]
        page.select_option("#suite", label="easy")
        assert names.all_inner_texts() == ["a", script, "whole"]
        page.select_option("#family", label="global")
        assert names.all_inner_texts() == ["whole"]
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert not problems
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "board.html").as_uri()]
