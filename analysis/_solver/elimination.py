"""Gaussian elimination for the equations of a loop.

With rounded numbers it never subtracts, and so loses no digits. That is the method of Grassmann, Taksar and
Heyman: the chance of leaving a state is found as the sum of the ways to leave, not as 1 less the chance of staying.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from .._core.budget import Budget
from .._core.progress import progress
from .arithmetic import Arithmetic, Equations
from .bellman import DIGITS
from .graph import grouped, strong_components

Rows: TypeAlias = dict[int, dict[int, Any]]  # the weight of the step from each state to each other one
# It is given the rows, and the weight of each state's exits or, if the numbers are exact, of all its steps.
Tangle: TypeAlias = Callable[[Rows, dict[int, Any], Budget], Equations]
CHEAP = 16  # a state is eliminated if that touches at most this many coefficients
FEW = 8  # states that are not worth splitting into components


class Elimination:
    """The states with few neighbours go one by one, so that a long chain or ring costs only its length.

    `tangle` solves for those that are left, or if it is None they all go. `rows` and `exits` are used up.
    """

    def __init__(
        self, rows: Rows, exits: Any, arithmetic: Arithmetic, budget: Budget, tangle: Tangle | None
    ) -> None:
        self.budget, self.divide = budget, arithmetic.divide
        self.steps: list[tuple[int, Any, dict[int, Any], dict[int, Any]]] = []
        users: dict[int, set[int]] = {state: set() for state in rows}
        for state, row in rows.items():
            for target in row:
                users[target].add(state)
        # Exact numbers may as well subtract, which is quicker.
        totals = None if arithmetic.rounding else {i: sum(row.values(), exits[i]) for i, row in rows.items()}
        order = _downstream(rows, min(rows, key=lambda state: len(users[state]) * len(rows[state])))
        for state in progress(order, "Eliminating states") if len(order) > FEW else order:
            if tangle and len(users[state]) * len(rows[state]) > CHEAP:
                continue
            row, shares = rows.pop(state), {}
            leaving = totals[state] if totals else sum(row.values(), exits[state])
            for target in row:
                users[target].discard(state)
            for user in users.pop(state):
                theirs = rows[user]
                shares[user] = share = self.divide(theirs.pop(state), leaving)
                for target, weight in row.items():
                    if target != user:
                        theirs[target] = theirs.get(target, 0) + share * weight
                        users[target].add(user)
                    elif totals:
                        totals[user] -= share * weight
                if not totals:
                    exits[user] += share * exits[state]
            self.steps.append((state, leaving, row, shares))
            # The states to come will need as many digits, so a hopeless loop can be refused early.
            bits = 0 if len(self.steps) % 256 else sum(map(arithmetic.bits, [leaving, *shares.values()]))
            budget.watch(DIGITS, coming=len(rows) * bits // 8)
        self.rest = tangle(rows, totals or exits, budget) if tangle and rows else None

    def values(self, b: Any) -> Any:
        for state, _, _, shares in self.steps:
            if b[state]:
                for user, share in shares.items():
                    b[user] += share * b[state]
                self.budget.watch(DIGITS)
        if self.rest:
            self.rest.values(b)
        for state, leaving, row, _ in reversed(self.steps):
            b[state] = self.divide(
                sum([weight * b[target] for target, weight in row.items()], b[state]), leaving
            )
            self.budget.watch(DIGITS)
        return b

    def visits(self, entering: Any) -> Any:
        for state, leaving, row, _ in self.steps:
            entering[state] = flow = self.divide(entering[state], leaving)
            if flow:
                for target, weight in row.items():
                    entering[target] += weight * flow
                self.budget.watch(DIGITS)
        if self.rest:
            self.rest.visits(entering)
        for state, _, _, shares in reversed(self.steps):
            for user, share in shares.items():
                entering[state] += share * entering[user]
            self.budget.watch(DIGITS)
        return entering


class ByComponents:
    """Equations that are solved one strong component at a time, since a policy seldom uses all of a loop."""

    def __init__(
        self,
        size: int,
        steps: Iterable[tuple[int, int, Any]],
        arithmetic: Arithmetic,
        budget: Budget,
        tangle: Tangle | None,
    ) -> None:
        rows: list[dict[int, Any]] = [{} for _ in range(size)]
        exits: list[Any] = [0] * size
        for source, target, weight in steps:
            if target < 0:
                exits[source] += weight
            elif target != source:
                rows[source][target] = rows[source].get(target, 0) + weight
        self.divide, self.budget = arithmetic.divide, budget
        self.blocks: list[tuple[list[tuple[int, int, Any]], int, Any]] = []
        for members in _components(rows) if size > min(FEW, budget.limits["max_loop"]) else [range(size)]:
            inside = {state: rows[state] for state in members}
            onward = [(i, j, weight) for i in members for j, weight in rows[i].items() if j not in inside]
            for source, target, _ in onward:
                exits[source] += rows[source].pop(target)
            alone = len(members) == 1
            block = exits[members[0]] if alone else Elimination(inside, exits, arithmetic, budget, tangle)
            self.blocks.append((onward, members[0], block))

    def values(self, b: Any) -> Any:
        for onward, state, block in self.blocks:
            for source, target, weight in onward:
                b[source] += weight * b[target]
            if isinstance(block, Elimination):
                block.values(b)
            else:
                b[state] = self.divide(b[state], block)
            self.budget.watch(DIGITS)
        return b

    def visits(self, entering: Any) -> Any:
        for onward, state, block in reversed(self.blocks):
            if isinstance(block, Elimination):
                block.visits(entering)
            else:
                entering[state] = self.divide(entering[state], block)
            for source, target, weight in onward:
                entering[target] += weight * entering[source]
            self.budget.watch(DIGITS)
        return entering


def _downstream(rows: Rows, first: int) -> list[int]:
    """The states as play meets them. From the end of a chain, or round a ring, few long numbers then meet."""
    order, others = [first], set(rows) - {first}
    for state in order:  # the list grows as it is read
        order += [target for target in rows[state] if target in others]
        others.difference_update(rows[state])
    return order + sorted(others)


def _components(rows: list[dict[int, Any]]) -> Iterable[Any]:
    from scipy.sparse import csr_array

    targets = np.array([target for row in rows for target in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return grouped(strong_components(csr_array((np.ones(len(targets)), targets, starts), (len(rows),) * 2)))
