import re

import pytest

from analysis._runner.collection import notebooks_in
from tests.collection.quoted_numbers import unsupported
from tests.collection.test_notebooks import output_text, read
from tests.projects import ROOT


def test_the_readmes_results_were_computed():
    results = (ROOT / "README.md").read_text(encoding="utf-8").split("## Results")[1].split("\n## ")[0]
    assert not unsupported(
        results, "\n".join(output_text(read(path)) for path in notebooks_in(ROOT / "notebooks"))
    )


@pytest.mark.parametrize("page", ["interface.md", "adding-a-notebook.md"])
def test_the_examples_run(page):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    assert blocks
    exec("\n".join(blocks), {})
