"""Times `piglet.inspect`, and counts the experiments in a play of ten game-hours.

    python tools/benchmarks/model_costs.py DATABASE [--inspect 8] [--play 2]

It takes the first validation games, labelled ones and GB Studio's in turn, and shows only totals.
"""

import argparse
import tempfile
import time
from itertools import chain, islice
from pathlib import Path
from statistics import median

from model_truths import labelled_games, studio_games

import piglet

_PLAY_FRAMES = 2_160_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--inspect", type=int, default=8, help="so many games")
    parser.add_argument("--play", type=int, default=2, help="so many games")
    options = parser.parse_args()
    kinds = (each(options.database, "validation") for each in (labelled_games, studio_games))
    games = list(islice(chain(*zip(*kinds, strict=False)), max(options.inspect, options.play)))
    with tempfile.TemporaryDirectory() as folder:
        seconds = []
        for game in games[: options.inspect]:
            began = time.process_time()
            piglet.inspect(game.rom, picture=Path(folder, "evidence.png"))
            seconds.append(time.process_time() - began)
        if seconds:
            spread = f"median {median(seconds):.1f} s, most {max(seconds):.1f} s"
            print(f"inspect, {len(seconds)} games: {spread} of processor time", flush=True)
        for number, game in enumerate(games[: options.play]):
            summary = piglet.play(
                game.rom, frames=_PLAY_FRAMES, out=Path(folder, f"{number}.piglet")
            )
            share = summary.experiment_frames / summary.frames
            print(
                f"play of {summary.frames:,} frames: {share:.1%} more for experiments", flush=True
            )


if __name__ == "__main__":
    main()
