"""The machine as a Best Effort Save State (BESS 1.1), which SameBoy opens."""

import struct
import time
from importlib.metadata import version

from piglet.gameboy import emulator, state_format
from piglet.gameboy.machine import Machine
from piglet.gameboy.rom import Rom
from piglet.gameboy.state import Reading, split_footer, walk

_HALT = 0x76
_PORTS = range(0xFF00, 0xFF80)
_KEY0, _KEY1, _BOOTED, _WORK_BANK = 0x4C, 0x4D, 0x50, 0x70
_COLOUR_MODE, _PLAIN_MODE = 0x80, 0x04
_VIDEO_BANK, _SPRITES, _PALETTES = 0x2000, 0xA0, 0x40
_MBC3 = range(0x0F, 0x14)
# PyBoy keeps no palettes for a plain game on a colour console, but always shows the background and
# the sprites in these colours.
_PLAIN_PALETTES = [
    struct.pack("<4H", 0x7FFF, 0x1BEF, 0x6180, 0) * 8,
    struct.pack("<4H", 0x7FFF, 0x421F, 0x1CF2, 0) * 8,
]


def encode_bess(machine: Machine) -> bytes:
    """The format has no place for buttons, nor for how far the screen or a note has got."""
    rom, whole = machine.rom, machine.state_file()
    state, footer = split_footer(whole)
    reading = walk(state, lambda seen: state_format.whole(seen, rom), check=False)
    fields = _Fields(state, reading)
    buffers, places = b"", b""
    for buffer in _buffers(fields, rom):
        places += struct.pack("<II", len(buffer), len(buffers))
        buffers += buffer
    blocks = {
        b"NAME": f"Piglet {version('piglet-gb')}".encode("ascii"),
        b"INFO": rom.data[0x134:0x144] + rom.data[0x14E:0x150],
        b"CORE": _core(machine, whole, fields) + places,
        b"MBC ": _mapper(fields, rom, bool(footer and footer.high_bank)),
        b"RTC ": machine.clock().encode(int(time.time())) if rom.has_clock else b"",
    }
    packed = (name + struct.pack("<I", len(body)) + body for name, body in blocks.items() if body)
    return buffers + b"".join(packed) + struct.pack("<4sII4s", b"END ", 0, len(buffers), b"BESS")


class _Fields:
    def __init__(self, state: bytes, reading: Reading) -> None:
        self._state, self._reading = state, reading

    def __getitem__(self, name: str) -> int:
        return int(self._reading.values[name])

    def data(self, name: str, length: int) -> bytes:
        start = self._reading.offsets[name]
        return self._state[start : start + length]


def _core(machine: Machine, state: bytes, fields: _Fields) -> bytes:
    af, bc, de, hl, sp, pc = machine.registers()
    # Reading a register can change the game, so a second emulator is asked.
    copy = emulator.start_emulator(machine.rom, machine.model == "cgb")
    try:
        emulator.load_state(copy, machine.rom, state)
        ports = bytearray(copy.memory[address] for address in _PORTS)
        halted = bool(fields["halted"]) and copy.memory[pc] == _HALT  # PyBoy leaves PC on it.
    finally:
        copy.stop(save=False)
    ports[_BOOTED] = not fields["boot ROM"]
    ports[_KEY0] = _COLOUR_MODE if fields["colour screen"] else _PLAIN_MODE
    _, speed, doubled = fields.data("speed registers", 3)
    ports[_KEY1] = doubled << 7 | speed & 1
    ports[_WORK_BANK] = fields["work RAM bank"]
    enabled = fields.data("interrupt registers", 2)[1]
    interrupts_on = any(fields.data("interrupt switches", 2))  # Or about to be.
    # SameBoy switches to the model of a state only if that names a revision.
    model = b"CCE " if fields["colour"] else b"GDB "
    registers = (pc + halted) & 0xFFFF, af, bc, de, hl, sp
    return (
        struct.pack("<2H4s6H3Bx", 1, 1, model, *registers, interrupts_on, enabled, halted) + ports
    )


def _buffers(fields: _Fields, rom: Rom) -> list[bytes]:
    video = fields.data("video RAM and sprites", _VIDEO_BANK + _SPRITES)
    second, palettes = b"", _PLAIN_PALETTES if fields["colour"] else [b"", b""]
    if fields["colour screen"]:
        second = fields.data("second video RAM", _VIDEO_BANK)
        layers = ("background", "sprite")
        palettes = [fields.data(f"{layer} palettes", 1 + _PALETTES)[1:] for layer in layers]
    return [
        fields.data("work RAM", 0x8000 if fields["colour"] else 0x2000),
        video[:_VIDEO_BANK] + second,
        fields.data("cartridge RAM", rom.ram_size if rom.has_ram else 0),
        video[_VIDEO_BANK:],
        fields.data("high RAM", 0x7F),
        *palettes,
    ]


def _mapper(fields: _Fields, rom: Rom, high_bank: bool) -> bytes:
    """The writes that put a mapper as it is."""
    kind, bank, ram_bank = rom.data[state_format.MAPPER], fields["ROM bank"], "cartridge RAM bank"
    ram_on, mode = fields.data("mapper switches", 2)
    if rom.is_mbc1:
        low, high = fields["MBC1 low bank bits"], fields["MBC1 high bank bits"]
        writes = {0x2000: low, 0x4000: high, 0x6000: mode}
    elif rom.is_mbc2:
        writes = {0x2100: bank}
    elif kind in _MBC3:
        writes = {0x2000: bank, 0x4000: fields[ram_bank]}
    elif kind in state_format.MBC5:
        writes = {0x2000: bank, 0x3000: high_bank, 0x4000: fields[ram_bank]}
    else:
        return b""
    writes = {0x0000: 0x0A if ram_on else 0} | writes
    return b"".join(struct.pack("<HB", *write) for write in writes.items())
