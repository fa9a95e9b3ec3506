"""Every output of every command keeps the rules in docs/reference/commands.md."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest
from cartridges import KINDS, cartridge, written

import piglet
from piglet import PigletError, Settings
from piglet.bench.games import BUNDLED_GAMES
from piglet.brains.policy import bundled_policies
from piglet.evolution import run
from piglet.evolution.plan import Plan
from piglet.files import kinds
from piglet.files.output import Output
from piglet.gameboy import Start, load_rom
from piglet.stream.shelf import Shelf

PLAY = "play --agent random --frames 5"
BENCH = "bench --agent random --seeds 0 --frames 2 --workers 1"
CHECK = "check test.gb --frames 100 --workers 1"
EVOLVE = (
    "evolve test.gb --goal [$C000] --start start.txt --generations 1 --population 4 --frames 20 "
    "--starts 1 --unseen 1 --workers 1"
)
STREAM = "stream test.gb --agent random --time 0.3"
# Each command, and a file that it writes.
OUTPUTS = [
    (f"{PLAY} --out o.piglet --overwrite", "o.piglet"),
    (f"{PLAY} --out o.piglet --overwrite", "o.sheet.png"),
    *((f"export run.piglet o.{end}", f"o.{end}") for end in ("mp4", "gif", "png", "state", "txt")),
    ("export truffle-trot-champion o.png", "o.png"),
    (f"{BENCH} --plot o.png", "o.png"),
    (f"{BENCH} --sessions . --overwrite", "truffle-trot-random-0.piglet"),
    *((f"{EVOLVE} --overwrite", f"policy.{end}") for end in ("json", "evolution", "fitness.png")),
    ("lab elements --overwrite", "elements.png"),
    ("lab coevolution --champion o.json --overwrite", "o.json"),
    ("lab snake --save . --overwrite", "apple-snake-tree.json"),
    (f"{CHECK} --out .", "report.html"),
    (f"{CHECK} --junit o.xml", "o.xml"),
    (f"{STREAM} --record o.mp4 --overwrite", "o.mp4"),
]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("played")):
        piglet.play(written(), Settings(agent="random"), frames=200, out="run.piglet")
        # Each test's own copy of the ROM must be the only one, for the session to name that.
        Path("test.gb").unlink()
    return folder


@pytest.fixture(autouse=True)
def inputs(played):
    shutil.copytree(played, ".", dirs_exist_ok=True)
    written()
    Path("start.txt").write_text("........\n" * 80)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def harmless(refusal):
    """The line that refuses a command, which must have changed nothing."""

    def refuse(command):
        before = everything()
        line = refusal(*command.split())
        assert everything() == before
        return line

    return refuse


def started(command, **options):
    """It runs with -B, since a limit on file sizes would leave Python's cached code cut short."""
    arguments = [sys.executable, "-B", "-m", "piglet", *command.split()]
    return subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def with_a_full_disk(command):
    """The status, output and errors of a command that can make files, but not fill them."""
    limit = (resource.RLIMIT_FSIZE, (64, 64))
    with started(command, preexec_fn=lambda: resource.setrlimit(*limit)) as process:
        output, errors = process.communicate(timeout=120)
    assert "Traceback" not in errors
    return process.returncode, output, errors


@pytest.mark.parametrize(("command", "name"), OUTPUTS)
def test_no_output_replaces_a_rom_a_save_or_a_session(command, name, harmless):
    path = Path(name)
    path.write_bytes(cartridge(title=b"OTHER"))
    assert f"{name} is a ROM" in harmless(command)
    if path.suffix != ".piglet":
        path.write_bytes(Path("run.piglet").read_bytes())
        assert f"{name} is a session" in harmless(command)
    Path("slot.sav").write_bytes(b"<saved>")
    path.unlink()
    path.symlink_to("slot.sav")
    assert f"{name} is a battery save" in harmless(command)


