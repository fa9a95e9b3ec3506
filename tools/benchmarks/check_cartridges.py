"""Tiny cartridges with a fault planted behind a gate.

They are written as bytes, with `Name:` for a label, `@Name` for its address and `~Name` for the
distance of a relative jump.
"""

from pathlib import Path

from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP, A, B

_ORIGIN = 0x150
_VARIABLES = {"wFrames": 0xC000, "wHeld": 0xC001, "wProgress": 0xC002, "wLocked": 0xC004}

_MAIN = """
Start:  F3 31 FE DF             ; di; ld sp, $DFFE
        3E 91 E0 40             ; screen on
        3E 01 E0 FF FB          ; enable the vertical blank
Frame:  76 00                   ; wait for it
        21 00 C0 34             ; wFrames += 1
        3E 20 E0 00 F0 00 2F E6 0F 47     ; b = right, left, up, down
        3E 10 E0 00 F0 00 2F E6 0F CB 37  ; and A, B, Select, Start above them
        B0 47 21 01 C0 7E 70    ; wHeld = b
        2F A0 4F                ; c = the buttons that have just gone down
        FA 04 C0 B7 20 ~Frame   ; wLocked switches the game off
        21 02 C0 7E E0 43       ; hl = wProgress, shown by scrolling
"""
_PAD_BITS = {RIGHT: 1, LEFT: 2, UP: 4, DOWN: 8, A: 0x10, B: 0x20, SELECT: 0x40, START: 0x80}
CODE = (UP, DOWN, B, LEFT, A, RIGHT, SELECT, DOWN, START, LEFT)


def code_gate(code: tuple[int, ...] = CODE) -> str:
    """Single buttons in order. Any other press, or two buttons at once, resets it."""
    return f"""
        79 B7 28 ~Frame         ; wait for a press
        7E 11 @Code 83 5F 30 01 14 1A  ; a = Code[wProgress]
        B8 28 ~Right
        36 00 18 ~Frame         ; wrong: start again
Code:   {bytes(_PAD_BITS[button] for button in code).hex(" ")}
Right:  34 7E FE {len(code):02X} 20 ~Frame
        36 00
    """


# Right walks and A jumps, over eight pits. A fall goes back to the start.
LEVEL_GATE = """
        11 03 C0 1A B7 28 ~Ground  ; de = frames left in the air
        3D 12 18 ~Walk
Ground: CB 61 28 ~Walk 3E 0E 12 ; jump
Walk:   CB 40 28 01 34          ; wProgress += 1
        1A B7 20 ~Safe
        7E E6 1F D6 18 FE 06 30 ~Safe  ; the pits lie at 24 to 29 of every 32
        36 00
Safe:   7E 3C 20 ~Frame
        36 00
"""
# Each gate, with the fewest presses that open it.
GATES = {"code": (code_gate(), len(CODE)), "level": (LEVEL_GATE, 9)}

FAULTS = {
    "illegal-opcode": "Fault: FC",
    "ff-loop": "C3 @Fault  Fault: FF",
    "deadlock": "AF E0 FF  Fault: 76 00",
    "stack-overflow": "Fault: CD @Fault",
    "soft-lock": "3E 01 EA 04 C0 C3 @Frame",
    "blank-screen": "AF E0 47 C3 @Frame",  # The game goes on, with every colour white.
}


def assemble(source: str, title: bytes = b"PLANTED") -> tuple[bytes, dict[str, int]]:
    """The ROM and its labels."""
    words = " ".join(line.partition(";")[0] for line in source.splitlines()).split()
    labels, address = {}, _ORIGIN
    for word in words:
        if word.endswith(":"):
            labels[word[:-1]] = address
        else:
            address += 2 if word.startswith("@") else 1
    code = bytearray()
    for word in words:
        if word.startswith("@"):
            code += labels[word[1:]].to_bytes(2, "little")
        elif word.startswith("~"):
            code += (labels[word[1:]] - _ORIGIN - len(code) - 1).to_bytes(1, signed=True)
        elif not word.endswith(":"):
            code += bytes.fromhex(word)
    rom = bytearray(b"\xff" * 0x8000)
    rom[0x40] = 0xD9  # reti
    rom[0x100:_ORIGIN] = b"\x00\xc3\x50\x01".ljust(_ORIGIN - 0x100, b"\0")
    rom[0x134 : 0x134 + len(title)] = title
    rom[0x14D] = -sum(byte + 1 for byte in rom[0x134:0x14D]) & 0xFF
    rom[_ORIGIN : _ORIGIN + len(code)] = code
    return bytes(rom), labels


def write(path: Path, source: str, title: bytes = b"PLANTED") -> Path:
    """Writes the ROM, and its symbols beside it."""
    rom, labels = assemble(source, title)
    path.write_bytes(rom)
    symbols = (f"00:{address:04X} {name}\n" for name, address in (labels | _VARIABLES).items())
    path.with_suffix(".sym").write_text("".join(symbols))
    return path


def game(gate: str, behind: str) -> str:
    return "\n".join((_MAIN, gate, behind))
