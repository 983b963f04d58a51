"""Exact answers to four puzzles, and a solver for games of chance like them.

>>> from analysis import solitaire
>>> solitaire.expected_score(10)
Fraction(10709, 693)
"""

from . import blackjack, devil, solitaire, stars
from ._core.budget import TooLargeError
from ._core.distribution import Distribution
from ._solver import End, Game, Sweep, solve, sweep

__all__ = [
    "Distribution",
    "End",
    "Game",
    "Sweep",
    "TooLargeError",
    "blackjack",
    "devil",
    "solitaire",
    "solve",
    "stars",
    "sweep",
]
