"""What --from and --save take, what they remark on, and what they refuse."""

import gzip
import hashlib
import zipfile
from pathlib import Path

import pytest
from cartridges import BOOT_FRAMES, KINDS, MBC5_BATTERY, as_rom, cartridge, written

import piglet
from piglet import PigletError
from piglet.agent import Agent
from piglet.gameboy import Start, load_rom, power_on
from piglet.gameboy.buttons import RIGHT
from piglet.gameboy.state import check_state, split_footer
from piglet.session.beginning import read_beginning
from piglet.session.bizhawk import zstd
from piglet.session.recording import Recording

GAME = as_rom(KINDS["mbc1"])
RAM = bytes(range(256)) * 128
KEY = "#Up|Down|Left|Right|Start|Select|B|A|Power|"


def state_of(rom, frames=BOOT_FRAMES):
    with power_on(rom) as machine:
        for _ in range(frames):
            machine.tick(0)
        return machine.state_file()


def stock_state_of(rom, frames=BOOT_FRAMES):
    return split_footer(state_of(rom, frames))[0]


def begin(rom=GAME, start_from=None, save=None, model=None):
    paths = []
    for name, data in (("from.bin", start_from), ("save.bin", save)):
        if data is not None:
            Path(name).write_bytes(data)
        paths.append(None if data is None else Path(name))
    return read_beginning(rom, model, *paths)


