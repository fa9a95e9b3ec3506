"""Checks a fixed sample of the games in gbdev/database, and lists every certain finding.

    python tools/benchmarks/check_survey.py CLONE OUT [--player check|start-and-a]

OUT gets the usual report, in which to judge each finding, and results.json.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random

from piglet.brains.brain import Brain, Press
from piglet.check import Plan, check_all
from piglet.check.page import encode_page
from piglet.errors import PigletError
from piglet.files.kinds import REPORT
from piglet.files.output import Output
from piglet.gameboy import Machine, load_rom
from piglet.gameboy.buttons import NONE, START, A
from piglet.hub.clone import Clone
from piglet.settings import Settings


class StartAndA(Brain):
    """The buttons that SameBoy's tester presses, each about once a second."""

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._presses = cycle([Press(START, 10), Press(NONE, 20), Press(A, 10), Press(NONE, 20)])

    def choose(self, machine: Machine) -> Press:
        return next(self._presses)


PLAYERS = {
    "check": Plan(),
    "start-and-a": Plan(
        settings=Settings(agent="random"), brain=StartAndA, tap_share=0, probe_share=0
    ),
}


def games(clone: Path) -> Iterator[str]:
    """In an order that is random but fixed, without those that Piglet refuses."""
    entries = [entry for entry in Clone(clone).search([]) if entry.kind == "game" and entry.file]
    Random(0).shuffle(entries)
    for entry in entries:
        path = clone / "entries" / entry.slug / str(entry.file)
        try:
            load_rom(path)
        except PigletError:
            continue
        yield str(path)


def show_progress(share: float) -> None:
    print(f"{share:.0%}", end="\r", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description="Check many homebrew games.")
    parser.add_argument("clone", type=Path, help="of gbdev/database, with its work tree")
    parser.add_argument("out", type=Path)
    parser.add_argument("--player", choices=PLAYERS, default="check")
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--frames", type=int, default=10_000)
    parser.add_argument("--shrink-frames", type=int, default=10_000)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    plan = replace(
        PLAYERS[options.player], frames=options.frames, shrink_frames=options.shrink_frames
    )
    started, roms = time.monotonic(), list(islice(games(options.clone), options.games))
    results = check_all(roms, plan, options.out, options.workers, show_progress)
    with Output(options.out / "report.html", REPORT) as page:
        page.write(encode_page(results, plan.settings.seed))
    described = [result.describe() for result in results]
    (options.out / "results.json").write_text(json.dumps(described, default=str, indent=1))
    for result in results:
        problems = [found.headline for found in result.findings if found.certain]
        for problem in [result.text] if result.verdict == "error" else problems:
            print(f"{Path(result.path).relative_to(options.clone / 'entries')}: {problem}")
    kinds = Counter(
        kind for result in results for kind in {(f.kind, f.certain) for f in result.findings}
    )
    for (kind, certain), count in sorted(kinds.items()):
        print(f"{count} games: {kind}, {'certain' if certain else 'suspected'}")
    print(
        dict(Counter(result.verdict for result in results)), f"{time.monotonic() - started:.0f} s"
    )


if __name__ == "__main__":
    main()
