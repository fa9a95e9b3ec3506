"""Reads exact facts from a game that was made with GB Studio 3 or 4.

That engine keeps a table in ROM of the variables that a saved game holds: `save_points`, in its
`load_save.c`. Plug-ins can change the engine, so each fact is checked against the running game.
"""

import re
import struct
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from piglet.game.engine_checks import MOSTLY, checked_player, exact
from piglet.game.facts import Fact, Facts
from piglet.game.lab import Lab
from piglet.game.numbers import Binary
from piglet.game.trials import Trial
from piglet.gameboy import Machine, addresses
from piglet.gameboy.buttons import NONE

# The table's first row is the scripts' memory, of over 1,000 bytes, and its second their threads.
# Two pointers follow. From version 4.3 a row has a fifth byte.
_FIRST_ROWS = [
    (
        re.compile(
            rb"(?s)(?=[\xc0-\xdf].[\x04-\x1f]%b.[\xc0-\xdf]..%b(.[\xc0-\xdf]\x02\x00%b){2})"
            % ((tag,) * 3)
        ),
        size,
    )
    for tag, size in ((b"", 4), (b".", 5))
]
# A script changes the scene by raising exception 2, with a far pointer of 3 bytes.
_SCENE_CHANGE = re.compile(rb"(?s)\x27\x03\x02(?=(...))")
_FEWEST_ROWS, _MOST_ROWS = 11, 64
_SCENE_SIZE, _LEAST_ACTORS_SIZE = 3, 1000
_NEWER_ACTORS_SIZE = 1176  # That engine has 32 units to a pixel, and the others 16.
_SCRIPT_VARIABLES_SIZE = 2 * 768
_BANK = addresses.BANKED_ROM.start
_LEAST_WIDTH, _LEAST_HEIGHT = 20, 18  # Of a scene, in tiles.


class Variables(NamedTuple):
    """The addresses of the engine's own variables."""

    lock: int  # A byte that is not 0 while a cutscene or a dialogue has the controls.
    scene: int  # The bank and then the address of the scene's record in ROM.
    player: int  # The first actor. Its x is the word at 1, and its y the word at 3.
    units: int  # To a pixel, as far as the table tells.
    script: range  # The game's own variables, which begin the scripts' memory.
    threads: range  # Their records.
    first_thread: int  # A pointer to the head of the list of those that run.
    present_thread: int | None  # A pointer to the one that has the turn. Version 3.0.0 saves none.


@lru_cache(maxsize=2)
def find_variables(data: bytes) -> Variables | None:
    for pattern, size in _FIRST_ROWS:
        for match in pattern.finditer(data, 1):
            rows = []
            for at in range(match.start() - 1, len(data) - 4, size)[:_MOST_ROWS]:
                address, length = struct.unpack_from("<HH", data, at)
                if not 0xC000 <= address < address + length <= 0xE000:
                    break
                rows.append((address, length))
            first = {length: address for address, length in reversed(rows)}
            actors = [row for row in rows[2:] if row[1] > _LEAST_ACTORS_SIZE]
            if len(rows) >= _FEWEST_ROWS and actors and first.keys() >= {1, _SCENE_SIZE}:
                units = 32 if actors[0][1] == _NEWER_ACTORS_SIZE else 16
                script = range(rows[0][0], rows[0][0] + min(rows[0][1], _SCRIPT_VARIABLES_SIZE))
                present = rows[5][0] if rows[4][1] == rows[5][1] == 2 else None
                threads = range(rows[1][0], sum(rows[1])), rows[2][0], present
                scene = first[_SCENE_SIZE]
                return Variables(first[1], scene, actors[0][0], units, script, *threads)
    return None


def script_variables(machine: Machine) -> range | None:
    """Where the game's own variables lie in `Machine.ram`. None if it is another engine."""
    if (variables := find_variables(machine.rom.data)) is None:
        return None
    shift = len(machine.ram_layout[0][1]) - addresses.WORK_RAM.start  # High RAM comes first.
    return range(variables.script.start + shift, variables.script.stop + shift)


def listed_scenes(data: bytes) -> set[int]:
    """The `scene` of each that a script leads to. The engine keeps no list of them."""
    pointers = _SCENE_CHANGE.findall(data) if find_variables(data) else []
    scenes = (int.from_bytes(pointer, "little") for pointer in pointers)
    return {scene for scene in scenes if is_scene(data, scene)}


def scene_fact(data: bytes) -> Fact | None:
    """It has not been checked against the running game. None if it is another engine."""
    variables = find_variables(data)
    return exact(f"word(${variables.scene:04X}, 3)") if variables else None


def read_engine(lab: Lab, trials: Sequence[Trial]) -> Facts | None:
    """Those of the engine's facts that hold in the trials. None if it is another engine."""
    data = lab.machine.rom.data
    if (variables := find_variables(data)) is None:
        return None
    facts, scene, player = Facts(), lab.column(variables.scene), lab.column(variables.player)
    for units in dict.fromkeys((variables.units, 16, 32)):
        # With 16 units no scene fills the word, so a great value is a step off its left or top.
        x, y = (
            Binary((at, at + 1), Fraction(1, units), units == 16) for at in (player + 1, player + 3)
        )
        if found := checked_player(lab, trials, x, y, [variables.lock]):
            facts = found
            break
    pointers = (bytes(trial.ends[NONE].ram[scene : scene + _SCENE_SIZE]) for trial in trials)
    scenes = [int.from_bytes(pointer, "little") for pointer in pointers]
    if trials and sum(is_scene(data, each) for each in scenes) >= MOSTLY * len(trials):
        facts = replace(facts, scene=scene_fact(data))
    return replace(facts, engine="GB Studio 3 or 4")


def far_offset(pointer: int) -> int:
    """The offset in the ROM that a far pointer leads to. Its lowest byte is the bank."""
    address, bank = divmod(pointer, 256)
    return address if address < _BANK else (bank - 1) * _BANK + address


def far_pointer(offset: int) -> int:
    bank, within = divmod(offset, _BANK)
    return (within + _BANK * bool(bank)) << 8 | bank & 255


def is_scene(data: bytes, scene: int) -> bool:
    """Whether this far pointer leads to a scene's record."""
    record = data[far_offset(scene) : far_offset(scene) + 2] if scene >> 8 < 2 * _BANK else b""
    return len(record) == 2 and record[0] >= _LEAST_WIDTH and record[1] >= _LEAST_HEIGHT
