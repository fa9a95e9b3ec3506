from pathlib import Path

import pytest
from PIL import Image
from planted import (
    BACK_TO_THE_GAME,
    CODE,
    FAULTS,
    SHORT_CODE,
    assemble,
    behind_short_code,
    checked,
    code_gate,
    game,
    kinds,
    waiting,
    write,
)

from piglet.check.detection.naming import Names
from piglet.check.proof.presses import holds
from piglet.gameboy import Crash, load_rom, power_on
from piglet.gameboy.buttons import B
from piglet.goals import Symbol
from piglet.session import playback
from piglet.session.inputs import parse_inputs
from piglet.session.reader import open_session
from piglet.settings import Settings

DRAW = "21 00 98 36 01 23 36 02\n"


def read_inputs(path):
    return parse_inputs(path.read_bytes(), path)


def buttons_of(evidence):
    return tuple(hold.button for hold in holds(read_inputs(evidence.inputs)))


@pytest.mark.parametrize("kind", FAULTS)
def test_each_kind_is_found_once_and_proven(kind):
    source, certain = behind_short_code(FAULTS[kind]), kind not in ("soft-lock", "blank-screen")
    result = checked(source)
    assert kinds(result) == [(kind, certain)]
    assert result.verdict == ("faulty" if certain else "clean")
    (finding,) = result.findings
    evidence = finding.evidence
    if certain:
        assert (finding.bank, finding.address) == (0, assemble(source)[1]["Fault"])
        assert finding.symbol == "Fault"
    assert buttons_of(evidence) == SHORT_CODE
    session = open_session(evidence.session)
    playback.verify(session)
    assert session.timeline.buttons == read_inputs(evidence.inputs)
    assert len(session.timeline) == evidence.frame
    assert bool(session.crashes) == (kind == "illegal-opcode")
    with Image.open(evidence.screenshot) as screenshot, Image.open(evidence.clip) as clip:
        assert screenshot.size == clip.size == (160, 144)
        assert clip.n_frames > 1


@pytest.mark.slow
def test_a_code_of_ten_buttons_is_entered_where_random_buttons_fail():
    source = game(code_gate(), FAULTS["deadlock"])
    (finding,) = checked(source, frames=8000).findings
    assert buttons_of(finding.evidence) == CODE
    assert not checked(source, frames=8000, tap_share=0, settings=Settings(agent="random")).findings


def test_two_faults_of_a_kind_are_two_findings():
    source = game("", f"78 FE 80 20 01 One: FC FE 40 20 01 Two: FD {BACK_TO_THE_GAME}")
    assert {finding.symbol for finding in checked(source, frames=1500).findings} == {"One", "Two"}


@pytest.mark.parametrize("portable", ["", "1"])
def test_a_crash_has_its_bank_and_registers_on_both_machines(portable, monkeypatch):
    monkeypatch.setenv("PIGLET_PORTABLE", portable)
    rom = write(Path("banked.gb"), "31 F0 DF 3E 03 EA 00 20 01 34 12 C3 10 40")
    data = bytearray(rom.read_bytes() + bytes(0x8000))
    data[0x147:0x149], data[0xC010] = b"\x19\x01", 0xDD
    rom.write_bytes(data)
    rom.with_suffix(".sym").write_text("02:400F Other\n03:4000 Banked\n")
    (finding,) = checked(rom, frames=70, shrink_frames=1).findings
    assert finding.place == "03:4010 (Banked+$10)"
    assert (finding.registers.bc, finding.registers.sp) == (0x1234, 0xDFF0)
    with power_on(load_rom(rom)) as machine, pytest.raises(Crash):
        for buttons in read_inputs(finding.evidence.inputs):
            machine.tick(buttons)


@pytest.mark.parametrize(
    "overflow",
    [
        "31 00 FF 18 FE",  # Among the hardware's registers.
        "F3 Loop: C5 18 ~Loop",  # Pushes with no calls.
        "31 F0 FF Loop: CD @Loop",  # From high RAM.
        f"31 00 C1 Loop: {waiting(1)} CD @Loop",  # One call a frame.
    ],
)
def test_overflows_of_every_shape(overflow):
    assert ("stack-overflow", True) in kinds(checked(overflow))


