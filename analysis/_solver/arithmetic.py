"""What the solver needs from a kind of number. Fractions and floats each bring their own engine."""

from collections.abc import Collection, Sequence
from math import inf
from struct import Struct
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._core.budget import Budget
from .._core.exact import Exact, Number, brief, exact_or_truth
from .._core.weights import as_counts
from .graph import Array
from .model import Model


class Solution(NamedTuple):
    """The value of every target, and for each move whether it is optimal. Some way to end is among those."""

    values: Array
    best: Array


class Equations(Protocol):
    """For each state i of a loop: x[i] times the weights of its steps = b[i] + each weight times its x[target].

    A target of -1 is a way out, where x is 0.
    """

    def values(self, b: Any) -> Any:
        """The solution x."""

    def visits(self, entering: Any) -> Any:
        """The transposed solution: the mean number of visits to each state, over its total weight."""


class Arithmetic(Protocol):
    dtype: type
    rounding: float  # the relative error that a computed value may have
    symbols: list[Any]  # those of sympy that its numbers hold

    def charge_to(self, budget: Budget) -> Budget:
        """From now on count sums and products against `budget`, if they are dear enough to count. Return it."""

    def weights(self, given: list[Number], bounds: Array) -> Any:
        """The weights of some moves, which start at `bounds`, checked and converted."""

    def amounts(self, given: list[Number], name: str) -> Any:
        """Payoffs or rewards, checked and converted."""

    def mixed(self, model: Model, shares: Array, first: Array) -> Array:
        """The weights if one coin, with whole-number `shares`, picks among each run of moves from `first`."""

    def maximise(self, model: Model, budget: Budget) -> Solution:
        """The greatest mean payoffs. Every state must have a way to an ending."""

    def evaluate(self, chosen: Model, budget: Budget) -> Array:
        """Every player's values, in a model with one move at each state that is sure to end."""

    def move_values(self, model: Model, values: Array, moves: Array) -> Any:
        """The mean payoff of each of those moves, given the `values` of their targets."""

    def ties(self, model: Model, solution: Solution, budget: Budget) -> Array:
        """The optimal moves, with those that only rounding kept out."""

    def equations(self, size: int, steps: Sequence[tuple[int, int, Any]], budget: Budget) -> Equations:
        """Those of a loop with these steps, each a (source, target, weight)."""

    def divide(self, amount: Any, weight: Any) -> Any:
        """The quotient, without leaving this arithmetic."""

    def bits(self, number: Any) -> int:
        """About how much there is to store."""

    def exactly(self, amounts: Array) -> Array:
        """Amounts as exact numbers, so that equal totals of them come out equal."""

    def public(self, number: Any) -> Any:
        """The number in the type that callers see."""


def packed(kind: str, numbers: Collection[Any]) -> bytes:
    """The bytes of an array of these numbers. This is three times as quick as numpy's own conversion."""
    return Struct(f"{len(numbers)}{kind}").pack(*numbers)


def read_amount(given: Number, name: str) -> Exact:
    try:
        return exact_or_truth(given, name)
    except ValueError:
        if str(given).lower() != "snan" and given in (inf, -inf):
            raise ValueError(
                f"{name} is {brief(given)}, but must be finite. To forbid a move, leave it out."
            ) from None
        raise


def read_counts(given: Sequence[Number]) -> list[int]:
    return as_counts([int(weight) if isinstance(weight, bool | np.bool_) else weight for weight in given])
