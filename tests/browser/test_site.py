import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from analysis._runner.collection import figures_drawn, notebooks_in
from tests.collection.test_notebooks import read
from tests.projects import ROOT, python, write_notebook

NOTEBOOKS = {f"notebooks/{path.stem}": path for path in notebooks_in(ROOT / "notebooks")}
PAGES = [
    "index",
    *NOTEBOOKS,
    "docs/reference",
    *(f"docs/{path.stem}" for path in sorted((ROOT / "docs").glob("*.md"))),
]
TYPESET = (
    "() => !window.MathJax || new Promise(done => MathJax.Hub.Register.StartupHook('End', () => done(true)))"
)
PROSE = """() => {
    const article = document.querySelector('article').cloneNode(true);
    article.querySelectorAll('pre, code, script, .sig, .MathJax, .MJX_Assistive_MathML').forEach(node => node.remove());
    return article.textContent;
}"""
CUT_OFF = """nodes => nodes.filter(node => {
    const right = Math.max(...[node, ...node.querySelectorAll('nobr')].map(n => n.getBoundingClientRect().right));
    while (node.tagName != 'ARTICLE' && getComputedStyle(node).overflowX != 'auto') node = node.parentElement;
    return right > window.innerWidth && node.tagName == 'ARTICLE';
}).map(node => node.textContent)"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    result = python("docs/site/build.py", folder, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture(scope="module")
def site(built):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=built)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_every_notebook_can_be_downloaded_as_it_is(built):
    for name, path in NOTEBOOKS.items():
        [link] = re.findall(
            r'href="\.\./(_downloads/[^"]+\.ipynb)"', (built / f"{name}.html").read_text(encoding="utf-8")
        )
        assert (built / unquote(link)).read_bytes() == path.read_bytes()


def test_a_readers_bare_notebook_is_picked_up(tmp_path):
    for folder in ("docs", "figures", "notebooks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "README.md", tmp_path)
    write_notebook(tmp_path, "my game", "print(1)", prose="No title.")
    result = python("docs/site/build.py", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "notebooks/my%20game.html" in (tmp_path / "build/site/index.html").read_text(encoding="utf-8")


def test_a_folder_of_other_things_is_not_overwritten(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    assert "other than a built site" in python("docs/site/build.py", tmp_path, cwd=ROOT).stderr
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.parametrize("name", PAGES)
def test_page(page, site, built, name):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site}/{name}.html")
    page.evaluate(TYPESET)

    assert (
        page.locator(".math.notranslate").count() == page.locator(".math.notranslate:has(.MathJax)").count()
    )
    assert page.locator(".noError, .merror, .MathJax_Error, mtext[mathcolor=red]").count() == 0
    assert not re.findall(r"\\[a-zA-Z(\[]\w*|\$|\|--|\*\*", page.evaluate(PROSE))
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth"), (
        "It is too wide for a phone."
    )
    assert not page.eval_on_selector_all("article :is(.math, table, pre)", CUT_OFF)

    for link in page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"):
        if link.startswith(site):
            target = urlsplit(link)
            text = (built / unquote(target.path[1:])).read_text(encoding="utf-8")
            assert not target.fragment or f'id="{unquote(target.fragment)}"' in text, link

    images = page.eval_on_selector_all("article img", "images => images.map(i => [i.naturalWidth, i.alt])")
    assert all(width and " " in alt for width, alt in images)
    if name in NOTEBOOKS:
        notebook = read(NOTEBOOKS[name])
        assert len(images) == page.locator("figure figcaption").count() == len(figures_drawn(notebook, name))
        solutions = [cell for cell in notebook.cells if "solution" in cell.metadata.get("tags", [])]
        assert page.locator("details:not([open]) .cell").count() == sum(
            cell.cell_type == "code" for cell in solutions
        )
    assert not page.complaints


def test_a_solution_unfolds(page, site):
    page.goto(f"{site}/notebooks/01-stopping-rule.html")
    answer = page.locator("details .cell_output").first
    expect(answer).to_be_hidden()
    page.locator("summary", has_text="Solution").first.click()
    expect(answer).to_be_visible()


def test_the_overview_gives_all_four_answers_on_one_screen(page, site):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{site}/notebooks/00-overview.html")
    expect(page.locator("article table").first).to_be_in_viewport(ratio=1)


def test_search_finds_notebooks_and_functions(page, site):
    page.goto(f"{site}/search.html?q=kelly")
    page.locator("#search-results a[href*='08-devil']").first.wait_for()
    page.locator("#search-results a[href*='reference']").first.wait_for()
    assert not page.complaints
