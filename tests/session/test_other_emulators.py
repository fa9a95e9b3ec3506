"""Exports for other emulators, read back by the letter of their formats."""

import struct
import zipfile
from pathlib import Path

import pytest

from piglet.gameboy import load_rom, power_on
from piglet.gameboy.machine import Start
from piglet.session.beginning import read_beginning
from piglet.session.reader import open_session

# Maps ROM bank 3 and RAM bank 1, leaves a mark in each kind of memory, and sleeps.
CODE = """31 F0 DF 3E 0A EA 00 00 3E 03 EA 00 20 3E 01 EA 00 40 3E 5A
    EA 01 A0 EA 02 C0 EA 03 80 E0 84 E0 43 3E 01 E0 FF FB 76 18 FD"""


@pytest.fixture
def played(piglet_command):
    def play(*options):
        rom = bytearray(0x10000)
        code = bytes.fromhex(CODE)
        rom[0x40], rom[0x100:0x104], rom[0x150 : 0x150 + len(code)] = 0xD9, b"\0\xc3\x50\x01", code
        rom[0x134:0x138], rom[0x143], rom[0x147:0x14A] = b"TINY", 0x80, b"\x1b\x01\x03"
        rom[0x14D] = -sum(byte + 1 for byte in rom[0x134:0x14D]) & 0xFF
        Path("tiny.gb").write_bytes(rom)
        quick = "--agent", "random", "--frames", 90, "--out", "a.piglet"
        assert piglet_command("play", "tiny.gb", *quick, *options)[0] == 0
        return open_session(Path("a.piglet"))

    return play


@pytest.mark.parametrize(("model", "name", "work"), [("dmg", b"GDB ", 8), ("cgb", b"CCE ", 32)])
def test_a_bess_state_holds_the_machine(model, name, work, played, piglet_command):
    session = played("--model", model)
    assert piglet_command("export", "a.piglet", "a.bess")[0] == 0
    data, blocks = Path("a.bess").read_bytes(), {}
    at, magic = struct.unpack("<I4s", data[-8:])
    while b"END " not in blocks:
        kind, size = struct.unpack_from("<4sI", data, at)
        blocks[kind], at = data[at + 8 : at + 8 + size], at + 8 + size
    assert (magic, at) == (b"BESS", len(data) - 8)
    assert list(blocks) == [b"NAME", b"INFO", b"CORE", b"MBC ", b"END "]
    core = blocks[b"CORE"]
    with power_on(load_rom("tiny.gb"), Start(model)) as machine:
        machine.run(session.timeline.inputs(session.best))
        *pairs, pc = machine.registers()
    assert struct.unpack_from("<2H4s6H4B", core) == (1, 1, name, pc + 1, *pairs, 1, 1, 1, 0)
    assert (core[0x18 + 0x43], core[0x18 + 0x50]) == (0x5A, 1)
    buffers = [data[at : at + size] for size, at in struct.iter_unpack("<II", core[0x98:])]
    video, colours = (0x4000, 0x40) if model == "cgb" else (0x2000, 0)
    assert list(map(len, buffers)) == [work << 10, video, 0x8000, 0xA0, 0x7F, colours, colours]
    assert (buffers[0][2], buffers[1][3], buffers[2][0x2001], buffers[4][4]) == (0x5A,) * 4
    writes = list(struct.iter_unpack("<HB", blocks[b"MBC "]))
    assert writes == [(0, 0x0A), (0x2000, 3), (0x3000, 0), (0x4000, 1)]


def test_a_movie_gives_back_its_inputs_and_its_save(played, piglet_command, refusal):
    Path("a.sav").write_bytes(bytes(range(256)) * 128)
    session = played("--save", "a.sav")
    for _ in range(2):  # Though it is a zip archive, it is replaced as any export is.
        assert piglet_command("export", "a.piglet", "a.bk2")[0] == 0
    start, inputs = read_beginning(load_rom("tiny.gb"), None, Path("a.bk2"), None)
    assert inputs == session.timeline.inputs(session.best) != bytes(len(inputs))
    assert (start.save, start.notices) == (Path("a.sav").read_bytes(), ())
    with zipfile.ZipFile("a.bk2") as movie:
        assert b"Platform GBC" in movie.read("Header.txt")
    assert "power-on" in refusal("export", "a.piglet", "b.bk2", "--start", 5)
