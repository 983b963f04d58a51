"""The command line: python -m analysis reproduce [DIR] [--only NAME] [--jobs N]."""

import argparse
import io
import os
import signal
import sys
from pathlib import Path

from ._runner.collection import notebooks_in, unpack


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m analysis", description="Four puzzles, solved exactly.")
    summary = "Run the notebooks from the top, and rewrite their outputs and figures."
    command = parser.add_subparsers(dest="command", required=True).add_parser(
        "reproduce",
        help=summary,
        description=summary,
        epilog="Your own cells and notebooks are kept. A notebook that fails is left as it was, with its figures.",
    )
    command.add_argument(
        "dir",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="copy any missing notebooks to DIR/notebooks, run those, and put figures in DIR/figures "
        "(default: run the notebooks folder of the current directory as it is)",
    )
    command.add_argument(
        "--only",
        action="append",
        metavar="NAME",
        help="run one notebook, given by its name or a part of it, such as 02 or stars; may be repeated",
    )
    command.add_argument(
        "--jobs",
        type=int,
        default=min(os.cpu_count() or 1, 4),
        metavar="N",
        help="how many notebooks to run at once (default: one for each core, up to 4)",
    )
    return parser


def _named(name: str, paths: list[Path]) -> Path:
    part = Path(name).name.removesuffix(".ipynb")
    matches = [path for path in paths if path.stem == part] or [path for path in paths if part in path.stem]
    if len(matches) != 1:
        choices = ", ".join(path.stem for path in matches or paths)
        raise ValueError(f"--only {name} matches {len(matches)} notebooks, but must match one of: {choices}")
    return matches[0]


def _main() -> int:
    parser = _parser()
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error(f"--jobs is {options.jobs}, but must be 1 or more")
    root = (options.dir or Path()).absolute()
    try:
        if options.dir:
            unpack(root)
        paths = notebooks_in(root / "notebooks")
        if not paths:
            raise ValueError(
                f"there are no notebooks in {root / 'notebooks'}. Name a DIR to unpack them into"
            )
        if options.only:
            paths = sorted({_named(name, paths) for name in options.only})
    except (OSError, ValueError) as error:
        parser.error(str(error))

    from ._runner.reproduce import reproduce  # slow to import, and not needed for --help

    if failed := reproduce(root, paths, options.jobs):
        print("Failed:", ", ".join(path.name for path in failed), file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that is not UTF-8 must not stop the run.
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(_main())
    except KeyboardInterrupt:
        print("Interrupted. Notebooks that had not finished are as they were.", file=sys.stderr)
        sys.exit(130)
