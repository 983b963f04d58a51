"""Refusing work that would not finish."""

from time import monotonic

import psutil

from .exact import Number, clamped, whole
from .text import to_decimal

MAX_WORK = 10**10  # a step is a few nanoseconds, so this allows calls of up to about a minute
_NO_LIMIT = 10**100


class TooLargeError(ValueError):
    """The work asked for is over a limit. The message names the argument that lifts it.

    >>> from analysis import solitaire
    >>> try:
    ...     solitaire.expected_score(10**6)
    ... except TooLargeError as error:
    ...     print("max_work" in str(error))
    True
    """


def read_limit(value: Number, name: str) -> int:
    """A limit as a whole number. Infinity is one that nothing will reach."""
    return _NO_LIMIT if clamped(value, name, _NO_LIMIT) == _NO_LIMIT else whole(value, name, least=1)


def check_work(task: str, work: int, max_work: Number, instead: str = "") -> None:
    """Refuse `task` if its estimated `work` is over the caller's `max_work`."""
    limit = read_limit(max_work, "max_work")
    if work > limit:
        raise TooLargeError(
            f"{task} needs about {to_decimal(work, 2):.1e} steps or more, which is over the limit "
            f"max_work={limit:_}. Pass a larger max_work to go ahead{instead and ', or ' + instead}."
        )


class MemoryLimit:
    """Counting states is not enough: a few dozen can fill the memory if each is larger than the last."""

    def __init__(self, max_megabytes: int, task: str, advice: str) -> None:
        self.process, self.due = psutil.Process(), 0.0
        self.ceiling = self.process.memory_info().rss + max_megabytes * 10**6
        self.message = (
            f"{task} took more memory than max_megabytes={max_megabytes:_}. "
            f"Pass a larger max_megabytes to solve to go ahead. {advice}"
        )

    def check(self) -> None:
        """Cheap enough to call at every step, as it asks the system only a hundred times a second."""
        if monotonic() >= self.due:
            self.due = monotonic() + 0.01
            if self.process.memory_info().rss > self.ceiling:
                raise TooLargeError(self.message)
