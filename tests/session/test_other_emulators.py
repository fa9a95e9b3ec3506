"""Exports for other emulators, read back by the letter of their formats."""

import hashlib
import io
import json
import struct
import zipfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from cartridges import BOOT_FRAMES, KINDS, MBC3_CLOCK, as_rom, cartridge

from piglet.gameboy import load_rom, power_on
from piglet.gameboy.bess import encode_bess
from piglet.gameboy.machine import Start
from piglet.media.movie import encode_movie
from piglet.session.beginning import read_beginning
from piglet.session.reader import open_session

# Maps ROM bank 3 and RAM bank 1, leaves a mark in each kind of memory, and sleeps.
CODE = """31 F0 DF 3E 0A EA 00 00 3E 03 EA 00 20 3E 01 EA 00 40 3E 5A
    EA 01 A0 EA 02 C0 EA 03 80 E0 84 E0 43 3E 01 E0 FF FB 76 18 FD"""
DOUBLE_SPEED = "F0 4D 87 38 06 3E 01 E0 4D 10 00"  # Unless it is on already.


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


def read_bess(data):
    blocks = {}
    at, magic = struct.unpack("<I4s", data[-8:])
    while b"END " not in blocks:
        kind, size = struct.unpack_from("<4sI", data, at)
        blocks[kind], at = data[at + 8 : at + 8 + size], at + 8 + size
    assert (magic, at) == (b"BESS", len(data) - 8)
    places = struct.iter_unpack("<II", blocks[b"CORE"][0x98:])
    return blocks, [data[at : at + size] for size, at in places]


@pytest.mark.parametrize(("model", "name", "work"), [("dmg", b"GDB ", 8), ("cgb", b"CCE ", 32)])
def test_a_bess_state_holds_the_machine(model, name, work, played, piglet_command):
    session = played("--model", model)
    assert piglet_command("export", "a.piglet", "a.bess")[0] == 0
    blocks, buffers = read_bess(Path("a.bess").read_bytes())
    assert blocks[b"NAME"] == f"Piglet {version('piglet-gb')}".encode()
    assert list(blocks) == [b"NAME", b"INFO", b"CORE", b"MBC ", b"END "]
    core = blocks[b"CORE"]
    with power_on(load_rom("tiny.gb"), Start(model)) as machine:
        machine.run(session.timeline.inputs(session.best))
        *pairs, pc = machine.registers()
    assert struct.unpack_from("<2H4s6H4B", core) == (1, 1, name, pc + 1, *pairs, 1, 1, 1, 0)
    assert (core[0x18 + 0x43], core[0x18 + 0x50]) == (0x5A, 1)
    video, colours = (0x4000, 0x40) if model == "cgb" else (0x2000, 0)
    assert list(map(len, buffers)) == [work << 10, video, 0x8000, 0xA0, 0x7F, colours, colours]
    assert (buffers[0][2], buffers[1][3], buffers[2][0x2001], buffers[4][4]) == (0x5A,) * 4
    writes = list(struct.iter_unpack("<HB", blocks[b"MBC "]))
    assert writes == [(0, 0x0A), (0x2000, 3), (0x3000, 0), (0x4000, 1)]


@pytest.mark.parametrize(
    ("colour", "body", "key0", "key1"),
    [(False, "", 0x04, 0), (True, "", 0x80, 0), (True, DOUBLE_SPEED, 0x80, 0x80)],
    ids=["plain", "colour", "double speed"],
)
def test_a_bess_state_has_the_colour_console_s_mode_and_speed(colour, body, key0, key1):
    with power_on(as_rom(cartridge(body, colour=colour)), Start("cgb")) as machine:
        machine.run(bytes(BOOT_FRAMES + 5))
        ports = read_bess(encode_bess(machine))[0][b"CORE"][0x18:]
    assert (ports[0x4C], ports[0x4D]) == (key0, key1)


def test_a_bess_state_has_each_register_of_an_mbc1():
    body = "3E 03 EA 00 20 3E 02 EA 00 40 3E 01 EA 00 60"
    with power_on(as_rom(cartridge(body, mapper=3, ram=3, banks=4))) as machine:
        machine.run(bytes(BOOT_FRAMES))
        writes = struct.iter_unpack("<HB", read_bess(encode_bess(machine))[0][b"MBC "])
    assert list(writes) == [(0, 0), (0x2000, 3), (0x4000, 2), (0x6000, 1)]


