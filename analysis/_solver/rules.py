"""Reading a game's rules into a graph of numbered states, and explaining mistakes in them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from .._core.exact import Exact, Number, as_counts, brief, exact_or_truth, to_flint
from .._core.limits import MemoryLimit, TooLargeError
from .._core.progress import progress

State: TypeAlias = Any
Rules: TypeAlias = Callable[[State], Mapping[Any, Any]]
END, START = 0, 1  # Every ending is a step to state 0, which is worth 0, with the payoff as a reward.


@dataclass(frozen=True, slots=True)
class End:
    """The game is over and pays `payoff`. True and False count as 1 and 0, so that a value can be a chance.

    >>> from analysis import solve
    >>> solve("toss", lambda state: {"call": [(1, End(10)), (3, End(0))]}).value
    Fraction(5, 2)
    """

    payoff: Number


class Move(NamedTuple):
    """Outcome i has chance weights[i] / sum(weights), pays rewards[i] and leads to state targets[i]."""

    name: Any
    weights: tuple[int, ...]
    targets: tuple[int, ...]
    rewards: tuple[Any, ...]


Graph: TypeAlias = list[tuple[Move, ...]]  # the moves of each state


class Explorer:
    """Visits every state that can be reached from `start`, and numbers them in the order found."""

    def __init__(self, start: State, rules: Rules, max_megabytes: int) -> None:
        if not callable(rules):
            raise TypeError(f"moves is {brief(rules)}, but must be a function from a state to its moves.")
        if isinstance(start, End):
            raise TypeError(f"start is {brief(start)}, but must be a state. Only a move can lead to an End.")
        self.rules, self.has_fractions = rules, False
        self.memory = MemoryLimit(max_megabytes, "Exploring the game", _ENDLESS)
        self.states: list[State] = [None, start]
        try:
            self.numbers: dict[State, int] = {start: START}
        except TypeError:
            raise TypeError(f"start: {_unhashable(start)}") from None

    def explore(self, max_states: int) -> Graph:
        graph: Graph = [()]
        pending = iter(self.states)  # the list grows as it is read
        next(pending)
        for state in progress(pending, "Exploring states"):
            graph.append(self._moves(state))
            if len(self.numbers) > max_states:
                raise TooLargeError(
                    f"The game has more than max_states={max_states:_} states; the last one found is "
                    f"{brief(self.states[-1])}. Pass a larger max_states to go ahead. {_ENDLESS}"
                )
            self.memory.check()
        if self.has_fractions:  # converted only now, so that an endless game meets its limit sooner
            graph = [
                tuple(m._replace(rewards=tuple(map(to_flint, m.rewards))) for m in moves) for moves in graph
            ]
        return graph

    def _amount(self, value: Number, name: str) -> Exact:
        if type(value) is int:
            return value
        amount = exact_or_truth(value, name)
        self.has_fractions |= type(amount) is not int
        return amount

    def _watched(self, outcomes: Iterable[Any]) -> Iterator[Any]:
        """A generator of outcomes might never end."""
        for outcome in outcomes:
            self.memory.check()
            yield outcome

    def _moves(self, state: State) -> tuple[Move, ...]:
        try:
            options = self.rules(state)
        except Exception as error:
            error.add_note(f"This happened in moves({brief(state)}).")
            raise
        if type(options) is not dict and not isinstance(options, Mapping):
            raise TypeError(f"State {brief(state)}: moves returned {brief(options)}. {_RETURN_A_DICT}")
        if not options:
            raise ValueError(f"State {brief(state)}: moves returned no moves. {_RETURN_A_DICT}")
        moves = []
        for name, result in options.items():
            try:
                moves.append(self._move(name, result))
            except (TypeError, ValueError) as error:
                kind = next(
                    kind for kind in (TooLargeError, TypeError, ValueError) if isinstance(error, kind)
                )
                raise kind(f"State {brief(state)}, move {brief(name)}: {error}") from None
        return tuple(moves)

    def _move(self, name: Any, result: Any) -> Move:
        if isinstance(result, End):
            return Move(name, (1,), (END,), (self._amount(result.payoff, "The payoff"),))
        if type(result) is not list:
            if isinstance(result, str | Mapping) or not isinstance(result, Iterable):
                raise TypeError(f"The result is {brief(result)}. {_RESULT}")
            result = self._watched(result)
        weights, targets, rewards = [], [], []
        numbers, states, plain_counts = self.numbers, self.states, True
        for outcome in result:
            size = len(outcome) if isinstance(outcome, (tuple, list)) else 0
            if size == 2:
                weight, following = outcome
                reward: Any = 0
            elif size == 3:
                weight, following, reward = outcome
            else:
                raise TypeError(f"An outcome is {brief(outcome)}. {_RESULT}")
            if type(weight) is not int or weight < 0:
                weight, plain_counts = exact_or_truth(weight, "A weight"), False
            if not weight:
                continue
            if type(reward) is not int:
                reward = self._amount(reward, "A reward")
            if isinstance(following, End):
                target = END
                reward += self._amount(following.payoff, "The payoff")
            else:
                try:
                    target = numbers.setdefault(following, len(states))
                except TypeError:
                    raise TypeError(_unhashable(following)) from None
                if target == len(states):
                    if following is End:
                        raise TypeError("An outcome leads to a bare End. Write End(payoff).")
                    states.append(following)
            weights.append(weight)
            targets.append(target)
            rewards.append(reward)
        if not weights:
            raise ValueError(
                "The list of outcomes is empty, or all its weights are 0. Leave out a move that cannot be made."
            )
        return Move(
            name, tuple(weights if plain_counts else as_counts(weights)), tuple(targets), tuple(rewards)
        )


def _unhashable(state: State) -> str:
    return (
        f"{brief(state)} cannot be a state, as it is not hashable. "
        "Use a tuple in place of a list, and a frozenset in place of a set."
    )


_RETURN_A_DICT = 'It must return {move: result} with at least one move, such as {"stop": End(0)}.'
_RESULT = "A result must be End(payoff), or a list of (weight, next) or (weight, next, reward)."
_ENDLESS = "If its states never run out, cap what grows, or move a running score from the state into rewards."
