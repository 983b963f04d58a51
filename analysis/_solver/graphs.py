"""Which states lead to which."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from .._core.progress import progress
from .rules import END, Move


def parts(roots: Iterable[int], successors: Callable[[int], Iterable[int]]) -> Iterator[list[int]]:
    """The strongly connected parts reached from `roots`, each after all those that it leads to.

    This is Tarjan's algorithm with its own stack, so that depth is no obstacle. END is left out.

    >>> list(parts([1], {1: [2], 2: [3], 3: [2, END]}.get))
    [[2, 3], [1]]
    """
    done = 1 << 62
    low = {END: done}  # the earliest place in `waiting` that each state is known to reach
    waiting: list[int] = []
    for root in roots:
        if root in low:
            continue
        low[root] = 0
        waiting.append(root)
        path = [(root, 0, iter(successors(root)))]
        while path:
            state, place, onward = path[-1]
            for target in onward:
                seen = low.get(target)
                if seen is None:
                    low[target] = len(waiting)
                    path.append((target, len(waiting), iter(successors(target))))
                    waiting.append(target)
                    break
                if seen < low[state]:
                    low[state] = seen
            else:
                path.pop()
                if low[state] < place:
                    parent = path[-1][0]
                    low[parent] = min(low[parent], low[state])
                else:
                    part = waiting[place:]
                    del waiting[place:]
                    for member in part:
                        low[member] = done
                    yield part


def ways_out(options: Mapping[int, Sequence[Move]]) -> dict[int, Move]:
    """For each state from which `options` can lead outside these states, a move that gets nearer to that."""
    way: dict[int, Move] = {}
    arrivals = defaultdict(list)
    for state, moves in options.items():
        for move in moves:
            for target in move.targets:
                if target in options:
                    arrivals[target].append((state, move))
                else:
                    way.setdefault(state, move)
    found = list(way)
    for target in found:
        for state, move in arrivals[target]:
            if state not in way:
                way[state] = move
                found.append(state)
    return way


def first_that_ends(options: Mapping[int, Sequence[Move]]) -> dict[int, Move]:
    """Give each state in turn its first move that still leaves a way outside these states."""
    choice = ways_out({state: moves[:1] for state, moves in options.items()})
    if len(choice) == len(options):
        return choice
    settled = set(choice)

    def leads_out(state: int, move: Move) -> bool:
        seen, pending = {state}, list(move.targets)
        while pending:
            target = pending.pop()
            if target in settled or target not in options:
                return True
            if target not in seen:
                seen.add(target)
                for onward in [choice[target]] if target in choice else options[target]:
                    pending += onward.targets
        return False

    for state in progress(sorted(options.keys() - settled), "Settling ties"):
        choice[state] = next(move for move in options[state] if leads_out(state, move))
    return choice
