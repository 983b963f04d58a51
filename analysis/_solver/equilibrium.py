"""Play for several players from which none of them gains by changing their own moves."""

from collections import deque
from collections.abc import Iterable
from itertools import chain, islice, pairwise, product, starmap
from math import log
from typing import NamedTuple

import numpy as np

from .._core.budget import Budget
from .._core.exact import brief
from .._core.floats import beyond_floats
from .._core.progress import progress
from .._core.weights import ROUNDING
from .arithmetic import Arithmetic
from .bellman import DIGITS, NoBoundError, items, move_valuer, move_values
from .duel import solve_duel
from .ending import refuse_traps
from .float_loops import ACCURACY, NEGLIGIBLE, TIE
from .float_policies import GAIN
from .floats import stages
from .graph import Array, first_where, grouped, spans
from .model import Model
from .profiles import Play, Table
from .sparse import RoundingError
from .stalling import without_stalling

QUICK_ROUNDS = 12
SLOW_GUESSES = 5
MOST_PROFILES = 1_000  # a loop that has no more is searched in full


class Equilibrium(NamedTuple):
    values: Array  # a row for each target, and a column for each player
    best: Array
    policy: Array


def find_equilibrium(model: Model, minimize: bool, arithmetic: Arithmetic, budget: Budget) -> Equilibrium:
    if arithmetic.symbols:  # then nobody has a choice
        refuse_traps(model)
        own = [arithmetic.maximise(model.of(i), budget).values for i in range(model.payoffs.shape[1])]
        return Equilibrium(np.column_stack(own), np.ones(model.graph.size, bool), model.graph.moves)
    players, model = model.payoffs.shape[1], model.negated() if minimize else model
    if arithmetic.rounding and model.has_both_signs():
        model = model.paying(
            None if model.rewards is None else np.hstack([model.rewards, abs(model.rewards)]),
            np.hstack([model.payoffs, abs(model.payoffs)]),
        )
    table = Table(model, players, TIE if arithmetic.rounding else 0, arithmetic, budget)
    with np.errstate(over="ignore", invalid="ignore"):
        values, best, policy = _backward_induction(table, stages(model.graph))
    return Equilibrium(0 - values[:, :players] if minimize else values[:, :players], best, policy)


def _backward_induction(table: Table, parts: Iterable[tuple[Array, bool]]) -> Equilibrium:
    """Solve the parts in turn. Each comes with whether it is a level, in which no state leads to another."""
    model, graph, in_floats = table.model, table.graph, table.arithmetic.rounding
    found = Equilibrium(model.blank_values(), np.zeros(len(model.names), bool), np.zeros(graph.size, int))
    for states, is_level in progress(parts, "Solving"):
        has_loops = graph.on_loop[states].any()
        if has_loops or (is_level and in_floats):
            states = np.sort(states)
            moves, _ = spans(graph.first_move, states)
            part = table.at(model.select(moves, found.values))
            values, best, policy = _solve_loops(part) if has_loops else _solve_level(part)
            found.values[states], found.best[moves] = values[: len(states)], best
            found.policy[states] = moves[policy]
        else:
            _solve_one_by_one(table, states, found)
        if in_floats and not np.isfinite(found.values[states]).all():
            raise beyond_floats("A value")
        table.budget.watch(f"{graph.size:_} states and {len(model.names):_} moves")
    return found


def _solve_level(table: Table) -> Equilibrium:
    values = table.model.blank_values()
    best, _ = table.best_moves(values)
    policy = first_where(best, table.graph.first_move)
    return Equilibrium(move_values(table.model, values, policy), best, policy)


def _solve_one_by_one(table: Table, states: Array, found: Equilibrium) -> None:
    columns = [items(column) for column in found.values.T]
    valuers = [move_valuer(table.model.of(i), column, table.arithmetic) for i, column in enumerate(columns)]
    first, movers, best = table.graph.first_move.data, table.movers.data, found.best.data
    for state in states.data:
        moves, mover = range(first[state], first[state + 1]), movers[state]
        scores = list(map(valuers[mover], moves))
        top = max(scores)
        if table.tolerance and len(moves) > 1:
            sizes = [abs(valuers[mover - table.players](move)) for move in moves]
            at_stake = sizes[scores.index(top)]
            ties = [not top - x > table.tolerance * max(size, at_stake) for x, size in zip(scores, sizes)]
        else:
            ties = [score is top or score == top for score in scores]
        for move, is_best in zip(moves, ties):
            best[move] = is_best
        found.policy[state] = move = moves[place := ties.index(True)]
        for i, column in enumerate(columns):
            column[state] = scores[place] if i == mover else valuers[i](move)
        table.budget.watch(DIGITS)


