"""Fills in `random` for games in a games file: the median score of three seeds of random buttons.

python tools/benchmarks/yardstick.py DATABASE FILE [SLUG...]

With no slugs it takes the games that have no `random`.
"""

import argparse
import json
import statistics
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import random_buttons

from piglet.bench.games import Game, read_games
from piglet.gameboy import Crash, Rom, power_on

FRAMES = 432_000
SEEDS = (0, 1, 2)


def random_score(game: Game, rom: Rom, seed: int) -> int:
    seen, last = set(), None
    with power_on(rom) as machine, suppress(Crash):
        for buttons in random_buttons(FRAMES, seed):
            machine.tick(buttons)
            value = game.value(machine.memory.data)
            if value is not None and value == last:
                seen.add(value)
            last = value
    return len(seen) if game.distinct else max(seen, default=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("slugs", nargs="*")
    args = parser.parse_args()
    entries = json.loads(args.file.read_bytes())
    for entry in entries:
        if entry["slug"] in args.slugs or entry.get("random") is None:
            with TemporaryDirectory() as folder:
                one = Path(folder, "game.json")
                one.write_text(json.dumps([entry]))
                (game,) = read_games(one)
            scores = [random_score(game, game.load_rom(args.database), seed) for seed in SEEDS]
            entry["random"] = statistics.median(scores)
            print(game.slug, *scores, flush=True)
            args.file.write_text("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n", "utf-8")


if __name__ == "__main__":
    main()
