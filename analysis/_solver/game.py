"""`solve`, and the questions that a solved game answers."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.distribution import Distribution
from .._core.exact import Number, brief, flag, from_flint, whole
from .._core.floats import approximately, column
from .._core.limits import MAX_WORK, MemoryLimit, check_work, read_limit
from .._core.text import fraction_text
from . import payoffs
from .graphs import first_that_ends, parts
from .rules import END, START, Explorer, Graph, Move, Rules, State
from .values import move_value, optimal_values

if TYPE_CHECKING:
    import pandas as pd


class _Settings(NamedTuple):
    minimize: bool
    max_loop: int
    max_megabytes: int


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Searching millions of new tuples for garbage would take a quarter of the time, and find none."""
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and max(thresholds[0], 200_000))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def solve(
    start: State,
    moves: Rules,
    minimize: bool = False,
    *,
    max_states: Number = 1_000_000,
    max_loop: Number = 1_000,
    max_megabytes: Number = 1_000,
) -> "Game":
    """Solve a one-player game of chance exactly, for the greatest mean payoff or, with `minimize`, the least.

    A state is anything hashable, and `moves(state)` returns `{move: result}`. A result is `End(payoff)`,
    or a list of `(weight, next)` or `(weight, next, reward)`, where `next` is a state or an `End`.
    Whole-number weights are counts; any others are probabilities and must sum to 1.
    States may repeat. Only play that is sure to end is considered.

    Keep a die's face, or pay 1 to roll again:

    >>> from analysis import End
    >>> def moves(face):
    ...     return {"keep": End(face), "roll": [(1, new, -1) for new in range(1, 7)]}
    >>> game = solve(1, moves)
    >>> game.value, game.best(3)
    (Fraction(3, 1), ['keep', 'roll'])
    """
    settings = _Settings(
        flag(minimize, "minimize"),
        read_limit(max_loop, "max_loop"),
        read_limit(max_megabytes, "max_megabytes"),
    )
    explorer = Explorer(start, moves, settings.max_megabytes)
    with _rare_collections():
        graph = explorer.explore(read_limit(max_states, "max_states"))
        return Game(graph, explorer.states, explorer.numbers, settings)


