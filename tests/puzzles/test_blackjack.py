"""Notebook 10 compares the real dealer with every row of the published tables."""

from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis import Distribution, End, TooLargeError, blackjack, solve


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


def by_dealing(upcard, order, h17):
    """How the dealer ends with the shoe in this order, or None if it runs out."""
    for drawn in range(len(order) + 1):
        hand = [upcard, *order[:drawn]]
        totals = [sum(hand) + 10 * aces for aces in range(hand.count(1) + 1) if sum(hand) + 10 * aces <= 21]
        if not totals:
            return "bust"
        if totals[-1] > 17 or (totals[-1] == 17 and not (h17 and len(totals) > 1)):
            return "blackjack" if sorted(hand) == [1, 10] else totals[-1]
    return None


@given(
    st.integers(1, 10),
    st.lists(st.integers(1, 10), max_size=6),
    st.booleans(),
    st.booleans(),
    st.sampled_from(
        [list, iter, Counter, np.float32, pd.Series, lambda cards: dict(Counter(map(Decimal, cards)))]
    ),
)
@settings(max_examples=300)
def test_a_shoe_against_dealing_it_in_every_order(upcard, cards, h17, peek, spelling):
    ends = Counter(by_dealing(upcard, order, h17) for order in permutations(cards))
    if peek:
        del ends["blackjack"]
    if None in ends or not ends:
        with pytest.raises(ValueError, match="run out" if ends else "sure to have blackjack"):
            blackjack.dealer_distribution(upcard, None, h17, peek, shoe=spelling(cards))
    else:
        assert blackjack.dealer_distribution(upcard, None, h17, peek, shoe=spelling(cards)) == Distribution(
            ends
        )


def test_a_full_shoe_is_the_same_as_its_decks_and_is_left_alone():
    shoe = Counter([*range(1, 10), 10, 10, 10, 10] * 8) - Counter([6])
    assert blackjack.dealer_distribution(6, shoe=shoe) == blackjack.dealer_distribution(6, decks=2)
    assert shoe.total() == 103
    assert blackjack.dealer_distribution(6, shoe=range(1, 11)) == blackjack.dealer_distribution(
        6, shoe=range(10, 0, -1)
    )


def test_the_simplified_game_puts_its_cards_back_and_says_so():
    assert blackjack.final_distribution(0, cards=Counter({5: 1})) == {20: 1}
    assert all(
        "with replacement" in f.__doc__ for f in (blackjack.final_distribution, blackjack.bust_probability)
    )


def test_a_low_total_draws_no_card_above_ten():
    assert round(blackjack.bust_probability(0), 6) == Fraction("0.267222")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: blackjack.dealer_distribution(11), "an ace is 1"),
        (lambda: blackjack.dealer_distribution(5, decks=0), "decks"),
        (lambda: blackjack.dealer_distribution(5, peek="no"), "peek is 'no'"),
        (lambda: blackjack.dealer_distribution(5, 1, shoe=[10] * 9), "Give only one"),
        (lambda: blackjack.dealer_distribution(5, shoe=6), "shoe is 6, but must be a Counter"),
        (lambda: blackjack.dealer_distribution(5, shoe=np.array(6)), "must be a Counter"),
        (lambda: blackjack.dealer_distribution(5, shoe="A23"), "must be a Counter"),
        (lambda: blackjack.dealer_distribution(5, 10**5000), "max_work.*infinite shoe"),
        (lambda: blackjack.dealer_distribution(5, shoe=[11, 10]), "an ace is 1"),
        (lambda: blackjack.dealer_distribution(5, shoe=range(1, 10**30)), "an ace is 1"),
        (lambda: blackjack.dealer_distribution(5, shoe={10: -1}), "count of 10 in shoe"),
        (lambda: blackjack.dealer_distribution(5, shoe={"K": 4}), "value in shoe is 'K'"),
        (lambda: blackjack.dealer_distribution(1, peek=True, shoe=[10]), "sure to have blackjack"),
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
