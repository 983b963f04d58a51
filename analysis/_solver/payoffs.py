"""The total payoff under a fixed policy: its exact distribution, and samples of it."""

from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from .._core.distribution import Distribution
from .._core.exact import brief, from_flint
from .._core.floats import beyond_floats, to_float
from .._core.progress import progress
from .graphs import parts
from .linear import Rows, fixed_point
from .rules import END, START, Move, State
from .values import chances_within

BATCH = 1 << 16


def distribution(
    policy: dict[int, Move], states: list[State], max_loop: int, check: Callable[[int], None]
) -> Distribution:
    """Push the chance of each running total forward through the game, one part at a time."""
    order = list(parts([START], lambda state: policy[state].targets))[::-1]
    heights = {state: height for part in order for state, height in _heights(part, policy, states).items()}
    arriving: dict[int, dict[Any, Any]] = defaultdict(lambda: defaultdict(int))
    arriving[START][0] = fmpq(1)
    work = 0
    for part in progress(order, "Adding up payoffs"):
        rows = chances_within(part, policy)
        # Inside a part, the running total minus the state's height never changes.
        entries: dict[Any, dict[int, fmpq]] = defaultdict(dict)
        for state in part:
            for total, chance in arriving.pop(state, {}).items():
                entries[total - heights[state]][state] = chance
        for level, chances in entries.items():
            visits = _visits(rows, chances, max_loop) if rows[part[0]] else chances
            for state, count in visits.items():
                _, weights, targets, rewards = policy[state]
                share, total = count / sum(weights), level + heights[state]
                for weight, target, reward in zip(weights, targets, rewards):
                    if target not in rows:
                        arriving[target][total + reward] += share * weight
                work += len(targets) * (500 + count.height_bits() // 2)
        check(work)
    return Distribution(
        (from_flint(fmpq(total)), from_flint(chance)) for total, chance in arriving[END].items()
    )


def _heights(part: list[int], policy: dict[int, Move], states: list[State]) -> dict[int, Any]:
    """What is earned between the part's first state and each other one, which must not depend on the route."""
    members, heights, found = set(part), {part[0]: 0}, part[:1]
    for state in found:
        move = policy[state]
        for target, reward in zip(move.targets, move.rewards):
            if target in members and target not in heights:
                heights[target] = heights[state] + reward
                found.append(target)
            elif target in members and heights[target] != heights[state] + reward:
                raise ValueError(
                    f"The payoff has infinitely many outcomes: state {brief(states[state])}, move "
                    f"{brief(move.name)} is on a loop that changes it each time round. "
                    "Use simulate(games=..., seed=...) to sample it."
                )
    return heights


def _visits(rows: Rows, entering: dict[int, fmpq], max_loop: int) -> dict[int, fmpq]:
    """The mean number of visits to each state of a loop."""
    columns: Rows = {state: {} for state in rows}
    for state, row in rows.items():
        for target, chance in row.items():
            columns[target][state] = chance
    return fixed_point(columns, {state: entering.get(state, fmpq(0)) for state in rows}, max_loop)


def sample(policy: dict[int, Move], games: int, seed: int) -> NDArray[np.float64]:
    """Play a batch of games at a time, all in step."""
    # The outcomes of state s share out the interval from s to s + 1, so one search picks an outcome for
    # every game in the batch.
    edges: list[float] = []
    targets: list[int] = []
    rewards: list[float] = []
    for state, move in sorted(policy.items()):
        total = sum(move.weights)
        edges += (state + upto / total for upto in accumulate(move.weights[:-1], initial=0))
        targets += move.targets
        rewards += (to_float(r if type(r) is int else from_flint(r), "A payoff") for r in move.rewards)
    edge_array, target_array, reward_array = np.array(edges), np.array(targets), np.array(rewards)
    rng = np.random.default_rng(seed)
    payoffs = np.zeros(games)
    for first in progress(range(0, games, BATCH), "Simulating"):
        playing = np.arange(first, min(first + BATCH, games))
        at = np.full(len(playing), START)
        while len(playing):
            points = np.minimum(at + rng.random(len(at)), np.nextafter(at + 1.0, 0))
            outcome = np.searchsorted(edge_array, points, side="right") - 1
            with np.errstate(over="ignore"):
                payoffs[playing] += reward_array[outcome]
            at = target_array[outcome]
            playing, at = playing[at != END], at[at != END]
    if not np.isfinite(payoffs).all():
        raise beyond_floats("A running total of the rewards")
    return payoffs