def movie(header="Platform GB", key=KEY, rows="|...R.....|\r\n" * 5, save=None, **members):
    with zipfile.ZipFile("a.bk2", "w") as archive:
        archive.writestr("Header.txt", f"{header}\r\n")
        archive.writestr("Input Log.txt", f"[Input]\r\nLogKey:{key}\r\n{rows}[/Input]\r\n")
        for name, data in members.items():
            archive.writestr(name, data)
        if save:
            archive.writestr("MovieSaveRam.bin", save)
    return Path("a.bk2").read_bytes()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x0c" + bytes(141_097), "an older PyBoy"),
        (b"\x0f" + bytes(143_100), "an older PyBoy"),
        (b"\x1e" + bytes(190_000), "a newer PyBoy"),
        (b"\x01\x00\x03".ljust(0x20000, b"\0"), "looks like a battery save; use --save"),
        (b"\x1d".ljust(0x2000 + 48, b"\0"), "looks like a battery save"),
        (b"\xff" * 0x800, "looks like a battery save"),
        ((bytes(0x104) + b"\xce\xed\x66\x66").ljust(0x8000, b"\0"), "is a ROM"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_file_that_is_no_start_is_named_for_what_it_is(data, cause):
    with pytest.raises(PigletError, match=cause):
        begin(start_from=data)


@pytest.mark.parametrize("option", ["start_from", "save"])
@pytest.mark.parametrize(
    ("data", "name"),
    [
        (bytes(20_000) + b"END " + bytes(8) + b"BESS", "a BESS save state"),
        (b"VBM\x1a\x01".ljust(512, b"\0"), "a VisualBoyAdvance movie"),
        (gzip.compress(RAM), "a gzip archive"),
        (b"RASTATE\x01" + bytes(20_000), "a RetroArch save state"),
        (b"PATCH" + bytes(20_000), "an IPS patch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_program_s_file_is_refused_by_the_name_of_its_format(option, data, name):
    with pytest.raises(PigletError, match=f"is {name}"):
        begin(**{option: data})


def test_a_bizhawk_state_is_no_movie_though_it_has_a_log():
    with zipfile.ZipFile("a.State", "w") as archive:
        archive.writestr("Core.bin", b"state")
        archive.writestr("Input Log.txt", "|...R.....|\n")
    with pytest.raises(PigletError, match="is a BizHawk savestate"):
        begin(start_from=Path("a.State").read_bytes())


def test_inputs_are_played_on_the_model_that_they_need():
    inputs = b"# Needs the model cgb (in PyBoy, cgb=True)\r\n...R....\r\n"
    assert begin(start_from=inputs) == (Start("cgb"), bytes([RIGHT]))
    start, _ = begin(start_from=inputs, model="dmg")
    assert start.model == "dmg" and "recorded with --model cgb" in start.notices[0]


def test_exported_inputs_are_refused_without_what_their_run_began_with():
    rom, settings = written(GAME.data), piglet.Settings(agent="random")
    Path("a.sav").write_bytes(RAM)
    Path("a.state").write_bytes(state_of(GAME))

    def exported(name, start=0, **given):
        piglet.play(rom, settings, frames=20, out=f"{name}.piglet", **given)
        piglet.export(piglet.open_session(f"{name}.piglet"), f"{name}.txt", start=start)
        return Path(f"{name}.txt").read_bytes()

    with_save = exported("save", save="a.sav")
    assert len(begin(start_from=with_save, save=RAM)[1]) == 20
    for inputs, cause in (
        (with_save, "give that with --save"),
        (exported("state", start_from="a.state"), "needs the starting state"),
        (exported("part", start=5), "needs the 5 frames"),
    ):
        with pytest.raises(PigletError, match=cause):
            begin(start_from=inputs)


def test_inputs_with_the_size_of_a_save_are_inputs():
    assert begin(start_from=b"...R....\n".ljust(512))[1] == bytes([RIGHT])


def test_a_state_that_piglet_saved_knows_its_game():
    state = state_of(GAME)
    assert begin(start_from=state)[0].notices == ()
    with pytest.raises(PigletError, match="different game, 'TEST', not OTHER"):
        begin(as_rom(cartridge(title=b"OTHER", mapper=3, ram=3, banks=4)), state)
    rebuilt = bytearray(GAME.data)
    rebuilt[0x14F] ^= 1
    assert "another build" in begin(as_rom(bytes(rebuilt)), state)[0].notices[0]


def test_a_state_from_stock_pyboy_is_compared_with_the_code():
    state = stock_state_of(load_rom("truffle-trot"), 200)
    assert begin(load_rom("truffle-trot"), state)[0].notices == ()
    assert "may be from another game" in begin(load_rom("apple-snake"), state)[0].notices[0]


def test_a_state_from_stock_pyboy_cannot_vouch_for_a_high_bank():
    rom = as_rom(cartridge(mapper=MBC5_BATTERY).ljust(512 * 0x4000, b"\0"))
    assert begin(rom, state_of(rom))[0].notices == ()
    assert "8 bits of the ROM bank" in begin(rom, stock_state_of(rom))[0].notices[0]


def test_a_damaged_state_inside_a_session_is_refused(refusal, monkeypatch):
    state = state_of(GAME)
    damaged = bytearray(state)
    damaged[check_state(state, GAME, False).offsets["channel 1 phase"] + 4] = 192
    with monkeypatch.context() as patch:  # Whoever made the session had no such check.
        patch.setattr("piglet.gameboy.emulator.load_foreign_state", lambda *arguments: None)
        rom, agent = load_rom(written(KINDS["mbc1"])), Agent(piglet.Settings(agent="random"))
        with Recording.begin(rom, agent, Path("a.piglet"), start=Start(state=damaged)) as recording:
            recording.run(10)
    for command in (["export", "a.piglet", "a.mp4"], ["play", "--resume", "a.piglet"]):
        assert "channel 1 phase" in refusal(*command)


@pytest.mark.parametrize(
    ("rom", "data", "kept", "notice"),
    [
        (GAME, RAM, RAM, None),
        (GAME, RAM + b"\xff" * 0x18000, RAM, None),
        (GAME, b"\x42" * 0x8000, b"\x42" * 0x8000, None),
        (GAME, RAM[:0x2000], RAM[:0x2000], "may not be this game's"),
        (GAME, RAM[:1000], RAM[:1000], "may not be this game's"),
        (GAME, RAM + b"\1" * 44, RAM, "the cartridge of TEST has none"),
        (as_rom(cartridge(mapper=3, ram=2)), RAM[:256], RAM[:256], "may not be this game's"),
        (as_rom(cartridge(mapper=0x10, ram=1)), RAM[:0x800] + b"\1" * 48, RAM[:0x800], None),
        (as_rom(cartridge(mapper=2, ram=2)), RAM[:0x800], RAM[:0x800], "no battery"),
    ],
    ids=lambda value: len(value) if isinstance(value, bytes) else None,
)
def test_a_save_reaches_cartridge_ram_with_a_notice_of_what_is_odd(rom, data, kept, notice):
    start, _ = begin(rom, save=data)
    assert [notice in text for text in start.notices] == ([True] if notice else [])
    with power_on(rom, start) as machine:
        ram = bytes(machine.read_bank(at >> 13, 0xA000 + at % 0x2000) for at in range(rom.ram_size))
    assert ram == kept.ljust(rom.ram_size, b"\0")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_text_file_is_no_save(encoding):
    with pytest.raises(PigletError, match="a text file, not a battery save"):
        begin(save="Notes on my game\n".encode(encoding))


def test_a_state_or_a_larger_save_is_no_save():
    with pytest.raises(PigletError, match="use --from"):
        begin(save=state_of(GAME))
    with pytest.raises(PigletError, match="saves only 32,768"):
        begin(save=RAM * 4)


def test_play_shows_the_notices(piglet_command):
    Path("a.sav").write_bytes(RAM[:0x800])
    rom = written(cartridge(mapper=2, ram=2))
    status, _, errors = piglet_command("play", rom, "--save", "a.sav", "--frames", "5")
    assert status == 0 and errors.count("names no battery") == 1


@pytest.mark.parametrize("name", ["MovieSaveRam.bin", "MovieSaveRam.bin.zst"])
def test_a_movie_s_save_may_be_packed_with_zstandard(name):
    data = movie("StartsFromSaveRam True", **{name: zstd.compress(RAM)})
    assert begin(start_from=data)[0] == Start(save=RAM)


def test_a_movie_brings_its_save_unless_another_is_given():
    data = movie("Platform GB\r\nStartsFromSaveRam True", save=RAM)
    assert begin(start_from=data) == (Start(save=RAM), bytes([RIGHT] * 5))
    start, _ = begin(start_from=data, save=RAM[::-1])
    assert start.save == RAM[::-1] and "in place of" in start.notices[0]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"header": "Platform GB\r\nStartsFromSavestate True"}, "BizHawk savestate"),
        ({"header": "MovieVersion Retro\nPlatform GameBoy"}, "a Gym Retro movie"),
        ({"header": "Platform NES"}, "movie for 'NES'"),
        ({"header": "StartsFromSaveRam True"}, "give it with --save"),
        ({"header": "StartsFromSaveRam True", "save": zstd.compress(RAM)[:-9]}, "cannot unpack"),
        ({"header": "StartsFromSaveRam True", "save": b"\x28\xb5\x2f\xfd" * 9}, "cannot unpack"),
        ({"header": "StartsFromSaveRam True", "save": zstd.compress(RAM * 33)}, "over 1 MiB"),
        ({"key": f"#Input Length|{KEY[1:]}", "rows": "|35112,...R.....|\n"}, "subframe movie"),
        ({"key": f"#Reset|{KEY}", "rows": "|r|.........|\n"}, "line 3: .* the 'reset' button"),
        ({"rows": "|........P|\n" * 2}, "line 4: .* the 'power' button"),
    ],
)
def test_what_piglet_cannot_do_with_a_movie_is_named(parts, cause):
    with pytest.raises(PigletError, match=cause):
        begin(start_from=movie(**parts))


