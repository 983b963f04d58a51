"""A solver for games of chance.

`rules` reads them into a `model`, whose shape is a `graph`. An `arithmetic`, `exact` or `floats`, finds the best
policy. A model under a policy is a `chain`, which answers the questions that `game` puts to it.
With several `players`, `equilibrium` takes the place of the best policy, and `contest` that of `game`.
With `symbols` a number may be a `formula`. Ordered `along` one symbol, by their `roots`, formulas let `sweep` find
the best value in `pieces`.
"""

from .game import Game
from .model import End
from .pieces import Sweep
from .solve import solve
from .sweep import sweep

__all__ = ["End", "Game", "Sweep", "solve", "sweep"]
