"""The faults that take the trace to see, and what a finding says of its cause."""

import json
from pathlib import Path

import pytest
from PIL import Image
from planted import (
    BACK_TO_THE_GAME,
    behind_short_code,
    checked,
    game,
    kinds,
    waiting,
    write,
)

from piglet.gameboy import has_fast_path

pytestmark = pytest.mark.skipif(not has_fast_path(), reason="it needs the compiled engine")

DRAW = "21 00 98 36 01 23 36 02\n"
PANIC = "Handler: 31 A0 9D Stay: AF E0 0F 76 00 18 ~Stay"


def on_a(source):
    """Runs it when A goes down."""
    return game("CB 61 28 ~Frame", source)


def patched(source, **code):
    """With code at addresses such as `at_38`, in which `@` stands for the label `Handler`."""
    rom = write(Path("game.gb"), source)
    data = bytearray(rom.read_bytes())
    labels = dict(line[3:].split()[::-1] for line in rom.with_suffix(".sym").open())
    handler = bytes.fromhex(labels.get("Handler", ""))[::-1].hex()
    for name, text in code.items():
        patch, at = bytes.fromhex(text.replace("@", handler)), int(name[3:], 16)
        data[at : at + len(patch)] = patch
    rom.write_bytes(data)
    return rom


def quickly(source, **plan):
    """With no probes, since no button leaves a mark in these games."""
    return checked(source, **{"frames": 300, "probe_share": 0} | plan)


def only_finding(source, **plan):
    (finding,) = quickly(source, **plan).findings
    return finding


@pytest.mark.parametrize(
    "handler", [PANIC, "Handler: 31 FE DF CD @Help Stay: 18 ~Stay Help: C9"], ids=["gbdk", "own"]
)
def test_a_crash_handler_is_a_fault_at_the_byte_that_led_there(handler):
    finding = only_finding(patched(on_a(f"CD @Fault Fault: 00 FF {handler}"), at_38="F3 C3 @"))
    assert (finding.kind, finding.certain, finding.symbol) == ("crash-handler", True, "Fault+$1")
    assert finding.registers.pc == finding.address
    assert [place.symbol[:5] for place in finding.cause.call_stack] == ["Fault", "Frame"]


def test_the_screenshot_is_what_the_crash_handler_drew():
    black_after_a_while = f"Handler: 31 A0 9D AF E0 47 {waiting(9)} F3 3E FF E0 47 Stay: 18 ~Stay"
    rom = patched(f"FF {black_after_a_while}", at_38="F3 C3 @")
    with Image.open(only_finding(rom, frames=80).evidence.screenshot) as screenshot:
        assert screenshot.convert("L").getextrema()[1] < 64


def test_the_stack_that_an_ff_loop_fills_is_no_recursion():
    early_in_a_frame = f"31 FE DF {waiting(9)} Line: F0 44 3D 20 ~Line"
    finding = only_finding(patched(f"{early_in_a_frame} Fault: FF", at_38FD="CD 00 02"))
    assert (finding.kind, finding.symbol) == ("ff-loop", "Fault")


def test_a_recursion_that_ends_in_a_loop_with_its_stack_in_the_rom_is_an_overflow():
    source = on_a(
        """Deeper: F8 00 7C FE DE 38 ~Ruin CD @Deeper
        Ruin: F3 31 00 09 18 FE"""
    )
    findings = quickly(source, shrink_frames=1).findings
    assert [(finding.kind, finding.certain) for finding in findings] == [("stack-overflow", True)]


def test_a_long_cycle_of_calls_that_crashes_in_many_ways_is_one_overflow():
    # Each press of A goes round once more, with 100 bytes of locals. When the stack has come down
    # to the variables, what goes wrong depends on the other buttons.
    source = on_a(
        """CD @Menu
        Menu: E8 9C CD @Deeper
        Deeper: F8 00 7C FE D0 38 ~Ruin CD @Frame
        Ruin: CB 40 20 ~One CB 48 20 ~Two CB 50 20 ~Three C3 00 80 One: FC Two: FD Three: FF"""
    )
    findings = quickly(source, frames=6000, shrink_frames=1).findings
    assert [(finding.kind, finding.certain) for finding in findings] == [("stack-overflow", True)]


