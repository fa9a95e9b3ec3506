"""The whole loop beside bare PyBoy, on the same inputs and restores.

python tools/benchmarks/speed.py DATABASE [--agent NAME] [--frames N]
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import piglet
from piglet.agent import Agent, Play
from piglet.agent.timeline import Timeline
from piglet.bench.games import read_games
from piglet.gameboy import Rom, power_on
from piglet.gameboy.buttons import NAMES
from piglet.session.recording import Recording

_PORTABLE_FRAMES = 300


def bare_seconds(rom: Rom, timeline: Timeline) -> float:
    """Stock `tick` without rendering. Its restores use the fast path, which is the harder test."""
    jumps = dict(timeline.jumps())
    last_use = {to: after for after, to in jumps.items()}
    with power_on(rom, fast=True) as machine:
        pyboy, held, snapshots = machine._pyboy, 0, {0: machine.snapshot()}
        holding = {0: 0}
        started = time.process_time()
        for frame, buttons in enumerate(timeline.buttons):
            if frame in jumps:
                target = jumps[frame]
                machine.restore(
                    snapshots.pop(target) if last_use[target] == frame else snapshots[target]
                )
                held = holding[target]
            if buttons != held:
                for bit, name in enumerate(NAMES):
                    if (buttons ^ held) >> bit & 1:
                        (pyboy.button_press if buttons >> bit & 1 else pyboy.button_release)(name)
                held = buttons
            pyboy.tick(1, False, False)
            if frame + 1 in last_use:
                snapshots[frame + 1], holding[frame + 1] = machine.snapshot(), held
        return time.process_time() - started


def loop_seconds(
    rom: Rom, settings: piglet.Settings, frames: int, fast: bool
) -> tuple[float, Timeline]:
    with power_on(rom, fast=fast) as machine:
        play = Play(machine, Agent(settings))
        started = time.process_time()
        play.run(frames)
        return time.process_time() - started, play.timeline


def recorded_seconds(rom: Rom, settings: piglet.Settings, frames: int) -> tuple[float, int]:
    """The same with a session and a contact sheet, as the command plays, and the file's size."""

    class Stopwatch(piglet.Listener):
        started = seconds = 0.0

        def on_start(self, play: Play) -> None:
            self.started = time.process_time()

        def on_finish(self, play: Play) -> None:
            self.seconds = time.process_time() - self.started

    with tempfile.TemporaryDirectory() as folder:
        watch, out = Stopwatch(), Path(folder, "speed.piglet")
        piglet.play(rom, settings, frames=frames, out=out, listeners=[watch])
        return watch.seconds, out.stat().st_size


def recording_share(rom: Rom, settings: piglet.Settings, frames: int) -> float:
    """The recorder's own share of the time, which is too small to show in a difference of runs."""
    spent = 0.0

    def timed(method: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: object) -> None:
            nonlocal spent
            started = time.perf_counter()
            method(*arguments)
            spent += time.perf_counter() - started

        return call

    with (
        tempfile.TemporaryDirectory() as folder,
        Recording.begin(rom, Agent(settings), Path(folder, "speed.piglet")) as recording,
    ):
        for name in ("on_frame", "on_jump", "on_rest", "on_finish"):
            setattr(recording._recorder, name, timed(getattr(recording._recorder, name)))
        recording.run(frames)
        return spent / recording.play.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--agent", default="wideeyes")
    parser.add_argument("--frames", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    settings, rows = piglet.Settings(agent=args.agent), []
    print(
        f"{'':20} {'bare fps':>9} {'loop':>6} {'recorded':>9} {'public API':>11} {'KB an hour':>11}"
    )
    for game in read_games():
        rom = game.load_rom(args.database)
        timings = []
        for _ in range(args.repeats):  # In turn, and the best of each, since hosts are noisy.
            loop, timeline = loop_seconds(rom, settings, args.frames, fast=True)
            recorded, size = recorded_seconds(rom, settings, args.frames)
            timings.append((loop, bare_seconds(rom, timeline), recorded))
        loop, bare, recorded = map(min, zip(*timings, strict=True))
        portable = loop_seconds(rom, settings, _PORTABLE_FRAMES, fast=False)[0]
        portable *= args.frames / _PORTABLE_FRAMES
        hourly = size * piglet.api.DEFAULT_FRAMES / args.frames / 1000
        rows.append((args.frames / bare, bare / loop, bare / recorded, bare / portable, hourly))
        _show(game.slug, rows[-1])
    _show("median", tuple(statistics.median(column) for column in zip(*rows, strict=True)))
    roms = [game.load_rom(args.database) for game in read_games()]
    shares = [recording_share(rom, settings, args.frames) for rom in roms]
    print(f"the recorder takes {statistics.median(shares):.1%}, and at most {max(shares):.1%}")


def _show(name: str, row: tuple[float, ...]) -> None:
    print("{:20} {:9,.0f} {:6.2f} {:9.2f} {:11.3f} {:11,.0f}".format(name, *row), flush=True)


if __name__ == "__main__":
    main()
