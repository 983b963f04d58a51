"""The value of every state: backward induction, with policy iteration inside loops."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import mul
from typing import Any

from flint import fmpq

from .._core.exact import brief
from .._core.limits import MemoryLimit
from .._core.progress import progress
from .graphs import parts, ways_out
from .linear import Rows, fixed_point
from .rules import END, START, Graph, Move, State


def move_value(move: Move, values: list[Any]) -> fmpq:
    """The mean payoff of making `move`, given the values of the states that it leads to."""
    _, weights, targets, rewards = move
    total = fmpq(sum(map(mul, weights, rewards)))
    for weight, target in zip(weights, targets):
        if target != END:
            total += values[target] if weight == 1 else weight * values[target]
    return total / sum(weights)


def graph_parts(graph: Graph) -> Iterator[list[int]]:
    """The strongly connected parts of the game, from the end backwards."""
    return parts([START], lambda state: [target for move in graph[state] for target in move.targets])


def _loops(graph: Graph, part: list[int]) -> bool:
    return len(part) > 1 or any(part[0] in move.targets for move in graph[part[0]])


def keep_play_that_ends(graph: Graph, states: list[State]) -> list[tuple[list[int], bool]]:
    """Remove from `graph` each move that risks never ending. Return its parts, and whether each loops."""
    steps = (
        (state, target) for state, moves in enumerate(graph) for move in moves for target in move.targets
    )
    if all(target > state or target == END for state, target in steps):  # found in order: the usual case
        return [([state], False) for state in reversed(range(len(graph))) if graph[state]]
    order = [(part, _loops(graph, part)) for part in graph_parts(graph)]
    first_trap = None
    trapped: set[int] = set()
    for part, loops in order:
        alive = part if loops or trapped else []
        while alive:
            for state in alive:
                graph[state] = tuple(move for move in graph[state] if trapped.isdisjoint(move.targets))
            way = ways_out({state: graph[state] for state in alive})
            if len(way) == len(alive):
                break
            stuck = [state for state in alive if state not in way]
            if first_trap is None:
                first_trap = f"state {brief(states[stuck[0]])}, move {brief(graph[stuck[0]][0].name)}"
            _spread(stuck, alive, graph, trapped)
            alive = [state for state in way if state not in trapped]
    if START in trapped:
        raise ValueError(
            f"Play from {brief(states[START])} cannot be made sure to end: it can reach {first_trap}, from "
            "where it can never end. The rules, and a policy if there is one, must offer a way to an End."
        )
    return [(part, _loops(graph, part)) for part in graph_parts(graph)] if trapped else order


def _spread(stuck: list[int], part: list[int], graph: Graph, trapped: set[int]) -> None:
    """Trap `stuck`, and with them each state of `part` that can then only wait, so that a chain falls at once."""
    arrivals = defaultdict(set)
    for state in part:
        for move in graph[state]:
            for target in move.targets:
                arrivals[target].add(state)
    trapped.update(stuck)
    for target in stuck:
        for state in arrivals[target] - trapped:
            if all(
                set(move.targets) == {state} or not trapped.isdisjoint(move.targets) for move in graph[state]
            ):
                trapped.add(state)
                stuck.append(state)


def optimal_values(
    graph: Graph, states: list[State], minimize: bool, max_loop: int, memory: MemoryLimit
) -> list[Any]:
    """The value of each state, or None for one that play which ends never reaches."""
    values: list[Any] = [None] * len(graph)
    values[END] = fmpq(0)
    best = min if minimize else max
    order = keep_play_that_ends(graph, states)
    for part, loops in progress(order, "Solving"):
        if loops:
            _iterate_policies(graph, states, part, values, best, max_loop)
        else:
            values[part[0]] = best([move_value(move, values) for move in graph[part[0]]])
        memory.check()
    return values


def _iterate_policies(
    graph: Graph, states: list[State], part: list[int], values: list[Any], best: Any, max_loop: int
) -> None:
    # Starting from a policy that ends, and changing a move only for a strictly better one, a policy can
    # fail to end only by closing a loop that gains on average. So waiting never wins, and such a loop is
    # proof that the value has no bound.
    policy = ways_out({state: graph[state] for state in part})
    for _ in progress(iter(int, 1), "Improving the policy"):
        _evaluate(policy, values, max_loop)
        changed = []
        # Using each better value at once, in both directions, lets good news cross a long chain in one round.
        for state in part + part[::-1]:
            scores = [move_value(move, values) for move in graph[state]]
            if (score := best(scores)) != values[state]:
                values[state] = score
                policy[state] = graph[state][scores.index(score)]
                changed.append(state)
        if not changed:
            return
        stuck = policy.keys() - ways_out({state: [move] for state, move in policy.items()}).keys()
        if stuck:
            loop = next(parts([min(stuck)], lambda state: policy[state].targets))
            state = min(set(loop).intersection(changed))
            raise ValueError(
                f"The value has no bound: state {brief(states[state])}, move {brief(policy[state].name)} is on "
                "a loop that improves the payoff and can be repeated at will. Limit the repeats, or add a risk."
            )


def _evaluate(policy: dict[int, Move], values: list[Any], max_loop: int) -> None:
    """Set the values of the states in `policy`, one of its own loops at a time."""
    for part in parts(policy, lambda state: [target for target in policy[state].targets if target in policy]):
        for state in part:
            values[state] = values[END]
        constants = {state: move_value(policy[state], values) for state in part}
        for state, value in fixed_point(chances_within(part, policy), constants, max_loop).items():
            values[state] = value


def chances_within(part: Iterable[int], policy: dict[int, Move]) -> Rows:
    """The chance of stepping from each state of `part` to each other one."""
    rows: Rows = {state: {} for state in part}
    for state, row in rows.items():
        _, weights, targets, _ = policy[state]
        total = sum(weights)
        for weight, target in zip(weights, targets):
            if target in rows:
                row[target] = row.get(target, 0) + fmpq(weight, total)
    return rows
