"""Rerunning notebooks side by side, and reporting on each."""

import asyncio
import sys
from itertools import count
from pathlib import Path
from threading import Event
from time import monotonic

from .kernel import InterruptedRunError, Kernel
from .notebook import other_language
from .store import Stored


def reproduce(root: Path, names: list[str], jobs: int, timeout: float, stopping: Event) -> list[str]:
    """Rerun the notebooks, `jobs` at a time, until `stopping` is set. Return those that failed."""
    # Built here once, the font cache cannot announce itself in a notebook's output.
    import matplotlib.font_manager  # noqa: F401

    failed, waiting, finished = [], iter(names), count(1)

    async def work() -> None:
        while not stopping.is_set() and (name := next(waiting, None)):
            try:
                news = await _rerun(root, name, timeout, stopping)
            except InterruptedRunError as place:
                print(f"{name}.ipynb was stopped in {place}.", file=sys.stderr)
                return
            except Exception as error:  # whatever is wrong with one notebook, the others still run
                failed.append(name)
                news = f"FAILED, and was left as it was: {error}"
            print(f"[{next(finished)}/{len(names)}] {name}.ipynb {news}", flush=True)

    async def work_together() -> None:
        await asyncio.gather(*(work() for _ in names[:jobs]))

    print(f"Running {len(names)} notebook(s), {min(jobs, len(names))} at a time.", flush=True)
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # pyzmq warns of Windows's default
        runner.run(work_together())
    return sorted(failed)


async def _rerun(root: Path, name: str, timeout: float, stopping: Event) -> str:
    started, stored = monotonic(), Stored(root, name)
    if language := other_language(stored.notebook):
        return f"skipped: it is written in {language}, and only Python is run here"
    await Kernel(stored.path, timeout, stopping).run(stored.notebook)
    remark = stored.save()
    return f"done in {monotonic() - started:.0f} s{remark and '. ' + remark}"
