"""The engine and a whole agent beside bare PyBoy, on the same inputs, in processor time.

python tools/benchmarks/speed.py DATABASE [--games FILE...] [--agent NAME] [--frames N]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from timeit import timeit

from corpus import random_buttons

import piglet
from piglet.agent import Play
from piglet.agent.timeline import Timeline
from piglet.bench.games import STANDARD_GAMES, read_games
from piglet.gameboy import Crash, Machine, Rom, power_on
from piglet.gameboy.buttons import NAMES
from piglet.gameboy.snapshots import SnapshotCache
from piglet.session.reader import open_session

_TURN_FRAMES = 500  # The two take turns, since a host's speed drifts.
_STEP_FRAMES = 8
_COLUMNS = ("bare fps", "engine", "agent", "take us", "restore us", "moments/GB")


def bare_player(machine: Machine) -> Callable[[bytes | bytearray], None]:
    """Stock `tick`, with no rendering and no sound."""
    pyboy = machine._pyboy

    def play(inputs: bytes | bytearray) -> None:
        held = None
        for buttons in inputs:
            if buttons != held:
                for bit, name in enumerate(NAMES):
                    (pyboy.button_press if buttons >> bit & 1 else pyboy.button_release)(name)
                held = buttons
            pyboy.tick(1, False, False)

    return play


def engine_seconds(rom: Rom, inputs: bytes) -> tuple[float, float]:
    """For bare PyBoy, and for the engine with coverage."""
    bare = engine = 0.0
    with power_on(rom) as stock, power_on(rom) as machine:
        trace, play_bare = machine.trace(coverage=True), bare_player(stock)
        assert trace is not None
        for first in range(0, len(inputs), _TURN_FRAMES):
            turn, started = inputs[first : first + _TURN_FRAMES], time.process_time()
            for step in range(0, len(turn), _STEP_FRAMES):
                machine.run(turn[step : step + _STEP_FRAMES])
                trace.take_marks()
            between = time.process_time()
            play_bare(turn)
            engine, bare = engine + between - started, bare + time.process_time() - between
    return bare, engine


def bare_seconds(rom: Rom, timeline: Timeline) -> float:
    """Its frames alone: restores cost it nothing here, which is the harder test."""
    jumps, seconds = dict(timeline.jumps()), 0.0
    last_use = {to: after for after, to in jumps.items()}
    with power_on(rom) as machine:
        play, snapshots, done = bare_player(machine), {0: machine.snapshot()}, 0
        for stop in sorted({*jumps, *last_use, len(timeline)}):
            started = time.process_time()
            play(timeline.buttons[done:stop])
            seconds, done = seconds + time.process_time() - started, stop
            if stop in last_use:
                snapshots[stop] = machine.snapshot()
            if (to := jumps.get(stop)) is not None:
                machine.restore(snapshots.pop(to) if last_use[to] == stop else snapshots[to])
    return seconds


def agent_ratio(rom: Rom, settings: piglet.Settings, frames: int) -> float:
    """With a session and a contact sheet, as the command plays."""

    class Stopwatch(piglet.Listener):
        started = seconds = 0.0

        def on_start(self, play: Play) -> None:
            self.started = time.process_time()

        def on_finish(self, play: Play) -> None:
            self.seconds = time.process_time() - self.started

    with tempfile.TemporaryDirectory() as folder:
        watch, out = Stopwatch(), Path(folder, "speed.piglet")
        piglet.play(rom, settings, frames=frames, out=out, listeners=[watch])
        session = open_session(out)
    if session.crashes:  # Bare PyBoy would never end such a frame.
        raise Crash(0, 0)
    return bare_seconds(rom, session.timeline) / watch.seconds


def snapshot_costs(rom: Rom, inputs: bytes) -> tuple[float, float, float]:
    """Microseconds to take and to restore one, and how many of a run's steps fit a gigabyte."""
    cache = SnapshotCache()
    with power_on(rom) as machine:
        for first in range(0, len(inputs), _STEP_FRAMES):
            machine.run(inputs[first : first + _STEP_FRAMES])
            cache.put(first, snapshot := machine.snapshot())
        take = timeit(machine.snapshot, timer=time.process_time, number=1000)
        restore = timeit(lambda: machine.restore(snapshot), timer=time.process_time, number=1000)
    return take * 1000, restore * 1000, len(cache) * 1e9 / cache.size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--games", type=Path, nargs="+", default=[STANDARD_GAMES])
    parser.add_argument("--agent", default="wideeyes")
    parser.add_argument("--frames", type=int, default=10_000)
    args = parser.parse_args()
    settings, inputs, rows = piglet.Settings(agent=args.agent), random_buttons(args.frames), []
    print(" " * 24, *(f"{name:>11}" for name in _COLUMNS))
    for game in (game for path in args.games for game in read_games(path)):
        rom = game.load_rom(args.database)
        try:
            bare, engine = engine_seconds(rom, inputs)
            ratios = bare / engine, agent_ratio(rom, settings, args.frames)
        except Crash:
            print(f"{game.slug} crashes, so it is left out")
            continue
        rows.append((args.frames / bare, *ratios, *snapshot_costs(rom, inputs)))
        _show(game.slug, rows[-1])
    for summary in (min, statistics.median, max):
        _show(summary.__name__, tuple(map(summary, zip(*rows, strict=True))))


def _show(name: str, row: tuple[float, ...]) -> None:
    print(f"{name:24.24}", *(f"{n:11,.{0 if n > 99 else 2}f}" for n in row), flush=True)


if __name__ == "__main__":
    main()
