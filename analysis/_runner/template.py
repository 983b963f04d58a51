"""Starting a reader's notebook from the template of notebook 11, which is its only copy."""

import re
from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .collection import shipped
from .files import write_all
from .notebook import parse, serialise, tags

INTRODUCTION = "# My game\n\nChange the three marked parts to the rules of your own game, and run the cells."


def start_notebook(root: Path, name: str) -> Path:
    """Write root/notebooks/NAME.ipynb, unless it exists, and return its path."""
    name = name.removesuffix(".ipynb")
    if not re.fullmatch(r'([^./\\:*?"<>|\s][^/\\:*?"<>|]*(/(?!$)|$))+', name):
        raise ValueError(f"NAME is {name!r}, but must be a plain file name, such as my-game or drafts/dice")
    path = root / "notebooks" / f"{name.removeprefix('notebooks/')}.ipynb"
    if path.exists():
        raise ValueError(f"{path} already exists. Choose another name")
    source = shipped() / "11-your-own-variant.ipynb"
    lesson = parse(source.read_bytes())
    code = [new_code_cell(cell.source) for cell in lesson.cells if "template" in tags(cell)]
    if not code:
        raise ValueError(f"{source} has lost its cell tagged `template`. Restore that notebook")
    cells = [new_markdown_cell(INTRODUCTION), *code, new_code_cell("mine.distribution().plot();")]
    write_all({path: serialise(new_notebook(cells=cells, metadata=lesson.metadata))})
    return path
