"""Results that are published, or handed over in a file."""

import json

import numpy as np
import pytest

from lidbench.registry import Registry
from lidbench.report import summaries
from lidbench.report.samples import statistics_agree
from lidbench.runner.draw import draw


def always(answer):
    return lambda dataset, seed: answer


@pytest.fixture
def publish(cli, put, tmp_path, monkeypatch):
    """Put a hand-made store in the place of the results that ship."""

    def write(*arguments, **options):
        put(*arguments, out="theirs", **options)
        assert cli("leaderboard", "theirs", "--summaries", "shipped.json").returncode == 0
        monkeypatch.setattr(summaries, "PUBLISHED", tmp_path / "shipped.json")

    return write


def test_an_author_sees_their_place_among_the_published(cli, board, toys):
    cli("run", "--plugin", toys, "--estimators", "constant", "--datasets", "sphere,cube", "--seeds", 1)
    ranked = {label.partition(" (revision")[0]: record for label, record in board("--with-published").items()}
    assert ranked["tangent"]["error"] < ranked["mle"]["error"] < ranked["constant"]["error"]
    assert ranked["constant"]["answered"] == ranked["mle"]["answered"] == 1


def test_a_few_sets_are_ranked_among_those_that_were_published_on_them(board, put, publish):
    suites = {name: {"description": "", "datasets": [f"{name}1", f"{name}2"]} for name in "ab"}
    put({"slow": always(2)}, {"a1": 2, "a2": 2}, out="theirs")
    publish({"quick": lambda d, s: 3 + s}, dict.fromkeys(["a1", "a2", "b1", "b2"], 2), [0, 1], suites=suites)
    put({"mine": always(2.5)}, {"a1": 2, "b1": 2}, seeds=[0, 1, 2])
    assert {name: r["error"] for name, r in board("--with-published").items()} == {
        "mine": 0.25,
        "quick": 0.75,
    }
    assert [*board("--with-published", "--suite", "a")] == ["slow", "mine", "quick"]


def test_a_published_dataset_draws_its_published_sample_or_has_a_new_revision():
    published, registry = summaries.read(summaries.PUBLISHED), Registry()
    labels = [label for name in ("table1", "manifolds", "stress") for label in published.suites[name]]
    firsts, checked = published.samples.drop_duplicates("dataset"), 0
    for sample in firsts[firsts["dataset"].isin(labels)].itertuples():
        info = published.datasets[sample.dataset]
        is_quick = np.prod(sample.statistics[:2]) <= 100_000
        if is_quick and registry.datasets[info.name].value.revision == info.revision:
            (dataset,) = registry.select_datasets(info.label)
            assert statistics_agree(draw(dataset.recipe, sample.seed).statistics, sample.statistics), (
                info.label
            )
            checked += 1
    assert checked > 20


def test_summaries_rank_exactly_as_their_store_does(cli, records, put):
    def noisy(dataset, seed):
        return np.where(random.random(5) < 0.1, np.nan, 2 + random.random(5) * 1e-6)

    random = np.random.default_rng(0)
    put(dict.fromkeys("abc", noisy) | {"no": always("skipped")}, dict.fromkeys("zyx", 2), seeds=[0, 1])
    own = records("leaderboard", "--summaries", "all.json")
    assert records("leaderboard", "empty", "--with", "all.json") == [r | {"source": "all"} for r in own]
    assert records("report", "empty", "--with", "all.json") == [
        r | {"source": "all"} for r in records("report")
    ]


def test_summaries_do_not_repeat_a_label_for_each_cell(cli, put, tmp_path):
    put(dict.fromkeys(["first", "second"], always(3)), {"long-name": 2}, seeds=range(20))
    cli("leaderboard", "--summaries", path := tmp_path / "all.json")
    assert max(map(path.read_text().count, ['"second"', '"long-name"'])) < 10


@pytest.mark.parametrize(
    ("mine", "reason"),
    [
        ({"statistics": [1.0]}, ""),
        ({"draw": "rounded otherwise", "statistics": [1.0 + 1e-7]}, ""),
        ({"draw": "mine", "statistics": [1.1]}, "other data under the same name"),
        ({"draw": "mine", "statistics": [1.0], "about": {"m": {"settings": {"noise": 1e-9}}}}, "other data"),
        ({"draw": "mine"}, "no statistics to compare"),
        ({"about": {"m": {"revision": 2}}}, "another revision"),
    ],
)
def test_only_the_same_sample_is_compared(cli, put, publish, mine, reason):
    about = {"m": {"settings": {"noise": 0}}}
    publish({"rival": always(3)}, {"m": 2, "shared": 2}, statistics=[1.0], about=about)
    put({"mine": always(2)}, {"shared": 2})
    put({"mine": always(4)}, {"m": 2}, **mine)
    result = cli("leaderboard", "--with-published", "--format", "json")
    assert {r["estimator"]: r["error"] for r in json.loads(result.stdout)}["mine"] == (0 if reason else 0.5)
    assert ("published results: m. " in result.stderr) == bool(reason)
    assert reason in result.stderr


