"""The examples in the docs and in --help are run, on small budgets and stand-in files."""

import json
import re
import shlex
import shutil
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest
import typer
from cartridges import cartridge, written
from screens import eventually, need, rig

import piglet
from piglet.brains.policy import read_policy
from piglet.cli.app import build_app
from piglet.evolution.contract import check_backtracker, check_brain, check_interest
from piglet.gameboy import load_rom

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
PAGES += [ROOT / "tools/carts/README.md"]
APP = typer.main.get_command(build_app())

# Added to each example. The last of a repeated option wins.
SMALL = {
    "play": "--frames 200",
    "shorten": "--frames 200 --workers 1 --overwrite",
    "stream": "--time 0.3 --port 0",
    "check": "--frames 200 --workers 1",
    "bench": "--frames 200 --workers 1 --seeds 0",
    "evolve": "--generations 1 --population 4 --frames 20 --starts 1 --unseen 1 --workers 1 "
    "--start start.txt --search 5000 --overwrite",
}
# These need a display, a cluster or minutes. Here they are only parsed; other tests run them.
ONLY_PARSED = re.compile(r"^piglet (lab|replay(?!.*--verify)|bench database)|--window|--cluster")
FAILS_IN_A_SHORT_PLAY = "--reach"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(command=APP):
    yield command
    for inner in getattr(command, "commands", {}).values():
        yield from commands(inner)


def help_example(command):
    return re.search(r"(?s)Example: (.*?)(\n\n|$)", command.help)[1]


def parse(words, command=APP):
    """Raises if an option or its value is wrong."""
    if words and hasattr(command, "commands"):
        parse(words[1:], command.commands[words[0]])
    elif words:
        command.make_context(command.name, words)


@contextmanager
def rehearsal(words):
    """Gives the command with nginx on loopback as its server, which must receive the stream."""
    need("nginx")
    port = rig.free_port()
    server, folder = f"rtmp://127.0.0.1:{port}/live", Path(f"received-{port}")
    with rig.rtmp_server(folder, port):
        # It takes a few seconds to get on air.
        yield [*(re.sub(r"^rtmps?://[^/]+/[^/]+", server, word) for word in words), "--time", 5]
        eventually(lambda: list(folder.glob("*.flv")))


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return piglet.play(frames=100, out=tmp_path_factory.mktemp("manual") / "run.piglet").session


@pytest.fixture
def follow(piglet_command, monkeypatch, session):
    """Lays out the files that examples name, and gives a function that runs one example."""
    game = load_rom()
    for name in ("game.gb", "build/game.gb", "2048.gb", "gb-test-roms/a.gb"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(game.path, name)
        shutil.copy(game.path.with_suffix(".sym"), Path(name).with_suffix(".sym"))
    entry = Path("hub/entries/tobutobugirl")
    entry.mkdir(parents=True)
    (entry / "a.gb").write_bytes(cartridge())
    manifest = {"title": "Tobu Tobu Girl", "files": [{"filename": "a.gb"}]}
    (entry / "game.json").write_text(json.dumps(manifest))
    monkeypatch.setenv("PIGLET_HUB", "hub")
    monkeypatch.setenv("PIGLET_DATA", "data")
    Path("games.txt").write_text("game.gb\n")
    Path("key.txt").write_text("secret\n")
    Path("my_brain.py").write_text(blocks(ROOT / "docs/reference/brains.md", "python")[0])
    Path("mine.py").write_text("\n".join(blocks(ROOT / "docs/reference/parts.md", "python")[:2]))
    shutil.copy(game.path.with_name("truffle-trot-start.txt"), "start.txt")
    shutil.copy(session, "run.piglet")

    def run(line):
        line = line.replace("~/stream-key", "key.txt").replace("piglet/carts/", "")
        program, *words = shlex.split(line, comments=True)
        if program == "echo":
            Path(words[2]).write_text(words[0])
        if program != "piglet" or "[ROM]" in words:
            return
        parse(words)
        if not ONLY_PARSED.search(line):
            words += SMALL.get(words[0], "").split()
            words += ["--overwrite"] * ("--out" in words)
            words += ["--frames", "2000", "--seed", "0"] * (
                "--avoid" in words and words[0] == "play"
            )
            words += ["--live"] * (
                words[0] == "stream" and not {"--replay", "--campaign"} & {*words}
            )
            with rehearsal(words) if "--rtmp" in words else nullcontext(words) as words:
                status, _, errors = piglet_command(*words)
                assert status == (FAILS_IN_A_SHORT_PLAY in words), f"{line}: {errors}"

    return run


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_commands_of_a_page_work_and_its_links_lead_somewhere(page, follow):
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            follow(line)
    for line in re.findall(r"(?m)^\$ (.*)", "".join(blocks(page, "console"))):
        follow(line)
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.slow
def test_each_command_has_an_example_that_works(follow):
    for command in commands():
        example = " ".join(help_example(command).split())
        assert command is APP or command.name in example
        follow(example)


def check_readme(names):
    assert len(piglet.open_session(names["summary"].session).timeline) == 200
    assert Path("run.gif").read_bytes().startswith(b"GIF89a")


def check_commands(names):
    assert (names["scores"].games[0].game, names["result"].verdict) == ("truffle-trot", "clean")
    facts = piglet.open_session(names["summary"].session).describe()
    assert (facts["agent"], facts["frames"]) == ("wideeyes", 400)
    listeners = [names["StopAtFirstCrash"]()]
    stopped = piglet.play(written(cartridge("FC")), frames=1000, listeners=listeners)
    assert stopped.crashes == 1 and stopped.frames < 1000


def check_brains(names):
    assert check_brain(names["Restless"]) == []


def check_gymnasium(names):
    assert (names["observation"].shape, names["observations"].shape) == ((8319,), (16, 8319))
    assert (names["reward"], names["terminated"], names["info"]["lives"]) == (0, False, 3)


def check_parts(names):
    assert check_interest(names["Moving"]) == check_backtracker(names["Retry"]) == []


def check_evolution(names):
    assert read_policy("best.json").opening
    assert read_policy("policy.json") == names["report"].policy
    assert names["report"].policy.about["generations"] == 1


def check_model(names):
    assert names["found"].facts.lives.expression == "[$C0A9]"  # It is `wLives` in the symbols.


# What the Python of each page must have done.
OUTCOMES = {
    "README.md": check_readme,
    "commands.md": check_commands,
    "brains.md": check_brains,
    "train.md": check_gymnasium,
    "parts.md": check_parts,
    "evolution.md": check_evolution,
    "facts.md": check_model,
}


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_of_a_page_does_what_it_says(page, follow):
    defined = {}
    for block in blocks(page, "python"):
        small = re.sub(r"frames=\d+_000", "frames=200", block)
        small = small.replace("generations=10", "generations=1")
        small = small.replace("Plan(", "Plan(population=4, frames=20, starts=1, unseen=1, ")
        small = small.replace('"best.json",', '"best.json", start="start.txt", **plan,')
        plan = {"population": 4, "frames": 20, "starts": 1, "unseen": 1}
        names = {"__name__": "example", "plan": plan}  # Each block must stand alone.
        exec(small, names)
        defined |= names
    OUTCOMES[page.name](defined)
