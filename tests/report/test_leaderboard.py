import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lidbench.report.measures import accuracy_and_worst

NAN = np.nan


def errors(board):
    return {name: record["error"] for name, record in board.items()}


def always(answer):
    return lambda dataset, seed: answer


def test_ranks_intervals_and_ties(board, fill):
    fill(
        {
            "best": lambda d, s: 1.1 + 0.01 * d,
            "twin": lambda d, s: 1.145 - 0.02 * d,
            "worst": lambda d, s: 2 + d,
        }
    )
    ranked = board()
    assert [(name, r["rank"], r["tied"]) for name, r in ranked.items()] == [
        ("best", 1, True),
        ("twin", 1, True),
        ("worst", 3, False),
    ]
    worst = ranked["worst"]
    assert (worst["error"], worst["mean_rank"], worst["seconds"]) == (2, 3, 0.5)
    assert 1 <= worst["low"] < 2 < worst["high"] <= 3


def test_global_estimators_are_ranked_on_the_mean_alone(records, fill):
    fill({"local": lambda *_: 1.1, "whole": lambda *_: np.repeat([1.5, 0.75], 5)}, globals_=["whole"])
    assert {(r["board"], r["estimator"]): r["error"] for r in records("leaderboard")} == pytest.approx(
        {("per-point", "local"): 0.1, ("whole-dataset", "whole"): 0, ("whole-dataset", "local"): 0.1}
    )


def suite(name, *datasets):
    """What a run of that suite records, as part of a larger one."""
    members = {"every": ["easy", "fair", "hard", "worse"], name: list(datasets)}
    return {"suites": {key: {"description": "", "datasets": labels} for key, labels in members.items()}}


def test_each_estimator_is_scored_on_the_seeds_asked_of_it(cli, board, put):
    put({"quick": lambda d, seed: [11, 12, 16][seed]}, {"x": 10, "y": 10}, seeds=[0, 1, 2])
    put({"slow": always(12), "broken": always(10)}, {"x": 10, "y": 10})
    put({"broken": always("failed")}, {"x": 10}, seeds=[1])
    assert [(name, r["error"], r["answered"], r["fewer_seeds"]) for name, r in board().items()] == [
        ("broken", pytest.approx(0.5 / 4), 0.75, True),
        ("slow", pytest.approx(0.2), 1, True),
        ("quick", pytest.approx(0.3), 1, False),
    ]
    assert (board()["slow"]["low"], board()["slow"]["high"]) == pytest.approx((0.2, 0.2))
    assert errors(board("--seeds", 1))["quick"] == pytest.approx(0.1)
    assert r"slow \S{} &" in cli("leaderboard", "--format", "latex").stdout


def test_one_never_run_on_a_suite_is_left_off_the_boards_that_hold_it(cli, board, put):
    put({"slow": always(2), "quick": always(3)}, {"easy": 2, "fair": 2}, **suite("small", "easy", "fair"))
    put({"quick": always(4)}, {"hard": 2, "worse": 2}, **suite("large", "hard", "worse"))
    assert errors(board()) == {"quick": 0.75}
    assert errors(board("--by-suite", name="small/per-point")) == {"slow": 0, "quick": 0.5}
    shown = cli("leaderboard", "--by-suite", "--format", "markdown").stdout
    assert shown.count("Left out, since they were never run on large: slow.") == 4  # two boards, twice
    assert "Suite every" not in shown


def test_skipping_part_of_a_suite_costs_the_worst_answer(board, put):
    put({"honest": always(3)}, {"easy": 2, "hard": 2}, **suite("both", "easy", "hard"))
    put({"picky": always(2)}, {"easy": 2})
    assert errors(board()) == {"honest": 0.5, "picky": 0.75}


def test_a_suite_with_no_truth_keeps_nobody_off_the_boards_of_errors(board, put):
    put({"slow": always(2), "quick": always(3)}, {"easy": 2}, **suite("small", "easy"))
    put({"quick": always([4])}, {"hard": {}}, **suite("real", "hard"))
    assert errors(board()) == {"slow": 0, "quick": 0.5}


def test_where_nobody_ran_every_suite_all_are_ranked_with_their_gaps(board, put):
    put({"a": always(2)}, {"easy": 2}, **suite("first", "easy"))
    put({"b": always(3)}, {"hard": 2}, **suite("second", "hard"))
    assert errors(board()) == {"a": 0.75, "b": 1}


@pytest.mark.parametrize("gap", ["failed", "skipped", "missing"])
def test_a_refusal_costs_the_worst_answer_and_no_more(board, fill, gap):
    fill({"refuser": lambda d, s: 1.0 if d else gap, "poor": lambda d, s: 1.5 if d else 4.0}, seeds=1)
    assert [(name, r["error"], r["answered"]) for name, r in board().items()] == [
        ("refuser", pytest.approx(3 / 3), pytest.approx(2 / 3)),
        ("poor", pytest.approx(4 / 3), 1),
    ]


