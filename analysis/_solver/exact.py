"""Exact arithmetic, on FLINT's rationals: backward induction, with policy iteration inside loops."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from .._core.budget import Budget
from .._core.exact import Number, exact, from_flint, to_flint
from .._core.progress import progress
from .._core.weights import SIMPLE_DENOMINATOR
from .arithmetic import Equations, Solution, read_amount, read_counts
from .bellman import DIGITS, Bellman, NoBoundError, gaining_loop, move_valuer
from .elimination import ByComponents, Rows
from .graph import Array, each, grouped
from .model import Model


class Fractions:
    """Weights are ints. Amounts and values are ints or FLINT's rationals."""

    dtype: type = object
    rounding = 0.0
    public: Any = staticmethod(from_flint)

    def __init__(self) -> None:
        self.symbols: list[Any] = []

    def charge_to(self, budget: Budget) -> Budget:
        return budget

    def weights(self, given: list[Number], bounds: Array) -> list[int]:
        kinds = set(map(type, given))
        if kinds <= {int} and min(given, default=0) >= 0:
            return given
        read: Any = _float_counts if kinds <= {int, float} else read_counts
        return [count for a, b in pairwise(bounds.tolist()) for count in read(tuple(given[a:b]))]

    def amounts(self, given: list[Number], name: str) -> list[Any]:
        exact = given if set(map(type, given)) <= {int} else (read_amount(amount, name) for amount in given)
        return [amount if type(amount) is int else to_flint(amount) for amount in exact]

    def mixed(self, model: Model, shares: Array, first: Array) -> Array:
        totals = np.add.reduceat(model.weights, model.graph.first_outcome[:-1])
        common = each(np.lcm.reduceat(totals, first[:-1]), first)
        weights: Array = model.weights * each(shares * common // totals, model.graph.first_outcome)
        return weights

    def maximise(self, model: Model, budget: Budget) -> Solution:
        graph = model.graph
        bellman = Bellman(model, model.blank_values().tolist(), self, budget)
        if graph.on_loop.any():
            on_loop = graph.on_loop.data
            parts = progress(grouped(graph.components), "Solving")
            for loops, run in groupby(parts, lambda part: on_loop[part[0]]):
                if loops:
                    for part in run:
                        policy = {state: graph.ways_out.data[state] for state in part}
                        self.policy_iteration(model, policy, bellman)
                else:
                    bellman.backward_induction(state for [state] in run)
        else:
            bellman.backward_induction(progress(np.argsort(graph.components).data, "Solving"))
        return Solution(np.fromiter(bellman.values, object, len(bellman.values)), bellman.best)

    def policy_iteration(self, model: Model, policy: dict[int, int], bellman: Bellman) -> None:
        """Improve `policy`, which covers one loop and is sure to leave it, until it is optimal."""
        # Starting from a policy that ends, and changing a move only for a strictly better one, a policy can
        # fail to end only by closing a loop that gains on average. So waiting never wins, and such a loop is
        # proof that the value has no bound.
        values, part = bellman.values, list(policy)
        while True:
            try:
                self._evaluate_policy(model, policy, values, bellman.budget)
            except ZeroDivisionError:
                chosen = model.select(np.array(list(policy.values())), model.blank_values())
                raise NoBoundError(gaining_loop(chosen) or "") from None
            if not bellman.improve(part, policy, lambda score, state, move: score != values[state]):
                break
        bellman.best[list(policy.values())] = True

    def _evaluate_policy(
        self, model: Model, policy: dict[int, int], values: list[Any], budget: Budget
    ) -> None:
        first, targets, rewards = model.graph.first_outcome.data, model.graph.targets.data, model.rewards
        places = {state: place for place, state in enumerate(policy)}
        steps, gains = [], [0] * len(policy)
        for place, move in enumerate(policy.values()):
            for outcome in range(first[move], first[move + 1]):
                weight, target = model.weights[outcome], places.get(targets[outcome], -1)
                steps.append((place, target, weight))
                if target < 0:
                    gains[place] += weight * values[targets[outcome]]
                if rewards is not None:
                    gains[place] += weight * rewards[outcome]
        for state, value in zip(policy, self.equations(len(policy), steps, budget).values(gains)):
            values[state] = value

    def evaluate(self, chosen: Model, budget: Budget) -> Array:
        graph = chosen.graph
        steps = list(zip(graph.sources.tolist(), graph.targets.tolist(), chosen.weights))
        equations = self.equations(graph.size, steps, budget)
        gains = np.add.reduceat(chosen.weights[:, None] * chosen.gains(), graph.first_outcome[:-1])
        return np.column_stack([np.fromiter(equations.values(own.tolist()), object) for own in gains.T])

    def move_values(self, model: Model, values: Array, moves: Array) -> Any:
        return np.fromiter(map(move_valuer(model, values, self), moves.data), object, len(moves))

    def ties(self, model: Model, solution: Solution, budget: Budget) -> Array:
        return solution.best

    def equations(self, size: int, steps: Sequence[tuple[int, int, Any]], budget: Budget) -> Equations:
        return ByComponents(size, steps, self, budget, _Dense)

    @staticmethod
    def divide(amount: Any, weight: Any) -> Any:
        return fmpq(amount, weight) if type(amount) is type(weight) is int else amount / weight

    def bits(self, number: Any) -> int:
        return int(number.bit_length() if type(number) is int else 2 * number.height_bits())

    def exactly(self, amounts: Array) -> Array:
        return amounts


FRACTIONS = Fractions()


def as_meant(floats: Array) -> Array:
    """For each float the simple fraction that rounds to it if there is one, and else the decimal that it prints as."""

    def meant(amount: float) -> Any:
        printed = exact(amount, "An amount")
        if type(printed) is int:
            return printed
        simple = Fraction(printed).limit_denominator(SIMPLE_DENOMINATOR)
        return to_flint(simple if float(simple) == amount and len(repr(amount)) > 15 else printed)

    distinct, places = np.unique(floats, return_inverse=True)
    return np.fromiter(map(meant, distinct.tolist()), object, len(distinct))[places]


@lru_cache(maxsize=1024)
def _float_counts(given: tuple[float, ...]) -> list[int]:
    return read_counts(given)


class _Dense:
    """FLINT solves a tangle as one matrix."""

    def __init__(self, rows: Rows, totals: Any, budget: Budget) -> None:
        size, self.budget = len(rows), budget
        if size > budget.limits["max_loop"]:
            raise budget.refusal("max_loop", f"A loop of the game ties {size:_} states together")
        budget.watch(f"loop of {size:_} states", coming=32 * size**2)
        self.places = {state: place for place, state in enumerate(rows)}
        self.matrix, self.bits = fmpq_mat(size, size), 0
        for state, row in rows.items():
            place = self.places[state]
            self.matrix[place, place] = totals[state]
            self.bits += FRACTIONS.bits(totals[state])
            for target, weight in row.items():
                self.matrix[place, self.places[target]] = -weight

    def values(self, b: Any) -> Any:
        return self._solve(self.matrix, b)

    def visits(self, entering: Any) -> Any:
        return self._solve(self.matrix.transpose(), entering)

    def _solve(self, matrix: fmpq_mat, b: Any) -> Any:
        # FLINT cannot be stopped once it starts. Each answer has about the digits of all the rows together.
        bits = self.bits + max(FRACTIONS.bits(b[state]) for state in self.places)
        self.budget.watch(DIGITS, coming=len(self.places) * bits // 4)
        solution = matrix.solve(fmpq_mat([[b[state]] for state in self.places]))
        for state, value in zip(self.places, solution.entries()):
            b[state] = value
        return b
