"""Decks with cards worth less than 0. No threshold is optimal for them, so the general solver plays them."""

from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any, TypeAlias

from .._core.exact import Number, brief
from .._core.limits import check_work
from .._solver import End, Game, solve
from ._deck import Deck

Drawn: TypeAlias = tuple[int, ...]  # how many cards of each value have been turned
Rule: TypeAlias = Callable[[Drawn, int], bool]  # whether to stop, given also the score
STEPS_PER_FLIP = 2_000


def play(deck: Deck, stops: Rule | None, max_work: Number, *, count_jokers: bool = False) -> Game:
    """The solved game, free or bound by a rule. With `count_jokers` it pays 1 for a joker and else 0."""
    states = prod(count + 1 for count in deck.copies.values())
    task = f"A deck of {brief(deck.size)} cards with penalties"
    check_work(
        task, states * (len(deck.copies) + 10) * STEPS_PER_FLIP, max_work, "use simulate with a stop_at"
    )

    def moves(drawn: Drawn) -> dict[str, Any]:
        score = sum(value * count for value, count in zip(deck.copies, drawn))
        stop = End(0 if count_jokers else score * deck.unit)
        if sum(drawn) == deck.size or (stops and stops(drawn, score)):
            return {"stop": stop}
        flip: list[tuple[int, Any]] = [(deck.jokers, End(int(count_jokers)))]
        for i, count in enumerate(deck.copies.values()):
            flip.append((count - drawn[i], (*drawn[:i], drawn[i] + 1, *drawn[i + 1 :])))
        return {"flip": flip} if stops else {"stop": stop, "flip": flip}

    return solve((0,) * len(deck.copies), moves, max_states=states, max_megabytes=max(1_000, states))


def rule(deck: Deck, stop_at: Number | None, max_work: Number) -> Rule:
    """When the player stops: at `stop_at`, or else wherever stopping is optimal."""
    if stop_at is not None:
        target = deck.target(stop_at)
        return lambda drawn, score: score >= target
    game = play(deck, None, max_work)
    return lambda drawn, score: "stop" in game.best(drawn)


def game(deck: Deck, stop_at: Number | None, max_work: Number) -> Game:
    """The game whose payoff is the final score. Stopping is listed first, so it wins a tie."""
    return play(deck, None if stop_at is None else rule(deck, stop_at, max_work), max_work)


def bust_probability(deck: Deck, stop_at: Number | None, max_work: Number) -> Fraction:
    """A score of 0 need not mean a joker, so the jokers are counted in a game of their own."""
    return play(deck, rule(deck, stop_at, max_work), max_work, count_jokers=True).value
