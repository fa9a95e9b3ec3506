"""Tiny cartridges, assembled by hand. Each runs its body once a frame."""

from pathlib import Path

from piglet.gameboy.rom import rom_from_bytes

BOOT_FRAMES = 70  # PyBoy's boot ROM is over by then.
COUNTER, BUTTONS, TOTAL = 0xC000, 0xC001, 0xC002
MBC1_BATTERY, MBC3_CLOCK, MBC5_BATTERY = 0x03, 0x10, 0x1B

_SET_UP = """
    F3 31 FE DF             ; di; ld sp, $DFFE
    21 00 C0 AF 22 CB 44 28 FA  ; clear $C000-$C0FF
    3E 91 E0 40             ; screen on
    3E 80 E0 26 3E FF E0 24 E0 25  ; sound on
    3E 01 E0 FF             ; wake on vertical blank
"""
_EACH_FRAME = """
    AF E0 0F 76 00          ; wait for the next frame
    21 00 C0 34             ; COUNTER += 1
    3E 20 E0 00 F0 00 2F E6 0F 47     ; b = right, left, up, down
    3E 10 E0 00 F0 00 2F E6 0F CB 37  ; and A, B, Select, Start above them
    B0 47 EA 01 C0          ; BUTTONS = b
"""
# The buttons feed RAM, the picture and a tone.
RESPONSIVE = """
    FA 02 C0 07 80 EA 02 C0  ; TOTAL = rotated TOTAL + b
    E0 43 EA 00 80          ; scroll by it, and draw it
    E0 13 3E F3 E0 12 3E 80 E0 11 3E 86 E0 14  ; play it
"""
BANKED_RAM = """
    3E 0A EA 00 00 3E 01 EA 00 60     ; enable RAM, and its banks
    FA 00 C0 E6 03 EA 00 40           ; bank = COUNTER & 3
    FA 00 A0 80 EA 00 A0 EA 03 C0     ; add b to its first byte, and show that at $C003
    FA 00 C0 E6 01 3C EA 00 20        ; switch the ROM bank too
"""
CLOCK = """
    3E 0A EA 00 00 3E 08 EA 00 40     ; select the seconds
    78 E6 01 EA 00 60                 ; Right closes the latch
    FA 00 A0 EA 04 C0                 ; show them at $C004
"""
CRASH_ON_START_AND_UP = "78 FE 84 20 01 {opcode:02X}"
IDLE = ""


def machine_code(source):
    return bytes.fromhex(" ".join(line.partition(";")[0] for line in source.splitlines()))


def cartridge(body=RESPONSIVE, *, title=b"TEST", colour=False, mapper=0, ram=0, banks=2):
    set_up = machine_code(_SET_UP)
    loop = (0x150 + len(set_up)).to_bytes(2, "little")
    code = set_up + machine_code(_EACH_FRAME) + machine_code(body) + b"\xc3" + loop
    data = bytearray(b"".join(bytes([bank]) * 0x4000 for bank in range(banks)))
    data[0x100:0x104] = b"\x00\xc3\x50\x01"
    data[0x134 : 0x134 + len(title)] = title
    data[0x143] = 0x80 if colour else data[0x143]
    data[0x147:0x14A] = mapper, banks.bit_length() - 2, ram
    data[0x14D] = -sum(byte + 1 for byte in data[0x134:0x14D]) & 0xFF
    data[0x150 : 0x150 + len(code)] = code
    return bytes(data)


def crasher(opcode=0xFC):
    return cartridge(RESPONSIVE + CRASH_ON_START_AND_UP.format(opcode=opcode))


def as_rom(data):
    return rom_from_bytes(data, "test.gb")


def written(data=None, name="test.gb"):
    Path(name).write_bytes(cartridge() if data is None else data)
    return Path(name).absolute()


KINDS = {
    "dmg": cartridge(),
    "cgb": cartridge(colour=True),
    "mbc1": cartridge(RESPONSIVE + BANKED_RAM, mapper=MBC1_BATTERY, ram=3, banks=4),
    "mbc5": cartridge(RESPONSIVE + BANKED_RAM, mapper=MBC5_BATTERY, ram=3, banks=4, colour=True),
    "clock": cartridge(RESPONSIVE + CLOCK, mapper=MBC3_CLOCK, ram=3, banks=4),
}
