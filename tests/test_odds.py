"""Each identity against a simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lidbench import odds

lids = st.floats(0.5, 6)


def tail(lid, seed, n=100_000):
    return np.random.default_rng(seed).random(n) ** (1 / lid)


@given(lids)
def test_auc_is_the_chance_of_beating_a_uniform(lid):
    auc = np.mean(tail(lid, 0) > tail(1, 1))
    assert odds.lid_to_auc(lid) == pytest.approx(auc, abs=0.006)
    assert odds.auc_to_lid(auc) == pytest.approx(lid, rel=0.04)


@given(lids, lids)
def test_rank_odds_and_the_gain(alpha, beta):
    wins = np.mean(tail(alpha, 0) > tail(beta, 1))
    assert odds.rank_odds(alpha, beta) == pytest.approx(wins / (1 - wins), rel=0.05)
    aucs = [np.mean(tail(lid, 2) > tail(1, 3)) for lid in (beta, alpha)]
    assert odds.dimensionality_gain(*aucs) == pytest.approx(wins / (1 - wins), rel=0.07)


@pytest.mark.parametrize("at", [0.5, 0.99])
def test_density_odds_are_the_posterior_odds(at):
    hits = [np.sum(np.abs(tail(lid, seed, 10**6) - at) < 0.01) for seed, lid in enumerate([4, 1.5])]
    assert odds.density_odds(4, 1.5, at) == pytest.approx(hits[0] / hits[1], rel=0.04)


@given(lids, lids)
def test_the_ratio_of_two_samples_ignores_their_units(alpha, beta):
    ratio = odds.lid_ratio(7 * tail(alpha, 0, 4000), tail(beta, 1, 4000))
    assert ratio == pytest.approx(alpha / beta, rel=0.15)


def test_pooling_takes_the_mean_and_mixing_the_least():
    radii = np.array([0.05, 0.1])
    shares = [
        np.mean(tail(1, k, 3 * 10**6).reshape(-1, k).max(axis=1)[:, None] < radii, axis=0) for k in (1, 2)
    ]
    pooled, mixed = shares[0] ** 0.25 * shares[1] ** 0.75, 0.25 * shares[0] + 0.75 * shares[1]
    assert odds.pooled_lid([1, 2], [1, 3]) == pytest.approx(np.log2(pooled[1] / pooled[0]), abs=0.04)
    assert np.log2(mixed[1] / mixed[0]) < 1.25


def test_the_command(cli, tmp_path):
    (tmp_path / "a").write_text("1\n3\n4\n")
    (tmp_path / "b").write_text("1\n2\n5\n")
    assert cli("odds", "0.9").stdout == "LID: 9.000\n"
    assert cli("odds", "0.900", "0.948").stdout == "dimensionality gain: 2.026\n"
    assert cli("odds", "--lid", "9").stdout == "AUC: 0.900\n"
    assert cli("odds", "--distances", "a", "b").stdout == "LID ratio: 3.000\n"
    assert cli("odds").returncode == 2


@pytest.mark.parametrize("auc", ["0", "1", "1.5", "-0.1", "nan"])
def test_an_impossible_auc(cli, auc):
    result = cli("odds", auc)
    assert result.returncode == 2
    assert "between 0 and 1" in result.stderr
