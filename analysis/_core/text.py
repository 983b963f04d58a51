"""Exact numbers as text."""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

from flint import fmpz

LONGEST_INTEGER = 40


def integer_text(value: int) -> str:
    """An integer, with its middle left out and its length given if it is very long.

    >>> integer_text(2**200)
    '1606938044…2835301376 (61 digits)'
    """
    text = str(fmpz(value))  # Python's own str() refuses more than 4,300 digits
    digits = len(text.lstrip("-"))
    return text if digits <= LONGEST_INTEGER else f"{text[:10]}…{text[-10:]} ({digits} digits)"


def fraction_text(value: int | Fraction) -> str:
    """A fraction in lowest terms, shortened like `integer_text`."""
    top, bottom = integer_text(value.numerator), integer_text(value.denominator)
    if value.denominator == 1:
        return top
    return f"{top} / {bottom}" if "…" in top + bottom else f"{top}/{bottom}"


def to_decimal(value: int | Fraction, digits: int) -> Decimal:
    """`value` to that many significant digits, even far outside the range of floats."""
    return Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX).divide(value.numerator, value.denominator)


def decimal_text(value: int | Fraction, places: int = 6) -> str:
    """`value` rounded to that many places, or in scientific form if it would round to 0 or is huge.

    >>> decimal_text(Fraction(2, 3), 4), decimal_text(Fraction(2, 3 * 10**9), 4)
    ('0.6667', '6.67e-10')
    """
    rounded = round(value * 10**places)
    if (value and not rounded and places) or abs(value) >= 10**LONGEST_INTEGER:
        return f"{to_decimal(value, 3):.2e}"
    return f"{Decimal(f'{rounded}e-{places}'):f}"
