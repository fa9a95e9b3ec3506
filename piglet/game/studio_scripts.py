"""The scripts of a GB Studio 3 or 4 game: their dialogue, the one that runs, and running another.

A thread is a `SCRIPT_CTX`, in the engine's `vm.h`.
"""

import re
import struct

from piglet.game.studio import Variables, far_offset, far_pointer
from piglet.game.text import Line, script_of
from piglet.gameboy import Machine
from piglet.gameboy.trace import DATA_MARK_BYTES

# `VM_LOAD_TEXT` has the number of variables in its text, then their indices, and then the text.
_TEXT = re.compile(
    rb"(?s)\x40(?:%b)([^\0]{7,2000})\0"
    % b"|".join(rb"\x%02x.{%d}" % (count, 2 * count) for count in range(9))
)
# The program counter and its bank, the next thread, an update function, the stack and its base.
_THREAD = struct.Struct("<HBH3xHH8x")
_LOCALS_BYTES = 64  # A door's code uses the locals of its script, which lie below the stack's top.


def dialogue(data: bytes) -> list[Line]:
    """The lines that scripts show. The engine has words of its own, as on its crash screen."""
    blocks = {
        block
        for text in _TEXT.finditer(data)
        for block in range(text.start(1) // DATA_MARK_BYTES, text.end(1) // DATA_MARK_BYTES + 1)
    }
    return [line for line in script_of(data).lines if line.blocks[0] in blocks]


def present_scene(machine: Machine, engine: Variables) -> int:
    return _number(machine, engine.scene, 3)


def player_place(machine: Machine, engine: Variables) -> tuple[int, int]:
    """In pixels, if the engine's table tells her units rightly."""
    x, y = (_number(machine, engine.player + field, 2) // engine.units for field in (1, 3))
    return x, y


def running_script(machine: Machine, engine: Variables) -> int | None:
    """An offset in the ROM within the instruction that a thread ran last, if one has the turn."""
    thread = _number(machine, engine.present_thread or engine.first_thread, 2)
    if thread not in engine.threads[:: _THREAD.size]:
        return None
    counter, bank, following, _, _ = _THREAD.unpack_from(machine.view(), thread)
    if following and not engine.present_thread:  # Then there is no telling which of them it is.
        return None
    offset = far_offset(counter << 8 | bank) - 1
    return offset if 0 <= offset < len(machine.rom.data) else None


def run_script(machine: Machine, engine: Variables, offset: int) -> None:
    """Changes the machine, so that its only thread runs the bytecode at this offset in the ROM."""
    thread = engine.threads.start
    *_, base = _THREAD.unpack_from(machine.view(), thread)
    counter, bank = divmod(far_pointer(offset), 256)
    changes = {
        thread: _THREAD.pack(counter, bank, 0, (base + _LOCALS_BYTES) & 0xFFFF, base),
        engine.first_thread: thread.to_bytes(2, "little"),
        engine.lock: b"\0",  # While it is held, the engine stays with the thread that it had.
    }
    for address, values in changes.items():
        for at, value in enumerate(values, address):
            machine.poke(at, value)


def _number(machine: Machine, address: int, size: int) -> int:
    return int.from_bytes(machine.view()[address : address + size], "little")
