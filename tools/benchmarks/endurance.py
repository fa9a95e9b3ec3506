"""Memory, speed and file size over a long recorded play, and how soon its session can be used.

    python tools/benchmarks/endurance.py [GAME] [--database CLONE] [--frames N] [--memory MB]

GAME is a ROM, or with a clone of gbdev/database the slug of a benchmark game. Times are processor
time, and memory is the sum of every process's peak. It reads /proc, so it needs Linux.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import piglet
from piglet.bench.games import find_games
from piglet.gameboy import Rom, load_rom
from piglet.gameboy.rom import DEFAULT_GAME

_HEADINGS = ("frames", "a second", "rebuilt", "peak MB", "file MB", "kept", "saved", "best run")


def usage() -> tuple[float, float]:
    """The seconds and peak megabytes of this process and its living children."""
    lists = Path("/proc/self/task").glob("*/children")
    ticks = kilobytes = 0
    for process in ("self", *(child for each in lists for child in each.read_text().split())):
        fields = Path("/proc", process, "stat").read_text().rpartition(")")[2].split()
        ticks += int(fields[11]) + int(fields[12])
        status = Path("/proc", process, "status").read_text()
        kilobytes += sum(map(int, re.findall(r"VmHWM:\s*(\d+)", status)))
    return ticks / os.sysconf("SC_CLK_TCK"), kilobytes / 1024


class Gauge(piglet.Listener):
    """Prints a row at each interval. Speed is for one core, and rebuilt frames are the first's."""

    def __init__(self, session: Path, every: int) -> None:
        self._session, self._every = session, every
        self.started = 0.0
        self._before = (0, 0, 0.0)

    def on_start(self, play: piglet.Play) -> None:
        self.started = time.process_time()
        self._before = play.frames, play.history.rebuilt_frames, usage()[0]

    def on_rest(self, play: piglet.Play) -> None:
        frames, rebuilt, began = self._before
        if (played := play.frames - frames) < self._every:
            return
        seconds, peak = usage()
        self._before = frames + self._every, play.history.rebuilt_frames, seconds
        row = (
            f"{play.frames:,}",
            f"{played / (seconds - began):,.0f}",
            f"{(play.history.rebuilt_frames - rebuilt) / played:.0%}",
            f"{peak:.0f}",
            f"{self._session.stat().st_size / 2**20:.1f}",
            f"{len(play.timeline.kept):,}",
            f"{play.agent.backtracker.status().saved:,}",
            f"{play.timeline.depth(play.best):,}",
        )
        print(*(f"{cell:>12}" for cell in row), flush=True)


def timed(*arguments: str | Path) -> None:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "piglet", *arguments], check=True, capture_output=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    words = (word.name if isinstance(word, Path) else word for word in arguments)
    print(f"{seconds:5.1f} s, to the end of: piglet", *words, flush=True)


def find_rom(game: str, database: Path | None) -> Rom:
    if database is None:
        return load_rom(game)
    return next(each for each in find_games("tuning") if each.slug == game).load_rom(database)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default=DEFAULT_GAME)
    parser.add_argument("--database", type=Path)
    parser.add_argument("--agent", default="explorer")
    parser.add_argument("--frames", type=int, default=200_000_000)
    parser.add_argument("--memory", type=int, default=piglet.Settings().memory)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--rows", type=int, default=10)
    parser.add_argument("--folder", type=Path, help="Keeps the session there.")
    options = parser.parse_args()
    rom = find_rom(options.game, options.database)
    settings = piglet.Settings(agent=options.agent, memory=options.memory, seed=0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        game, session = folder / "game.gb", folder / "night.piglet"
        game.write_bytes(rom.data)
        print(*(f"{heading:>12}" for heading in _HEADINGS))
        # The first worker rests only in its own rounds, so the last row must come a little early.
        gauge = Gauge(session, int(0.999 * options.frames / options.rows))
        how = {"frames": options.frames, "out": session, "workers": options.workers}
        piglet.play(game, settings, listeners=[gauge], **how)
        print(f"With the summary, this process peaked at {usage()[1]:.0f} MB")
        began = time.process_time()
        piglet.open_session(session)
        print(
            f"{time.process_time() - began:5.1f} s to open {session.stat().st_size / 2**20:.1f} MB"
        )
        timed("replay", session, "--verify", "--best-run")
        timed("export", session, folder / "night.gif", "--end", "0:01")
        began, gauge = time.process_time(), Gauge(session, 50_000)
        piglet.resume(session, frames=150_000, listeners=[gauge])
        print(f"{gauge.started - began:5.1f} s to resume, which gave the rows above")


if __name__ == "__main__":
    main()
