"""The distribution of the total payoff along a chain, by pushing chances forward."""

from collections import defaultdict
from dataclasses import replace
from heapq import heappop, heappush
from typing import Any

import numpy as np

from .._core.budget import Budget
from .._core.distribution import MORE
from .._core.progress import progress
from .arithmetic import Arithmetic
from .bellman import NoBoundError, items, optimise
from .exact import FRACTIONS
from .graph import START, Array, Graph, each, grouped
from .model import Model

_SAMPLE = ", or use simulate(games=..., seed=...) to sample it"
_MANY = "many different totals, and the digits of their chances"


def total_chances(steps: Model, up_to: Any, arithmetic: Arithmetic, budget: Budget) -> dict[Any, Any]:
    """The chance of each total, with those above `up_to` together. The amounts of `steps` must be exact.

    What is pushed along is not the running total, but the least that the final total can still be. That never
    falls, so each of its levels is dealt with once, and it shows as early as can be that a total will be too high.
    """
    graph, rewards = steps.graph, 0 if steps.rewards is None else steps.rewards
    stays = graph.stays_in_component()
    instead = "" if arithmetic.symbols else _SAMPLE
    needs_least = up_to is not None or (steps.rewards is not None and steps.rewards[stays].any())
    least = _least_to_come(steps, budget, instead) if needs_least else steps.blank_values()
    rises = (
        rewards + least[graph.targets] - least[graph.sources]
        if needs_least
        else rewards + least[graph.targets]
    )
    if up_to is None and (rising := np.flatnonzero(stays & (rises != 0))).size:
        raise ValueError(
            f"The payoff has infinitely many outcomes: {steps.describe(graph.sources[rising[0]])} is on a loop "
            f"that changes it each time round. Pass up_to= to put the high ones together{instead}."
        )
    flow = _Flow(steps, rises, up_to, arithmetic, budget)
    flow.arriving[START][least[START]] = 1
    for part in progress(grouped(graph.size - graph.components), "Adding up payoffs"):
        if graph.on_loop[part[0]]:
            flow.through_loop(part)
        else:
            flow.through_state(part[0])
    return flow.arriving[-1]


def _least_to_come(steps: Model, budget: Budget, instead: str) -> Array:
    """The least total from each state: the value of a game in which the player picks the outcomes."""
    graph = steps.graph
    picking = replace(
        steps,
        graph=Graph(graph.first_outcome, np.arange(len(graph.targets) + 1), graph.targets),
        names=each(steps.names, graph.first_outcome),
        weights=np.ones(len(graph.targets), object),
    )
    try:
        least = optimise(picking, True, FRACTIONS, budget).values
    except NoBoundError as error:
        raise ValueError(
            f"The payoff has infinitely many outcomes: {error.where} is on a loop that lowers it each time "
            f"round, so up_to cannot help. Write costs as positive numbers, with minimize=True{instead}."
        ) from None
    return np.fromiter((int(x) if x.denominator == 1 else x for x in least), object, len(least))


class _Flow:
    """`arriving[state][level]` is a chance still to be pushed on. State -1 collects the endings."""

    def __init__(
        self, steps: Model, rises: Array, up_to: Any, arithmetic: Arithmetic, budget: Budget
    ) -> None:
        self.first, self.targets = steps.graph.first_outcome.data, np.maximum(steps.graph.targets, -1).data
        self.weights, self.rises = items(steps.weights), rises.tolist()
        self.up_to, self.arithmetic, self.budget = up_to, arithmetic, budget
        self.arriving: dict[int, dict[Any, Any]] = defaultdict(lambda: defaultdict(int))

    def through_state(self, state: int) -> None:
        outcomes = range(self.first[state], self.first[state + 1])
        total, divide = sum(self.weights[outcomes.start : outcomes.stop]), self.arithmetic.divide
        shares = {level: divide(chance, total) for level, chance in self.arriving.pop(state, {}).items()}
        self._push(outcomes, shares)

    def through_loop(self, part: list[int]) -> None:
        places = {state: place for place, state in enumerate(part)}
        steps, onward = [], defaultdict(list)
        for state, place in places.items():
            for outcome in range(self.first[state], self.first[state + 1]):
                target = -1 if self.rises[outcome] else places.get(self.targets[outcome], -1)
                steps.append((place, target, self.weights[outcome]))
                if target < 0:
                    onward[place].append(outcome)
        equations = self.arithmetic.equations(len(part), steps, self.budget)
        waiting: dict[Any, dict[int, Any]] = {}
        levels: list[Any] = []
        while True:
            for state, place in places.items():
                for level, chance in self.arriving.pop(state, {}).items():
                    if level not in waiting:
                        waiting[level] = defaultdict(int)
                        heappush(levels, level)
                    waiting[level][place] += chance
            if not levels:
                return
            entering = waiting.pop(level := heappop(levels))
            self.budget.spend(100 * len(part))
            visits = equations.visits([entering.get(place, 0) for place in range(len(part))])
            for place, outcomes in onward.items():
                if visits[place]:
                    self._push(outcomes, {level: visits[place]})

    def _push(self, outcomes: Any, shares: dict[Any, Any]) -> None:
        """Send on each level's share, which is its chance for each unit of weight."""
        self.budget.spend(len(outcomes) * sum(500 + self.arithmetic.bits(x) // 4 for x in shares.values()))
        for outcome in outcomes:
            arriving, weight, rise = (
                self.arriving[self.targets[outcome]],
                self.weights[outcome],
                self.rises[outcome],
            )
            for level, share in shares.items():
                if self.up_to is None or level + rise <= self.up_to:
                    arriving[level + rise] += share * weight
                else:
                    self.arriving[-1][MORE] += share * weight
            self.budget.watch(_MANY)
