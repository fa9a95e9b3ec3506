"""Runs the engine beside stock PyBoy under random buttons, comparing whole states every frame.

python tools/benchmarks/exactness.py CLONE... [--frames N] [--games FILE...] [--only TEXT]

It takes every ROM of each clone, bare or not, or with --games those of the games files.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from corpus import random_buttons, roms_of

from piglet.bench.games import read_games
from piglet.gameboy import Crash, Rom
from piglet.gameboy.compare import SideBySide

_SEEN_EVERY, _HEARD_EVERY = 10, 250  # Frames between comparisons of the picture, and the sound.


def compare(rom: Rom, frames: int) -> str:
    with SideBySide(rom) as pair:
        pair.engine.trace(coverage=True)
        crashed = False
        for frame, buttons in enumerate(random_buttons(frames), 1):
            if frame % _HEARD_EVERY == 1:
                earlier = pair.stock.snapshot()
            try:
                senses = frame % _SEEN_EVERY == 0, frame % _HEARD_EVERY == 0
                if difference := pair.tick(buttons, *senses):
                    return f"DIFFERS: {difference}"
            except Crash:
                pair.restore(earlier)
                crashed = True
        # A state file holds the picture, which a restore leaves as the broken frame drew it.
        return "same" if crashed or pair.state_files_agree() else "DIFFERS: the last state files"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=3000)
    parser.add_argument("--games", type=Path, nargs="+", default=[])
    parser.add_argument("--only", default="", help="part of a ROM's path")
    args = parser.parse_args()
    games = [game for path in args.games for game in read_games(path)]
    roms = (
        (game.load_rom(args.clones[0]) for game in games)
        if games
        else (rom for clone in args.clones for rom in roms_of(clone, args.only))
    )
    tally = Counter[str]()
    for rom in roms:
        outcome = compare(rom, args.frames)
        tally[outcome.partition(":")[0]] += 1
        if outcome != "same":
            print(f"{rom.source}: {outcome}", flush=True)
    print(dict(tally))
    sys.exit("DIFFERS" in tally)


if __name__ == "__main__":
    main()