@pytest.mark.slow
def test_gbdks_handler_is_known_with_no_compiler(monkeypatch):
    monkeypatch.setenv("PIGLET_PORTABLE", "1")
    result = checked(patched(f"FF {PANIC}", at_38="F3 C3 @"), frames=70, shrink_frames=1)
    assert (kinds(result), result.coverage) == ([("crash-handler", True)], None)
    assert any("without the compiled engine" in notice for notice in result.notices)


@pytest.mark.parametrize("routine", ["FB C9", f"{waiting(20)} C9", "E1 FB E9"])
def test_an_ordinary_rst_38_is_no_fault(routine):
    rom = patched(on_a(f"FF {BACK_TO_THE_GAME} Handler: {routine}"), at_38="F3 C3 @")
    assert not quickly(rom).findings


@pytest.mark.parametrize("page", ["80", "E1", "D1"])
def test_a_jump_to_where_there_is_no_code(page):
    finding = only_finding(on_a(f"Fault: C3 00 {page}"))
    assert (finding.kind, finding.certain, finding.symbol) == ("crash-handler", True, "Fault")


def test_code_that_was_copied_to_video_ram_may_be_called():
    assert not quickly(on_a(f"3E C9 EA 00 80 CD 00 80 {BACK_TO_THE_GAME}")).findings


def test_a_wild_pointer_leads_to_the_function_that_overflowed():
    source = on_a(
        """CD @Overflow 21 14 C0 2A 66 6F Use: CD @Jump
        Jump: E9
        Overflow: 21 10 C0 06 06 3E 70 CD @Fill C9
        Fill: 22 05 20 ~Fill C9"""
    )
    finding = only_finding(source)
    writer = finding.cause.last_writer
    assert (finding.kind, finding.symbol, writer.variable.address) == ("ff-loop", "Use", 0xC014)
    assert [place.symbol for place in writer.call_stack[:2]] == ["Fill", "Overflow+$7"]
    assert finding.cause.last_branches[-2].target.address == 0x7070
    assert "was last written at" in finding.facts()["Writer"]


def test_a_smashed_return_address_leads_to_its_writer():
    finding = only_finding(on_a("CD @Smash Smash: F8 00 3E 90 Write: 22 22 Return: C9"))
    assert finding.symbol == "Return"
    assert finding.cause.last_writer.call_stack[0].symbol == "Write"


def test_a_broken_rule_names_who_wrote_the_value():
    source = on_a(f"3E 07 Write: EA 02 C0 {BACK_TO_THE_GAME}")
    writer = only_finding(source, never=("wLocked or wProgress == 7",)).cause.last_writer
    assert (writer.variable.symbol, writer.call_stack[0].symbol) == ("wProgress", "Write")


@pytest.mark.parametrize(
    "loop",
    [
        "Loop: 18 ~Loop",
        "F3 Loop: 18 ~Loop",
        "F3 21 20 C0 Loop: 04 70 00 00 00 00 00 00 00 00 00 00 7E B0 37 38 ~Loop C9",  # It counts.
        "Loop: FA 20 C0 B7 28 ~Loop C9",
        f"{DRAW} Loop: 76 00 FA 20 C0 B7 28 ~Loop C9",
        "AF E0 40 Loop: F0 44 FE 90 20 ~Loop C9",  # For a line, with the screen off.
        "3E 04 E0 FF Loop: 76 00",  # For a timer that is stopped.
    ],
)
def test_a_hang_names_its_loop(loop):
    findings = checked(on_a(loop), frames=300, shrink_frames=1).findings
    assert [(f.kind, f.symbol) for f in findings if f.certain] == [("hang", "Loop")]


@pytest.mark.parametrize("source", [on_a(f"{DRAW} End: 18 ~End"), f"{DRAW} End: 18 ~End"])
def test_an_ending_or_a_demo_that_spins_is_no_hang(source):
    assert kinds(checked(source, frames=300, shrink_frames=1)) == [("soft-lock", False)]


@pytest.mark.parametrize("read", ["F0 00", "FA 00 FF", "0E 00 F2", "21 00 FF 7E"])
def test_a_wait_for_a_button_that_only_hardware_would_show_is_no_hang(read):
    source = on_a(f"3E 10 E0 00 Loop: {read} CB 5F 20 ~Loop {BACK_TO_THE_GAME}")
    assert kinds(checked(source, frames=300, shrink_frames=1)) == [("soft-lock", False)]


