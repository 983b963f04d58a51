"""A deck as the counting code wants it: whole-number values with no common factor."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil, gcd, lcm

from .._core.cards import Cards, read_cards
from .._core.exact import Number, clamped, whole


@dataclass(frozen=True)
class Deck:
    """`size` cards and some jokers. Values and sums are whole multiples of `unit`."""

    size: int
    jokers: int
    unit: Fraction = Fraction(1)
    listed: dict[int, int] | None = None  # None stands for 1..size, which may be too long to list

    @cached_property
    def copies(self) -> dict[int, int]:
        """How many cards have each value, in increasing order of value."""
        return dict.fromkeys(range(1, self.size + 1), 1) if self.listed is None else self.listed

    @cached_property
    def total(self) -> int:
        if self.listed is None:
            return self.size * (self.size + 1) // 2
        return sum(value * copies for value, copies in self.listed.items())

    @property
    def score_bound(self) -> int:
        """No score is further from 0 than this."""
        if self.listed is None:
            return self.total
        return sum(abs(value) * copies for value, copies in self.listed.items())

    @property
    def has_penalties(self) -> bool:
        return self.listed is not None and min(self.listed) < 0

    def target(self, stop_at: Number | None) -> int:
        """The least score, in units, at which the player stops. Optimal only without penalty cards."""
        if stop_at is None:
            return ceil(Fraction(self.total, self.jokers + 1))
        return ceil(clamped(stop_at, "stop_at", ceil((self.score_bound + 1) * self.unit)) / self.unit)


def read_deck(cards: Cards, jokers: Number) -> Deck:
    """The deck that a caller means.

    >>> read_deck([0.5, 1.5, 1.5], 1)
    Deck(size=3, jokers=1, unit=Fraction(1, 2), listed={1: 1, 3: 2})
    """
    counts, jokers = read_cards(cards), whole(jokers, "jokers")
    if isinstance(counts, int):
        return Deck(counts, jokers)
    scale = lcm(*(value.denominator for value in counts))
    factor = gcd(*(int(value * scale) for value in counts)) or 1
    listed = {int(value * scale) // factor: counts[value] for value in sorted(counts)}
    size = sum(listed.values())
    is_run = len(listed) == size and all(value == place for place, value in enumerate(listed, 1))
    return Deck(size, jokers, Fraction(factor, scale), None if is_run else listed)
