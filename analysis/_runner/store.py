"""Storing what a run produced, and touching nothing else."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any

from nbformat.sign import NotebookNotary

from .files import is_read_only, write_all
from .notebook import SKIP_TAG, NotebookError, figures_drawn, has_our_form, parse, serialise, tags


class Stored:
    """A notebook's file and its figures, as they are before a run."""

    def __init__(self, root: Path, name: str) -> None:
        self.name, self.path, self.folder = name, root / "notebooks" / f"{name}.ipynb", root / "figures"
        self.original = self.path.read_bytes()
        self.notebook = parse(self.original)
        # A name proves nothing. Only a file that is a copy of an output is known to be ours to remove.
        self.copies = {
            path: path.stat().st_mtime_ns
            for file, svg in figures_drawn(self.notebook, name)
            if (path := self.folder / file).is_file() and path.read_bytes() == svg
        }

    def save(self) -> str:
        """Write the notebook and its figures. Return a remark for the reader, if there is one to make."""
        figures, data = self._figures(), serialise(self.notebook)
        if not self.path.exists() or self.path.read_bytes() != self.original:
            raise NotebookError("it was edited while it ran. Run it again to refresh its outputs")
        write_all(figures | {self.path: data}, like=self.path)
        for path, changed in self.copies.items():
            with contextlib.suppress(OSError):  # an old figure that stays does not undo the run
                if path not in figures and path.stat().st_mtime_ns == changed and not is_read_only(path):
                    path.unlink()
        return self._trust(parse(data))

    def _figures(self) -> dict[Path, bytes]:
        figures: dict[Path, bytes] = {}
        for file, svg in figures_drawn(self.notebook, self.name):
            path = self.folder / file
            if path in figures:
                raise NotebookError(f"two figures would be {file}, but each needs a name of its own")
            if path.exists() and not has_our_form(path.read_bytes()):
                raise NotebookError(
                    f"plots.show would replace figures/{file}, which something else saved. "
                    "Move that file, or give the figure another name"
                )
            figures[path] = svg
        return figures

    def _trust(self, saved: Any) -> str:
        """Tell Jupyter that these outputs were made here, or it would hide the figures among them."""
        kept = [n for n, cell in enumerate(saved.cells, 1) if SKIP_TAG in tags(cell) and cell.get("outputs")]
        # With nowhere to keep a signature, the notebook is still sound.
        with contextlib.suppress(OSError, sqlite3.Error), NotebookNotary() as notary:
            if kept and not notary.check_signature(parse(self.original)):
                return f"It is not marked as trusted: cell {kept[0]} is tagged {SKIP_TAG}, and keeps old outputs."
            notary.sign(saved)
        return ""
