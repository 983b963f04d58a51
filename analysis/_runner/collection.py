"""Finding notebooks, and the names that they go by."""

import glob
from pathlib import Path

from .files import write_all

PACKAGE = Path(__file__).parents[1]


def shipped() -> Path:
    """The notebooks that came with this package: inside a wheel, or beside it in a checkout."""
    inside = PACKAGE / "_notebooks"
    return inside if inside.is_dir() else PACKAGE.parent / "notebooks"


def notebooks_in(folder: Path) -> dict[str, Path]:
    """The notebooks in and below a folder, by name, in reading order. Hidden ones are left out.

    >>> notebooks_in(shipped())["09-stars"].name
    '09-stars.ipynb'
    """
    found = sorted(map(Path, glob.glob("**/*.ipynb", root_dir=folder, recursive=True)))
    return {path.with_suffix("").as_posix(): folder / path for path in found}


def matching(typed: str, names: list[str]) -> str:
    """The one name that a reader means by a path, a name or a part of one.

    >>> [matching(typed, ["09-stars", "a", "old/a"]) for typed in ("star", "a", "notebooks/old/a.ipynb")]
    ['09-stars', 'a', 'old/a']
    """
    path = Path(typed.removesuffix(".ipynb"))
    if whole := [name for name in names if f"/{path.as_posix()}".endswith(f"/{name}")]:
        return max(whole, key=len)
    matches = [name for name in names if Path(name).name == path.name]
    for part in (path.as_posix(), path.name):
        matches = matches or [name for name in names if part in name]
    if len(matches) != 1:
        choices = ", ".join(matches or names)
        raise ValueError(f"{typed} matches {len(matches)} notebooks, but must match one of: {choices}")
    return matches[0]


def unpack(root: Path) -> None:
    """Copy to root/notebooks each shipped notebook that is not there. None that is there is touched."""
    for name, path in notebooks_in(shipped()).items():
        if not (copy := root / "notebooks" / f"{name}.ipynb").exists():
            write_all({copy: path.read_bytes()}, like=path)
