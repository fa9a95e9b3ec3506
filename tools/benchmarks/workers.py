"""What `piglet play --workers 2` gains. It needs two idle cores.

    python tools/benchmarks/workers.py DATABASE [--games SLUG,...] [--frames N]

One worker plays N frames and two play 2N, so that both take about as long.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import piglet
from piglet.agent.explorer.search import Search
from piglet.bench.games import Game, read_games
from piglet.bench.replay import score_run
from piglet.gameboy import Rom


class Following(piglet.Listener):
    frames = 0

    def on_finish(self, play: piglet.Play) -> None:
        assert isinstance(play.agent.backtracker, Search)
        self.frames = play.agent.backtracker.followed


def score(game: Game, rom: Rom, session: piglet.Session) -> int:
    return score_run(game, rom, session.timeline.inputs(session.best))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--games", default="shock-lobster,2048gb,maxpirate")
    parser.add_argument("--frames", type=int, default=216_000)
    options = parser.parse_args()
    gains = []
    for game in [game for game in read_games() if game.slug in options.games.split(",")]:
        rom, speeds = game.load_rom(options.database), []
        for workers in (1, 2):
            frames, following = workers * options.frames, Following()
            with tempfile.TemporaryDirectory() as folder:
                out, began = Path(folder, "play.piglet"), time.monotonic()
                piglet.play(rom, frames=frames, out=out, workers=workers, listeners=[following])
                speeds.append(frames / (time.monotonic() - began))
                reached = score(game, rom, piglet.open_session(out))
            print(
                f"{game.slug}, {workers} working: {speeds[-1]:,.0f} frames a second, best run "
                f"{reached:,}, {following.frames / options.frames:.1%} of the first's following",
                flush=True,
            )
        gains.append(speeds[1] / speeds[0])
    print(f"gain {geometric_mean(gains):.2f}, from {min(gains):.2f} to {max(gains):.2f}")


if __name__ == "__main__":
    main()
