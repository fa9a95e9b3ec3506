"""Measures the Gymnasium environment beside the same one written plainly on PyBoy.

    python tools/benchmarks/gym_speed.py CLONE [--steps 300]

The games are those of `piglet bench`. Both take the same random actions, from the same frame, with
one byte's rise as the reward. They take turns, and each timing is the best of three.
"""

import argparse
import io
import statistics
import time
from pathlib import Path
from random import Random
from typing import Any

import gymnasium
import numpy as np
from pyboy import PyBoy

from piglet.bench.games import read_games
from piglet.gameboy import Rom
from piglet.gameboy.buttons import NAMES
from piglet.gym import ACTIONS, PigletEnv

_REWARDED, _HOLD, _WARM_UP_STEPS = 0xC000, 4, 300


class PlainEnv(gymnasium.Env[Any, int]):
    """It draws only the frames that it observes, and samples no sound."""

    def __init__(self, rom: Rom, observation: str) -> None:
        self.pyboy = PyBoy(io.BytesIO(rom.data), window="null", cgb=rom.colour, log_level="ERROR")
        self.pyboy.set_emulation_speed(0)
        self.pixels = observation == "pixels"
        self.pyboy.tick(1, self.pixels, False)
        self.held = 0

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        pyboy, buttons = self.pyboy, ACTIONS[action]
        for bit, name in enumerate(NAMES):
            if (buttons ^ self.held) >> bit & 1:
                (pyboy.button_press if buttons >> bit & 1 else pyboy.button_release)(name)
        self.held, before = buttons, pyboy.memory[_REWARDED]
        pyboy.tick(_HOLD, self.pixels, False)
        if self.pixels:
            seen = pyboy.screen.ndarray[:, :, :3].copy()
        else:
            ram = pyboy.memory[0xC000:0xE000] + pyboy.memory[0xFF80:0xFFFF]
            seen = np.frombuffer(bytearray(ram), np.uint8)
        return seen, float(pyboy.memory[_REWARDED] - before), False, False, {}

    def close(self) -> None:
        self.pyboy.stop(save=False)


def steps_a_second(rom: Rom, observation: str, steps: int) -> tuple[float, float, bool]:
    """Ours, the plain one's, and whether they saw the same in the end."""
    ours = PigletEnv(rom, observation=observation, goal=f"[{_REWARDED}]", max_delay=0)
    ours.reset(seed=0)
    rng, timings = Random(0), []
    with ours, PlainEnv(rom, observation) as plain:
        for count in (_WARM_UP_STEPS, steps, steps, steps):
            actions, ends = rng.choices(range(len(ACTIONS)), k=count), []
            for env in (ours, plain):
                started = time.process_time()
                for action in actions:
                    seen = env.step(action)[0]
                timings.append(time.process_time() - started)
                ends.append(seen)
    return steps / min(timings[2::2]), steps / min(timings[3::2]), np.array_equal(ends[0], ends[1])


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the Gymnasium environment's speed.")
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("--steps", type=int, default=300)
    options = parser.parse_args()
    roms = {game.slug: game.load_rom(options.clone) for game in read_games()}
    for observation in ("ram", "pixels"):
        rows = []
        for slug, rom in roms.items():
            ours, plain, alike = steps_a_second(rom, observation, options.steps)
            rows.append((ours, plain, ours / plain))
            note = "" if alike else " (their last observations differ)"
            print(f"{observation}, {slug}: {ours:,.0f} against {plain:,.0f}{note}", flush=True)
        ours, plain, ratio = map(statistics.median, zip(*rows, strict=True))
        ratios = sorted(row[2] for row in rows)
        print(
            f"{observation}, medians: {ours:,.0f} steps a second against {plain:,.0f}; "
            f"{ratio:.2f} times, from {ratios[0]:.2f} to {ratios[-1]:.2f}"
        )


if __name__ == "__main__":
    main()
