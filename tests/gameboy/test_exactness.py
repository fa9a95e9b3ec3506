"""The engine gives what stock PyBoy gives, on generated programs."""

from contextlib import suppress
from random import Random

import pytest
from cartridges import BOOT_FRAMES, KINDS, as_rom, cartridge
from programs import STRAIGHT, Generator, program

from piglet.gameboy import Crash, Start, power_on
from piglet.gameboy.compare import SideBySide
from piglet.gameboy.watchdog import ILLEGAL_OPCODES

# After the first 60, programs that showed a quirk which the others miss.
SEEDS = (*range(60), 208, 227, 262, 577, 776)


def differences(pair, rng, frames):
    with suppress(Crash):
        for frame in range(frames):
            buttons, draw = rng.randrange(256), rng.random() if frame > BOOT_FRAMES else 1
            if found := pair.tick(buttons, seen=draw < 0.15, heard=draw < 0.04):
                return str(found)
    return None


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_program_runs_as_on_pyboy(seed):
    with SideBySide(as_rom(program(seed)), Start("cgb" if seed % 7 == 0 else None)) as pair:
        watched = seed % 5 == 0
        pair.engine.trace(coverage=seed % 2 == 1, calls=watched, violations=watched)
        assert differences(pair, Random(seed), 170) is None
        assert pair.frames > BOOT_FRAMES - 6


@pytest.mark.parametrize("seed", range(100, 106))
def test_it_goes_on_from_a_state_file_as_pyboy_does(seed):
    rom = as_rom(program(seed))
    with power_on(rom) as machine:
        machine.run(bytes(BOOT_FRAMES + 10))
        state = machine.state_file()
    with SideBySide(rom, Start(state=state)) as pair:
        assert differences(pair, Random(seed), 60) is None
        assert pair.state_files_agree()


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_cartridge_gives_the_same_state_file(kind):
    with SideBySide(as_rom(KINDS[kind])) as pair:
        assert differences(pair, Random(0), 150) is None
        assert pair.state_files_agree()


@pytest.mark.parametrize("first", range(0, 512, 128))
def test_every_opcode_on_awkward_values(first):
    """Generated programs choose at random. This takes each opcode in turn, many times."""
    generator = Generator(first)
    opcodes = [op for op in range(first, first + 128) if op in STRAIGHT or op > 0xFF]
    for _ in range(3):
        body = b"".join(generator.instruction(opcode=op) for op in opcodes * 3)
        with SideBySide(as_rom(generator.cartridge(body))) as pair:
            assert differences(pair, Random(0), BOOT_FRAMES + 6) is None
            assert pair.frames == BOOT_FRAMES + 6


def test_every_sum_and_its_decimal_adjustment():
    sums = """
        0E 00                       ; for c in 0 to 255, with a the frame's count:
        FA 00 C0 89 F5 27 F5        ; adc, daa
        FA 00 C0 99 F5 27 F5        ; sbc, daa
        06 04 D1 21 10 C0 7E 07 82 07 AB 77 05 20 F3  ; fold the four results and their flags
        0C 0C 0C 20 DE
    """
    with SideBySide(as_rom(cartridge(sums))) as pair:
        assert differences(pair, Random(0), BOOT_FRAMES + 600) is None
        assert pair.frames == BOOT_FRAMES + 600 and pair.engine.memory[0xC010]


def test_sleeping_at_double_speed_through_a_masked_screen_interrupt():
    sleeper = """
        3E 01 E0 4D 10 00  ; double speed
        3E 20 E0 41        ; STAT requests an interrupt on each line,
        3E 01 E0 FF        ; but only the vertical blank is enabled
        AF E0 0F 76 00 18 F9
    """
    with SideBySide(as_rom(cartridge(sleeper, colour=True))) as pair:
        assert differences(pair, Random(0), BOOT_FRAMES + 20) is None
        assert pair.engine.memory[0xFF4D] & 0x80


def test_the_comparison_names_the_first_instruction_that_differs():
    adding, subtracting = (as_rom(cartridge(f"00 3E 09 {op} 02 EA 10 C0")) for op in ("C6", "D6"))
    with SideBySide(adding) as pair:
        pair.engine.close()
        # The same name and hash, so that its snapshots fit.
        pair.engine = power_on(type(adding)(**vars(adding) | {"data": subtracting.data}))
        found = differences(pair, Random(0), 100)
    address = adding.data.index(bytes.fromhex("C6 02 EA"))
    assert "work RAM at byte 16" in found
    assert f"instruction at {address:04X} (C6 02 EA), PyBoy has AF=0B00" in found
    assert "the engine AF=0740" in found


@pytest.mark.parametrize("opcode", sorted(ILLEGAL_OPCODES))
@pytest.mark.parametrize("shown", [False, True])
def test_an_illegal_opcode_stops_its_frame_with_the_registers_as_it_found_them(opcode, shown):
    with power_on(as_rom(cartridge(f"01 34 12 {opcode:02X}"))) as machine:
        with pytest.raises(Crash) as caught:
            for _ in range(100):
                machine.tick(0, shown)
        assert (machine.registers().bc, machine.registers().pc) == (0x1234, caught.value.address)
        assert caught.value.opcode == opcode