@pytest.mark.parametrize("shade", range(4))
def test_a_bess_state_of_a_plain_game_in_colour_has_the_colours_that_were_shown(shade):
    # Sprite 0 is a solid tile in the corner, and both palettes give one shade to every pixel.
    body = f"""3E {shade * 0x55:02X} E0 47 E0 48 3E 93 E0 40 3E FF EA 00 80
        3E 10 EA 00 FE 3E 08 EA 01 FE AF EA 02 FE EA 03 FE"""
    with power_on(as_rom(cartridge(body)), Start("cgb")) as machine:
        machine.run(bytes(BOOT_FRAMES))
        machine.tick(0, render=True)
        shown = machine.picture()[[100, 0], [100, 0]] / 255 * 31
        palettes = read_bess(encode_bess(machine))[1][5:]
    colours = [struct.unpack_from("<4H", palette)[shade] for palette in palettes]
    stored = [[colour >> shift & 31 for shift in (0, 5, 10)] for colour in colours]
    assert np.round(shown).tolist() == stored


@pytest.mark.parametrize("fast", [True, False], ids=["compiled", "portable"])
def test_a_bess_state_has_the_running_clock_and_the_latched_one(fast):
    # Its latch closes a second after power-on, and never opens again.
    rom = as_rom(cartridge("FA 00 C0 3D 20 05 3E 01 EA 00 60", mapper=MBC3_CLOCK))
    with power_on(rom, fast=fast) as machine:
        machine.run(bytes(200))
        clock = struct.unpack("<10IQ", read_bess(encode_bess(machine))[0][b"RTC "])
    assert clock[:10] == (3, 0, 0, 0, 0, 1, 0, 0, 0, 0)


@pytest.mark.parametrize(("model", "mode"), [("dmg", 1), ("cgb", 2)])
def test_a_movie_names_what_bizhawk_checks(model, mode):
    file = bytearray(KINDS["cgb"])
    file[0x14D] ^= 1
    with zipfile.ZipFile(io.BytesIO(encode_movie(as_rom(bytes(file)), model, b"", None))) as movie:
        header = dict(line.split(" ", 1) for line in movie.read("Header.txt").decode().splitlines())
        (settings,) = map(json.loads, movie.read("SyncSettings.json").splitlines())
    assert (header["Platform"], header.get("IsCGBMode")) == ("GB", "1" if model == "cgb" else None)
    assert header["SHA1"] == hashlib.sha1(file).hexdigest().upper()
    assert settings["o"]["ConsoleMode"] == mode


@pytest.mark.parametrize(
    ("mapper", "ram", "given", "written"),
    [(6, 0, 512, 0x2000), (MBC3_CLOCK, 3, 0x8000 + 48, 0x8000 + 22), (0x0F, 0, 48, 22)],
)
def test_a_movie_s_save_has_the_length_that_gambatte_demands(mapper, ram, given, written):
    rom = as_rom(cartridge(mapper=mapper, ram=ram))
    Path("a.sav").write_bytes((bytes(range(1, 21)) * 0x800)[:given])
    save = read_beginning(rom, None, None, Path("a.sav"))[0].save
    Path("a.bk2").write_bytes(encode_movie(rom, "dmg", b"", save))
    with zipfile.ZipFile("a.bk2") as movie:
        assert len(movie.read("MovieSaveRam.bin")) == written
    again = read_beginning(rom, None, Path("a.bk2"), None)[0].save
    assert again.rstrip(b"\0") == save.rstrip(b"\0")


def test_a_movie_gives_back_its_inputs_and_its_save(played, piglet_command, refusal):
    Path("a.sav").write_bytes(bytes(range(256)) * 128)
    session = played("--save", "a.sav")
    for _ in range(2):  # Though it is a zip archive, it is replaced as any export is.
        assert piglet_command("export", "a.piglet", "a.bk2")[0] == 0
    start, inputs = read_beginning(load_rom("tiny.gb"), None, Path("a.bk2"), None)
    assert inputs == session.timeline.inputs(session.best) != bytes(len(inputs))
    assert (start.save, start.notices) == (Path("a.sav").read_bytes(), ())
    assert "power-on" in refusal("export", "a.piglet", "b.bk2", "--start", 5)
