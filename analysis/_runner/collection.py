"""The files of the collection: finding notebooks, reading their figures, and writing both safely."""

import os
import re
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]


def shipped() -> Path:
    """The notebooks that came with this package: inside a wheel, or beside it in a checkout."""
    inside = PACKAGE / "_notebooks"
    return inside if inside.is_dir() else PACKAGE.parent / "notebooks"


def notebooks_in(folder: Path) -> list[Path]:
    """The notebooks in a folder, in reading order."""
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))


def unpack(root: Path) -> None:
    """Copy to root/notebooks each shipped notebook that is not there. None that is there is touched."""
    copies = {root / "notebooks" / path.name: path for path in notebooks_in(shipped())}
    write_all({copy: path.read_bytes() for copy, path in copies.items() if not copy.exists()})


def figures_drawn(notebook: Any, stem: str) -> dict[str, bytes]:
    """The name and content of the file for each figure in a notebook's outputs."""
    figures = {}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            label = re.match(r"Figure ([a-z0-9-]+): ", data.get("text/plain", ""))
            if label and "image/svg+xml" in data:
                name = f"{stem}--{label[1]}.svg"
                if name in figures:
                    raise ValueError(f"two figures are named {label[1]!r}, but each needs a name of its own")
                figures[name] = data["image/svg+xml"].encode()
    return figures


def figures_stored(root: Path, stem: str) -> list[Path]:
    """The files in figures/ that belong to the notebook with this stem."""
    return [path for path in (root / "figures").glob("*.svg") if path.stem.rpartition("--")[0] == stem]


def write_all(files: dict[Path, bytes]) -> None:
    """Write every file beside its place, then move them in: a full disk or a crash leaves no half of one."""
    changed = {
        path.resolve(): data for path, data in files.items() if not path.exists() or path.read_bytes() != data
    }
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.tmp") for path in changed}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(changed[path])
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
