"""Measures the speed of checking in processor time, beside bare PyBoy's.

    python tools/benchmarks/check_cost.py CLONE [--frames N]

The games are those of `piglet bench`. Shrinking is left out, since only a finding causes it, and
so are the report with its map and the searches for dead ends, whose frames come on top.
"""

import argparse
import statistics
import time
from pathlib import Path

from corpus import random_buttons

from piglet.bench.games import read_games
from piglet.check import Plan
from piglet.check.plan import DEFAULT_FRAMES
from piglet.check.search.campaign import search
from piglet.check.target import Target
from piglet.gameboy import Rom, Start
from piglet.gameboy.buttons import NAMES
from piglet.gameboy.emulator import start_emulator
from piglet.workers.pool import ignore


def emulating(rom: Rom, frames: int) -> float:
    """Random buttons, with no picture and no sound. Each of these gives frames a second."""
    pyboy, inputs = start_emulator(rom, rom.colour), random_buttons(frames)
    started = time.process_time()
    for buttons in inputs[::8]:
        for bit, name in enumerate(NAMES):
            (pyboy.button_press if buttons >> bit & 1 else pyboy.button_release)(name)
        pyboy.tick(8, False, False)
    pyboy.stop(save=False)
    return frames / (time.process_time() - started)


def checking(rom: Rom, frames: int) -> float:
    started = time.process_time()
    plan = Plan(frames=frames, draws_map=False, dead_end_share=0)
    outcome = search(Target(rom, plan, Start(), b"", {}, []), 0, 1, ignore)
    return outcome.frames / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the cost of checking.")
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("--frames", type=int, default=DEFAULT_FRAMES)
    options = parser.parse_args()
    rows = []
    print("Frames a second: checking, bare PyBoy")
    for game in read_games():
        rom = game.load_rom(options.clone)
        rows.append([way(rom, options.frames) for way in (checking, emulating)])
        print(game.slug, *(f"{speed:,.0f}" for speed in rows[-1]), flush=True)
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print("geometric mean", *(f"{speed:,.0f}" for speed in means))


if __name__ == "__main__":
    main()