def test_a_hangs_call_stack_leaves_out_the_calls_that_its_loop_makes():
    source = """31 FE DF Main: CD @Wait 00
        Wait: 00 CD @Slow FA 00 D1 B7 28 ~Wait C9
        Slow: 06 00 Turn: 00 05 20 ~Turn C9"""
    (finding,) = checked(source, frames=300, shrink_frames=1).findings
    assert finding.kind == "hang"
    assert [place.symbol.partition("+")[0] for place in finding.cause.call_stack] == [
        "Wait",
        "Main",
    ]


def test_a_game_that_crashes_only_when_left_alone():
    source = game(
        "78 B7 Stay: 20 ~Pressed 13 7A FE 04 20 ~Frame Fault: FC", "Pressed: 11 00 00 18 ~Frame"
    )
    source = source.replace("Frame:", "11 00 00 Frame:")  # DE counts the frames with no button.
    assert only_finding(source, frames=18_000, shrink_frames=1).symbol == "Fault"


def test_a_crash_after_a_long_scene_in_which_nothing_is_new():
    source = game("13 7A FE 13 20 ~Frame", "Fault: FC")
    source = source.replace("Frame:", "11 00 00 Frame:")  # DE counts 4,864 frames.
    result = quickly(source, frames=25_000, shrink_frames=1)
    assert [finding.symbol for finding in result.findings] == ["Fault"]
    assert result.frames == result.discoveries[-1][0] == 25_000


def test_a_reset_is_certain_only_if_the_game_strayed_there():
    strayed = only_finding(patched(on_a("21 00 00 Fault: E9"), at_0="C3 00 01"))
    assert (strayed.kind, strayed.certain, strayed.symbol) == ("reset", True, "Fault")
    asked = only_finding(on_a("Fault: C3 00 01"))
    assert (asked.kind, asked.certain, asked.symbol) == ("reset", False, "Fault")


def test_a_small_game_may_wait_and_start_again_from_among_the_vectors():
    # It calls a routine there that returns, and then counts down and jumps to the entry point.
    rom = patched(on_a("C3 00 00"), at_0="CD 0B 00 06 03 05 20 FD C3 00 01 C9")
    found = only_finding(rom)
    assert (found.kind, found.certain) == ("reset", False)


def test_the_four_buttons_may_reset():
    source = game("78 E6 F0 FE F0 20 ~Frame", "Again: C3 00 01")
    Path("four.txt").write_text("........\n" * 70 + "....SsBA\n" * 2)
    result = quickly(source, start_from=Path("four.txt"))
    assert "Again" in result.coverage.reached
    assert not result.findings


WARNED = {
    "uninitialised-read": "Fault: FA 00 D1",
    "invalid-write": "Fault: EA B0 FE",
    "invalid-read": "Fault: FA 00 A0",
    "video-locked": "Wait: F0 41 E6 03 FE 03 20 ~Wait Fault: EA 00 80",
    "screen-off": "Wait: F0 44 FE 10 20 ~Wait AF Fault: E0 40 3E 91 E0 40",
    "breakpoint": "06 40 Fault: 40",
}


@pytest.mark.parametrize("kind", WARNED)
def test_what_debuggers_stop_at_is_a_warning(kind):
    result = quickly(on_a(f"{WARNED[kind]} {BACK_TO_THE_GAME}"), ignore=("Frame",))
    assert [(warning.kind, warning.symbol) for warning in result.warnings] == [(kind, "Fault")]
    assert (result.verdict, result.fails(), result.fails(strict=True)) == ("clean", False, True)
    assert result.warnings[0].evidence.inputs.is_file()


def test_a_kind_can_be_made_to_fail_and_a_kind_or_a_variable_ignored(piglet_command, refusal):
    rom = write(Path("game.gb"), on_a(f"Fault: 40 {BACK_TO_THE_GAME}"))
    status, output, _ = piglet_command("check", rom, "--frames", 300, "--fail-on", "breakpoint")
    assert status == 1
    assert "(Fault), a warning" in output
    assert "did you mean breakpoint" in refusal("check", rom, "--fail-on", "breakpoints")
    quiet = quickly(rom, ignore=("breakpoint", "wFrames", "wHeld", "wLocked", "wTypo"))
    assert ["wProgress" in warning.detail for warning in quiet.warnings] == [True]
    assert ["wTypo" in notice for notice in quiet.notices] == [True]


