"""Fills the results page with the benchmarks' own output.

    python tools/benchmarks/results.py DATABASE FOLDER [--only WORD] [--page FILE]

Each `$ ` line in a `console` block of the page is run in FOLDER, where `database` and `tools` are
linked, and what it prints replaces the lines under it. All of them take hours, so `--only` chooses
the commands that contain a word. Those that keep results go on from what FOLDER holds.
"""

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1]
PAGE = TOOLS.parent / "docs/results.md"
PROGRAMS = {"python": [sys.executable], "piglet": [sys.executable, "-m", "piglet"]}
_BLOCK = re.compile(r"(?ms)^```console\n.*?^```")
_RUN = re.compile(r"(?ms)^\$ (?P<command>[^\n]*)\n.*?(?=^\$ |^```)")


def commands(page: str) -> list[str]:
    return [run["command"] for block in _BLOCK.findall(page) for run in _RUN.finditer(block)]


def filled(page: str, command: str, output: str) -> str:
    lines = "".join(f"{line.rstrip()}\n" for line in output.strip("\n").splitlines())

    def replace(run: re.Match[str]) -> str:
        return f"$ {command}\n{lines}" if run["command"] == command else run[0]

    return _BLOCK.sub(lambda block: _RUN.sub(replace, block[0]), page)


def output_of(command: str, folder: Path) -> str:
    program, *words = shlex.split(command)
    done = subprocess.run(
        [*PROGRAMS[program], *words], cwd=folder, stdout=subprocess.PIPE, encoding="utf-8"
    )
    if done.returncode:
        sys.exit(f"{done.stdout}{command} ended with status {done.returncode}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--page", type=Path, default=PAGE)
    options = parser.parse_args()
    page, folder = options.page, options.folder
    chosen = [each for each in commands(page.read_text("utf-8")) if options.only in each]
    if not chosen:
        parser.error(f"no command of {page.name} contains {options.only!r}")
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in {"database": options.database.resolve(), "tools": TOOLS}.items():
        if not (folder / name).exists():
            (folder / name).symlink_to(target)
    for command in chosen:
        print("$", command, flush=True)
        output = output_of(command, folder)
        # The page is read afresh, since it may have been edited in the meantime.
        page.write_text(filled(page.read_text("utf-8"), command, output), "utf-8")


if __name__ == "__main__":
    main()
