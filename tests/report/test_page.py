import json
import shlex
import shutil
from importlib import metadata

import pytest
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")

HOSTILE = "</script><img src=x onerror=alert(1)>\x1b"
SHOWN = HOSTILE.replace("\x1b", r"\x1b")


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()


@pytest.fixture
def visit(tab, cli, tmp_path):
    """Write the page and open it. It may raise no error, open no alert and fetch nothing."""
    problems, address = [], (tmp_path / "board.html").as_uri()
    listeners = dict.fromkeys(("console", "pageerror", "dialog"), lambda problem: problems.append(problem))
    listeners["request"] = lambda sent: sent.url.startswith((address, "data:")) or problems.append(sent)
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(*words, query="", width=1200):
        result = cli("leaderboard", *words, "--to", "board.html")
        assert result.returncode == 0, result.stderr
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(address + query)
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not problems


@pytest.fixture
def field(fill):
    estimators = {
        "a": lambda d, s: 1.1 + d,
        HOSTILE: lambda d, s: "failed" if d == 2 else 1.2,
        "whole": lambda d, s: 12.0,
        "whole-too": lambda d, s: 12.0001,  # prints as "whole" does
    }
    fill(estimators, seeds=1, globals_=["whole", "whole-too"])
    fill(estimators, datasets=2, seeds=1, suite="easy", globals_=["whole", "whole-too"])


def names(page, table="ranking"):
    return page.locator(f"#{table} tbody th").all_inner_texts()


def column(page, table, name):
    place = page.locator(f"#{table} thead th").all_inner_texts().index(name)
    return page.locator(f"#{table} tbody tr > :nth-child({place + 1})").all_inner_texts()


def test_filters_reach_the_ranks_the_notes_the_figure_and_the_table(cli, field, visit):
    page = visit(query="?board=whole-dataset")
    assert "* A failed" in page.inner_text("#notes")
    page.select_option("#suite", "easy")
    records = json.loads(cli("leaderboard", "--suite", "easy", "--format", "json").stdout)
    errors = [f"{record['error']:.1%}" for record in records if record["board"] == "whole-dataset"]
    assert (names(page), column(page, "ranking", "error")) == ([SHOWN, "a", "whole", "whole-too"], errors)
    assert "* A failed" not in page.inner_text("#notes")
    assert names(page, "errors") == ["set:n=10", "set:n=11"]
    page.select_option("#family", "global")
    assert (names(page), column(page, "ranking", "rank")) == (["whole", "whole-too"], ["1", "2"])
    assert page.locator("#errors thead th").all_inner_texts()[2:] == ["whole", "whole-too"]
    assert page.locator("#pareto circle").count() == 2


def test_sorting_is_exact_and_the_address_keeps_it_with_the_filters(field, visit):
    page = visit(query="?board=whole-dataset&suite=no-such-suite")
    for _ in range(2):
        page.locator("#ranking").get_by_role("button", name="error").first.click()
    assert len(set(column(page, "ranking", "error")[:2])) == 1
    page.select_option("#suite", "easy")
    page.fill("#search", "n=11 whole")
    page.reload()
    assert names(page) == ["whole-too", "whole", "a", SHOWN]
    assert page.locator("#ranking [aria-sort=descending]").inner_text() == "error"
    assert (names(page, "errors"), page.locator("#errors tbody td").count()) == (["set:n=11"], 3)


def test_a_blank_has_its_reason_and_a_name_its_description(field, visit):
    page = visit(query="?order=down-a")
    assert column(page, "errors", "a") == ["210.0%", "110.0%", "10.0%"]
    assert column(page, "errors", SHOWN) == ["failed", "20.0%", "20.0%"]
    page.locator("#errors").get_by_role("button", name="failed").click()
    assert "50% of #it_broke" in page.inner_text("#dialog")
    page.keyboard.press("Escape")
    page.locator("#errors").get_by_role("button", name="set:n=11").click()
    assert page.inner_text("#dialog").split("\n")[2:4] == ["True LID", "3, as the mean over the points asked"]
    assert "\x1b" not in page.content()


def test_each_name_opens_its_own_description_beside_a_twin(cli, field, visit):
    assert cli("leaderboard", "--summaries", "theirs.json").returncode == 0
    page = visit("--with", "theirs.json")
    assert len(names(page)) == 4
    for button in page.locator("#ranking tbody button").all():
        button.click()
        assert page.inner_text("#dialog h3") == button.inner_text()
        page.keyboard.press("Escape")


def test_the_published_page_on_a_phone(visit, tmp_path):
    page = visit("--with-published", query="?board=whole-dataset", width=390)
    assert (tmp_path / "board.html").stat().st_size < 2e6
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.evaluate("document.querySelectorAll('.scroll').forEach(box => box.scrollLeft = 9999)")
    for table in ("ranking", "errors"):
        assert 0 <= page.locator(f"#{table} tbody th").first.bounding_box()["x"] < 20
    boxes = page.locator("#pareto text").evaluate_all("all => all.map(text => text.getBoundingClientRect())")
    assert len(boxes) > 15
    assert all(box["height"] >= 11 and box["left"] >= 0 and box["right"] <= 390 for box in boxes)


def test_the_page_s_commands_end_in_the_page(cli, visit, tmp_path):
    (tmp_path / "tiny.toml").write_text('estimators = ["mle"]\ndatasets = ["helix:n=100"]\nseeds = 1\n')
    assert cli("run", "--suite", "tiny.toml", "--out", "elsewhere").returncode == 0
    (tmp_path / "elsewhere").rename(tmp_path / "my results")
    page = visit("my results")
    assert metadata.version("lidbench") in page.inner_text("header")
    first, commands = column(page, "ranking", "error"), page.inner_text("#commands")
    shutil.rmtree(tmp_path / "my results")
    (tmp_path / "board.html").unlink()
    for program, *words in map(shlex.split, commands.splitlines()):
        assert (program, cli(*words).returncode) == ("lidbench", 0)
    page.reload()
    assert (column(page, "ranking", "error"), page.inner_text("#commands")) == (first, commands)
