"""Floating arithmetic, on arrays: one vectorised step for each level of states."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from operator import truediv
from typing import Any

import numpy as np

from .._core.budget import Budget
from .._core.exact import Number, brief, is_expression
from .._core.floats import beyond_floats, to_float
from .._core.progress import progress
from .._core.weights import ROUNDING, SIMPLE_PLACES, SUM_ROUNDING
from .arithmetic import Equations, Solution, packed, read_amount, read_counts
from .bellman import Bellman, move_values
from .ending import first_that_ends
from .exact import as_meant
from .float_loops import ACCURACY, TIE, solve_loops
from .float_policies import evaluate_policy
from .graph import Array, Graph, each, spans
from .model import Model
from .sparse import FloatEquations, RoundingError

_PLAIN = {int, float, bool, np.float64, np.int64, np.int32}  # whose float is the one that they print as
WIDE, WIDE_WITH_LOOPS = 60, 1_000  # outcomes, in a level that is worth a step of its own
STAGE = 5_000  # outcomes, in a run of narrow levels that are taken together
WIDEST_STAGE = 500_000


class Floats:
    """The weights of a move sum to 1."""

    dtype: type = float
    rounding = ROUNDING
    divide = staticmethod(truediv)
    public = staticmethod(float)
    exactly = staticmethod(as_meant)
    move_values = staticmethod(move_values)

    def __init__(self) -> None:
        self.symbols: list[Any] = []

    def charge_to(self, budget: Budget) -> Budget:
        return budget

    def weights(self, given: list[Number], bounds: Array) -> Array:
        try:
            weights = self.amounts(given, "A weight")
        except ValueError:  # perhaps only counts beyond the range of floats
            weights = np.full(len(given), np.nan)
        with np.errstate(all="ignore"):
            totals = np.repeat(np.add.reduceat(weights, bounds[:-1]), np.diff(bounds))
            doubtful = ~((weights > 0) & (weights < 1e300))
            doubtful |= (weights != np.floor(weights)) & (abs(totals - 1) > float(SUM_ROUNDING) / 2)
            if (small := np.flatnonzero(weights < 1e-5)).size:
                # In 1 - 0.99999999 the rounding is large beside the chance, so it matters what was meant.
                gaps = abs(weights[small] - weights[small].round(SIMPLE_PLACES))
                doubtful[small] |= (gaps > 0) & (gaps < ROUNDING) & (weights[small] > ROUNDING)
            weights = weights / totals
        for move in set(np.searchsorted(bounds, np.flatnonzero(doubtful), side="right") - 1):
            counts = read_counts([_evaluated(x, "A weight") for x in given[bounds[move] : bounds[move + 1]]])
            weights[bounds[move] : bounds[move + 1]] = np.array(counts, object) / sum(counts)
        return np.asarray(weights)

    def amounts(self, given: list[Number], name: str) -> Array:
        if set(map(type, given)) <= _PLAIN:
            with suppress(struct.error):
                if np.isfinite(amounts := np.frombuffer(packed("d", given))).all():
                    return amounts
        distinct = dict(zip(map(id, given), given))  # the rules often use one Fraction again and again
        floats = {key: to_float(read_amount(_evaluated(x, name), name), name) for key, x in distinct.items()}
        return np.fromiter(map(floats.__getitem__, map(id, given)), float, len(given))

    def mixed(self, model: Model, shares: Array, first: Array) -> Array:
        chances = (shares / each(np.add.reduceat(shares, first[:-1]), first)).astype(float)
        weights: Array = model.weights * each(chances, model.graph.first_outcome)
        return weights

    def maximise(self, model: Model, budget: Budget) -> Solution:
        graph, values = model.graph, model.blank_values()
        bellman = Bellman(model, values.data, self, budget)
        for states, is_level in progress(stages(graph), "Solving"):
            with np.errstate(over="ignore", invalid="ignore"):
                if graph.on_loop[states].any():
                    states = np.sort(states)
                    moves, _ = spans(graph.first_move, states)
                    values[states], bellman.best[moves] = solve_loops(
                        model.select(moves, values), self, budget
                    )
                elif is_level:
                    moves, first = spans(graph.first_move, states)
                    scores = move_values(model, values, moves)
                    values[states] = tops = np.maximum.reduceat(scores, first[:-1])
                    bellman.best[moves] = scores == each(tops, first)
                else:
                    bellman.backward_induction(states.data)
            if not np.isfinite(values[states]).all():
                raise beyond_floats("A value")
            budget.watch(f"{graph.size:_} states and {len(model.names):_} moves")
        return Solution(values, bellman.best)

    def evaluate(self, chosen: Model, budget: Budget) -> Array:
        return evaluate_policy(chosen, self, budget)[0]

    def ties(self, model: Model, solution: Solution, budget: Budget) -> Array:
        graph, values, unsigned = model.graph, solution.values, model.unsigned()

        def played(game: Model, best: Array) -> Array:
            policy = first_that_ends(graph, np.flatnonzero(best))
            return self.maximise(game.select(policy), budget).values[: graph.size]

        # A value may be what little is left of large gains and losses. Its error goes with their size.
        sizes = abs(values)
        if model.has_both_signs():
            with suppress(RoundingError):
                sizes[: graph.size] = played(unsigned, solution.best)
        tied, owners = solution.best.copy(), graph.owners
        at_stake = np.zeros(graph.size)
        for moves in np.array_split(graph.moves, len(model.weights) // WIDEST_STAGE + 1):
            with np.errstate(over="ignore"):
                move_sizes = np.maximum(sizes[owners[moves]], move_values(unsigned, sizes, moves))
            if not np.isfinite(move_sizes).all():
                raise beyond_floats("A value")
            tied[moves] |= abs(move_values(model, values, moves) - values[owners[moves]]) <= TIE * move_sizes
            np.maximum.at(at_stake, owners[moves], move_sizes * tied[moves])
        # Each of these may lose a little, which a long game could add up. If so, it was no tie.
        allowed = ACCURACY / 10 * at_stake
        with suppress(RoundingError):  # questions about such play will be refused in their turn
            while (added := tied & ~solution.best).any():
                false = added & (abs(values[: graph.size] - played(model, tied)) > allowed)[owners]
                if not false.any():
                    break
                tied &= ~false
        return tied

    def equations(self, size: int, steps: Sequence[tuple[int, int, Any]], budget: Budget) -> Equations:
        sources, targets, weights = map(np.array, zip(*steps))
        return FloatEquations(size, sources, targets, weights, self, budget)

    def bits(self, number: Any) -> int:
        return 0


def _evaluated(number: Number, name: str) -> Number:
    """A constant of sympy's, such as sqrt(2), to the digits of a float. Other numbers stay as they are."""
    if not is_expression(number):
        return number
    if number.free_symbols:
        raise TypeError(
            f"{name} is {brief(number)}, but floats cannot hold a symbol. Put in a number, or leave out exact=False."
        )
    return number.evalf(25)


def stages(graph: Graph) -> Iterator[tuple[Array, bool]]:
    """States in an order to solve them in: a wide level at a time, or a run of narrow ones."""
    levels = 2 * graph.levels() + graph.on_loop
    order = np.argsort(levels, kind="stable")
    levels, loops = levels[order], graph.on_loop[order]
    outcomes = np.diff(graph.first_outcome[graph.first_move])[order]
    is_wide = np.bincount(levels, outcomes)[levels] >= (WIDE_WITH_LOOPS if loops.any() else WIDE)
    done = np.cumsum(outcomes) - outcomes
    new_level = np.diff(levels, prepend=-1) != 0
    level_start = np.maximum.accumulate(np.where(new_level, done, 0))
    cuts = new_level & (is_wide | np.roll(is_wide, 1) | (np.diff(level_start // STAGE, prepend=-1) != 0))
    cuts |= ~loops & (np.diff(done // WIDEST_STAGE, prepend=0) != 0)
    for start, stop in pairwise([*np.flatnonzero(cuts).tolist(), graph.size]):
        yield order[start:stop], is_wide[start]