class Game:
    """A solved game, as `solve` returns it. It is not meant to be built directly.

    The examples here share one game, in which you keep a die's face or pay 1 to roll again.

    >>> from analysis import End
    >>> solve(1, lambda face: {"keep": End(face), "roll": [(1, new, -1) for new in range(1, 7)]})
    <Game of 6 states, worth 3>
    """

    def __init__(
        self, graph: Graph, states: list[State], numbers: dict[State, int], settings: _Settings
    ) -> None:
        self._offered, self._states, self._numbers, self._settings = graph, states, numbers, settings
        self._graph = list(graph)  # solving removes from this copy the moves that risk never ending
        memory = MemoryLimit(
            settings.max_megabytes, "Holding the exact values", "Simpler weights would help."
        )
        self._values = optimal_values(self._graph, states, settings.minimize, settings.max_loop, memory)

    def __repr__(self) -> str:
        return f"<Game of {len(self.states)} states, worth {fraction_text(self.value)}>"

    @property
    def value(self) -> Fraction:
        """The mean total payoff from the start, under the best play.

        >>> reroll.value
        Fraction(3, 1)
        """
        return from_flint(self._values[START])

    @property
    def states(self) -> list[State]:
        """Every state that play which ends can reach, in the order found.

        >>> reroll.states
        [1, 2, 3, 4, 5, 6]
        """
        return [state for state, number in self._numbers.items() if self._values[number] is not None]

    def value_at(self, state: State) -> Fraction:
        """The mean payoff still to come from `state`. Rewards already paid are not part of it.

        >>> reroll.value_at(5)
        Fraction(5, 1)
        """
        return from_flint(self._values[self._number(state)])

    def move_values(self, state: State) -> dict[Any, Fraction]:
        """What each move at `state` is worth, if the best play follows it.

        >>> reroll.move_values(5)
        {'keep': Fraction(5, 1), 'roll': Fraction(3, 1)}
        """
        return {
            move.name: from_flint(move_value(move, self._values)) for move in self._graph[self._number(state)]
        }

    def best(self, state: State) -> list[Any]:
        """Every optimal move at `state`, in the order listed.

        >>> reroll.best(2), reroll.best(3)
        (['roll'], ['keep', 'roll'])
        """
        return [move.name for move in self._best(self._number(state))]

    def to_frame(self) -> "pd.DataFrame":
        """The policy as a table: a row for each state, with its best moves and its value.

        >>> reroll.to_frame().head(3)
           state          best value  decimal
        0      1        [roll]     3      3.0
        1      2        [roll]     3      3.0
        2      3  [keep, roll]     3      3.0
        """
        import pandas as pd

        states = self.states
        values = [self.value_at(state) for state in states]
        columns = {
            "state": states,
            "best": [self.best(state) for state in states],
            "value": values,
            "decimal": [approximately(value) for value in values],
        }
        return pd.DataFrame({name: column(entries) for name, entries in columns.items()})

    def follow(self, policy: Callable[[State], Any] | Mapping[State, Any]) -> "Game":
        """The same game played by `policy`, a function or a mapping from a state to a move.

        The policy is asked only about states that it reaches and that offer a choice.

        >>> reroll.follow(lambda face: "keep" if face == 6 else "roll").value
        Fraction(0, 1)
        """
        if not (callable(policy) or isinstance(policy, Mapping)):
            raise TypeError(
                f"policy is {brief(policy)}, but must be a function or a mapping from state to move."
            )
        graph: Graph = [()] * len(self._graph)
        pending = [START]
        while pending:
            number = pending.pop()
            if not graph[number] and number != END:
                move = self._ask(policy, number)
                graph[number] = (move,)
                pending += move.targets
        followed = Game(graph, self._states, self._numbers, self._settings)
        followed._offered = self._offered  # so that another policy can be followed from the result
        return followed

    def distribution(self, *, max_work: Number = MAX_WORK) -> Distribution:
        """The distribution of the total payoff. A tie goes to the first listed move that lets the game end.

        >>> reroll.follow(lambda face: "keep").distribution()
        Distribution({1: 1})
        """
        advice = "Or use simulate(games=..., seed=...) to sample it."
        memory = MemoryLimit(self._settings.max_megabytes, "The distribution", advice)

        def check(work: int) -> None:
            memory.check()
            check_work("The distribution", work, max_work, "use simulate")

        return payoffs.distribution(self._policy, self._states, self._settings.max_loop, check)

    def simulate(self, *, games: Number, seed: Number, max_work: Number = MAX_WORK) -> NDArray[np.float64]:
        """The total payoffs of that many random games, as floats, with ties settled as in `distribution`.

        >>> round(reroll.simulate(games=10_000, seed=1).mean())
        3
        """
        games, seed = whole(games, "games"), whole(seed, "seed")
        # A move costs as much for a few games as for several hundred, and each result takes memory.
        work = 10 * (self._mean_length + 10) * (games + 300)
        check_work(f"Simulating {brief(games)} games", int(work), max_work)
        return payoffs.sample(self._policy, games, seed)

    @cached_property
    def _mean_length(self) -> Fraction:
        graph: Graph = [()] * len(self._graph)
        for number, move in self._policy.items():
            graph[number] = (move._replace(rewards=(1,) * len(move.rewards)),)
        return Game(graph, self._states, self._numbers, self._settings).value

    def _number(self, state: State) -> int:
        try:
            number = self._numbers.get(state)
        except TypeError:
            number = None
        if number is None or self._values[number] is None:
            raise ValueError(
                f"state is {brief(state)}, but must be one that play from {brief(self._states[START])} "
                "can reach and still end. The game's `states` lists them."
            )
        return number

    def _best(self, number: int) -> list[Move]:
        return [
            move for move in self._graph[number] if move_value(move, self._values) == self._values[number]
        ]

    def _ask(self, policy: Callable[[State], Any] | Mapping[State, Any], number: int) -> Move:
        state, moves = self._states[number], {move.name: move for move in self._offered[number]}
        if len(moves) == 1:
            return self._offered[number][0]
        if isinstance(policy, Mapping) and state not in policy and not hasattr(policy, "__missing__"):
            raise ValueError(
                f"State {brief(state)}: the policy has no entry. Give it one of {brief(list(moves))}."
            )
        name = policy[state] if isinstance(policy, Mapping) else policy(state)
        if name not in list(moves):
            raise ValueError(
                f"State {brief(state)}: the policy gives {brief(name)}, "
                f"but the moves there are {brief(list(moves))}."
            )
        return moves[name]

    @cached_property
    def _policy(self) -> dict[int, Move]:
        options: dict[int, list[Move]] = {}

        def successors(number: int) -> list[int]:
            options[number] = self._best(number)
            return [target for move in options[number] for target in move.targets]

        policy: dict[int, Move] = {}
        for part in parts([START], successors):
            policy |= first_that_ends({number: options[number] for number in part})
        return policy
