"""ROMs as people have them."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest
from cartridges import cartridge, written
from hypothesis import given
from hypothesis import strategies as st

from piglet.errors import PigletError
from piglet.files import MIB
from piglet.gameboy import load_rom

GOOD, OTHER = cartridge(), cartridge(title=b"OTHER")


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def patched(address, value):
    return GOOD[:address] + bytes([value]) + GOOD[address + 1 :]


PLAYABLE = {
    "upper-case name": ("GAME.GB", GOOD, None),
    "cgb extension": ("game.cgb", GOOD, None),
    "wrong checksum": ("game.gb", patched(0x14D, 0), "checksum"),
    "one bank": ("game.gb", GOOD[:0x4000], "padded"),
    "part of a bank": ("game.gb", GOOD[:17_680], "padded"),
    "ends in the header": ("game.gb", b"\x18\xfe" * 0xA0 + bytes(14), "padded"),
    "three banks": ("game.gb", GOOD + bytes(0x4000), "padded"),
    "gzip": ("game.gb", gzip.compress(GOOD), None),
    "zip among other files": ("game.gb", zipped(**{"a.txt": b"hi", "x/G.GBC": GOOD}), None),
    "zip with copies": (
        "game.zip",
        zipped(**{"a.gb": GOOD, "b/a.gb": GOOD, "__MACOSX/._a.gb": b"\0\5\x16\7"}),
        None,
    ),
    "zip with an odd length": ("game.zip", zipped(**{"a.gb": GOOD[:20_000]}), "padded"),
}
GBA = bytes(4) + b"\x24\xff\xae\x51" + bytes(170) + b"\x96" + bytes(1000)
REFUSED = {
    "empty file": b"",
    "no ROM inside": zipped(),
    "a.gb, b.gb": zipped(**{"a.gb": GOOD, "b.gb": OTHER}),
    "Game Boy Advance": GBA,
    "web page": b"\n<!DOCTYPE html><html>" + b"<p>Not found</p>" * 100,
    "HuC3": cartridge(mapper=0xFE),
    "is over 8 MiB": GOOD + bytes(8 * MIB),
    "unpacks to over 8 MiB": gzip.compress(bytes(9 * MIB)),
    "over 8 MiB": zipped(**{"a.gb": bytes(9 * MIB)}),
    "cannot unpack": zipped(**{"a.gb": GOOD})[:-30],
    "Analogue Pocket": GOOD[:0x104] + b"\x01\x10\xce\xef" + GOOD[0x108:],
    "an IPS patch": b"PATCH\0\x40\0\x0f\xa0" + bytes(4000) + b"EOF",
    "a BPS patch": b"BPS1" + bytes(4000),
    "a BESS save state": bytes(4000) + b"END " + bytes(8) + b"BESS",
    "no valid header": bytes(0x8000),  # Such as a battery save.
    "too few": b"\x01\x02\x03",
}


@pytest.mark.parametrize("case", PLAYABLE)
def test_an_odd_rom_plays_with_one_notice_and_is_left_alone(case, piglet_command):
    name, data, notice = PLAYABLE[case]
    Path("roms").mkdir()
    path = written(data, f"roms/{name}")
    status, output, errors = piglet_command("play", path, "--frames", 90, "--json")
    assert (status, json.loads(output)["frames"]) == (0, 90)
    notices = [line for line in errors.splitlines() if line.startswith("piglet:")]
    assert [notice in line for line in notices] == ([True] if notice else [])
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == data


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_no_rom_gets_one_line_that_names_the_cause(cause, refusal):
    assert cause in refusal("play", written(REFUSED[cause]))
    assert not Path("savestates").exists()


@pytest.mark.parametrize("cause", ["Analogue Pocket", "an IPS patch", "no valid header"])
def test_a_file_that_a_session_was_played_on_opens_again(cause):
    assert load_rom(written(REFUSED[cause]), mends=[]).data[:8] == REFUSED[cause][:8]


def test_a_folder_and_a_missing_file_are_named(refusal):
    Path("games").mkdir()
    assert "folder" in refusal("play", "games")
    assert "absent.gb" in refusal("play", "absent.gb")


def test_one_of_several_roms_in_a_zip_can_be_chosen():
    path = written(zipped(**{"a.gb": GOOD, "b.gb": OTHER}), "two.zip")
    assert load_rom(path / "b.gb").title == "OTHER"


def test_a_title_cannot_steer_the_terminal():
    assert load_rom(written(cartridge(title=b"\x1b[2J\x07HI"))).title == "[2JHI"


@given(
    original=st.sampled_from([GOOD[:0x200], gzip.compress(GOOD), zipped(**{"a.gb": GOOD})]),
    data=st.data(),
)
def test_a_damaged_file_loads_whole_or_is_refused(original, data):
    damaged = bytearray(original)
    for place, value in data.draw(
        st.dictionaries(st.integers(0, len(original) - 1), st.integers(0, 255), max_size=4)
    ).items():
        damaged[place] = value
    try:
        size = len(load_rom(written(bytes(damaged))).data)
    except PigletError as error:
        assert "test.gb" in str(error)
    else:
        assert size >= 0x8000 and size.bit_count() == 1
