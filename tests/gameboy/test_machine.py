"""One contract for both implementations of the machine."""

import time
from array import array
from random import Random

import numpy as np
import pytest
from cartridges import (
    BOOT_FRAMES,
    BUTTONS,
    COUNTER,
    KINDS,
    MBC5_BATTERY,
    as_rom,
    cartridge,
    crasher,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from piglet.errors import PigletError
from piglet.gameboy import Crash, Start, addresses, buttons, load_rom, power_on
from piglet.gameboy.watchdog import ILLEGAL_OPCODES

both = pytest.mark.parametrize("fast", [True, False], ids=["compiled", "portable"])
every_kind = pytest.mark.parametrize("kind", KINDS)
seeds = st.integers(0, 2**32)

FILL_BANKS = """
    3E 0A EA 00 00 FA 00 C0 E0 80 E0 FE  ; enable RAM; COUNTER goes to both ends of high RAM
    E6 07 20 01 3C E0 70 EA 00 D0 EA FF DF  ; each bank of work RAM gets its number,
    E6 03 EA 00 40 EA 00 A0 EA FF BF     ; and each of cartridge RAM
"""
SPLIT_SCREEN = """
    AF E0 42 E0 43           ; no scrolling at the top
    F0 44 FE 40 20 FA        ; from line 64,
    78 E0 43 3E 07 E0 42     ; across by the buttons, and down by 7
"""


def booted(data, fast, start=None):
    machine = power_on(as_rom(data), start, fast=fast)
    machine.run(bytes(BOOT_FRAMES))
    return machine


def presses(seed, frames):
    rng = Random(seed)
    return [rng.randrange(256) for _ in range(frames)]


def everything(machine, held):
    machine.tick(held, render=True, sound=True)
    return machine.memory.tobytes(), machine.picture().tobytes(), machine.sound().tobytes()


@both
def test_the_game_sees_each_button(fast):
    wiring = [buttons.RIGHT, buttons.LEFT, buttons.UP, buttons.DOWN]
    wiring += [buttons.A, buttons.B, buttons.SELECT, buttons.START]
    with booted(cartridge(), fast) as machine:
        for bit, button in enumerate(wiring):
            machine.tick(button)
            machine.tick(button)
            assert machine.memory[BUTTONS] == 1 << bit


@every_kind
@settings(max_examples=2)
@given(seed=seeds)
def test_the_implementations_agree_from_power_on(kind, seed):
    rom = as_rom(KINDS[kind])
    with power_on(rom, fast=True) as compiled, power_on(rom, fast=False) as portable:
        seen = set()
        for held in presses(seed, BOOT_FRAMES + 30):
            shown = everything(compiled, held)
            assert shown == everything(portable, held)
            seen.add(shown[1:])
        assert len(seen) > 20  # The picture and the sound really move.


@both
@every_kind
@settings(max_examples=2)
@given(seed=seeds)
def test_looking_never_changes_the_game(fast, kind, seed):
    with booted(KINDS[kind], fast) as watched, booted(KINDS[kind], fast) as unwatched:
        for held in presses(seed, 40):
            everything(watched, held)
            watched.checksum()
            unwatched.tick(held)
        assert everything(watched, 0)[:2] == everything(unwatched, 0)[:2]


@both
@every_kind
@settings(max_examples=2)
@given(seed=seeds)
def test_a_run_with_detours_equals_the_straight_run(fast, kind, seed):
    with booted(KINDS[kind], fast) as winding, booted(KINDS[kind], True) as straight:
        for frame, held in enumerate(presses(seed, 130)):
            if frame % 40 == 5:
                snapshot = winding.snapshot()
                for detour in presses(seed + frame, 70):
                    winding.tick(detour, render=detour & 1, sound=detour & 2)
                winding.restore(snapshot)
            assert everything(winding, held) == everything(straight, held)


@both
def test_the_cartridge_clock_follows_the_game_and_not_the_host(fast):
    with booted(KINDS["clock"], fast) as machine:
        snapshot = machine.snapshot()
        time.sleep(1.1)
        machine.restore(snapshot)
        for frame in range(200):
            machine.tick(buttons.RIGHT * (frame % 4 > 1))
        assert machine.memory[0xC004] == (BOOT_FRAMES + 200) // 60


@both
@pytest.mark.parametrize("opcode", sorted(ILLEGAL_OPCODES))
def test_an_illegal_opcode_is_reported_and_can_be_undone(fast, opcode):
    with booted(crasher(opcode), fast) as machine:
        snapshot, count = machine.snapshot(), int(machine.memory[COUNTER])
        with pytest.raises(Crash) as caught:
            for _ in range(3):
                machine.tick(buttons.START | buttons.UP)
        assert caught.value.opcode == opcode == machine.rom.data[caught.value.address]
        machine.restore(snapshot)
        machine.tick(0)
        assert machine.memory[COUNTER] == count + 1


@both
def test_a_snapshot_of_another_game_is_refused(fast):
    one, other = booted(cartridge(), fast), booted(cartridge("00"), fast)
    with one, other, pytest.raises(ValueError, match="another machine"):
        other.restore(one.snapshot())


@both
@every_kind
def test_a_run_is_its_frames_one_by_one(fast, kind):
    inputs = bytes(presses(0, 20))
    with booted(KINDS[kind], fast) as whole, booted(KINDS[kind], fast) as stepped:
        whole.run(inputs)
        for held in inputs:
            stepped.tick(held)
        assert everything(whole, 0) == everything(stepped, 0)


@both
def test_a_run_says_how_far_it_got_before_a_crash(fast):
    harmless = 1500 if fast else 15
    with booted(crasher(0xD3), fast) as machine, pytest.raises(Crash) as caught:
        machine.run(bytes(harmless) + bytes([buttons.START | buttons.UP]) * 5)
    assert caught.value.frames == harmless


@both
def test_the_view_is_read_only_and_shows_the_cartridge_during_boot(fast):
    with power_on(as_rom(KINDS["cgb"]), fast=fast) as machine:
        machine.tick(0)
        fixed = addresses.FIXED_ROM
        assert machine.memory[fixed].tobytes() == KINDS["cgb"][fixed]
        assert not machine.memory.flags.writeable


def laid_out(machine):
    """Each byte of `ram` by its bank and address."""
    places = [(bank, address) for bank, part in machine.ram_layout for address in part]
    return dict(zip(places, machine.ram().tolist(), strict=True))


@both
@pytest.mark.parametrize(
    ("kind", "work_banks", "cartridge_banks"), [("dmg", 2, 0), ("cgb", 8, 0), ("mbc1", 2, 4)]
)
def test_ram_has_each_bank_once(fast, kind, work_banks, cartridge_banks):
    with power_on(as_rom(KINDS[kind]), fast=fast) as machine:
        assert len(laid_out(machine)) == 0x80 + 0x1000 * work_banks + 0x2000 * cartridge_banks


@both
def test_ram_shows_both_ends_of_banks_that_are_out_of_view(fast):
    with booted(cartridge(FILL_BANKS, colour=True, mapper=MBC5_BATTERY, ram=3), fast) as machine:
        before = machine.ram()
        machine.run(bytes(8))
        ram = laid_out(machine)
    assert ram[0, 0xFF80] == ram[0, 0xFFFE] == ram[0, COUNTER] != before[0]
    assert [(ram[bank, 0xD000], ram[bank, 0xDFFF]) for bank in range(1, 8)] == [
        (bank, bank) for bank in range(1, 8)
    ]
    assert [(ram[bank, 0xA000], ram[bank, 0xBFFF]) for bank in range(4)] == [
        (bank, bank) for bank in range(4)
    ]


@both
@pytest.mark.parametrize("kind", ["mbc1", "mbc5"])
def test_a_poke_changes_one_byte_of_any_bank(fast, kind):
    with booted(KINDS[kind], fast) as machine:
        expected = laid_out(machine)
        for bank, part in machine.ram_layout:
            for address in (part[0], min(part[-1], 0xFFFE)):
                expected[bank, address] ^= 0x50 + bank
                machine.poke(address, expected[bank, address], bank)
        assert laid_out(machine) == expected


@both
def test_a_poke_is_seen_by_the_view_and_the_game_until_a_restore(fast):
    with booted(cartridge("3E 03 E0 70", colour=True), fast) as machine:  # It maps work bank 3.
        snapshot, before = machine.snapshot(), machine.ram()
        machine.look()
        machine.poke(COUNTER, 200)
        machine.poke(0xD123, 77)
        assert machine.memory[0xD123] == machine.read_bank(3, 0xD123) == 77
        machine.tick(0)
        assert machine.memory[COUNTER] == 201
        machine.restore(snapshot)
        assert np.array_equal(machine.ram(), before)


@both
@pytest.mark.parametrize(
    ("address", "bank"), [(0x2000, 0), (0xA000, 0), (0xFF40, 0), (0xFFFF, 0), (0xD000, 2)]
)
def test_a_poke_outside_ram_is_refused(fast, address, bank):
    with booted(cartridge(), fast) as machine, pytest.raises(ValueError, match="no RAM"):
        machine.poke(address, 1, bank)


@every_kind
def test_the_implementations_agree_on_ram_and_reading_it_changes_nothing(kind):
    compiled, portable, unread = (booted(KINDS[kind], fast) for fast in (True, False, False))
    with compiled, portable, unread:
        for held in presses(0, 10):
            for machine in (compiled, portable, unread):
                machine.tick(held)
            assert np.array_equal(compiled.ram(), portable.ram())
        assert everything(compiled, 0) == everything(portable, 0) == everything(unread, 0)


@both
@pytest.mark.parametrize("render", [False, True])
def test_scroll_is_that_of_the_line_and_comes_back_with_a_snapshot(fast, render):
    with booted(cartridge(SPLIT_SCREEN), fast) as machine:
        for _ in range(2):
            machine.tick(buttons.A, render)
        snapshot = machine.snapshot()
        assert (machine.scroll(10), machine.scroll(143)) == ((0, 0), (0x10, 7))
        machine.run(bytes([buttons.B]) * 2)
        assert machine.scroll(143) == (0x20, 7)
        machine.restore(snapshot)
        assert machine.scroll(143) == (0x10, 7)


@both
def test_a_battery_save_is_in_cartridge_ram(fast):
    with power_on(as_rom(KINDS["mbc1"]), Start(save=b"saved"), fast=fast) as machine:
        assert machine.memory[0xA000:0xA005].tobytes() == b"saved"


@both
def test_a_state_file_carries_on_where_it_was_saved(fast):
    first = booted(KINDS["mbc5"], fast)
    with first, power_on(first.rom, Start(state=first.state_file()), fast=fast) as second:
        first.tick(buttons.A)
        second.tick(buttons.A)
        assert np.array_equal(first.memory, second.memory)


@every_kind
def test_the_emulator_prints_nothing(kind, capfd):
    booted(KINDS[kind], True).close()
    assert capfd.readouterr() == ("", "")


def test_a_state_of_the_other_model_is_refused():
    with booted(KINDS["cgb"], True) as machine, pytest.raises(PigletError, match="other model"):
        power_on(machine.rom, Start("dmg", state=machine.state_file()))


@pytest.mark.parametrize("fast", [True, False])
def test_a_sampling_run_gives_what_the_view_shows_after_each_frame(fast):
    addresses = memoryview(array("H", [0xC0A7, 0xD000, 0xFF80, 0x9800, 0xFF40, 0x0100]))
    inputs, rows, seen = bytes(100) + bytes([16] * 5 + [8] * 40), bytearray(), bytearray()
    with power_on(load_rom(), fast=fast) as sampler, power_on(load_rom(), fast=fast) as stepper:
        sampler.run_sampling(inputs, addresses, rows)
        for held in inputs:
            stepper.tick(held)
            seen += bytes(stepper.memory[address] for address in addresses)
    assert rows == seen and len(set(rows[:: len(addresses)])) > 1


@both
def test_a_picture_without_sprites_shows_what_is_behind_them_and_changes_nothing(fast):
    with power_on(load_rom(), fast=fast) as machine:
        machine.run(bytes(120) + bytes([buttons.START]) * 4 + bytes(120))
        before = machine.checksum(), machine.memory[addresses.SPRITES].tobytes()
        bare = machine.picture_without_sprites(buttons.NONE)
        assert (machine.checksum(), machine.memory[addresses.SPRITES].tobytes()) == before
        machine.tick(buttons.NONE, render=True)
        assert 50 < (bare != machine.picture()).any(axis=2).sum() < 1500
