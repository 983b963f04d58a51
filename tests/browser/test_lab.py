"""The playground, stored figures and the progress bar, in real JupyterLab."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from base64 import b64decode

import nbformat
import pytest
from playwright.sync_api import expect

from analysis import solitaire
from tests.projects import FIGURE, ROOT, reproduce, write_notebook

expect.set_options(timeout=120_000)
QUIET = {
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def address(root, browser):
    """The address of a notebook, as a function of its name, on a server with settings of its own."""
    for plugin, settings in QUIET.items():
        path = root / "config/lab/user-settings" / (plugin.replace(":", "/") + ".jupyterlab-settings")
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    token = secrets.token_hex()
    variables = {f"JUPYTER_{kind}_DIR": str(root / kind.lower()) for kind in ("CONFIG", "DATA", "RUNTIME")}
    variables |= {
        "JUPYTER_TOKEN": token,
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
    }
    options = [
        "--no-browser",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=root, env=os.environ | variables
    ) as server:
        try:
            while not list(root.glob("runtime/jpserver-*-open.html")):
                assert server.poll() is None, "JupyterLab did not start."
                time.sleep(0.2)
            url = json.loads(next(root.glob("runtime/jpserver-*.json")).read_text())["url"]
            yield lambda name: f"{url}lab/workspaces/{name}/tree/notebooks/{name}.ipynb?token={token}"
        finally:
            server.terminate()


def run_all(page, url):
    page.goto(url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("() => { jupyterapp.commands.execute('notebook:run-all-cells') }")


def toy(page, words):
    return page.locator(".widget-vbox").filter(has_text=words)


def picture(panel):
    """What a toy has drawn, apart from its title. It must be an image that the browser can show."""
    image = panel.locator("img")
    image.evaluate("image => image.decode()")
    return re.sub(r"<title>.*</title>", "", b64decode(image.get_attribute("src").partition(",")[2]).decode())


def bars(panel):
    return picture(panel).count("fill: #0072b2")


def slide(panel, index, key):
    panel.locator(".noUi-handle").nth(index).press(key)


def test_the_playground(page, root, address):
    (root / "notebooks").mkdir(exist_ok=True)
    shutil.copy(ROOT / "notebooks/12-playground.ipynb", root / "notebooks")
    run_all(page, address("12-playground"))
    expect(toy(page, "the dealer busts")).to_be_visible()

    scores = toy(page, "best stopping point")
    for index, key, rules in [
        (0, "ArrowLeft", (9, 1, 28)),
        (1, "ArrowRight", (9, 2, 28)),
        (2, "ArrowLeft", (9, 2, 27)),
    ]:
        before = picture(scores)
        slide(scores, index, key)
        expect(scores).to_contain_text(f"earns {solitaire.expected_score(*rules)} ")
        assert picture(scores) != before
        assert bars(scores) == len(solitaire.score_distribution(*rules))

    hand = toy(page, "Cards:")
    expect(hand).to_contain_text(re.compile("Cards: none. Stopping is worth 0, and flipping [1-9]"))
    before = picture(hand)
    hand.get_by_role("button", name="Flip").click()
    expect(hand).to_contain_text(re.compile(r"Cards: (\d+). Stopping is worth \1,"))
    assert picture(hand) != before
    hand.get_by_role("button", name="Stop").click()
    expect(hand).to_contain_text(re.compile(r"Cards: (\d+). The game is over, and you score \1."))

    board = toy(page, "Paid so far")
    for box, paid in [("1", 1), ("2", 3), ("3", 6)]:
        before = picture(board)
        board.get_by_role("button", name=box, exact=True).click()
        expect(board).to_contain_text(f"Paid so far: {paid}.")
        assert picture(board) != before
    expect(board).to_contain_text("1 over the optimum")

    devil = toy(page, "risk aversion")
    before = picture(devil)
    expect(devil).to_contain_text("stake 82%")
    slide(devil, 0, "ArrowRight")
    expect(devil).to_contain_text("risk aversion 1.1, stake 76%")
    assert picture(devil) != before and bars(devil) == 11
    assert not [complaint for complaint in page.complaints if "outside request" in complaint]


def test_a_progress_bar_is_seen_and_leaves_nothing_behind(page, root, address):
    code = """import pathlib, time
from analysis._core.progress import progress

for _ in progress(range(10_000), "Wait" + "ing"):
    time.sleep(0.05)
    if pathlib.Path("seen").exists():
        break
print("fini" + "shed")"""
    path = write_notebook(root, "slow", code)
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)

    run_all(page, address("slow"))
    output = page.locator(".jp-Notebook:visible .jp-OutputArea")
    expect(output).to_contain_text("Waiting")
    (path.parent / "seen").touch()
    expect(output).to_have_text("finished")
    page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")
    stored = nbformat.read(path, as_version=4).cells[1].outputs
    assert [shown for output in stored if (shown := output.get("data") or output.get("text"))] == [
        "finished\n"
    ]


def test_a_reproduced_figure_is_seen_without_running_it_again(page, root, address):
    write_notebook(root, "drawn", FIGURE)
    assert reproduce(root, "--only", "drawn", JUPYTER_DATA_DIR=str(root / "data")).returncode == 0
    page.goto(address("drawn"))
    expect(page.locator(".jp-RenderedSVG img")).to_be_visible()
