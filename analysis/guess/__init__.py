"""From exact values to a likely formula. A guess is evidence, and not a proof.

Each function takes a mapping from whole numbers n to exact values, and answers in `sympy.Symbol("n")`, or with None.
"""

from ._formula import formula
from ._recurrence import recurrence
from ._series import series

__all__ = ["formula", "recurrence", "series"]
