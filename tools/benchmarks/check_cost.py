"""Measures what checking costs, in processor time, beside the bare explorer.

    python tools/benchmarks/check_cost.py CLONE [--frames 100000]

The games are those of `piglet bench`. Shrinking is left out, since only a finding causes it.
"""

import argparse
import statistics
import time
from pathlib import Path

from piglet.agent import Agent, Play
from piglet.bench.games import read_games
from piglet.check import Plan
from piglet.check.casebook import Casebook
from piglet.check.hunt import Hunt
from piglet.check.testroms import run_test
from piglet.gameboy import Rom, power_on


def exploring(rom: Rom, plan: Plan) -> float:
    started = time.process_time()
    with power_on(rom) as machine:
        Play(machine, Agent(plan.settings)).run(plan.frames)
    return time.process_time() - started


def checking(rom: Rom, plan: Plan) -> float:
    """Scaled up, if a game that kept crashing ended the play early."""
    started = time.process_time()
    with power_on(rom) as machine:
        run_test(machine)
    with power_on(rom) as machine:
        hunt = Hunt(machine, plan, Casebook({}, {}))
        hunt.run(lambda share: None)
    return (time.process_time() - started) * (plan.frames or 0) / hunt.frames


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the cost of checking.")
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("--frames", type=int, default=100_000)
    options = parser.parse_args()
    plan, speeds = Plan(frames=options.frames), []
    for game in read_games():
        rom = game.load_rom(options.clone)
        speeds.append(exploring(rom, plan) / checking(rom, plan))
        print(f"{game.slug}: {1 - speeds[-1]:.1%} fewer frames a second", flush=True)
    print(f"geometric mean: {1 - statistics.geometric_mean(speeds):.1%}")


if __name__ == "__main__":
    main()
