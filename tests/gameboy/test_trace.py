"""What the trace says that a game did."""

from random import Random

import pytest
from cartridges import BOOT_FRAMES, MBC5_BATTERY, as_rom, cartridge, machine_code
from programs import program

from piglet.gameboy import Crash, power_on
from piglet.gameboy.buttons import RIGHT

EVERYTHING = dict.fromkeys(("coverage", "calls", "branches", "writers", "violations"), True)


def planted(body, pieces=(), **board):
    data = bytearray(cartridge(body, **board))
    for offset, source in dict(pieces).items():
        code = machine_code(source)
        data[offset : offset + len(code)] = code
    return as_rom(bytes(data))


# With Right held: calls 0300, which switches to bank 2 and calls 4010 there. That reads 4100.
BANKED = planted(
    "CB 40 C4 00 03",
    {0x300: "3E 02 EA 00 20 CD 10 40 C9", 0x8010: "FA 00 41 EA 20 C0 CB 48 C8 FC"},
    mapper=MBC5_BATTERY,
    banks=4,
)


def test_coverage_says_which_code_ran_and_which_data_was_read_in_each_bank():
    with power_on(BANKED) as machine:
        trace = machine.trace(coverage=True)
        machine.run(bytes(BOOT_FRAMES))
        idle = trace.coverage(trace.take_marks())
        machine.run(bytes([RIGHT] * 3))
        pressed = trace.coverage(trace.take_marks())
    assert idle.ran[0, 0x100:0x104].all()
    assert not idle.ran[0, 0x300] and not idle.ran[1:].any() and not idle.read.any()
    assert pressed.ran[0, 0x300:0x309].all()
    assert pressed.ran[2].nonzero()[0].tolist() == list(range(0x10, 0x19))
    assert pressed.read[2].nonzero()[0].tolist() == list(range(0x100, 0x108))
    assert not pressed.ran[0, 0x100] and not pressed.ran[1].any()


def test_rebuilt_frames_discover_nothing_but_keep_the_history():
    with power_on(BANKED) as machine:
        trace = machine.trace(**EVERYTHING)
        machine.run(bytes(BOOT_FRAMES) + bytes([RIGHT] * 3), rebuilding=True)
        assert not len(trace.take_marks())
        assert trace.last_writer(0xC020) == (2, 0x4013)
        machine.tick(RIGHT)
        assert len(trace.take_marks())


def test_each_part_is_off_unless_asked_for():
    with power_on(BANKED) as machine:
        trace = machine.trace()
        machine.run(bytes(BOOT_FRAMES) + bytes([RIGHT] * 3))
        assert not len(trace.take_marks())
        assert trace.call_stack() == trace.last_branches() == trace.take_violations() == []
        assert trace.last_writer(0xC020) is None


def test_the_portable_machine_has_no_trace():
    with power_on(BANKED, fast=False) as machine:
        assert machine.trace(coverage=True) is None


def test_a_crash_has_its_call_stack_and_last_branches_and_a_restore_takes_them_back():
    with power_on(BANKED) as machine:
        trace = machine.trace(**EVERYTHING)
        machine.run(bytes(BOOT_FRAMES))
        before, branches = machine.snapshot(), trace.last_branches()
        with pytest.raises(Crash):
            machine.run(bytes([0b1100] * 3))  # Left too, so that 4010 does not return.
        outer, inner = trace.call_stack()
        assert outer.target == (0, 0x300)
        assert inner == ("call", (0, 0x305), (2, 0x4010)) == trace.last_branches()[-1]
        machine.restore(before)
        assert (trace.call_stack(), trace.last_branches()) == ([], branches)
        assert trace.last_writer(0xC020) != (2, 0x4013)


