"""An ending is no soft lock, and a soft lock is never passed over as an ending."""

from pathlib import Path

import pytest
from planted import checked, kinds

from piglet.gameboy import load_rom
from piglet.goals import symbols_for
from piglet.session.inputs import format_inputs, parse_inputs

ROM = load_rom()
WALKTHROUGH = Path(__file__).parents[1] / "data/truffle-trot-walkthrough.txt"


def after_walkthrough(data, frames=None):
    inputs = parse_inputs(WALKTHROUGH.read_bytes(), WALKTHROUGH)[:frames]
    Path("game.gb").write_bytes(data)
    Path("way.txt").write_text(format_inputs(inputs))
    return checked(Path("game.gb"), start_from=Path("way.txt"), frames=1000, shrink_frames=1)


@pytest.mark.slow
def test_a_screen_that_says_the_game_is_won_is_no_soft_lock():
    result = after_walkthrough(ROM.data.replace(b"TRUFFLES FOR ALL!", b"YOU WIN THE FEAST"))
    assert kinds(result) == []
    assert result.finish.verdict == "finished"
    assert result.finish.run.screenshot.is_file()


@pytest.mark.slow
def test_a_lock_at_the_door_of_a_new_level_stays_a_suspicion():
    data, level = bytearray(ROM.data), symbols_for(ROM.path)["wLevel"].address.to_bytes(2, "little")
    # The joypad's routine is made to call a patch, which reports no button in the third level.
    at = data.index(bytes.fromhex("B1 2F 4F 3E 30 E0 00"))
    data[at : at + 3] = bytes.fromhex("CD E0 7F")
    data[0x7FE0:0x7FEC] = bytes.fromhex(f"B1 2F 4F FA {level.hex()} FE 03 C0 0E 00 C9")
    result = after_walkthrough(data, 4200)
    assert kinds(result) == [("soft-lock", False)]
    assert "this may be the ending" in result.findings[0].detail