@pytest.mark.parametrize(
    "source",
    [
        game("", BACK_TO_THE_GAME).replace("21 02 C0 7E E0 43", "78 E0 43"),
        # A pause that only Start ends.
        behind_short_code(f"Pause: 76 00 3E 10 E0 00 F0 00 E6 08 20 ~Pause 34 {BACK_TO_THE_GAME}"),
        # A scene of twenty seconds, and a dark one of five.
        behind_short_code(waiting(1200) + BACK_TO_THE_GAME),
        behind_short_code(f"AF E0 47 {waiting(300)} 3E E4 E0 47 {BACK_TO_THE_GAME}"),
        # A stack that moves, and a stack pointer that is borrowed to read the ROM.
        behind_short_code(f"31 00 C8 {BACK_TO_THE_GAME}"),
        behind_short_code(f"F3 31 00 40 {'AF E0 0F 76 00 ' * 20} 31 FE DF FB {BACK_TO_THE_GAME}"),
        # The same, with one call twelve times on an ordinary stack.
        behind_short_code(
            "F3 0E 0C Nest: 0D 28 ~Borrow CD @Nest "
            f"Borrow: 31 00 40 {'AF E0 0F 76 00 ' * 20} 31 FE DF FB {BACK_TO_THE_GAME}"
        ),
    ],
)
def test_harmless_games_are_clean(source):
    result = checked(source)
    assert (result.verdict, result.findings) == ("clean", [])


def test_an_ending_is_only_a_suspicion():
    result = checked(behind_short_code(f"{DRAW} End: 76 00 18 ~End"))
    assert (result.verdict, kinds(result)) == ("clean", [("soft-lock", False)])


@pytest.mark.slow
def test_a_program_that_draws_and_halts_is_suspected_but_one_that_only_halts_is_faulty(monkeypatch):
    monkeypatch.setattr("piglet.check.search.referee._CRASHES_ALLOWED", (2000, 1))
    assert kinds(checked(f"{DRAW} F3 AF E0 FF 76 00")) == [("deadlock", False)]
    result = checked("F3 AF E0 FF 76 00", frames=100_000)
    assert kinds(result) == [("deadlock", True)]
    assert result.frames < 100_000


def test_a_picture_whose_screen_is_turned_on_just_before_the_halt_counts():
    source = f"AF E0 40 {DRAW} F3 AF E0 FF 3E 91 E0 40 76 00"
    assert kinds(checked(source, model="cgb")) == [("deadlock", False)]


def test_the_users_rules():
    source = game(code_gate((*SHORT_CODE, B)), BACK_TO_THE_GAME)
    rules = {"never": ("wProgress > 1", "wLocked"), "reach": ("wProgress == 1", "wProgress == 9")}
    result = checked(source, frames=5000, **rules)
    assert (result.verdict, kinds(result)) == ("faulty", [("never", True), ("unreached", True)])
    broken, unreached = result.findings
    assert buttons_of(broken.evidence) == SHORT_CODE
    assert "wProgress == 9" in unreached.detail
    with power_on(load_rom("game.gb")) as machine:
        for buttons in read_inputs(result.reached["wProgress == 1"].inputs):
            machine.tick(buttons)
        assert machine.memory[0xC002] == 1


@pytest.mark.slow
def test_the_same_seed_gives_the_same_report():
    source = behind_short_code(FAULTS["ff-loop"])
    first, second = checked(source), checked(source)
    assert first.findings == second.findings != []
    assert (first.screens, first.discoveries) == (second.screens, second.discoveries)


def test_symbols_of_other_banks_regions_and_linker_constants_name_nothing():
    symbols = {
        "_main": Symbol(0, 0x200),
        "main": Symbol(0, 0x200),
        "l__CODE": Symbol(0, 0x210),
        "Far": Symbol(2, 0x4000),
    }
    assert Names(symbols).nearest(0, 0x21F) == "main+$1F"
    assert Names(symbols).nearest(2, 0x4000) == "Far"
    assert Names(symbols).nearest(3, 0x4001) is None
    assert Names(symbols).nearest(None, 0xC000) is None