@pytest.mark.parametrize(
    ("command", "name"), [*OUTPUTS, ("play --resume run.piglet", "run.piglet")]
)
def test_every_output_refuses_a_second_writer(command, name, harmless):
    with Output(Path(name), kinds.SESSION, resume=True):
        assert f"{name} is already being written" in harmless(command)


def test_a_second_writer_is_known_under_another_name(harmless):
    Path("soft.piglet").symlink_to("run.piglet")
    Path("hard.piglet").hardlink_to("run.piglet")
    with Output(Path("run.piglet"), kinds.SESSION, resume=True) as first:
        first.open()
        for name in ("soft", "hard"):
            assert "already being written" in harmless(f"play --resume {name}.piglet")


@pytest.mark.parametrize(
    ("command", "source"),
    [
        (f"{PLAY} games.zip/game.gb --overwrite --out", "games.zip"),
        (f"{PLAY} battery.gb --save slot.sav --overwrite --out", "slot.sav"),
        (f"{PLAY} --from start.txt --overwrite --out", "start.txt"),
        (f"{PLAY} --settings a.toml --overwrite --out", "a.toml"),
        (f"{PLAY} --brain mine.json --overwrite --out", "mine.json"),
        (f"{PLAY} test.gb --goal wTicks --overwrite --out", "test.sym"),
        (f"{BENCH} --games games.json --plot", "games.json"),
        (f"{EVOLVE} --from mine.json --overwrite --out", "mine.json"),
        (f"{CHECK} --symbols test.sym --junit", "test.sym"),
        (f"{CHECK} --junit", "test.gb"),
    ],
)
def test_an_input_is_never_replaced(command, source, harmless):
    with zipfile.ZipFile("games.zip", "w") as archive:
        archive.writestr("game.gb", cartridge())
    written(KINDS["mbc1"], "battery.gb")
    Path("slot.sav").write_bytes(bytes(range(256)) * 128)
    Path("a.toml").write_text("seed = 1")
    Path("test.sym").write_text("00:C000 wTicks")
    Path("mine.json").write_bytes(bundled_policies()["truffle-trot-champion"].read_bytes())
    Path("games.json").write_bytes(BUNDLED_GAMES.read_bytes())
    Path("link.json").hardlink_to(source)
    for name in (source, "link.json"):
        line = harmless(f"{command} {name}")
        assert "itself" in line or "one of the inputs" in line


def test_python_keeps_the_same_rules():
    Path("start.piglet").write_text("........\n")
    rom, plan = (
        load_rom("test.gb"),
        Plan(goal="[$C000]", population=4, frames=20, starts=1, unseen=1),
    )
    state = run.begin(rom, plan, opening=bytes(80))
    run.evolve(rom, state, Path("p.json"), generations=1)
    run.evolve(rom, state, Path("p.json"), generations=2)  # Its own files are not in its way.
    before = everything()
    with pytest.raises(PigletError, match="one of the inputs"):
        piglet.play(rom, start_from="start.piglet", out="start.piglet", overwrite=True)
    with pytest.raises(PigletError, match="--overwrite"):
        run.evolve(rom, run.begin(rom, plan), Path("p.json"))
    assert everything() == before
    run.evolve(
        rom, run.begin(rom, plan, opening=bytes(80)), Path("p.json"), generations=1, overwrite=True
    )
    assert len(run.saved(rom, Path("p.json")).history) == 1


def test_a_recording_is_kept_from_an_export_and_from_a_stream_that_fails(piglet_command, harmless):
    assert piglet_command(*STREAM.split(), "--record", "show.mp4")[0] == 0
    assert "is a recording" in harmless("export run.piglet show.mp4")
    before = Path("show.mp4").read_bytes()
    broken = written(cartridge("FC"), "broken.gb")
    assert piglet_command("stream", broken, "--record", "show.mp4", "--overwrite")[0] == 2
    assert Path("show.mp4").read_bytes() == before
    for _ in range(2):  # An export can be made again.
        assert piglet_command("export", "run.piglet", "clip.mp4", "--end", 5)[0] == 0


