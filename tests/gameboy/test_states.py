"""A state is untrusted: whatever a game can leave is accepted, and nothing else reaches PyBoy."""

import io
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from cartridges import BOOT_FRAMES, KINDS, MBC5_BATTERY, as_rom, cartridge, written

import piglet
from piglet import PigletError
from piglet.gameboy import Start, power_on
from piglet.gameboy.emulator import start_emulator
from piglet.gameboy.state import check_state, split_footer

FUZZER = Path(__file__).parents[2] / "tools/benchmarks/fuzz_states.py"
ROMS = {
    **KINDS,
    "mbc2": cartridge(mapper=0x06, banks=4),
    "mbc3": cartridge("3E 0A EA 00 40", mapper=0x13, ram=2),  # It selects a clock that it lacks.
    "rumble": cartridge(mapper=0x1E, ram=4, banks=4),
    "screen off": cartridge("AF E0 40"),
}
both = pytest.mark.parametrize("fast", [True, False], ids=["fast", "portable"])


def run(machine, frames):
    for frame in range(frames):
        machine.tick(frame * 37 % 256)


def state_of(rom):
    with power_on(rom) as machine:
        run(machine, BOOT_FRAMES)
        return machine.state_file()


def altered(state, rom, changes):
    offsets, data = check_state(state, rom, rom.colour).offsets, bytearray(state)
    for name, (code, value) in changes.items():
        struct.pack_into(f"<{code}", data, offsets[name], value)
    return bytes(data)


@pytest.fixture(scope="module")
def colour_game():
    rom = as_rom(KINDS["mbc5"])
    return rom, state_of(rom)


@pytest.mark.parametrize("model", ["dmg", "cgb"])
@pytest.mark.parametrize("kind", ROMS)
def test_the_table_reads_what_pyboy_writes(kind, model):
    rom = as_rom(ROMS[kind])
    with power_on(rom, Start(model)) as machine:
        for frames in (0, 30, 45):
            run(machine, frames)
            values = check_state(machine.state_file(), rom, model == "cgb").values
            assert (values["program counter"], values["stack pointer"]) == machine.pointers()


@pytest.mark.parametrize(
    ("name", "code", "value"),
    [
        ("channel 2 phase", "q", 192 << 32),
        ("channel 1 period", "q", 0),
        ("channel 4 countdown", "q", -(2**60)),
        ("screen's next mode", "B", 131),
        ("screen's next event", "Q", 2**40),
        ("screen speed", "B", 40),
        ("line", "B", 200),
        ("next sample", "d", float("nan")),
        ("sound clock", "Q", 2**50),
        ("sound's last cycle", "Q", 2**40),
        ("timer's last cycle", "Q", 0),
        ("work RAM bank", "B", 255),
        ("sprite palette index", "B", 32),
        ("HDMA destination", "H", 0xFF55),
    ],
)
def test_a_field_out_of_bounds_is_named(colour_game, name, code, value):
    rom, state = colour_game
    with pytest.raises(PigletError, match=f'damaged: its field "{name}"'):
        power_on(rom, Start(state=altered(state, rom, {name: (code, value)})))


def test_a_line_below_the_picture_cannot_be_drawn(colour_game):
    rom, state = colour_game
    state = altered(state, rom, {"line": ("B", 150), "screen's next mode": ("B", 0)})
    with pytest.raises(PigletError, match="next mode"):
        power_on(rom, Start(state=state))


@pytest.mark.parametrize("name", ["ROM bank", "cartridge RAM bank"])
def test_a_bank_that_the_cartridge_lacks_is_refused(colour_game, name):
    rom, state = colour_game
    with pytest.raises(PigletError, match="different cartridge"):
        power_on(rom, Start(state=altered(state, rom, {name: ("B", 4)})))


@pytest.mark.parametrize("size", [0, 1, 5000, 150_000, -100])
def test_a_cut_state_is_refused(colour_game, size):
    rom, state = colour_game
    with pytest.raises(PigletError, match=r"not a PyBoy state|cut short|damaged"):
        power_on(rom, Start(state=state[:size]))


def test_a_game_that_ran_into_the_sound_registers_loads_at_once(colour_game):
    rom, state = colour_game
    clocks = ["cycles", *(f"{device}'s last cycle" for device in ("screen", "sound", "timer"))]
    changes = dict.fromkeys(clocks, ("Q", 2**48)) | {"program counter": ("H", 0xFF20)}
    with power_on(rom, Start(state=altered(state, rom, changes))) as machine:
        assert machine.pointers()[0] == 0xFF20


def test_states_pass_both_ways_between_piglet_and_pyboy(colour_game):
    rom, state = colour_game
    stock, saved = start_emulator(rom, colour=True), io.BytesIO()
    stock.load_state(io.BytesIO(state))
    stock.save_state(saved)
    stock.stop(save=False)
    assert saved.getvalue() == split_footer(state)[0]
    with power_on(rom, Start(state=saved.getvalue())) as machine:
        assert machine.state_file() == state


def largest_cartridge(high_bit):
    data = bytearray(cartridge(mapper=MBC5_BATTERY, banks=4).ljust(512 * 0x4000, b"\0"))
    # Once, it sets the ninth bit. On every frame it maps bank 3 or 259, and shows its first byte.
    body = f"FA 00 C0 FE 02 20 05 3E 0{high_bit} EA 00 30  3E 03 EA 00 20 FA 00 40 EA 02 C0"
    data[:0x4000] = cartridge(body, mapper=MBC5_BATTERY)[:0x4000]
    data[259 * 0x4000] = 0x57
    return bytes(data)


@pytest.mark.parametrize("high_bit", [0, 1])
def test_an_export_says_when_stock_pyboy_would_lose_the_bank(high_bit, caplog):
    rom = written(largest_cartridge(high_bit))
    summary = piglet.play(rom, piglet.Settings(agent="random"), frames=BOOT_FRAMES + 10)
    piglet.export(piglet.open_session(summary.session), "a.state", as_played=True)
    assert ("ROM bank above 255" in caplog.text) == high_bit


@both
@pytest.mark.parametrize("high_bit", [0, 1])
def test_the_ninth_bit_of_the_rom_bank_survives_a_restore_and_a_state_file(fast, high_bit):
    rom, expected = as_rom(largest_cartridge(high_bit)), 0x57 if high_bit else 3
    with power_on(rom, fast=fast) as machine:
        run(machine, BOOT_FRAMES + 5)
        machine.restore(machine.snapshot())
        state = machine.state_file()
        run(machine, 2)
        assert machine.memory[0xC002] == expected
    with power_on(rom, Start(state=state), fast=fast) as machine:
        run(machine, 2)
        assert machine.memory[0xC002] == expected


@both
def test_a_plain_game_on_a_colour_console_goes_back_to_power_on(fast):
    with power_on(as_rom(KINDS["dmg"]), Start("cgb"), fast=fast) as machine:
        start = machine.snapshot()
        run(machine, BOOT_FRAMES)
        first = machine.checksum()
        machine.restore(start)
        run(machine, BOOT_FRAMES)
        assert machine.checksum() == first


@pytest.mark.slow
def test_no_accepted_mutation_crashes_or_stalls():
    command = [sys.executable, FUZZER, written(KINDS["clock"]), "--cases", "15"]
    fuzzed = subprocess.run(command, capture_output=True, text=True)
    assert fuzzed.returncode == 0, fuzzed.stdout
    assert fuzzed.stdout.count("played") == fuzzed.stdout.count("refused") == 2
