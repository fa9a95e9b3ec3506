"""Memory and speed over a very long recorded play.

python tools/benchmarks/endurance.py [ROM] [--agent NAME] [--frames N]
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import piglet
from piglet.gameboy.rom import DEFAULT_GAME

_REPORTS = 10


class Gauge(piglet.Listener):
    def __init__(self, frames: int) -> None:
        self._every = frames // _REPORTS
        self._frames, self._seconds = 0, 0.0

    def on_start(self, play: piglet.Play) -> None:
        self._seconds = time.process_time()

    def on_rest(self, play: piglet.Play) -> None:
        if play.frames // self._every > self._frames // self._every:
            seconds = time.process_time()
            speed = (play.frames - self._frames) / (seconds - self._seconds)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{play.frames:12,} frames {speed:8,.0f} a second, peak {peak:5.0f} MB", flush=True
            )
            self._frames, self._seconds = play.frames, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rom", nargs="?", default=DEFAULT_GAME)
    parser.add_argument("--agent", default="wideeyes")
    parser.add_argument("--frames", type=int, default=10_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        summary = piglet.play(
            args.rom,
            piglet.Settings(agent=args.agent),
            frames=args.frames,
            out=Path(folder, "long.piglet"),
            listeners=[Gauge(args.frames)],
        )
        size = summary.session.stat().st_size / 1e6
    print(f"session {size:.1f} MB, {summary.rebuilt_frames:,} frames rebuilt")


if __name__ == "__main__":
    main()
