"""Studies and reads every ROM of a clone under random buttons, to find errors in the model.

    python tools/benchmarks/model_sweep.py DATABASE [--every 5] [--frames 30000]

Random buttons hardly ever win a game, so the endings that it counts are nearly all false.
"""

import argparse
import traceback
from collections import Counter
from itertools import islice
from pathlib import Path

from corpus import random_buttons, roms_of

from piglet import PigletError
from piglet.game import GameModel
from piglet.gameboy import Rom, power_on
from piglet.milestones import Chronicle

_RUN_FRAMES = 6000


def outcomes(rom: Rom, frames: int) -> list[str]:
    run = random_buttons(_RUN_FRAMES)
    with power_on(rom) as machine:
        model = GameModel(machine)
        model.study(run, frames)
    with Chronicle(rom, facts=model.facts) as chronicle:
        try:
            chronicle.read(run)
        except PigletError:
            return ["the game crashed"]
        story = chronicle.story()
    found = [f"{name} stated" for name, fact in model.facts.named().items() if fact]
    return found + [f"{kind} found" for kind in {each.kind for each in story.milestones}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take one ROM in so many")
    parser.add_argument("--frames", type=int, default=30_000, help="of experiments on each")
    options = parser.parse_args()
    totals: Counter[str] = Counter()
    for rom in islice(roms_of(options.database), 0, None, options.every):
        try:
            found = outcomes(rom, options.frames)
        except Exception:
            found = ["errors"]
            traceback.print_exc()
        if "ending found" in found or "errors" in found:
            what = "an error" if "errors" in found else "an ending"
            print(f"{Path(rom.source).parent.name}: {what}", flush=True)
        totals.update(["ROMs", *found])
    print(", ".join(f"{name} {count}" for name, count in totals.most_common()))


if __name__ == "__main__":
    main()