def _solve_loops(table: Table) -> Equilibrium:
    """First let everybody improve at once. That proves nothing unless it stops, but it nearly always does."""
    graph = table.graph
    [play] = deque(islice(table.adjust(table.guess()), QUICK_ROUNDS), maxlen=1)
    if not play.is_settled:
        if np.ptp(graph.components):
            return _backward_induction(table, ((np.array(part), False) for part in grouped(graph.components)))
        play = _solve_hard_loop(table, play)
    if table.tolerance and (doubt := _rounding_doubt(table, play)):
        if table.tolerance == GAIN:
            raise RoundingError(f"{doubt} in the loop at state {_loop_state(table)}")
        return _solve_loops(Table(table.model, table.players, GAIN, table.arithmetic, table.budget))
    return Equilibrium(play.values, play.best, without_stalling(table, play))


def _solve_hard_loop(table: Table, play: Play) -> Play:
    choosers = np.unique(table.movers[np.diff(table.graph.first_move) > 1])
    if len(choosers) == 1:
        play = table.play(table.best_reply(play.policy, choosers[0])[0])
    elif table.constant_sum(play.values).all():
        play = solve_duel(table, play.policy)
    else:
        return _search(table.at(table.model), play.policy)
    # In these two cases, how ties go cannot matter to anyone who has a choice, unless they are ties of rounding.
    for found in (table.play(play.wanted), play):
        if found.is_equilibrium:
            return found
    raise RoundingError(
        f"The search for the best play does not settle in the loop at state {_loop_state(table)}"
    )


def _search(table: Table, policy: Array) -> Play:
    """An equilibrium of one loop, if any is found. Without a constant sum there may be none, or several."""
    first, rng = table.graph.first_move, np.random.default_rng(0)
    starts: Iterable[Array]
    in_full = np.log(np.diff(first)).sum() <= log(MOST_PROFILES + 0.5)
    if in_full:
        tries, starts = MOST_PROFILES + 1, map(np.array, product(*starmap(range, pairwise(first))))
    else:
        tries = max(50, min(MOST_PROFILES, 100_000 // table.graph.size))
        starts = (rng.integers(first[:-1], first[1:]) for _ in range(tries))
    walks = chain(
        (islice(table.adjust(table.guess(rng)), QUICK_ROUNDS) for _ in range(SLOW_GUESSES)),
        (table.adjust(table.ending(start), rng) for start in chain([policy], starts)),
    )
    tries += SLOW_GUESSES * QUICK_ROUNDS
    found = None
    for play in progress(islice(chain.from_iterable(walks), tries), "Looking for an equilibrium"):
        if play.is_settled:
            return play
        if found is None and play.is_equilibrium:
            found = play
    if found is None:
        tried = "every way" if in_full else f"{len(table.tried):_} ways"
        missed = "" if in_full else "The search may have missed one. "
        raise ValueError(
            f"No equilibrium was found in the loop at state {_loop_state(table)}. We tried {tried} to play it "
            f"to an end, with one move at each state, and in each some player gains by a change. {missed}"
            "The players may need to toss coins, or the loop may pay for ever. Count the repeats in the state, "
            "and End at a limit."
        )
    return found


def _rounding_doubt(table: Table, play: Play) -> str | None:
    """Why these floats may be further out than is promised, if they may."""
    model, size, players = table.model, table.graph.size, table.players
    sizes = _peaks(play.values[:size, -players:])
    largest = np.maximum(_peaks(play.values[:, :players]), _peaks(model.gains()[:, -players:]))
    if (ROUNDING / 4 * sizes > ACCURACY * largest + NEGLIGIBLE).any():
        return "Gains and losses cancel for very long"
    # An advantage too small to see can add up over a long stay. The solver for one player knows how to tell.
    near = np.add.reduceat(play.near, table.graph.first_move[:-1], dtype=int)
    for player in np.unique(table.movers[near > 1]):
        try:
            gains = table.best_reply(play.policy, player)[1] - play.values[:size, player]
        except NoBoundError:
            gains = np.array(np.inf)
        if (gains > ACCURACY / 2 * largest[player] + NEGLIGIBLE).any():
            return "Moves that nearly tie can be repeated for very long"
    return None


def _peaks(amounts: Array) -> Array:
    return np.array([abs(column).max() for column in amounts.T])  # much quicker than axis=0, for few columns


def _loop_state(table: Table) -> str:
    has_choice = np.diff(table.graph.first_move) > 1
    return brief(table.model.states[np.argmax(table.graph.on_loop * (1 + has_choice))])
