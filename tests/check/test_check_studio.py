"""What a check tells the author of a GB Studio game."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from planted import checked, kinds
from playhouse import (
    CRASH,
    FAREWELL,
    ROOMS,
    RUMOUR,
    WALK_EAST,
    assign,
    playhouse,
    story,
    tile_map,
)

from piglet.gameboy import has_fast_path, load_rom, power_on

pytestmark = pytest.mark.skipif(not has_fast_path(), reason="it needs the compiled engine")

SHUT = []  # In place of the script of a door.


def quickly(rom, **plan):
    return checked(rom, **{"frames": 4000, "probe_share": 0, "shrink_frames": 2000} | plan)


def test_scenes_and_dialogue_are_listed_by_name(piglet_command):
    rom = playhouse(story(scene_2_east=SHUT))
    flags = "--frames=3000", "--workers=1", "--reach=scene_1", "--reach=scene_attic"
    status, output, _ = piglet_command("check", rom, *flags)
    assert status == 1
    assert "reached scene_1 on frame" in output
    assert "scene_attic was never reached" in output
    assert "Never reached: scene_4, scene_5, scene_end, scene_attic" in output
    assert "Nothing leads to: scene_3, scene_shed" in output
    assert f"| {RUMOUR}" in output
    assert "Never ran" not in output
    page = Path("piglet-check/report.html").read_text()
    assert "&lt;b&gt;attic" in page and "<figcaption>scene_shed" in page


def test_with_no_symbols_a_scene_has_its_address_and_its_background():
    named = quickly(playhouse(story(scene_2_east=SHUT)), frames=1).content
    address = Path("game.noi").read_text().partition("DEF _scene_2 0x1")[2][:4]
    Path("game.noi").unlink()
    result = quickly(Path("game.gb"), reach=(f"scene_01_{address}",), entry_share=0)
    described = json.loads(json.dumps(result.describe(), default=str))
    assert [each["rule"] for each in described["reached"]] == described["scenes"]["reached"][1:]
    assert [len(names) for names in described["scenes"].values()] == [2, 4, 0, 2]
    assert described["dialogue"] == {"lines": 3, "unshown": [FAREWELL, RUMOUR]}
    for scene, with_name in zip(result.content.scenes, named.scenes, strict=True):
        is_dark = np.array(Image.open(io.BytesIO(scene.background)))[::8] < 255
        assert np.packbits(is_dark).tobytes() == tile_map(with_name.name)


def test_the_scene_of_a_starting_state_is_reached():
    rom = playhouse(story(scene_3_east=SHUT))
    with power_on(load_rom(rom)) as machine:
        machine.run(WALK_EAST)
        Path("late.state").write_bytes(machine.state_file())
    result = quickly(rom, frames=100, start_from=Path("late.state"), reach=("scene_3",))
    assert (list(result.reached), result.content.named("reached")) == (["scene_3"], ["scene_3"])


def test_a_crash_names_its_scene_its_script_and_the_variables():
    result = quickly(playhouse(story(scene_1_south=[assign(1, -7), CRASH])))
    (finding,) = result.findings
    assert finding.headline == "illegal-opcode in scene_1, certain"
    facts = finding.facts()
    assert "(scene_1_south+$7)" in facts["Script"]
    assert facts["Variables"] == "VAR_COINS = -7"
    assert "Registers" not in facts and "Registers" in finding.engine_facts()


def test_a_broken_rule_names_the_script_that_broke_it():
    scenes = story(scene_1_south=[assign(1, 1), assign(0, 9), assign(1, 2)])
    (finding,) = quickly(playhouse(scenes), never=("VAR_KEYS > 5",)).findings
    assert finding.cause.setting.script.symbol == "scene_1_south+$9"
    assert finding.cause.last_writer.variable.symbol == "VAR_KEYS"


def test_a_scene_that_play_cannot_reach_is_entered_and_its_crash_is_only_suspected():
    rom = playhouse(story(scene_attic_south=[CRASH]))
    assert not quickly(rom, entry_share=0).findings
    result = quickly(rom, frames=8000, entry_share=0.5)
    assert (result.verdict, kinds(result)) == ("clean", [("illegal-opcode", False)])
    (finding,) = result.findings
    assert finding.headline == "illegal-opcode in scene_attic on a changed machine, a suspicion"
    assert finding.evidence.session is None and finding.evidence.bess.is_file()
    assert finding.evidence.frame < 48  # From any other door's place, the walk alone is as long.
    assert result.frames == 8000
    assert set(ROOMS) <= set(result.content.named("reached", "entered"))
    assert "scene_attic" in result.content.named("entered")
    assert result.coverage.entered > 0 and RUMOUR in result.content.dialogue.unshown
    assert not quickly(rom, frames=1, baseline=Path(), entry_share=0).baseline


def test_a_crash_after_an_entered_scene_has_gone_back_to_no_scene_is_not_the_games():
    forget_scene = assign((0xC0B0 - 0xD000) // 2 & 0x7FFF, 0)  # This index wraps round to it.
    rom = playhouse(story(scene_attic_init=[b"\x18" * 20, forget_scene, CRASH]))
    result = quickly(rom, frames=6000, entry_share=0.5)
    assert "scene_attic" in result.content.named("entered") and not result.findings
