"""Every build of a bundled cartridge that a user's file may name stays available."""

import runpy
import shutil
from pathlib import Path

import pytest

import piglet
from piglet import PigletError, Settings, open_session
from piglet.brains.policy import bundled_policies, read_policy
from piglet.gameboy import bundled, load_rom

TOOLS = Path(__file__).parents[2] / "tools/carts"
SHIPPED = [line.split()[0] for line in (TOOLS / "shipped.txt").read_text().splitlines()]
RELEASED = ["apple-snake@04de688cc364f1b7", "pig-tac-toe@9d8a087a9a4ad281", "truffle-trot@9d7a6d09"]


def test_every_shipped_build_is_kept_with_its_symbols():
    for digest in SHIPPED:
        assert (name := bundled.name_of(digest)), f"put {digest} back, in piglet/carts/earlier"
        assert load_rom(name).sha256 == digest
        assert load_rom(name).path.with_suffix(".sym").is_file()


def test_every_build_in_use_is_listed_as_shipped():
    in_use = [load_rom(source).sha256 for source in (*bundled.FOLDER.glob("*.gb"), *RELEASED)]
    in_use += [read_policy(name).sha256 for name in bundled_policies()]
    assert set(in_use) <= set(SHIPPED), "add the new hash to tools/carts/shipped.txt"


@pytest.fixture
def rebuild(monkeypatch):
    """Gives a function that replaces Truffle Trot as the build tool does, in a copy."""
    folder = Path(shutil.copytree(bundled.FOLDER, "carts")).absolute()
    monkeypatch.setattr(bundled, "FOLDER", folder)
    monkeypatch.syspath_prepend(TOOLS)

    def replace():
        rom = folder / "truffle-trot.gb"
        runpy.run_path(str(TOOLS / "build.py"))["keep_if_shipped"](rom)
        shutil.copyfile(folder / "apple-snake.gb", rom)

    return replace


def test_a_session_finds_its_build_after_the_game_is_rebuilt(rebuild):
    piglet.play(settings=Settings(agent="random"), frames=200, out="a.piglet")
    rebuild()
    assert load_rom().sha256 != open_session("a.piglet").header.rom_sha256
    assert piglet.resume("a.piglet", frames=100).title == "TRUFFLE TROT"
    piglet.verify(open_session("a.piglet"))


def test_a_policy_names_its_build_which_then_plays(rebuild, caplog):
    name = f"truffle-trot@{load_rom().sha256[:8]}"
    settings = Settings(brain="truffle-trot-champion", avoid="wLives == 9")
    rebuild()
    piglet.play(name, settings, frames=10)
    assert not caplog.text
    piglet.play(settings=settings, frames=10)
    assert f"bundled as {name}" in caplog.text


@pytest.mark.parametrize("rom", [[], ["truffle-trot"]])
def test_the_command_plays_a_policy_on_its_own_build(rom, rebuild, piglet_command):
    digest = load_rom().sha256
    rebuild()
    brain = ["--brain", "truffle-trot-champion"]
    status, _, errors = piglet_command("play", *rom, *brain, "--frames", 10, "--out", "a.piglet")
    assert status == 0 and f"using truffle-trot@{digest[:8]}" in errors
    assert open_session("a.piglet").header.rom_sha256 == digest


def test_an_evolution_resumes_on_its_own_build(rebuild, piglet_command, refusal):
    digest = load_rom().sha256
    evolve = (
        *("evolve", "--goal", "wLives", "--start", bundled.FOLDER / "truffle-trot-start.txt"),
        *("--population", 4, "--frames", 20, "--starts", 1, "--unseen", 1, "--workers", 1),
    )
    assert piglet_command(*evolve, "--generations", 1)[0] == 0
    rebuild()
    assert piglet_command(*evolve, "--generations", 2, "--resume")[0] == 0
    policy = read_policy("policy.json")
    assert (policy.sha256, policy.about["generations"]) == (digest, 2)
    assert f"name truffle-trot@{digest[:8]}" in refusal("evolve", "pig-tac-toe", "--resume")


@pytest.mark.parametrize("name", ["truffle-trot@9d7a", "apple-snake@9d7a6d09", "truffle-trot@"])
def test_a_wrong_build_is_refused(name):
    with pytest.raises(PigletError, match=name):
        load_rom(name)