def test_a_nan_costs_the_worst_answer_at_its_own_point(cli, board, put):
    answers = {"gappy": [2, NAN, NAN, 2], "wild": [102, 9, 2, 2], "mild": [2, 3, 3, 2]}
    put({name: always(lid) for name, lid in answers.items()}, {"set": 2})
    # At the second point `wild` is 7 off. At the third the ambient dimension, 5, is the worst answer.
    assert errors(board("--metric", "mae"))["gappy"] == (7 + 3) / 4
    assert errors(board("--metric", "mae", "--estimators", "gappy")) == {"gappy": (7 + 3) / 4}
    assert " 50% " in cli("leaderboard").stdout


@given(arrays(float, (3, 6), elements=st.floats(-3, 12)), arrays(bool, 6), st.integers(1, 9))
def test_withholding_an_answer_never_beats_giving_the_worst(lid, withheld, ambient):
    truth = np.array([0, 1, 1, 2, 3.5, 7])
    lid[0, withheld] = NAN
    worst = [
        max(abs(a - t) for a in [*column, ambient] if a == a) for column, t in zip(lid.T, truth, strict=True)
    ]
    scores = accuracy_and_worst(lid, truth, ambient)
    assert scores["worst_mae"][0] == pytest.approx(np.mean(worst))
    if 0 < withheld.sum() < 6:
        assert scores["gap_mae"][0] == pytest.approx(np.mean(np.array(worst)[withheld]))


def test_any_error_can_order_the_board(cli, board, put):
    put({"near": always([2.4, 2.4, 2.4, 2.4]), "mostly": always([2, 2, 2, 3])}, {"set": 2})
    assert errors(board("--metric", "mae")) == pytest.approx({"mostly": 0.25, "near": 0.4})
    assert [*errors(board("--metric", "rounded-mae")).items()] == [("near", 0), ("mostly", 0.25)]
    assert [*errors(board("--metric", "exact")).items()] == [("near", 1), ("mostly", 0.75)]
    assert errors(board("--metric", "exact", name="whole-dataset")) == {"near": 1, "mostly": 1}
    assert cli("leaderboard", "--metric", "time").returncode == 2


def test_the_coverage_of_intervals_is_shown_where_they_are_given(cli, board, put):
    bounded = {"lid": 2, "low": [1, 2, 3, 1], "high": [3, 2, 4, 2]}
    put({"bounded": always(bounded), "bare": always(2)}, {"set": [2, 2, 2, 2]})
    assert {name: r["coverage"] for name, r in board().items()} == {"bounded": 0.75, "bare": None}
    assert "75.0%" in cli("leaderboard").stdout


@pytest.mark.parametrize(("family", "tied"), [("", False), ("cubes", True)])
def test_a_family_is_one_piece_of_evidence(board, put, family, tied):
    cubes = {f"cube{i}": 2 for i in range(12)}
    answers = {"a": lambda d, s: 2 if d in cubes else 2.3, "b": lambda d, s: 2.2 if d in cubes else 2}
    put(answers, cubes | {"other": 2}, about={label: {"family": family} for label in cubes})
    assert [(name, r["tied"]) for name, r in board().items()] == [("a", tied), ("b", tied)]


@pytest.mark.parametrize("own", [{"in_house": True}, {"citation": "This project"}], ids=["today", "0.2.0"])
def test_the_headline_is_what_nothing_was_tuned_on(cli, records, put, own):
    about = {
        "ours": {**own, "tuned_on": ["home"]},
        "echo": {"scale_from": "ours", "tuned_on": ["home"]},
    }
    offsets = {"ours": 0.2, "echo": 0.3, "rival:k=9": 0.4, "rival": 0.8}
    answers = {name: lambda d, s, by=by: 2 + by * (d == "new") for name, by in offsets.items()}
    suites = {"home": ["old"], "away": ["new"], "both": ["old", "new"]}
    put(
        answers,
        {"old": 2, "new": 2},
        about=about,
        suites={name: {"description": "", "datasets": labels} for name, labels in suites.items()},
        tuned={"rival:k=9": {"sweep": "rival:k=3+9", "suites": ["home"], "seeds": [1000, 1001], "tried": 2}},
    )
    first = records("leaderboard")[0]
    assert (first["board"], first["estimator"], first["error"]) == (
        "untuned/per-point",
        "ours",
        pytest.approx(0.1),
    )
    shown = cli("leaderboard", "--format", "markdown", "--by-suite").stdout
    assert shown.startswith("Suites that no estimator here was tuned on: away.")
    assert "own is ours, at 10.0%. The best tuned rival is rival:k=9, at 20.0%." in shown
    assert shown.count("on home, seeds 1000-1001: rival:k=9 is the best of 2 settings (rival:k=3+9).") == 1
    assert "| echo † |" in shown
    assert shown.index("All datasets.") < shown.index("Suite home.")


