"""The ROMs of a git clone, and buttons to play them with."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from piglet import PigletError
from piglet.gameboy import Rom, load_rom
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP, A, B

_SUFFIXES = (".gb", ".gbc", ".cgb")
_STRAIGHT = (UP, DOWN, LEFT, RIGHT)
_PADS = (0, *_STRAIGHT, *_STRAIGHT, UP | LEFT, UP | RIGHT, DOWN | LEFT, DOWN | RIGHT)
_ODDS = ((START, 0.03), (SELECT, 0.01), (B, 0.25), (A, 0.35))


def roms_of(clone: Path, only: str = "") -> Iterator[Rom]:
    """Those that Piglet refuses are printed and passed over."""

    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout

    for name in git("ls-tree", "-r", "-z", "--name-only", "HEAD").decode().split("\0"):
        if name.lower().endswith(_SUFFIXES) and only in name:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(git("cat-file", "blob", f"HEAD:{name}"))
                try:
                    rom = load_rom(path)
                except PigletError as error:
                    print(f"refused: {str(error).replace(folder, '')}", flush=True)
                else:
                    yield rom


def random_buttons(frames: int, seed: int = 0) -> bytes:
    """The benchmark's yardstick: combinations held for 8 frames, pauses, and now and then Start."""
    rng, inputs = Random(seed), bytearray()
    while len(inputs) < frames:
        held = rng.choice(_PADS) + sum(button for button, odds in _ODDS if rng.random() < odds)
        inputs += bytes([0 if rng.random() < 0.15 else held]) * 8
    return bytes(inputs[:frames])
