"""A session names no folder of its user's, and still finds its files."""

import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from cartridges import cartridge, written

import piglet
from piglet import PigletError, Settings, open_session
from piglet.brains.policy import bundled_policies
from piglet.session import chunks, payloads

BRAIN = """
import pathlib, piglet

class Reader(piglet.Brain):
    source = ""

    def choose(self, machine):
        return piglet.Press(int(pathlib.Path(self.source).read_text()))
"""


@pytest.fixture
def secret():
    folder = Path("secret").absolute()
    folder.mkdir()
    written(name=folder / "game.gb")
    return folder


def contents(path):
    with Path(path).open("rb") as file:
        found = chunks.read(file, path, Path(path).stat().st_size)
        return [(chunk.kind, chunk.unpack()) for chunk in found]


def assert_names_no_folder(path):
    stored = b"".join(payload for _, payload in contents(path))
    assert b"secret" not in stored and Path.cwd().name.encode() not in stored


@pytest.mark.parametrize("name", ["game.gb", "games.zip/inner/game.gb"])
def test_the_rom_is_found_from_anywhere_and_by_others_beside_the_session(name, secret, monkeypatch):
    with zipfile.ZipFile(secret / "games.zip", "w") as archive:
        archive.writestr("inner/game.gb", cartridge())
        archive.writestr("other.gb", cartridge(title=b"OTHER"))
    piglet.play(secret / name, frames=100, out="shared/a.piglet")
    assert_names_no_folder("shared/a.piglet")
    session = open_session(Path("shared/a.piglet").absolute())
    monkeypatch.chdir(Path.cwd().parent)
    piglet.verify(session)
    monkeypatch.setenv("PIGLET_DATA", str(secret / "nothing"))
    with pytest.raises(PigletError, match="--rom"):
        piglet.verify(session)
    shutil.copy(secret / Path(name).parts[0], session.path.parent)
    piglet.verify(session)


def test_a_play_needs_no_data_folder(secret, monkeypatch):
    monkeypatch.setenv("PIGLET_DATA", str(secret / "game.gb"))
    piglet.verify(open_session(piglet.play(written(), frames=100).session))


def test_parts_and_their_parameters_are_stored_without_folders_and_resume(secret):
    (secret / "mine.py").write_text(BRAIN)
    (secret / "buttons").write_text("8")
    brain, parameters = f"{secret}/mine.py:Reader", {"brain.source": f"{secret}/buttons"}
    settings = Settings(agent="random", brain=brain, parameters=parameters)
    piglet.play(secret / "game.gb", settings, frames=10, out="a.piglet")
    piglet.resume("a.piglet", frames=10, brain=brain)
    assert_names_no_folder("a.piglet")
    session = open_session("a.piglet")
    assert (session.header.parts[1], session.timeline.kept) == ("mine.py:Reader", bytes([8] * 20))


def test_a_policy_is_stored_by_its_name_and_never_taken_for_one_of_our_brains(secret):
    shutil.copy(bundled_policies()["truffle-trot-champion"], secret / "random")
    piglet.play(settings=Settings(brain=f"{secret}/random"), frames=10, out="a.piglet")
    assert_names_no_folder("a.piglet")
    with pytest.raises(PigletError, match="give it with --brain"):
        piglet.resume("a.piglet", frames=10)


def test_resuming_takes_the_folders_out_of_an_older_session(secret, monkeypatch):
    piglet.play(secret / "game.gb", frames=100, out="a.piglet")
    header = replace(open_session("a.piglet").header, rom_source=str(secret / "game.gb"))
    data, end = chunks.PREAMBLE, chunks.End()
    for kind, payload in [(payloads.HEADER, header.encode()), *contents("a.piglet")[1:]]:
        encoded, end = chunks.encode(kind, payload, end)
        data += encoded
    Path("a.piglet").write_bytes(data)
    monkeypatch.setenv("PIGLET_DATA", str(secret / "fresh"))
    assert piglet.resume("a.piglet", frames=100).total_frames == 200
    assert_names_no_folder("a.piglet")
    piglet.verify(open_session("a.piglet"))
