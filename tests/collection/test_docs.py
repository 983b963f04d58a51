import re

import pytest

from tests.collection.house import OWN, output_text, read
from tests.collection.quoted_numbers import unsupported
from tests.projects import ROOT


def test_the_readmes_results_were_computed():
    results = (ROOT / "README.md").read_text(encoding="utf-8").split("## Results")[1].split("\n## ")[0]
    assert not unsupported(results, "\n".join(output_text(read(name)) for name in OWN))


@pytest.mark.parametrize("page", ["interface.md", "adding-a-notebook.md"])
def test_the_examples_run(page):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    assert blocks
    exec("\n".join(blocks), {})