@pytest.mark.parametrize(
    ("header", "notice"),
    [
        (f"SHA1 {hashlib.sha1(GAME.data).hexdigest().upper()}\r\nStartsFromSavestate False", None),
        (f"SHA1 {'0' * 40}", "a ROM other than"),
    ],
)
def test_a_movie_of_another_rom_gets_a_notice(header, notice):
    start, _ = begin(start_from=movie(header))
    assert [notice in text for text in start.notices] == ([True] if notice else [])


def test_a_movie_of_another_rom_gets_a_notice_even_if_this_one_is_mended():
    short = as_rom(KINDS["dmg"][:-1])
    own = f"SHA1 {hashlib.sha1(KINDS['dmg'][:-1]).hexdigest()}"
    assert begin(short, movie(own))[0].notices == ()
    assert "a ROM other than" in begin(short, movie(f"SHA1 {'0' * 40}"))[0].notices[0]


def test_a_movie_is_played_on_the_model_that_it_was_recorded_on():
    assert begin(start_from=movie("Platform GB\r\nIsCGBMode 1"))[0].model == "cgb"
    plain = {"SyncSettings.json": '{"o":{"$type":"Gameboy+GambatteSyncSettings","ConsoleMode":1}}'}
    assert begin(as_rom(KINDS["cgb"]), movie(**plain))[0].model == "dmg"
    assert begin(as_rom(KINDS["cgb"]), movie())[0].model is None