def test_a_refused_command_touches_nothing(piglet_command, harmless):
    assert piglet_command(*EVOLVE.split())[0] == 0
    piglet.export(piglet.open_session("run.piglet"), "cut.state")
    os.truncate("cut.state", 5000)
    assert "go on with --resume" in harmless(EVOLVE)
    assert "state" in harmless(f"{EVOLVE} --overwrite --start cut.state")
    assert "state" in harmless(f"{EVOLVE} --out new/folder/p.json --start cut.state")
    assert "state" in harmless(f"{PLAY} test.gb --from cut.state --out run.piglet --overwrite")
    assert "not a picture" in harmless(f"{BENCH} --sessions new --plot start.txt")


def test_a_pipe_is_not_replaced(refusal):
    os.mkfifo("pipe.txt")
    assert "a device or a pipe" in refusal("export", "run.piglet", "pipe.txt")
    assert Path("pipe.txt").is_fifo()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("export run.piglet o.txt", "o.txt"),
        (f"{PLAY} --out o.piglet --overwrite", "o.piglet"),
        (f"{EVOLVE} --overwrite", "policy.json"),
        (f"{STREAM} --record o.mp4 --overwrite", "o.mp4"),
    ],
)
def test_a_link_and_a_mode_are_kept(command, name, piglet_command):
    real = Path("elsewhere", name)
    real.parent.mkdir()
    real.touch(0o600)
    Path(name).symlink_to(real)
    assert piglet_command(*command.split())[0] == 0
    assert Path(name).is_symlink()
    assert real.stat().st_size and real.stat().st_mode & 0o777 == 0o600
    assert not list(Path().rglob(".*"))


def test_the_longest_name_can_be_written():
    piglet.export(piglet.open_session("run.piglet"), name := "é" * 125 + ".txt")
    assert "UDLR" in Path(name).read_text()


@pytest.mark.parametrize(
    "command",
    [
        "play --resume run.piglet",
        f"{PLAY} --out run.piglet --overwrite",
        "export run.piglet new/o.mp4",
        "export run.piglet start.txt --overwrite",
    ],
)
def test_a_full_disk_leaves_everything_as_it_was(command):
    with Path("run.piglet").open("ab") as file:
        file.write(b"torn" * 100)
    before = everything()
    status, _, errors = with_a_full_disk(command)
    assert status == 2 and "cannot write" in errors.splitlines()[-1]
    assert everything() == before


@pytest.mark.slow
def test_a_full_disk_costs_a_check_its_files_and_not_its_finding():
    before = everything()
    status, output, errors = with_a_full_disk(f"{CHECK} --frames 400 --never [$C001]>0")
    assert "faulty" in output and "[$C001]>0" in output and "Presses" in output
    assert "has no files: cannot write" in output
    assert status == 2 and "cannot write piglet-check/report.html" in errors
    assert everything() == before


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_an_export_that_is_ended_leaves_nothing_behind(ending, piglet_command):
    before = everything()
    with started("export run.piglet o.mp4 --speed 0.05") as process:
        while not any(path.stat().st_size for path in Path().glob(".*.partial")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(ending)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    if ending == signal.SIGKILL:  # It had no chance to, so the next writer tidies up.
        assert piglet_command("export", "run.piglet", "o.mp4", "--end", 2)[0] == 0
        Path("o.mp4").unlink()
    else:
        assert process.returncode == 128 + ending
    assert everything() == before


def test_a_stream_never_deletes_a_session_that_is_being_written():
    shelf = Shelf(Path("kept"), megabytes=0)
    with shelf.begin(
        load_rom("test.gb"), Settings(agent="random"), Start(), b"", print
    ) as recording:
        shelf.make_room(print)
        assert recording.path.exists()
    shelf.make_room(print)
    assert not list(Path("kept").iterdir())