def test_a_sample_is_found_under_another_label(records, put, publish):
    publish({"rival": always(3)}, {"set": 2}, statistics=[1.0], about={"set": {"settings": {"path": None}}})
    put(
        {"mine": always(2)},
        {"set:path=a": 2},
        statistics=[1.0],
        about={"set:path=a": {"settings": {"path": "a"}}},
    )
    assert [(r["estimator"], r["dataset"], r["source"]) for r in records("report", "--with-published")] == [
        ("mine", "set:path=a", ""),
        ("rival", "set:path=a", "published"),
    ]


def test_figures_of_another_revision_never_pass_as_current(cli, board, publish):
    about = {"mle": {"revision": 0}, "helix": {"revision": 0}}
    publish(
        {"mle": lambda d, s: 9 if d == "helix" else 3, "rival": always(2)},
        {"helix": 2, "set": 2},
        about=about,
    )
    assert {name: r["error"] for name, r in board("--with-published").items()} == {
        "rival": 0,
        "mle (revision 0)": 0.5,
    }
    assert "another revision of the data: helix" in cli("report", "--with-published").stderr


def test_the_rivals_answers_count_towards_the_worst(board, put, publish):
    publish({"wild": always([12, 12])}, {"set": 2})
    put({"half": always([2, np.nan]), "none": always("skipped")}, {"set": [2, 2]})
    ranked = board("--with-published", "--metric", "mae")
    assert {name: r["error"] for name, r in ranked.items()} == {"half": 5, "none": 10, "wild": 10}


def test_rivals_and_a_papers_figures_are_labelled_apart(cli, put, publish):
    publish({"a": always(3), "b": always(4)}, {"set": 2})
    quoted = {"a": {"set": [9.87, 0.05]}, "unrun": {"set": [1.5, 0.25]}}
    put({"a": always(2.5)}, {"set": 2, "own": 2}, published=quoted)
    shown = cli("report", "--with-published", "--format", "markdown").stdout
    assert "| dataset | true | a | a (paper) | a (published) | b | unrun (paper) |" in shown
    assert "| set | 2 | **2.50** | 9.87±0.05 | 3.00 | 4.00 | 1.50±0.25 |" in shown
    assert "| own | 2 | **2.50** |  |  |  |  |" in shown


def test_times_from_other_hardware_are_marked(cli, board, fill, tmp_path):
    fill({"old": lambda *_: 1.1}, datasets=1, seeds=1)
    cli("leaderboard", "--summaries", path := tmp_path / "ann.json")
    path.write_text(path.read_text().replace('"box"', '"another box"'))
    assert {name: r["other_hardware"] for name, r in board("--with", path).items()} == {
        "old": False,
        "old (ann)": True,
    }


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace("0.625", "0.125"), "do not match their digest"),
        (lambda text: text[:200], "JSONDecodeError"),
        (lambda text: '[{"estimator": "a"}]', "holds no summaries"),
    ],
)
def test_a_spoiled_file_is_refused(cli, put, tmp_path, spoil, message):
    put({"a": always(3.25)}, {"set": 2})
    cli("leaderboard", "--summaries", path := tmp_path / "ann.json")
    path.write_text(spoil(path.read_text()))
    result = cli("leaderboard", "--with", path)
    assert result.returncode == 2
    assert message in result.stderr


def test_summaries_replace_only_earlier_summaries(cli, put, tmp_path):
    put({"a": always(3)}, {"set": 2})
    assert [cli("leaderboard", "--summaries", "ann.json").returncode for _ in range(2)] == [0, 0]
    for name in ("data.csv", "data.json"):
        (tmp_path / name).write_text("[1,2]")
    for path in [*tmp_path.glob("*.*"), *tmp_path.glob("results/cells/runs/*")]:
        before = path.read_bytes()
        assert cli("leaderboard", "--with", "ann.json", "--summaries", path).returncode == 2
        assert path.read_bytes() == before
