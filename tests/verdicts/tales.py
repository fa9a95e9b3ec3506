"""The game in tale.c, and its truths."""

from pathlib import Path

from cartridges import written
from programs_in_c import built, studio_table

import piglet
from piglet.gameboy import load_rom, power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, START, UP

GATE_ROOM, ENDING, GAME_OVER = 3, 7, 8
PASSWORD = b"".join(
    bytes(4) + bytes([button]) * 4 for button in (UP, UP, DOWN, DOWN, RIGHT, LEFT, RIGHT, LEFT)
)
OPENING = bytes(160) + bytes([START]) * 4 + bytes(80)

# What a script that leads to each scene but the title would hold.
_DOORS = b"".join(bytes([0x27, 3, 2, 1, 0x10 + 2 * room, 0x30]) for room in range(1, 9))


def tale(*, gate=False, starts_again=False):
    source, table = Path(__file__).with_name("tale.c"), studio_table() + _DOORS
    return load_rom(written(built(source, b"TALE", rules=(gate, starts_again), table=table).data))


def best_run(path):
    session = piglet.open_session(path)
    return session.timeline.inputs(session.best)


def room_after(rom, run):
    with power_on(rom) as machine:
        machine.run(run)
        return int(machine.memory[0xC001])
