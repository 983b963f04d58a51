"""What was written against the first release must keep working."""

import importlib
import inspect
import pkgutil
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from analysis import Distribution, TooLargeError
from analysis._runner.notebook import parse
from tests.collection.house import read, source
from tests.projects import ROOT, reproduce

RELEASE = "5bbbbf59413a29b9391304e360fb7db8ccfe063a"
LINES = Path(__file__).with_name("released_interface.txt").read_text().splitlines()[1:]


def calls_still_work(released, function):
    """Old parameters keep their place, kind and default. New ones must be optional."""
    old = inspect.signature(eval(f"lambda {released}: None")).parameters.values()
    new = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    positional = [p for p in old if p.kind <= p.POSITIONAL_OR_KEYWORD]
    return (
        new[: len(positional)] == positional
        and all(p in new for p in old)
        and all(p in old or p.default is not p.empty for p in new)
    )


@pytest.mark.parametrize("line", LINES, ids=lambda line: re.split("[( ]", line)[0])
def test_a_released_name_is_as_it_was(line):
    module, name, parameters, value = re.fullmatch(r"(.+):([\w.]+)(?:\((.*)\)| = (.*))?", line).groups()
    found = pkgutil.resolve_name(f"{module}:{name}")
    assert name.partition(".")[0] in importlib.import_module(module).__all__
    if parameters is None:
        assert value in (None, repr(found))
        assert not inspect.isfunction(found), "An attribute has become a method."
    else:
        assert calls_still_work(parameters, found)


@pytest.mark.parametrize(
    ("function", "works"),
    [
        (lambda a, b=1, new=0, *, c=2, more=0: None, True),
        (lambda a, new=0, b=1, *, c=2: None, False),
        (lambda a, b=9, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda renamed, b=1, *, c=2: None, False),
        (lambda a, b=1: None, False),
        (lambda a, b=1, *, c=2, needed: None, False),
    ],
)
def test_a_broken_signature_is_noticed(function, works):
    assert calls_still_work("a, b=1, *, c=2", function) == works


def test_the_released_classes_keep_their_bases():
    assert issubclass(TooLargeError, ValueError)
    assert dict(Distribution({1: 1})) == {1: 1}


def test_the_released_commands_remain(tmp_path):
    usage = reproduce(tmp_path, "--help").stdout
    assert all(argument in usage for argument in ("[DIR]", "--only NAME", "--jobs N"))
    targets = re.findall(r"(?m)^(\w+):", (ROOT / "Makefile").read_text())
    assert targets[0] == "reproduce" and {"test", "lab", "site", "bench"} <= set(targets)


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True).stdout


def test_the_released_notebooks_run_unchanged_and_keep_their_figures(tmp_path):
    listing = shutil.which("git") and git("ls-tree", "-r", "--name-only", RELEASE, "notebooks", "figures")
    if not listing:
        pytest.skip("This copy has no git history.")
    files = {name: git("show", f"{RELEASE}:{name}") for name in listing.decode().split()}
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    released = {path.stem: parse(path.read_bytes()) for path in tmp_path.glob("notebooks/*")}
    assert len(released) == 13
    # nbval runs those whose code is still today's.
    changed = [name for name, old in released.items() if source(old, "code") != source(read(name), "code")]

    result = reproduce(tmp_path, *(f"--only={name}" for name in changed))
    assert result.returncode == 0, result.stdout
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")} == files.keys()
    for name in changed:
        rerun = parse((tmp_path / f"notebooks/{name}.ipynb").read_bytes())
        assert [cell.source for cell in rerun.cells] == [cell.source for cell in released[name].cells]
