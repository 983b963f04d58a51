from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import Distribution, TooLargeError, devil


@given(st.lists(st.fractions(0, 1, max_denominator=5), max_size=5), st.integers(0, 3))
def test_against_every_placing_of_the_jokers(stakes, jokers):
    doubles, strategy = len(stakes), dict(enumerate(stakes, 1))

    def play(places):
        wealth = Fraction(7)
        for card in range(doubles):
            if card in places:
                return wealth - wealth * strategy[doubles - card]
            wealth += wealth * strategy[doubles - card]
        return wealth

    law = Distribution((play(places), 1) for places in combinations(range(doubles + jokers), jokers))
    assert devil.wealth_distribution(strategy, doubles, jokers, bankroll=7) == law


@given(st.integers(1, 8), st.integers(1, 3), st.sampled_from([0, 0.3, 1, 2, 9]), st.data())
def test_no_change_to_one_stake_improves_on_the_best(doubles, jokers, aversion, data):
    def worth(strategy):
        return devil.approximate_certainty_equivalent(
            devil.wealth_distribution(strategy, doubles, jokers), aversion
        )

    best = {left: devil.approximate_stake(left, aversion, jokers) for left in range(1, doubles + 1)}
    left, nudge = data.draw(st.integers(1, doubles)), data.draw(st.sampled_from([-0.5, -0.01, 0.01, 0.5]))
    assert worth(best | {left: min(max(best[left] + nudge, 0), 1)}) <= worth(best) * (1 + 1e-12)


@given(st.integers(0, 50), st.integers(0, 5))
def test_kelly_is_a_risk_aversion_of_one(doubles, jokers):
    assert devil.approximate_stake(doubles, 1, jokers) == pytest.approx(
        float(devil.kelly_fraction(doubles, jokers))
    )


def test_certainty_equivalents_are_the_classical_means():
    law = Distribution({1: 1, 4: 1})
    assert [devil.approximate_certainty_equivalent(law, aversion) for aversion in (0, 1, 2)] == pytest.approx(
        [2.5, 2, 1.6]
    )
    assert devil.approximate_certainty_equivalent(Distribution({0: 1, 4: 1}), 1) == 0


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (lambda d: 1.5, "10 doubles left is 1.5"),
        (lambda d: -1, "from 0 to 1"),
        ({10: 1}, "no stake for 9"),
        (0.5, "strategy is 0.5"),
    ],
)
def test_a_bad_strategy(strategy, message):
    with pytest.raises((TypeError, ValueError), match=message):
        devil.wealth_distribution(strategy)


def test_a_huge_game_is_refused():
    with pytest.raises(TooLargeError, match="max_work"):
        devil.wealth_distribution(devil.kelly_fraction, 10**9)
