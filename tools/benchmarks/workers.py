"""What a second worker gains, and how much of the work is serial.

    python tools/benchmarks/workers.py DATABASE [--games SET] [--only SLUGS] [--frames N]

Each game is played for the same frames by one worker and by two. The gain by the clock needs two
idle cores. The other figures are in processor time:

- capacity: the gain that two idle cores allow, from the time of the busier process
- serial: what the first process spends outside its own frames, for each frame of the other's.
  Every worker spends no more than that, so it is the serial share of Amdahl's law.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple
from unittest.mock import patch

import piglet
from piglet.bench.games import Game, find_games
from piglet.bench.replay import score_run
from piglet.gameboy import Rom
from piglet.session.member import Member, Report


class Cost(piglet.Listener):
    """Of a play, without its set-up and its summary."""

    clock = own = others = rounds = 0.0

    def on_start(self, play: piglet.Play) -> None:
        self._add(-1)

    def on_finish(self, play: piglet.Play) -> None:
        self._add(1)

    def _add(self, sign: int) -> None:
        self.clock += sign * time.perf_counter()
        self.own += sign * time.process_time()
        self.others += sign * sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Row(NamedTuple):
    ratio_of_one: float
    ratio_of_two: float
    gain: float
    capacity: float
    serial: float


def play(game: Game, rom: Rom, frames: int, workers: int) -> tuple[float, Cost]:
    cost, play_round = Cost(), Member.play_round

    def timed(member: Member, number: int, frames: int, deadline: float) -> Report:
        began = time.thread_time()
        report = play_round(member, number, frames, deadline)
        cost.rounds += time.thread_time() - began
        return report

    with tempfile.TemporaryDirectory() as folder, patch.object(Member, "play_round", timed):
        out = Path(folder, "play.piglet")
        piglet.play(rom, frames=frames, out=out, workers=workers, listeners=[cost])
        session = piglet.open_session(out)
    return game.ratio(score_run(game, rom, session.timeline.inputs(session.best))), cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--games", default="tuning")
    parser.add_argument("--only", help="Slugs, with commas.")
    parser.add_argument("--frames", type=int, default=432_000)
    options, rows = parser.parse_args(), []
    print(" " * 24, *(f"{name:>12}" for name in Row._fields))
    for game in find_games(options.games):
        if options.only and game.slug not in options.only.split(","):
            continue
        rom = game.load_rom(options.database)
        (alone, one), (together, two) = (play(game, rom, options.frames, n) for n in (1, 2))
        capacity, serial = one.own / max(two.own, two.others), two.own / two.rounds - 1
        rows.append(Row(alone, together, one.clock / two.clock, capacity, serial))
        print(f"{game.slug:24.24}", *(f"{figure:12.3f}" for figure in rows[-1]), flush=True)
    for summary in (geometric_mean, median):
        figures = map(summary, zip(*rows, strict=True))
        print(f"{summary.__name__:24}", *(f"{figure:12.3f}" for figure in figures))


if __name__ == "__main__":
    main()
