"""Running notebooks from the top, and storing what they produce only if they succeed."""

import contextlib
import copy
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from threading import Event
from typing import Any

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.sign import NotebookNotary

from .collection import figures_drawn, figures_stored, write_all


class NotebookError(Exception):
    """Why one notebook was left as it was."""


def reproduce(root: Path, paths: list[Path], jobs: int) -> list[Path]:
    """Rerun the notebooks, `jobs` at a time, and return those that failed."""
    # Built here once, the font cache cannot announce itself in a notebook's output.
    import matplotlib.font_manager  # noqa: F401

    failed, stopping = [], Event()
    print(f"Running {len(paths)} notebook(s), {jobs} at a time.", flush=True)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            runs = {pool.submit(_run, path, stopping): path for path in paths}
            for count, run in enumerate(as_completed(runs), 1):
                path = runs[run]
                try:
                    original, notebook, seconds = run.result()
                    _store(root, path, original, notebook)
                    news = f"done in {seconds:.0f} s"
                except (NotebookError, OSError, ValueError) as error:
                    failed.append(path)
                    news = f"FAILED, and was left as it was: {error}"
                print(f"[{count}/{len(paths)}] {path.name} {news}", flush=True)
        except BaseException:
            stopping.set()
            pool.shutdown(wait=False, cancel_futures=True)
            for kernel in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess):
                    kernel.kill()
            raise
    return failed


def _run(path: Path, stopping: Event) -> tuple[bytes, Any, float]:
    started, original = time.monotonic(), path.read_bytes()
    try:
        notebook = nbformat.reads(original.decode("utf-8-sig"), as_version=4)
    except Exception as error:  # nbformat raises many kinds, according to what is malformed
        raise NotebookError(f"it is not a readable notebook ({error})") from error
    metadata, place = copy.deepcopy(notebook.metadata), "its kernel did not start"

    def note_place(cell: Any, cell_index: int) -> None:
        nonlocal place
        if stopping.is_set():
            raise NotebookError("interrupted")
        first_line = cell.source.strip().partition("\n")[0]
        place = f"cell {cell_index + 1} from the top, which starts `{first_line}`"

    # With no folders to search, the only kernel is this interpreter, whatever else the reader has installed.
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        manager,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        on_cell_execute=note_place,
        extra_arguments=["--log-level=ERROR"],
    )
    try:
        client.execute(cwd=str(path.parent), cleanup_kc=True)
    except CellExecutionError as error:
        trace = re.sub(r"\x1b\[[0-9;]*m", "", error.traceback)
        raise NotebookError(f"{place}: {error.ename}: {error.evalue}\n{trace}") from error
    except RuntimeError as error:
        raise NotebookError(f"{place}: {error}") from error
    notebook.metadata = metadata  # running adds the Python version, which would differ between readers
    return original, notebook, time.monotonic() - started


def _store(root: Path, path: Path, original: bytes, notebook: Any) -> None:
    figures = {root / "figures" / name: svg for name, svg in figures_drawn(notebook, path.stem).items()}
    text = nbformat.writes(notebook) + "\n"
    if path.read_bytes() != original:
        raise NotebookError("it was edited while it ran. Run it again to refresh its outputs")
    write_all(figures | {path: text.encode()})
    for stale in set(figures_stored(root, path.stem)) - figures.keys():
        stale.unlink()
    _trust(text)


def _trust(text: str) -> None:
    """Tell Jupyter that these outputs were made here, or it would hide the figures among them."""
    # With nowhere to keep a signature, the notebook is still sound.
    with contextlib.suppress(OSError, sqlite3.Error), NotebookNotary() as notary:
        notary.sign(nbformat.reads(text, as_version=4))
