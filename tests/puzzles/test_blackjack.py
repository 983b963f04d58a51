"""Notebook 10 compares the real dealer with every row of the published tables."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import End, TooLargeError, blackjack, solve


@given(
    st.integers(0, 25),
    st.lists(st.integers(0, 12), min_size=1, max_size=5).filter(any),
    st.integers(0, 20),
    st.integers(0, 25),
)
def test_the_simplified_game_against_the_solver(total, cards, stand, limit):
    def moves(now):
        return (
            {"end": End(now)}
            if now >= stand or now > limit
            else {"draw": [(1, now + card) for card in cards]}
        )

    law, rules = solve(total, moves).distribution(), {"cards": cards, "stand": stand, "limit": limit}
    assert blackjack.final_distribution(total, **rules) == law
    assert blackjack.bust_probability(total, **rules) == sum(p for final, p in law.items() if final > limit)


@given(st.integers(1, 10), st.sampled_from([None, 1, 2, 1000]), st.booleans(), st.booleans())
@settings(max_examples=25)
def test_the_real_dealer_against_one_who_demotes_aces(upcard, decks, h17, peek):
    def moves(hand):
        total, elevens = sum(11 if card == 1 else card for card in hand), hand.count(1)
        while total > 21 and elevens:
            total, elevens = total - 10, elevens - 1
        if total > 17 or (total == 17 and not (h17 and elevens)):
            return {"end": End(0 if hand == (1, 10) else min(total, 22))}
        ranks = [min(rank, 10) for rank in range(1, 14)]
        shoe = {
            card: 4 * decks * ranks.count(card) - hand.count(card) if decks else ranks.count(card)
            for card in ranks
        }
        onward = [(count, tuple(sorted((*hand, card)))) for card, count in shoe.items()]
        return {"draw": [(count, more) for count, more in onward if not (peek and more == (1, 10))]}

    law = {
        {0: "blackjack", 22: "bust"}.get(end, end): p
        for end, p in solve((upcard,), moves).distribution().items()
    }
    assert blackjack.dealer_distribution(upcard, decks, h17, peek) == law


def test_a_low_total_draws_no_card_above_ten():
    assert round(blackjack.bust_probability(0), 6) == Fraction("0.267222")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: blackjack.dealer_distribution(11), "an ace is 1"),
        (lambda: blackjack.dealer_distribution(5, decks=0), "decks"),
        (lambda: blackjack.dealer_distribution(5, peek="no"), "peek is 'no'"),
        (lambda: blackjack.bust_probability(-1), "total is -1"),
        (lambda: blackjack.bust_probability(0, cards=[0]), "cards is"),
        (lambda: blackjack.bust_probability(0, cards=[1, -2]), "cards is -2"),
    ],
)
def test_mistakes(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_target_out_of_reach_is_refused():
    with pytest.raises(TooLargeError, match="max_work"):
        blackjack.bust_probability(0, stand=10**9, limit=10**9)
