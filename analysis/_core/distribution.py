"""An exact probability distribution with finitely many outcomes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from html import escape
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import fmpz

from .exact import Exact, Number, as_counts, brief, clamped, exact, exact_or_truth, unboxed
from .floats import column, to_float
from .text import decimal_text, fraction_text, to_decimal

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Outcome: TypeAlias = Exact | str
MOST_ROWS_SHOWN = 200


def _outcome(value: object) -> Outcome:
    return value if isinstance(value, str) else exact_or_truth(value, "An outcome")


def _label(outcome: Outcome) -> str:
    return outcome if isinstance(outcome, str) else fraction_text(outcome)


def _bars(outcomes: list[Exact], label: str) -> tuple[list[float], float, str]:
    """The places and width of the bars, and a label that tells of any shift or scale that floats called for."""
    low, high = outcomes[0], outcomes[-1]
    span = Fraction(high - low or 1)
    step = Fraction(1, max(x.denominator for x in outcomes)) if low < high else span
    gap = min((right - left for left, right in pairwise(outcomes)), default=span)
    # Far-apart outcomes must not look like ranges, and a bar as thin as the smallest gap could be invisible.
    width = max(Fraction(4, 5) * min(gap, max(step, span / 40)), span / 300)
    origin = low if max(low, -low) > 10**12 * span else 0
    if origin:
        label = f"{label} {'−' if origin > 0 else '+'} {fraction_text(max(origin, -origin))}"
    power, unit = to_decimal(span, 1).adjusted(), Fraction(1)
    if abs(power) > 200:
        label, unit = f"{label}, in units of 1e{power}", Fraction(10) ** power
    return [float((x - origin) / unit) for x in outcomes], float(width / unit), label


class Distribution(Mapping[Any, Fraction]):
    """A read-only mapping from outcome to probability, in increasing order, without impossible outcomes.

    Build one from a mapping, or from (outcome, weight) pairs, in which repeated outcomes add up.
    Whole-number weights are counts; any others are probabilities and must sum to 1.
    Outcomes are numbers or words. Words come last, in alphabetical order.

    >>> Distribution({2: 1, 0: 3, 5: 0})
    Distribution({0: 3/4, 2: 1/4})
    """

    def __init__(self, weights: Mapping[Any, Number] | Iterable[tuple[Any, Number]]) -> None:
        try:
            given: Any = weights
            if hasattr(given, "to_numpy"):
                given = zip(unboxed(given.index), unboxed(given))
            elif isinstance(given, Mapping):
                given = given.items()
            pairs = [(outcome, weight) for outcome, weight in given]
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"weights is {brief(weights)}, but must be a mapping or (outcome, weight) pairs."
            ) from error
        counts: dict[Outcome, int] = defaultdict(int)
        for (outcome, _), count in zip(pairs, as_counts([exact(w, "A weight") for _, w in pairs])):
            counts[_outcome(outcome)] += count
        # Whole counts over one total keep the sums below free of greatest common divisors.
        self._counts = {
            x: counts[x] for x in sorted(counts, key=lambda x: (isinstance(x, str), x)) if counts[x]
        }
        self._total = sum(counts.values())

    def __getitem__(self, outcome: object) -> Fraction:
        try:
            return Fraction(self._counts[_outcome(outcome)], self._total)
        except (KeyError, TypeError, ValueError):
            raise KeyError(outcome) from None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._counts)

    def __len__(self) -> int:
        return len(self._counts)

    def _numeric(self, method: str) -> list[tuple[Any, int]]:
        if words := [x for x in self if isinstance(x, str)]:
            raise TypeError(f"{method}() needs outcomes that are all numbers, but one is {words[0]!r}.")
        return list(self._counts.items())

    def mean(self) -> Fraction:
        """The expected outcome.

        >>> Distribution({0: 3, 2: 1}).mean()
        Fraction(1, 2)
        """
        return Fraction(sum(x * count for x, count in self._numeric("mean")), self._total)

    def variance(self) -> Fraction:
        """The expected square of the distance from the mean.

        >>> Distribution({0: 3, 2: 1}).variance()
        Fraction(3, 4)
        """
        squares = sum(x * x * count for x, count in self._numeric("variance"))
        return Fraction(squares, self._total) - self.mean() ** 2

    def std(self) -> float:
        """The standard deviation, approximated by a float, since a square root is seldom a fraction.

        >>> Distribution({0: 1, 3: 1}).std()
        1.5
        """
        variance = self.variance()
        # The root of a/b is that of ab over b. Shifting first keeps every bit that a float can hold.
        root = int(fmpz(variance.numerator * variance.denominator << 256).isqrt())
        return to_float(Fraction(root, variance.denominator << 128), "The standard deviation")

    def cdf(self, x: Number) -> Fraction:
        """The chance of an outcome of at most `x`.

        >>> Distribution({0: 3, 2: 1}).cdf(1.5)
        Fraction(3, 4)
        """
        counts = self._numeric("cdf")
        most = clamped(x, "x", int(max(-counts[0][0], counts[-1][0])) + 1)
        return Fraction(sum(count for outcome, count in counts if outcome <= most), self._total)

    def quantile(self, p: Number) -> Exact:
        """The least outcome x with cdf(x) >= p.

        >>> Distribution({0: 3, 2: 1}).quantile(0.8)
        2
        """
        share = exact(p, "p")
        if not 0 <= share <= 1:
            raise ValueError(f"p is {brief(p)}, but must be a probability from 0 to 1.")
        outcomes, counts = zip(*self._numeric("quantile"))
        least: Exact = next(x for x, upto in zip(outcomes, accumulate(counts)) if upto >= share * self._total)
        return least

    def to_frame(self) -> "pd.DataFrame":
        """A table indexed by outcome, with each probability as a Fraction and as a float.

        >>> Distribution({0: 3, 2: 1}).to_frame().loc[2].tolist()
        [Fraction(1, 4), np.float64(0.25)]
        """
        import pandas as pd

        chances = list(self.values())
        frame = pd.DataFrame({"probability": column(chances), "decimal": [float(p) for p in chances]})
        outcomes = column(list(self))
        return frame.set_axis(pd.Index(outcomes, dtype=outcomes.dtype, name="outcome"))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw a bar for each outcome, on `ax` or on a new pyplot figure, and return the axes.

        >>> from matplotlib.figure import Figure
        >>> ax = Distribution({0: 3, 2: 1}).plot(Figure().subplots())
        >>> [float(bar.get_height()) for bar in ax.patches]
        [0.75, 0.25]
        """
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.subplots(layout="constrained")[1]
        heights, xlabel = [float(p) for p in self.values()], ax.get_xlabel() or "outcome"
        if any(isinstance(x, str) for x in self):
            # Two dollar signs would start a formula.
            ax.bar([_label(x).replace("$", r"\$") for x in self], heights)
        else:
            places, width, xlabel = _bars(list(self), xlabel)
            if len(places) == 1:  # or its bar would fill the picture
                ax.update_datalim([(places[0] - 5, 0), (places[0] + 5, 0)])
            ax.bar(places, heights, width=width)
        ax.set(xlabel=xlabel, ylabel=ax.get_ylabel() or "probability")
        return ax

    def _rows(self) -> list[tuple[str, str, str]]:
        shown = list(self)[:MOST_ROWS_SHOWN]
        rows = [(_label(x), fraction_text(self[x]), decimal_text(self[x])) for x in shown]
        return rows if len(shown) == len(self) else [*rows, ("...", f"{len(self) - len(shown)} more", "...")]

    def __repr__(self) -> str:
        return "Distribution({" + ", ".join(f"{outcome}: {p}" for outcome, p, _ in self._rows()) + "})"

    def _repr_html_(self) -> str:
        head = "<thead><tr><th>outcome</th><th>probability</th><th>decimal</th></tr></thead>"
        rows = (
            "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in self._rows()
        )
        return "\n".join(["<table>", head, "<tbody>", *rows, "</tbody>", "</table>"])
