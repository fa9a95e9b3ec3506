"""Writes the games file of a `studio` set.

python tools/benchmarks/studio_games.py DATABASE {tuning,validation} FILE

It takes the first GB Studio 3 and 4 games, in the order of their slugs' hashes, that list enough
scenes for a share of them to mean something. DATABASE must have a work tree.
"""

import argparse
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from model_truths import studio_games

from piglet.game.studio import find_variables, listed_scenes
from piglet.gameboy import Rom, power_on

_GAMES, _FEWEST_SCENES = 12, 8
_START_FRAMES = 600


def first_scene(rom: Rom, address: int) -> int | None:
    """No script needs to lead to it, so the ROM may not list it."""
    last = None
    with power_on(rom) as machine:
        for _ in range(_START_FRAMES):
            machine.tick(0)
            pointer = machine.memory[address : address + 3].tobytes()
            if pointer == last and pointer[0] and 0x40 <= pointer[2] < 0x80:
                return int.from_bytes(pointer, "little")
            last = pointer
    return None


def entries(database: Path, split: str) -> Iterator[dict[str, object]]:
    for game in studio_games(database, split):
        variables = find_variables(game.rom.data)
        assert variables is not None
        at = variables.scene
        first = first_scene(game.rom, at)
        scenes = {first, *listed_scenes(game.rom.data)}
        if first and len(scenes) >= _FEWEST_SCENES:
            yield {
                "slug": game.slug,
                "file": str(game.rom.path),
                "sha256": game.rom.sha256,
                "kind": "distinct",
                "terms": [[at + 1, 1], [at + 2, 256], [at, 65536]],
                "guard": [[at, 1, 255], [at + 2, 64, 127]],
                "unit": 1,
                "group": "level",
                "scenes": len(scenes),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("split", choices=("tuning", "validation"))
    parser.add_argument("file", type=Path)
    args = parser.parse_args()
    lines = map(json.dumps, islice(entries(args.database, args.split), _GAMES))
    args.file.write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")


if __name__ == "__main__":
    main()
