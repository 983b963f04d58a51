"""The one place where what people type becomes an exact number."""

import numbers
import reprlib
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import isinf, lcm
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq

from .text import fraction_text, to_decimal

Exact: TypeAlias = int | Fraction
Number: TypeAlias = Any  # whatever `exact` accepts: Python, numpy and sympy numbers have no common type


def brief(value: object) -> str:
    """A value as an error message quotes it: its repr, cut short if it is long."""
    short = reprlib.Repr()
    short.maxother = short.maxstring = 60
    short.maxtuple = short.maxlist = short.maxfrozenset = 12
    try:
        return " ".join(short.repr(value).split())
    except ValueError:  # Python refuses to print integers of thousands of digits
        return "a value too long to print"


def exact(value: Number, name: str) -> Exact:
    """`value` as an int if it is whole, else as a Fraction. A float means the decimal that it prints as.

    >>> exact(0.1, "stake"), exact(np.uint8(200), "card")
    (Fraction(1, 10), 200)
    """
    if type(value) is int:
        return value
    if type(value) is Fraction and type(value.numerator) is type(value.denominator) is int:
        return value.numerator if value.denominator == 1 else value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, bool) or not isinstance(value, numbers.Number):
        raise TypeError(f"{name} is {brief(value)}, but must be a number such as 3, 0.25 or Fraction(1, 6).")
    if isinstance(value, numbers.Rational):
        result = Fraction(int(value.numerator), int(value.denominator))
    else:
        try:
            result = Fraction(Decimal(str(value)))
        except (ArithmeticError, ValueError):
            raise ValueError(f"{name} is {brief(value)}, but must be a finite real number.") from None
    return result.numerator if result.denominator == 1 else result


def whole(value: Number, name: str, least: int = 0) -> int:
    """`value` as an int, if it is a whole number of at least `least`.

    >>> whole(10.0, "cards")
    10
    """
    if type(value) is int and value >= least:
        return value
    complaint = f"{name} is {brief(value)}, but must be a whole number, {least} or more."
    try:
        result = exact(value, name)
    except (TypeError, ValueError) as error:
        raise type(error)(complaint) from None
    if not isinstance(result, int) or result < least:
        raise ValueError(complaint)
    return result


def exact_or_truth(value: Number, name: str) -> Exact:
    """Like `exact`, for places where True and False naturally mean 1 and 0.

    >>> exact_or_truth(3 > 2, "payoff")
    1
    """
    return int(value) if isinstance(value, bool | np.bool_) else exact(value, name)


def is_infinite(value: object) -> bool:
    """Whether `value` is a float infinity, which is a fair way to say "no bound"."""
    return isinstance(value, float) and isinf(value)


def unboxed(values: Any) -> Any:
    """A pandas column as an array. Iterating over the column would widen a float32 0.1 to 0.10000000149."""
    return values.to_numpy() if hasattr(values, "to_numpy") else values


def flag(value: object, name: str) -> bool:
    """`value` as a bool. Anything else is refused, since a string such as "no" would count as true.

    >>> flag(np.True_, "peek")
    True
    """
    if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} is {brief(value)}, but must be True or False.")
    return bool(value)


def as_counts(weights: Sequence[Exact]) -> list[int]:
    """Weights as whole numbers in the same proportion. Unless all are whole, they must sum to 1.

    >>> as_counts([Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)])
    [3, 2, 1]
    """
    if any(weight < 0 for weight in weights):
        raise ValueError(f"A weight is {fraction_text(min(weights))}, but weights must be 0 or more.")
    scale = lcm(*(weight.denominator for weight in weights))
    counts = [weight.numerator * (scale // weight.denominator) for weight in weights]
    if not any(counts):
        raise ValueError("There is no outcome with a weight above 0, but at least one is needed.")
    if scale > 1 and sum(counts) != scale:
        raise ValueError(
            f"The probabilities sum to {to_decimal(Fraction(sum(counts), scale), 20)}, not 1. A float means the "
            "decimal that it prints as, so write Fraction(1, 6) for 1/6, or use whole numbers as counts."
        )
    return counts


def to_flint(value: Exact) -> fmpq:
    """FLINT's rationals do the heavy sums, as they are several times as fast as Fractions."""
    return fmpq(value.numerator, value.denominator)


@numbers.Rational.register
class _LowestTerms(NamedTuple):
    """Fraction copies a Rational as it is, sparing a gcd that takes seconds for a million digits."""

    numerator: int
    denominator: int


def from_flint(value: fmpq) -> Fraction:
    """Back to the type that callers see."""
    reduced: Any = _LowestTerms(int(value.numerator), int(value.denominator))
    return Fraction(reduced)
