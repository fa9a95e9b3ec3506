"""What more workers gain, and how much of the work is serial.

    python tools/benchmarks/workers.py DATABASE [--only SLUGS] [--frames N] [--workers N]

Each game is played for the same frames by one worker and by a team. The gain by the clock needs an
idle core for each. The other figures are in processor time:

- capacity: the gain that so many idle cores allow, from the time of the busiest process
- serial: what the first process spends outside its own frames, for each frame of the others'.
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
from piglet.session.team import usual_memory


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
    ratio_of_team: float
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
        settings = piglet.Settings(seed=0, memory=usual_memory(workers))
        piglet.play(rom, settings, frames=frames, out=out, workers=workers, listeners=[cost])
        session = piglet.open_session(out)
    return game.ratio(score_run(game, rom, session.timeline.inputs(session.best))), cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--games", default="tuning")
    parser.add_argument("--only", help="Slugs, with commas.")
    parser.add_argument("--frames", type=int, default=432_000)
    parser.add_argument("--workers", type=int, default=2)
    options, rows = parser.parse_args(), []
    print(" " * 24, *(f"{name:>13}" for name in Row._fields))
    for game in find_games(options.games):
        if options.only and game.slug not in options.only.split(","):
            continue
        rom = game.load_rom(options.database)
        alone, one = play(game, rom, options.frames, 1)
        together, team = play(game, rom, options.frames, options.workers)
        others = options.workers - 1
        capacity = one.own / max(team.own, team.others / others)
        serial = (team.own / team.rounds - 1) / others
        rows.append(Row(alone, together, one.clock / team.clock, capacity, serial))
        print(f"{game.slug:24.24}", *(f"{figure:13.3f}" for figure in rows[-1]), flush=True)
    for summary in (geometric_mean, median):
        figures = map(summary, zip(*rows, strict=True))
        print(f"{summary.__name__:24}", *(f"{figure:13.3f}" for figure in figures))


if __name__ == "__main__":
    main()