def test_coverage_names_functions_and_a_function_is_a_goal():
    source = on_a(f"CD @Used {BACK_TO_THE_GAME} Used: C9 Unused: 3E 01 C9 Tiles: 7E FF 81 DB 00")
    result = quickly(source, reach=("Used", "Unused"))
    coverage = json.loads(json.dumps(result.describe(), default=str))["coverage"]
    assert (coverage["reached"], coverage["unreached"]) == (["Start", "Frame", "Used"], ["Unused"])
    (bank,) = coverage["banks"]
    assert bank["map"].rstrip() == "##"
    assert list(result.reached) == ["Used"]
    assert [finding.detail for finding in result.findings] == [
        "Unused never ran in 300 frames of play"
    ]


@pytest.mark.slow
def test_a_baseline_is_retested_on_a_slower_build_and_on_a_mended_one():
    quickly(behind_short_code("Fault: FC"), frames=1500, folder="old/game")
    slower = behind_short_code("00 Fault: FC").replace("Start:", f"{waiting(3)} Start:")
    again = quickly(slower, frames=1, baseline=Path("old"))
    assert again.verdict == "faulty"
    assert "illegal-opcode-1 in Fault: still there" in map(str, again.baseline)
    mended = quickly(behind_short_code(BACK_TO_THE_GAME), frames=1, baseline=Path("old"))
    assert mended.verdict == "clean"
    assert "illegal-opcode-1 in Fault: not reproduced" in map(str, mended.baseline)


def test_a_check_goes_on_from_the_baselines_run_and_may_replace_it():
    source = f"{waiting(1000)} Fault: FC"
    Path("old/game").mkdir(parents=True)
    Path("old/game/run-1.txt").write_text("........\n" * 1060)
    assert checked(source, frames=400, probe_share=0).verdict == "clean"
    result = checked(source, frames=400, baseline=Path("old"), folder="old/game")
    assert (result.verdict, result.notices) == ("faulty", [])
    assert Path("old/game/run-2.txt").is_file()


def test_a_check_starts_from_a_state(piglet_command):
    rom = write(Path("game.gb"), f"{waiting(1000)} FA 00 D1 {waiting(20, 'More')} FF")
    Path("late.txt").write_text("........\n" * 1060)
    piglet_command("play", rom, "--from", "late.txt", "--frames", 1, "--out", "late.piglet")
    piglet_command("export", "late.piglet", "late.state")
    result = checked(rom, frames=200, start_from=Path("late.state"))
    assert (kinds(result), result.warnings) == ([("ff-loop", True)], [])
    assert result.findings[0].evidence.frame < 40


@pytest.mark.parametrize(("code", "said"), [("FF", "ff-loop"), ("18 FE", "hang"), ("00", "")])
def test_play_says_what_its_inputs_run_into(code, said, piglet_command):
    rom = write(Path("game.gb"), on_a(f"Fault: {code} {BACK_TO_THE_GAME}"))
    Path("a.txt").write_text("........\n" * 70 + ".......A\n")
    status, output, errors = piglet_command("play", rom, "--from", "a.txt", "--frames", 1, "--json")
    assert (status, (json.loads(output)["fault"] or {"kind": ""})["kind"]) == (0, said)
    assert (f"runs into {said} at" in errors) == bool(said)


@pytest.mark.parametrize(
    ("blanking", "register"), [("AF Hide: E0 47", 0xFF47), ("3E 90 Hide: E0 40", 0xFF40)]
)
def test_a_blank_screen_leads_to_the_write_that_hid_the_picture(blanking, register):
    (finding,) = checked(behind_short_code(f"{blanking} {BACK_TO_THE_GAME}")).findings
    writer = finding.cause.last_writer
    assert finding.kind == "blank-screen"
    assert (writer.variable.address, writer.call_stack[0].symbol) == (register, "Hide")


def saved_counter(finding):
    """PC in its BESS state, which follows the block's name, length, version and model."""
    state = finding.evidence.bess.read_bytes()
    return int.from_bytes(state[state.rindex(b"CORE") + 16 :][:2], "little")


def test_the_state_for_a_debugger_stands_at_the_wild_jump():
    finding = only_finding(on_a("Fault: C3 00 80"))
    assert saved_counter(finding) == finding.address


def test_the_state_of_an_overflow_stands_in_the_recursion_and_not_at_the_crash_after_it():
    finding = only_finding(f"31 FE DF {waiting(1)} 06 50 Deep: 76 00 05 CA 00 80 Fault: CD @Deep")
    assert (finding.kind, finding.symbol) == ("stack-overflow", "Fault")
    deep, crash = finding.address - 6, finding.cause.last_branches[-1].source.address
    assert deep <= saved_counter(finding) < crash