def test_an_interrupt_that_strikes_anywhere_is_not_new_code():
    busy = "3E 05 E0 07 3E 05 E0 FF FB" + "00" * 100 + "18 9A"  # The timer interrupts a long block.
    with power_on(planted(busy, {0x40: "D9", 0x50: "FB C9"})) as machine:
        trace = machine.trace(coverage=True)
        machine.run(bytes(BOOT_FRAMES))
        trace.take_marks()
        machine.run(bytes(100))
        marks = trace.take_marks().tolist()
    assert len(marks) == 3 and {0x40, 0x50} < set(marks)


@pytest.mark.parametrize(
    ("body", "kind", "address"),
    [
        ("FA 00 D1", "uninitialised-read", 0xD100),
        ("EA B0 FE", "unusable-write", 0xFEB0),
        ("EA 00 A0", "cartridge-ram-off", 0xA000),
        ("F0 41 E6 03 FE 03 20 F8 EA 00 80", "video-locked", 0x8000),
        ("3E C0 E0 46 00 00 00 FA 00 C0", "bus-busy", 0xC000),
        ("F0 44 FE 10 20 FA AF E0 40 3E 91 E0 40", "screen-off-early", 0xFF40),
    ],
)
@pytest.mark.parametrize("shown", [False, True])
def test_an_access_that_hardware_forbids_is_named_with_its_place(body, kind, address, shown):
    rom = planted(body)
    with power_on(rom) as machine:
        trace = machine.trace(violations=True)
        for _ in range(BOOT_FRAMES):
            machine.tick(0, shown)
        (found,) = trace.take_violations()
        assert (found.kind, found.address) == (kind, address)
        assert 0 <= found.code.address - rom.data.index(machine_code(body)) < len(body) // 3
        assert trace.take_violations() == []


def test_a_sound_game_has_no_violations():
    with power_on(planted("EA 00 80 EA 00 D1 FA 00 D1 AF E0 40 3E 91 E0 40")) as machine:
        trace = machine.trace(violations=True)
        machine.run(bytes(BOOT_FRAMES + 20))
        assert trace.take_violations() == []


@pytest.mark.parametrize("seed", range(1, 13))
def test_the_trace_is_the_same_whoever_runs_the_instructions(seed):
    """PyBoy runs those of drawn frames, and the interpreter the others."""
    rom, rng = as_rom(program(seed)), Random(seed)
    parts = EVERYTHING if seed % 2 else {"coverage": True}
    with power_on(rom) as drawn, power_on(rom) as unseen:
        traces = drawn.trace(**parts), unseen.trace(**parts)
        for buttons in rng.randbytes(BOOT_FRAMES + 20):
            drawn.tick(buttons, render=True)
            unseen.tick(buttons)
            one, other = (
                (set(t.take_marks()), t.call_stack(), t.last_branches(), t.take_violations())
                for t in traces
            )
            assert one == other
        assert traces[0].last_writer(0xC000) == traces[1].last_writer(0xC000)


@pytest.mark.parametrize("writers", [False, True])
@pytest.mark.parametrize("wait", ["FA 00 D1 B7 28 FA", "CD 00 03 FA 00 D1 B7 28 F7"])
def test_a_wait_that_is_skipped_leaves_the_trace_of_one_that_is_run(wait, writers):
    """The interrupt ends the wait, and leaves the flag as it was on every other frame."""
    body = f"3E 01 E0 FF FB {wait} AF EA 00 D1"
    rom = planted(body, {0x40: "F5 FA 01 D1 2F EA 01 D1 EA 00 D1 F1 D9", 0x300: "C9"})
    with power_on(rom) as drawn, power_on(rom) as unseen:
        traces = [m.trace(**EVERYTHING | {"writers": writers}) for m in (drawn, unseen)]
        for _ in range(BOOT_FRAMES + 6):
            drawn.tick(0, render=True)
            unseen.tick(0)
            one, other = ((t.call_stack(), t.last_branches(), t.take_violations()) for t in traces)
            assert one == other
        assert unseen.memory[0xD101] == drawn.memory[0xD101]
