"""Formulas in one symbol, which have an order: that of their values just above some point of a range."""

from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_poly

from .._core.budget import Budget
from .._core.exact import brief
from .formula import Formula, words
from .roots import Point, Root, roots, sign_above
from .symbols import TWINS, Symbols


class Along(Symbols):
    """The range is from `low` to `high`, where None is no bound. The `point` moves up through it.

    Just above a point, only formulas that are the same everywhere can tie.
    """

    def __init__(self, symbol: Any, low: fmpq | None, high: fmpq | None, budget: Budget) -> None:
        super().__init__(budget)
        self.symbol, self.low, self.high = symbol, low, high
        self.point: Point | None = low
        super().generator(symbol)

    def generator(self, symbol: Any) -> Formula:
        if symbol != self.symbol:
            advice = TWINS if str(symbol) == str(self.symbol) else "Put a number in its place."
            raise ValueError(f"The symbol {brief(symbol)} is not the {self.symbol} that is swept. {advice}")
        return super().generator(symbol)

    def sign(self, number: Any) -> int:
        if type(number) is not Formula:
            return super().sign(number)
        top, bottom = (sign_above(self._dense(part), self.point, self.budget) for part in number.parts())
        return top * bottom

    def next_crossing(self, number: Any, limit: Point | None) -> Point | None:
        """Where `number` next changes its sign, or `limit` if that comes first. None is the end of the range."""
        for part in number.parts() if type(number) is Formula else ():
            found = roots(self._dense(part), self.point, self.high if limit is None else limit, self.budget)
            limit = min((root for root, power in found if power % 2), default=limit)
        return limit

    def zeros(self, polynomial: fmpq_mpoly) -> list[Point]:
        return [root for root, _ in roots(self._dense(polynomial), self.low, self.high, self.budget)]

    def evaluated(self, number: Any, x: fmpq) -> Any:
        return number.top(x) / number.bottom(x) if type(number) is Formula else number

    def exact_point(self, point: Point) -> Any:
        return point.public() if isinstance(point, Root) else self.public(point)

    def where(self) -> str:
        """The place that the order is about, in words."""
        side = "far below 0" if self.point is None else f"just above {brief(self.exact_point(self.point))}"
        return f"for {self.symbol} {side}"

    def _dense(self, polynomial: fmpq_mpoly) -> fmpq_poly:
        degree = int(polynomial.total_degree())
        self.budget.spend(1_000 + 400 * degree + degree**2 // 8 + 100 * words(polynomial))
        coefficients = [0] * (degree + 1)
        for (power,), coefficient in polynomial.terms():
            coefficients[power] = coefficient
        return fmpq_poly(coefficients)