def test_the_headline_of_each_board_names_only_its_own_suites(cli, put):
    datasets = {"old": 2, "new": 2, "real": {}, "more": {"change": 1}}
    members = {"home": ["old"], "away": ["new"], "pairs": ["real", "more"]}
    put(
        {"a": always([3])},
        datasets,
        about={"a": {"tuned_on": ["home"]}, "more": {"base": "real"}},
        suites={name: {"description": "", "datasets": labels} for name, labels in members.items()},
    )
    shown = cli("leaderboard", "--format", "markdown").stdout
    assert "tuned on: away. Per-point accuracy" in shown
    assert "tuned on: pairs. Known changes" in shown
    assert shown.count("Defaults tuned on") == 1


def test_a_board_that_scores_the_seeds_of_a_tuning_says_so(cli, put):
    tuned = {
        f"a:k={seed}": {"sweep": "a:k=0+7", "suites": ["s"], "seeds": [seed], "tried": 2} for seed in (0, 7)
    }
    put(dict.fromkeys(tuned, always(3)), {"set": 2}, tuned=tuned)
    shown = cli("leaderboard", "--format", "markdown").stdout
    assert "Tuned on s, seed 0, which this board scores too: a:k=0 is" in shown
    assert "Tuned on s, seed 7: a:k=7 is" in shown


def test_an_oracle_takes_each_datasets_best_setting_and_no_rank(cli, board, put):
    answers = {
        "f:s=1": lambda d, s: 2 if d == "x" else 4,
        "f:s=2": lambda d, s: 3 if d == "x" else 2.2,
        "plain": always(2.6),
    }
    put(answers, {"x": 2, "y": 2}, oracles=["f:s"])
    assert [(name, r["rank"], r["uses_truth"], r["error"]) for name, r in board().items()] == [
        ("plain", 1, False, pytest.approx(0.3)),
        ("f:s=oracle", None, True, pytest.approx(0.05)),
    ]
    table = cli("report", "--oracle", "f:s", "--metric", "mae", "--format", "markdown").stdout
    assert "| x | 2 | **0.60** | 0.00 |" in table
    assert "no sweep 'f:k'" in cli("leaderboard", "--oracle", "f:k").stderr


def test_a_constant_cannot_win_on_known_changes(board, records, put):
    datasets = {"real": {}, "same": {"change": [0, 0]}, "more": {"change": [4, 4]}}
    reads = {
        "right": {"real": [7, 9], "same": [7, 9], "more": [11, 13]},
        "rough": {"real": [7, 9], "same": [13, 3], "more": [8, 10]},
        "constant": {"real": [8, 8], "same": [8, 8], "more": [8, 8]},
        "shy": {"real": [7, 9], "same": [7, 9], "more": "skipped"},
    }
    about = {"same": {"base": "real"}, "more": {"base": "real"}}
    put({name: lambda d, s, row=row: row[d] for name, row in reads.items()}, datasets, about=about)
    # By its mean error, 4.5 against 2, `rough` would lose to the constant.
    expected = {"right": 0, "rough": (6 + 3) / (6 + 1 + 4), "constant": 1, "shy": 1}
    assert errors(board(name="change")) == pytest.approx(expected)
    assert errors(board(name="mean-change")) == pytest.approx(expected | {"rough": 3 / (1 + 4)})
    assert [record["rank"] for record in board(name="change").values()] == [1, 2, 3, 3]
    (more,) = records("report", "--estimators", "rough", "--datasets", "more")
    assert (more["change"], more["true_change"]) == (1, 4)


def test_a_constant_does_not_even_tie_where_most_tests_change_nothing(board, put):
    changes = {"a:same": 0, "a:more": 4, "b:same": 0, "b:alike": 0}
    answers = {"constant": always([8]), "fair": lambda d, seed: [8 + changes.get(d, 0.5) + seed]}
    datasets = {"a": {}, "b": {}} | {label: {"change": change} for label, change in changes.items()}
    put(answers, datasets, seeds=[0, 1], about={label: {"base": label[0]} for label in changes})
    assert [(name, r["rank"]) for name, r in board(name="change").items()] == [("fair", 1), ("constant", 2)]


def test_tests_that_change_nothing_are_not_ranked_by_themselves(cli, put):
    put({"constant": always([8, 8])}, {"real": {}, "same": {"change": 0}}, about={"same": {"base": "real"}})
    assert "by a known amount" in cli("leaderboard", "--metric", "change").stderr


def test_a_repeated_suite_adds_its_datasets(fill, cli):
    estimators = {"a": lambda d, s: 1.1 + d}
    for count, suite in [(4, "all"), (2, "two"), (1, "one")]:
        fill(estimators, datasets=count, seeds=1, suite=suite)
    records = json.loads(cli("report", "--suite", "two", "--suite", "one", "--format", "json").stdout)
    assert [record["dataset"] for record in records] == ["set:n=10", "set:n=11"]
