"""Build the static site from the stored notebooks and docs/. Nothing is executed.

Usage: python docs/site/build.py [OUTPUT_DIR]
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from jupyter_server_mathjax.app import STATIC_ASSETS_PATH
from sphinx.cmd.build import build_main

from analysis._runner.collection import figures_drawn, notebooks_in

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CONTENTS = """
```{toctree}
:hidden:
:caption: Notebooks

NOTEBOOKS
```

```{toctree}
:hidden:
:glob:
:caption: Look-up

docs/*
```
"""


def markdown_cell(text: str) -> Any:
    return nbformat.v4.new_markdown_cell(text)


def hides_its_code(cell: Any) -> bool:
    """Whether the cell's code is collapsed in JupyterLab, or does nothing but draw."""
    draws = any("image/svg+xml" in output.get("data", {}) for output in cell.outputs)
    does_more = re.search(r"(?m)^(def |assert |table|equation)", cell.source)
    return cell.metadata.get("jupyter", {}).get("source_hidden", False) or (draws and not does_more)


def captioned_figures(cell: Any, files: list[str]) -> None:
    """Replace each figure and the caption after it by one figure with alt text. `files` names them in order."""
    outputs = iter(cell.outputs)
    cell.outputs = []
    for output in outputs:
        data = output.get("data", {})
        if "image/svg+xml" in data:
            alt = " ".join(data["text/plain"].partition(": ")[2].split())
            caption = next(outputs).data["text/markdown"].removeprefix("**Figure.** ")
            text = f"```{{figure}} /figures/{files.pop(0)}\n:alt: {alt}\n\n{caption}\n```"
            output = nbformat.v4.new_output("display_data", {"text/markdown": text})
        cell.outputs.append(output)


def page(path: Path) -> Any:
    """The notebook as the site shows it: with a download link, real figures, and its solutions folded."""
    notebook = nbformat.read(path, as_version=4)
    files = list(figures_drawn(notebook, path.stem))
    cells, folding = [], False
    for cell in [*notebook.cells, markdown_cell("")]:
        is_solution = "solution" in cell.metadata.get("tags", [])
        if is_solution != folding:
            cells.append(
                markdown_cell("<details><summary>Solution</summary>" if is_solution else "</details>")
            )
            folding = is_solution
        if cell.cell_type == "code":
            if hides_its_code(cell):
                cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-input"]
            captioned_figures(cell, files)
        cells.append(cell)
    if not cells[0].source.startswith("# ") or cells[0].cell_type != "markdown":
        cells.insert(0, markdown_cell(f"# {path.stem}"))
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    cells.insert(1, markdown_cell(f"{{download}}`Download this notebook </downloads/{path.name}>`"))
    notebook.cells = cells
    return notebook


def stage(source: Path) -> None:
    """Lay the pages out as in the repository, so that the links between them need no change."""
    for folder in ("notebooks", "downloads", "docs"):
        (source / folder).mkdir()
    for path in notebooks_in(ROOT / "notebooks"):
        nbformat.write(page(path), source / "notebooks" / path.name)
        shutil.copy(path, source / "downloads")
    for path in [*(ROOT / "docs").glob("*.md"), HERE / "reference.md"]:
        shutil.copy(path, source / "docs")
    shutil.copytree(ROOT / "figures", source / "figures")
    shutil.copytree(STATIC_ASSETS_PATH, source / "static" / "mathjax")
    shutil.copy(HERE / "site.css", source / "static")
    shutil.copy(HERE / "icon.svg", source / "static")
    shutil.copy(HERE / "conf.py", source)
    entries = (
        f"{path.stem.replace('-', ' ')} <notebooks/{path.stem}>" for path in notebooks_in(ROOT / "notebooks")
    )
    contents = CONTENTS.replace("NOTEBOOKS", "\n".join(entries))
    (source / "index.md").write_bytes((ROOT / "README.md").read_bytes() + contents.encode())


def build(output: Path) -> int:
    """Replace the site in `output`, but only if the new one builds without a warning."""
    if output.exists() and any(output.iterdir()) and not (output / ".buildinfo").exists():
        sys.exit(f"{output} holds something other than a built site. Name an empty or a new folder.")
    with tempfile.TemporaryDirectory() as scratch:
        source, built, cache = (Path(scratch) / name for name in ("source", "html", "cache"))
        source.mkdir()
        stage(source)
        status = build_main(
            ["--quiet", "--fail-on-warning", "--doctree-dir", str(cache), str(source), str(built)]
        )
        if status == 0:
            shutil.rmtree(output, ignore_errors=True)
            shutil.copytree(built, output)
            print(f"The site is in {output}. Start at index.html.")
    return status


if __name__ == "__main__":
    sys.exit(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "build" / "site"))
