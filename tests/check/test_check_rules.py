"""The user's own rules, and what `--ignore` may and may not hide."""

import json
import re
from pathlib import Path

import pytest
from planted import BACK_TO_THE_GAME, behind_short_code, checked, game, kinds, waiting, write

from piglet.check.proof.presses import holds
from piglet.gameboy import load_rom
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A, B
from piglet.goals import symbols_for
from piglet.session.inputs import format_inputs, parse_inputs

LIVES = "[$C010]"
# After a title screen the player has three lives, and the code takes them all.
MORTAL = f"31 FE DF {waiting(30)} 3E 03 EA 10 C0 " + behind_short_code(
    f"AF EA 10 C0 {BACK_TO_THE_GAME}"
)


def buttons_of(evidence):
    inputs = parse_inputs(evidence.inputs.read_bytes(), evidence.inputs)
    return [hold.button for hold in holds(inputs)]


def test_a_rule_that_holds_at_power_on_counts_from_when_it_first_does_not():
    result = checked(MORTAL, never=(f"{LIVES} == 0",), probe_share=0)
    assert kinds(result) == [("never", True)]
    assert buttons_of(result.findings[0].evidence) == [UP, A]


def test_a_goal_that_holds_at_power_on_is_not_reached_by_that():
    rule = f"{LIVES} == 0"
    buttons = buttons_of(checked(MORTAL, reach=(rule,), probe_share=0).reached[rule])
    assert buttons[-1] == A and UP in buttons
    immortal = MORTAL.replace("AF EA 10 C0", "")
    assert kinds(checked(immortal, reach=(rule,), probe_share=0)) == [("unreached", True)]


def test_going_back_to_the_title_screen_breaks_no_rule():
    # Start begins the game, so the search has runs with lives and runs without.
    source = game("78 FE 80 20 ~Frame", f"3E 03 EA 10 C0 {BACK_TO_THE_GAME}")
    result = checked(source, never=(f"{LIVES} == 0",), probe_share=0)
    assert (result.verdict, result.findings, result.notices) == ("clean", [], [])


def test_a_rule_that_is_broken_on_the_first_frame_counts():
    result = checked("3E 07 EA 10 C0 " + game("", BACK_TO_THE_GAME), never=(f"{LIVES} > 5",))
    assert ("never", True) in kinds(result)


@pytest.mark.parametrize("option", ["--never", "--reach"])
def test_a_rule_that_is_never_false_is_an_error_that_hides_no_finding(option, piglet_command):
    rom = write(Path("game.gb"), "FC")
    status, output, errors = piglet_command("check", rom, option, f"{LIVES} == 0", "--frames=100")
    assert status == 2
    assert f"the rule {LIVES} == 0 was true from the start and never false" in errors
    assert "illegal-opcode at" in output and "reached" not in output


def test_ignored_faults_leave_room_for_one_that_counts():
    known = " ".join(f"FE {1 << bit:02X} 20 01 FC" for bit in (0, 1, 2, 3, 5))
    source = game("", f"Known: 78 {known} FE 10 20 ~Frame Late: FC")
    # A baseline's inputs are played in order, so the five ignored faults are seen first.
    Path("old/game").mkdir(parents=True)
    for number, button in enumerate((RIGHT, LEFT, UP, DOWN, B, A), 1):
        inputs = format_inputs(bytes(70) + bytes([button] * 2))
        Path(f"old/game/illegal-opcode-{number}.txt").write_text(inputs)
    result = checked(source, frames=1, baseline=Path("old"), ignore=("Known",))
    assert [finding.symbol for finding in result.findings] == ["Late"]


@pytest.mark.slow
def test_a_rule_names_a_fact_and_is_retested_where_that_has_moved(piglet_command):
    def check(source, address, *flags):
        Path("known.toml").write_text(f'lives = "[${address}]"')
        rom, rules = write(Path("game.gb"), source), ["--never=lives == 0", "--reach=lives > 2"]
        flags = "--facts=known.toml", "--frames=300", "--workers=1", "--json", *flags
        return json.loads(piglet_command("check", rom, *rules, *flags)[1])["roms"][0]

    presses = bytes(130) + bytes([UP] * 4) + bytes(4) + bytes([A] * 4) + bytes(4)
    Path("death.txt").write_text(format_inputs(presses))
    first = check(MORTAL, "C010", "--from=death.txt")
    (finding,) = (each for each in first["findings"] if each["kind"] == "never")
    assert "lives == 0" in finding["detail"]
    assert finding["last_writer"]["variable"]["address"] == 0xC010
    assert [each["rule"] for each in first["reached"]] == ["lives > 2"]
    assert first["notices"] == ["lives stands for [$C010] (as given)"]
    moved = check(MORTAL.replace("EA 10 C0", "EA 11 C0"), "C011", "--baseline=piglet-check")
    assert {each["name"]: each["status"] for each in moved["baseline"]}["never-1"] == "still there"


@pytest.mark.slow
def test_a_fact_that_no_file_gives_is_found_by_experiment(monkeypatch):
    monkeypatch.setattr("piglet.inspection.study.SEARCH_FRAMES", 5000)
    monkeypatch.setattr("piglet.inspection.study.EXPERIMENT_FRAMES", 20_000)
    Path("bare.gb").write_bytes(load_rom().data)
    x = symbols_for(load_rom().path)["wPlayerX"].address
    result = checked(Path("bare.gb"), reach=("player_x > 60",), probe_share=0)
    assert list(result.reached) == ["player_x > 60"]
    assert re.match(rf"player_x stands for .*\${x:04X}.*by experiment", result.notices[0])


def test_a_symbol_comes_before_a_fact_and_an_absent_fact_is_an_error():
    rom = write(Path("game.gb"), MORTAL)
    Path("game.sym").write_text("00:C010 lives\n")
    Path("game.facts.toml").write_text('lives = "[$C0FF]"\nscore = false')
    result = checked(rom, reach=("lives == 3",), frames=500)
    assert (list(result.reached), result.notices) == (["lives == 3"], [])
    result = checked(rom, never=("score > 9",))
    assert result.verdict == "error" and "score is unknown" in result.text
