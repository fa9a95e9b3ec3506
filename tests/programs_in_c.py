"""Builds the test games that are written in C."""

import shutil
import struct
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from cartridges import as_rom, cartridge

_CODE, _RULES, _ROOM_RECORDS, _TABLE = 0x150, 0x3000, 0x3010, 0x3100


@cache
def _compiled(source):
    if shutil.which("sdcc") is None:
        pytest.skip("sdcc is not installed")
    with TemporaryDirectory() as folder:
        options = ["-msm83", "--no-std-crt0", "--code-loc", hex(_CODE)]
        options += ["--max-allocs-per-node", "50"]  # It compiles sooner, to slower code.
        subprocess.run(["sdcc", *options, source, "-o", "game.ihx"], cwd=folder, check=True)
        subprocess.run(["makebin", "game.ihx", "game.bin"], cwd=folder, check=True)
        return Path(folder, "game.bin").read_bytes()[_CODE:_RULES]


def built(source, title, *, rules=(), table=b""):
    """A game of up to 16 rooms. It reads its `rules` from the ROM, but never its `table`."""
    data = bytearray(cartridge(title=title))
    data[_CODE:_RULES] = _compiled(source)
    data[_RULES : _RULES + len(rules)] = rules
    data[_ROOM_RECORDS : _ROOM_RECORDS + 32] = (20, 18) * 16
    data[_TABLE : _TABLE + len(table)] = table
    return as_rom(bytes(data))


def studio_table(*, lock=0xC0A0, scene=0xC0B0, actors=0xC100, row_end=b""):
    """GB Studio's list of what a saved game holds. The defaults are our games' own variables."""
    rows = [(0xD000, 3584), (0xCE00, 304), (0xCF40, 2), (0xCF42, 2), (lock, 1), (scene, 3)]
    rows += [(actors, 1092), *((0xCF50 + 2 * number, 2) for number in range(6)), (0, 0)]
    return b"".join(struct.pack("<HH", *row) + row_end for row in rows)
