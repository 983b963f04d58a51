"""A solved game for several players. Most questions are put to one player's view of it."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .._core.budget import MAX_WORK, Budget
from .._core.distribution import Distribution
from .._core.exact import Number
from .._core.floats import approximately, column
from . import views
from .arithmetic import Arithmetic, Solution
from .chain import merge_moves
from .equilibrium import find_equilibrium
from .game import Game
from .graph import Array, each
from .model import Model, State
from .players import read_player
from .policies import Policy, check_policy, read_policies
from .rules import rare_collections

if TYPE_CHECKING:
    import pandas as pd


class Contest(Game):
    """The players whose `policies` are None play as well as they can against the rest."""

    def __init__(
        self,
        offered: Model,
        policies: list[Policy | None],
        minimize: bool,
        arithmetic: Arithmetic,
        budget: Budget,
    ) -> None:
        if all(policy is None for policy in policies):
            model, shares = offered, np.zeros(len(offered.names), np.int8)
            values, best, policy = find_equilibrium(model, minimize, arithmetic, budget)
            shares[policy] = 1
        else:
            model, shares, coins = read_policies(offered, policies, arithmetic)
            merged = merge_moves(model, shares, coins, arithmetic)
            values, best, policy = find_equilibrium(merged, minimize, arithmetic, budget)
            best, shares = each(best, coins), shares * each(np.isin(merged.graph.moves, policy), coins)
        super().__init__(offered, model, Solution(values, best), arithmetic, budget, shares)
        self._policies, self._minimize = policies, minimize

    def of(self, player: Number) -> Game:
        return self._sides[read_player(player, len(self._policies))]

    def follow(self, policy: Policy, player: Number | None = None) -> Game:
        check_policy(policy)
        players = len(self._policies)
        bound = range(players) if player is None else [read_player(player, players)]
        policies = [policy if i in bound else other for i, other in enumerate(self._policies)]
        with rare_collections():
            return Contest(
                self._offered, policies, self._minimize, self._arithmetic, self._question("The game")
            )

    def move_values(self, state: State) -> dict[Any, Any]:
        own = [side.move_values(state) for side in self._sides]
        return {move: tuple(values[move] for values in own) for move in own[0]}

    def table(self) -> "pd.DataFrame":
        self._require_numbers("table()", "ask for to_frame()")
        values = {f"value_{i}": side._values() for i, side in enumerate(self._sides)}
        return views.table(self._policy(), values, self._model.movers)

    def to_frame(self) -> "pd.DataFrame":
        frame = super().to_frame()
        frame.insert(1, "player", self._movers.astype(int))
        return frame

    def length(self) -> Game:
        return self.of(0).length()

    def chance(self, test: Callable[[State], Any]) -> Any:
        return self.of(0).chance(test)

    def variance(self) -> Any:
        return tuple(side.variance() for side in self._sides)

    def distribution(self, *, up_to: Number | None = None, max_work: Number = MAX_WORK) -> Distribution:
        raise TypeError(
            "Each player has a total of their own. Ask for one of them, as in game.of(0).distribution(), or "
            "for game.endings()."
        )

    def play(self, *, seed: Number, max_work: Number = MAX_WORK) -> "pd.DataFrame":
        frames = [side.play(seed=seed, max_work=max_work) for side in self._sides]
        frame = frames[0].assign(
            **{name: column(list(zip(*(frame[name] for frame in frames)))) for name in ("gain", "total")}
        )
        frame.insert(1, "player", [int(self._movers[self._number(state)]) for state in frame.state])
        return frame

    def simulate(self, *, games: Number, seed: Number, max_work: Number = MAX_WORK) -> NDArray[np.float64]:
        return np.column_stack(
            [side.simulate(games=games, seed=seed, max_work=max_work) for side in self._sides]
        )

    @property
    def _movers(self) -> Array:
        return np.asarray(self._model.movers)

    @cached_property
    def _sides(self) -> "list[Side]":
        whole = copy(self)  # without the sides, so that no cycle keeps a large game in memory
        return [Side(whole, player) for player in range(len(self._policies))]

    def _public(self, amounts: Any) -> Any:
        return tuple(map(self._arithmetic.public, amounts))

    def _exact_payoffs(self, payoffs: Array) -> Iterator[Any]:
        return zip(*map(super()._exact_payoffs, payoffs.T))

    def _decimal(self, value: Any) -> Any:
        return tuple(map(approximately, value))


class Side(Game):
    """One player's view of a contest."""

    def __init__(self, whole: Contest, player: int) -> None:
        offered = whole._offered.of(player)
        model = offered if whole._model is whole._offered else whole._model.of(player)
        solution = Solution(whole._solution.values[:, player], whole._solution.best)
        super().__init__(offered, model, solution, whole._arithmetic, whole._budget, whole._shares)
        self._whole, self._player, self._in_view = whole, player, whole._offered.movers == player

    def follow(self, policy: Policy, player: Number | None = None) -> Game:
        if player is not None:
            raise TypeError(
                f"This is player {self._player}'s view, so its follow takes no player. Ask the whole game."
            )
        return self._whole.follow(policy, self._player).of(self._player)
