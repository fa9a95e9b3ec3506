"""The engine and a whole agent beside bare PyBoy, on the same inputs, in processor time.

python tools/benchmarks/speed.py DATABASE [--games FILE...] [--only SLUGS] [--agent NAME]
    [--frames N]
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
from piglet.bench.games import STANDARD_GAMES, read_games
from piglet.gameboy import Crash, Machine, Rom, power_on
from piglet.gameboy.buttons import NAMES
from piglet.gameboy.snapshots import SnapshotCache
from piglet.replay.timeline import Timeline
from piglet.session.reader import open_session

_TURN_FRAMES = 500  # The two take turns, since a host's speed drifts.
_STEP_FRAMES = 8
_MOST_TIMED_FRAMES = 30_000  # On bare PyBoy, and in the engine's own figures.
_Player = Callable[[Machine], Callable[[bytes | bytearray], None]]
_COLUMNS = ("bare fps", "engine", "agent", "of engine", "take us", "restore us", "moments/GB")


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


def engine_player(machine: Machine) -> Callable[[bytes | bytearray], None]:
    """The engine alone, with coverage."""
    trace = machine.trace(coverage=True)
    assert trace is not None

    def play(inputs: bytes | bytearray) -> None:
        machine.run(inputs)
        trace.take_marks()

    return play


def seconds_for(rom: Rom, timeline: Timeline, player: _Player) -> float:
    """Its frames alone: restores cost it nothing here, which is the harder test.

    Of a long play it times every so many stretches, and scales the result.
    """
    jumps, seconds, timed = dict(timeline.jumps()), 0.0, 0
    last_use = {to: after for after, to in jumps.items()}
    every = -(-len(timeline) // _MOST_TIMED_FRAMES) if player is bare_player else 1
    with power_on(rom) as machine:
        play, snapshots, done = player(machine), SnapshotCache(), 0
        snapshots.put(0, machine.snapshot())
        for turn, stop in enumerate(sorted({*jumps, *last_use, len(timeline)})):
            inputs, started = timeline.buttons[done:stop], time.process_time()
            if turn % every:
                machine.run(inputs)
            else:
                play(inputs)
                seconds, timed = seconds + time.process_time() - started, timed + len(inputs)
            done = stop
            if stop in last_use:
                snapshots.put(stop, machine.snapshot())
            if (to := jumps.get(stop)) is not None:
                machine.restore(snapshots.get(to))
    return seconds * len(timeline) / timed


def agent_ratios(rom: Rom, settings: piglet.Settings, frames: int) -> tuple[float, float]:
    """To bare PyBoy and to the engine. It records a session, and its lessons are in its time."""

    class Stopwatch(piglet.Listener):
        started = seconds = 0.0

        def on_start(self, play: Play) -> None:
            self.started = time.process_time()

        def on_finish(self, play: Play) -> None:
            self.seconds = time.process_time() - self.started

    with tempfile.TemporaryDirectory() as folder:
        watch, out = Stopwatch(), Path(folder, "speed.piglet")
        piglet.play(rom, settings, frames=frames, out=out, listeners=[watch], keep_dead_ends=True)
        session = open_session(out)
    if session.crashes:  # Bare PyBoy would never end such a frame.
        raise Crash(0, 0)
    bare, engine = (
        seconds_for(rom, session.timeline, each) for each in (bare_player, engine_player)
    )
    return bare / watch.seconds, engine / watch.seconds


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
    parser.add_argument("--only", help="Slugs, with commas.")
    parser.add_argument("--agent", default="wideeyes")
    parser.add_argument("--frames", type=int, default=10_000)
    args = parser.parse_args()
    inputs = random_buttons(min(args.frames, _MOST_TIMED_FRAMES))
    settings, rows = piglet.Settings(agent=args.agent), []
    print(" " * 24, *(f"{name:>11}" for name in _COLUMNS))
    for game in (game for path in args.games for game in read_games(path)):
        if args.only and game.slug not in args.only.split(","):
            continue
        rom = game.load_rom(args.database)
        try:
            bare, engine = engine_seconds(rom, inputs)
            ratios = bare / engine, *agent_ratios(rom, settings, args.frames)
        except Crash:
            print(f"{game.slug} crashes, so it is left out")
            continue
        rows.append((len(inputs) / bare, *ratios, *snapshot_costs(rom, inputs)))
        _show(game.slug, rows[-1])
    for summary in (min, statistics.median, max):
        _show(summary.__name__, tuple(map(summary, zip(*rows, strict=True))))


def _show(name: str, row: tuple[float, ...]) -> None:
    print(f"{name:24.24}", *(f"{n:11,.{0 if n > 99 else 2}f}" for n in row), flush=True)


if __name__ == "__main__":
    main()
