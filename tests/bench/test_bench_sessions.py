"""The sessions that `piglet bench` keeps."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from piglet.gameboy import load_rom


def git(*arguments):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *author, *arguments], check=True, capture_output=True)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize(("clone", "copies"), [("full", 0), ("bare", 1)])
def test_the_kept_sessions_replay(clone, copies, piglet_command):
    data = load_rom().path.read_bytes()
    Path("full/entries/trot").mkdir(parents=True)
    Path("full/entries/trot/game.gb").write_bytes(data)
    git("init", "full")
    git("-C", "full", "add", "--force", ".")
    git("-C", "full", "commit", "--no-gpg-sign", "--message", "Add a game")
    git("clone", "--bare", "full", "bare")
    game = {"slug": "trot", "file": "game.gb", "sha256": hashlib.sha256(data).hexdigest()}
    game |= {"terms": [[0xC000, 1]], "kind": "max", "unit": 1, "random": 1}
    Path("games.json").write_text(json.dumps([game]))

    flags = ["--games", "games.json", "--seeds", "0", "--frames", 200, "--sessions", "kept"]
    assert piglet_command("bench", clone, *flags)[0] == 0
    assert piglet_command("replay", "kept/trot-explorer-0.piglet", "--verify")[0] == 0
    assert len(list(Path("kept").rglob("*.gb"))) == copies


def test_an_earlier_session_is_refused_before_any_trial_or_else_replaced(piglet_command, refusal):
    flags = ["bench", "--frames", 100, "--workers", 1, "--sessions", "kept"]
    piglet_command(*flags, "--seeds", "1")
    assert "add --overwrite" in refusal(*flags, "--seeds", "0,1")
    assert len(list(Path("kept").iterdir())) == 1
    assert piglet_command(*flags, "--seeds", "0,1", "--overwrite")[0] == 0
    assert len(list(Path("kept").iterdir())) == 2
