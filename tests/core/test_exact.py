import itertools
import math
import subprocess
import sys
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from analysis import Distribution, TooLargeError, solitaire
from analysis._core.exact import exact, from_flint, to_flint


@pytest.mark.parametrize(
    "tenth",
    [
        0.1,
        np.float32(0.1),
        np.float16(0.1),
        np.array(0.1),
        Decimal("0.1"),
        sympy.Rational(1, 10),
        sympy.Float(0.1),
    ],
    ids=repr,
)
def test_a_float_is_the_decimal_that_it_prints_as(tenth):
    assert exact(tenth, "x") == Fraction(1, 10)


@pytest.mark.parametrize(
    "cards",
    [
        lambda: np.int8(20),
        lambda: 20.0,
        lambda: sympy.Integer(20),
        lambda: Decimal(20),
        lambda: range(20, 0, -1),
        lambda: (card for card in range(1, 21)),
        lambda: np.arange(1, 21, dtype=np.uint8),
        lambda: pd.Series(range(1, 21), index=range(100, 120), dtype="int8"),
        lambda: Counter(range(1, 21)) + Counter({7: 0}),
    ],
)
def test_every_spelling_of_a_deck_gives_one_answer(cards):
    assert solitaire.expected_score(cards(), np.int8(1)) == Fraction(171116161, 3063060)


@pytest.mark.parametrize(
    "cards",
    [
        "10",
        None,
        True,
        -1,
        2.5,
        float("nan"),
        [1, "2"],
        [float("inf")],
        [1j],
        [[1]],
        np.eye(2),
        {1: -1},
        [sympy.pi],
    ],
    ids=repr,
)
def test_nonsense_names_the_argument(cards):
    with pytest.raises((TypeError, ValueError), match=r"cards.* must"):
        solitaire.expected_score(cards)


def test_an_endless_generator_is_refused():
    with pytest.raises(ValueError, match="may never end"):
        solitaire.threshold(itertools.count())


@given(st.fractions())
def test_flint_round_trip_gives_a_plain_fraction(x):
    back = from_flint(to_flint(x))
    assert (type(back), type(back.numerator), back, hash(back)) == (Fraction, int, x, hash(x))


def test_importing_the_package_loads_nothing_heavy():
    code = "import analysis, sys; print({'matplotlib', 'statsmodels', 'sympy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_narrow_pandas_column_is_not_widened():
    column = pd.Series([0.1, 0.2, 0.7], index=pd.Index([0.1, 0.2, 0.3], dtype="float32"), dtype="float32")
    assert solitaire.expected_score(column) == solitaire.expected_score([0.1, 0.2, 0.7])
    assert Distribution(column) == Distribution({0.1: 1, 0.2: 2, 0.3: 7})


def test_infinity_means_no_bound():
    assert solitaire.expected_score(3, stop_at=math.inf, max_work=math.inf) == Fraction(6, 4)
    assert solitaire.bust_probability([-5, 1, 2], stop_at=math.inf) == Fraction(3, 4)
    assert solitaire.score_distribution(3, stop_at=-math.inf).cdf(math.inf) == 1


@pytest.mark.parametrize("arguments", [(10**5000, 1), (1000, 10**1000)], ids=["cards", "jokers"])
def test_numbers_too_long_to_print_are_still_refused_clearly(arguments):
    with pytest.raises(TooLargeError, match="max_work"):
        solitaire.expected_score(*arguments)
