"""Going on with an evolution loses nothing, and ignores nothing that it is given."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from cartridges import cartridge, written
from PIL import Image

import piglet
from piglet import PigletError, goals
from piglet.brains.policy import read_policy
from piglet.evolution import run
from piglet.evolution.plan import Plan
from piglet.files.output import Output, WriteError
from piglet.gameboy import bundled, load_rom, power_on

RELEASED = Path(__file__).parents[1] / "data/released-1196615"
PLAN = {"goal": "[$C002]", "seed": 1, "population": 4, "frames": 20, "starts": 1, "unseen": 1}
POLICY = Path("policy.json")
RESUME = ("evolve", "test.gb", "--resume", "--workers", 1, "--generations", 2)


class Killed(BaseException):
    pass


def kill(*_):
    raise Killed


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def edit():
    POLICY.write_text(json.dumps(json.loads(POLICY.read_text()) | {"program": "(press left)"}))
    return POLICY.read_bytes()


@pytest.fixture
def rom():
    """A game that has been bred for one generation, into `POLICY`."""
    Path("start.txt").write_text("........\n" * 80)
    Path("test.facts.toml").write_text('player_x = "[$C002]"')  # It spares every test a study.
    piglet.evolve(written(), start="start.txt", generations=1, **PLAN)
    return load_rom("test.gb")


def test_another_runs_files_are_replaced_only_when_asked(rom):
    before, state = files(), run.begin(rom, Plan(**PLAN | {"seed": 2}), opening=bytes(80))
    with pytest.raises(PigletError, match="overwrite"):
        run.evolve(rom, state, POLICY, generations=1)
    assert files() == before
    run.evolve(rom, state, POLICY, generations=1, overwrite=True)
    assert read_policy(POLICY).about["seed"] == 2
    assert files().keys() == before.keys()


def test_a_state_is_refused_with_another_rom(rom):
    other = load_rom(written(cartridge("00"), "other.gb"))
    with pytest.raises(PigletError, match="another ROM"):
        run.evolve(other, run.saved(rom, POLICY), POLICY, generations=2)


def test_the_champion_stays_until_there_is_another(rom):
    champion = POLICY.read_bytes()
    for generations in (2, 3):
        with pytest.raises(Killed):
            run.evolve(rom, run.saved(rom, POLICY), POLICY, generations=4, on_generation=kill)
        assert len(run.saved(rom, POLICY).history) == generations
        assert POLICY.read_bytes() == champion
    piglet.evolve(rom, resume=True)
    piglet.evolve(rom, "whole.json", start="start.txt", generations=4, **PLAN)
    assert POLICY.read_bytes() == Path("whole.json").read_bytes()


@pytest.mark.parametrize("writes", range(6))
def test_a_kill_before_any_write_is_not_taken_for_an_edit(writes, rom, monkeypatch):
    write, left = Output.write, iter(range(writes))
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Output, "write", lambda *a: kill() if next(left, None) is None else write(*a))
        piglet.evolve(rom, resume=True, generations=2)
    piglet.evolve(rom, resume=True, generations=2)
    assert read_policy(POLICY).about["generations"] == 2
    assert list(Path().glob("*.json")) == [POLICY]


@pytest.mark.parametrize("ending", ["", " and a typing mistake"])
def test_an_edited_policy_is_replaced_only_when_asked(ending, rom, refusal, piglet_command):
    POLICY.write_bytes(edit() + ending.encode())
    before = files()
    assert "policy.json has changed" in refusal(*RESUME)
    assert files() == before
    assert piglet_command(*RESUME, "--overwrite")[0] == 0
    assert read_policy(POLICY).about["generations"] == 2


@pytest.mark.parametrize("change", ["moved", "saved again"])
def test_a_policy_that_holds_no_edit_is_not_in_the_way(change, rom, piglet_command):
    text = POLICY.read_text()
    POLICY.unlink()
    if change == "saved again":
        POLICY.write_text(json.dumps(json.loads(text), indent=8), "utf-8-sig", newline="\r\n")
    assert piglet_command(*RESUME)[0] == 0
    assert list(Path().glob("*.json")) == [POLICY]


def test_an_edit_made_during_the_run_is_kept(rom, caplog):
    edits, state = [], run.saved(rom, POLICY)
    run.evolve(rom, state, POLICY, generations=2, on_generation=lambda _: edits.append(edit()))
    assert [Path("policy.earlier.json").read_bytes()] == edits
    assert "policy.earlier.json" in caplog.text
    assert read_policy(POLICY).about["generations"] == 2


@pytest.mark.parametrize(
    ("name", "value"), [("start", "late.txt"), ("save", "game.sav"), ("model", "cgb")]
)
def test_another_start_is_refused(name, value, rom, refusal):
    Path("late.txt").write_text("........\n" * 90)
    Path("game.sav").write_bytes(bytes(range(256)) * 32)
    before = files()
    with pytest.raises(PigletError, match=f"{name} cannot change"):
        piglet.evolve(rom, resume=True, **{name: value})
    assert f"{name} cannot change" in refusal(*RESUME, f"--{name}", value)
    assert files() == before


def test_other_seeds_are_refused(rom, refusal):
    assert "--from cannot change" in refusal(*RESUME, "--from", "truffle-trot-champion")


def test_the_first_command_may_be_repeated_and_its_files_name_no_folder(piglet_command):
    folder = Path("private-folder").absolute()
    folder.mkdir()
    (folder / "start.txt").write_text("........\n" * 80)
    (folder / "game.sav").write_bytes(bytes(range(256)) * 32)
    (folder / "game.sym").write_text("00:C002 wCount\n")
    shutil.copy(RELEASED / "tree.json", folder)
    command = [
        *("evolve", written(name=folder / "game.gb"), "--out", folder / "policy.json"),
        *(f"--{name}={value}" for name, value in (PLAN | {"goal": "wCount"}).items()),
        *("--start", folder / "start.txt", "--save", folder / "game.sav", "--model", "dmg"),
        *("--symbols", folder / "game.sym", "--from", folder / "tree.json", "--workers", 1),
    ]
    assert piglet_command(*command, "--generations", 1)[0] == 0
    assert piglet_command(*command, "--generations", 2, "--resume")[0] == 0
    assert read_policy(folder / "policy.json").about["generations"] == 2
    for name in ("policy.json", "policy.evolution", "policy.fitness.png"):
        assert folder.name.encode() not in (folder / name).read_bytes()


def test_someone_elses_picture_is_kept(rom, piglet_command):
    Image.new("RGB", (3, 3)).save("policy.fitness.png")
    for _ in range(2):
        status, output, _ = piglet_command(*RESUME, "--json")
        assert (status, json.loads(output)["plot"]) == (0, "policy.fitness-2.png")
    assert Image.open("policy.fitness.png").size == (3, 3)


def test_a_plot_that_cannot_be_written_does_not_cost_the_champion(
    rom, piglet_command, monkeypatch, caplog
):
    write = Output.write

    def write_but_pictures(output, data):
        if output.path.suffix == ".png":
            raise WriteError("No space left on device")
        write(output, data)

    monkeypatch.setattr(Output, "write", write_but_pictures)
    status, output, _ = piglet_command(*RESUME, "--json")
    assert (status, json.loads(output)["plot"]) == (0, None)
    assert read_policy(POLICY).about["unseen"] == json.loads(output)["unseen"]
    assert caplog.text.count("No space left") == 1


@pytest.mark.parametrize("number", [np.uint8, np.float32, float])
def test_whole_numbers_of_any_type_breed_the_same_policy(number, rom):
    plan = {key: value if key == "goal" else number(value) for key, value in PLAN.items()}
    limits = {"generations": number(1), "workers": number(1), "seconds": number(200)}
    piglet.evolve(rom, "other.json", start="start.txt", **limits, **plan)
    assert Path("other.json").read_bytes() == POLICY.read_bytes()


def test_the_released_policy_plays_as_it_did():
    settings = piglet.Settings(agent="random", brain=str(RELEASED / "tree.json"), seed=1)
    session = piglet.open_session(piglet.play(settings=settings, frames=800).session)
    with power_on(load_rom(bundled.name_of(read_policy(RELEASED / "tree.json").sha256))) as machine:
        machine.run(bytes(session.timeline.buttons))
        score, x = (goals.parse(f"word({at})")(machine) for at in ("$C0AB", "$C0AD"))
    assert (score, x) == (400, 458)  # As the release played it.


@pytest.mark.slow
def test_the_released_checkpoint_resumes_and_its_policy_is_kept(piglet_command):
    for name in ("tree.json", "tree.evolution"):
        shutil.copyfile(RELEASED / name, name)
    stored = json.loads(Path("tree.evolution").read_text())
    stored["plan"] |= {"starts": 4, "unseen": 2, "population": 12}  # The copy is quicker to breed.
    Path("tree.evolution").write_text(json.dumps(stored))
    status, output, _ = piglet_command(
        "evolve", "--out", "tree.json", "--resume", "--generations", 3, "--workers", 1, "--json"
    )
    report = json.loads(output)
    assert (status, report["generations"]) == (0, 3)
    assert [list(row.values()) for row in report["history"][:2]] == stored["history"]
    assert report["unseen"] > 2 * report["random"] > 0
    after = json.loads(Path("tree.evolution").read_text())
    assert all(after[key] == stored[key] for key in ("plan", "opening"))
    assert after["route"]["fitness"] and after["facts"]["player_x"]
    # Its checkpoint has no digest by which to tell whether it was edited.
    assert Path("tree.earlier.json").read_bytes() == (RELEASED / "tree.json").read_bytes()
