import io
import json
import shutil
import socket
import subprocess
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from cartridges import cartridge
from hypothesis import given
from hypothesis import strategies as st
from screens import hurried_stage

import piglet
from piglet.bench.games import find_games
from piglet.files import MIB
from piglet.gameboy import load_rom
from piglet.gameboy.fetched import shelf_folder
from piglet.hub import server
from piglet.hub.entry import read_entry
from piglet.hub.shelf import billing
from piglet.session.playback import Playback
from piglet.stream.live import rerun

ROM = cartridge(title=b"MUD RUN")


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(f"{name}.gb", data)
    return buffer.getvalue()


def playable(name):
    return [{"filename": name, "playable": True, "default": True}]


MANIFESTS = {
    "mud-run": {
        "title": "Mud Run Deluxe",
        "developer": [{"name": "Studio A"}, "Studio B"],
        "gameLicense": "MIT",
        "tags": ["Racing", "RPG", 7],
        "assetsLicense": "CC-BY-4.0",
        "files": [{"filename": "old.gb", "playable": True}, *playable("bin/mud run #2.gb")],
    },
    "mud-advance": {"title": "Mud Advance", "platform": "GBA", "files": playable("a.gba")},
    "zipped": {"title": "Zip \x1b[31m[red]", "files": [{"filename": "GAME.ZIP"}]},
    "two-in-one": {"files": [{"filename": "two.zip"}]},
    "climber": {"files": playable("../mud-run/bin/mud run #2.gb")},
    "web-page": {"files": playable("page.gb")},
    "huge": {"files": playable("huge.gb")},
    "web-only": {"files": playable("a.gb"), "use-requirements": {"disable-downloads": True}},
    "has-code": {"repository": "https://example.org/code", "tags": ["gbcompo21", "Role Playing"]},
    "no-code": {"repository": ""},
    "lost": {"files": playable("lost.gb")},
    **{f"filler-{number:02}": {"title": "Filler"} for number in range(70)},
}
FILES = {
    "mud-run/bin/mud run #2.gb": ROM,
    "zipped/GAME.ZIP": zipped(game=ROM),
    "two-in-one/two.zip": zipped(one=ROM, two=cartridge()),
    "web-page/page.gb": b"<!DOCTYPE html><p>Sign in",
    "web-only/a.gb": ROM,
    "huge/huge.gb": bytes(8 * MIB + 1),
}


class Hub(BaseHTTPRequestHandler):
    """Behaves as the Homebrew Hub's code does, with short pages, unless it has a `mishap`."""

    def do_GET(self):
        url = urlsplit(self.path)
        query = {key: values[0] for key, values in parse_qs(url.query).items()}
        path = unquote(url.path)
        slug = path.removeprefix("/api/entry/").removesuffix(".json")
        file = path.removeprefix("/static/database-gb/entries/")
        with suppress(ConnectionError):
            if path == "/api/search":
                self.reply(json.dumps(self.page(query)).encode())
            elif slug in MANIFESTS:
                self.reply(json.dumps(self.manifest(slug)).encode())
            elif file in FILES:
                (self.server.mishap or Hub.reply)(self, FILES[file])
            else:
                self.send_error(404)

    def manifest(self, slug):
        return MANIFESTS[slug] | {"slug": slug, "basepath": "database-gb"}

    def page(self, query):
        phrase, size = query.get("q", "").lower(), min(int(query.get("results", 10)), 30)
        found = [
            self.manifest(slug)
            for slug, manifest in MANIFESTS.items()
            if phrase in slug or phrase in manifest.get("title", "").lower()
            if "tags" not in query or query["tags"] in manifest.get("tags", ())
        ]
        total = max(-(-len(found) // size), 1)
        page = min(int(query.get("page", 1)), total)
        if query.get("sort") == "slug":
            found.sort(key=lambda manifest: manifest["slug"], reverse=True)
        else:  # Entries of one date come in any order.
            Random(page).shuffle(found)
        entries = found[(page - 1) * size : page * size]
        counts = {"results": len(found), "page_total": total, "page_current": page}
        return counts | {"entries": entries}

    def reply(self, body, length=None):
        self.send_response(200)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def cut_short(self, body):
        self.reply(body[:1000], len(body))

    def stall(self, body):
        self.cut_short(body)
        self.server.closing.wait()

    def drip(self, body):
        self.cut_short(body)
        while not self.server.closing.wait(0.02):
            self.wfile.write(b"\0")

    def never_end(self, body):
        self.send_response(200)
        self.end_headers()
        while not self.server.closing.is_set():
            self.wfile.write(body)

    def fail(self, body):
        self.send_error(503)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def shelf(tmp_path, monkeypatch):
    monkeypatch.setenv("PIGLET_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("PIGLET_HUB", str(tmp_path / "never-the-live-service"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "data" / "roms"


@pytest.fixture
def hub(monkeypatch, shelf):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as httpd:
        httpd.mishap, httpd.closing = None, threading.Event()
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("PIGLET_HUB", f"http://127.0.0.1:{httpd.server_port}/api/")
        yield httpd
        httpd.closing.set()
        httpd.shutdown()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("database")
    manifests = {f"{slug}/game.json": json.dumps(m).encode() for slug, m in MANIFESTS.items()}
    for name, data in (manifests | FILES | {"mud-broken/game.json": b"{"}).items():
        (folder / "entries" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "entries" / name).write_bytes(data)
    return folder


@pytest.fixture(scope="module")
def bare_clone(clone):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add games"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    return clone / ".git"


@pytest.fixture(params=["hub", "clone", "bare_clone"])
def any_source(request, monkeypatch, shelf):
    source = request.getfixturevalue(request.param)
    if isinstance(source, Path):
        monkeypatch.setenv("PIGLET_HUB", str(source))


def slugs(piglet_command, *arguments):
    status, output, _ = piglet_command("roms", *arguments, "--json")
    assert status == 0
    return [game["slug"] for game in json.loads(output)["games"]]


def test_search_matches_every_word_in_any_order_and_case(any_source, piglet_command):
    assert slugs(piglet_command, "search", "DELUXE", "mud") == ["mud-run"]
    assert slugs(piglet_command, "search", "mud") == ["mud-run"]  # Not the other console's.
    assert slugs(piglet_command, "search", "filler") == [f"filler-{n:02}" for n in range(70)]
    assert piglet_command("roms", "search", "nothing")[1] == "No game matches.\n"


def test_search_matches_tags(any_source, piglet_command):
    for words in ("racing", "rpg", "mud RACING", "deluxe open source"):
        assert slugs(piglet_command, "search", words) == ["mud-run"]
    for words in ("GBCompo21", "role", "playing gbcompo21"):
        assert slugs(piglet_command, "search", words) == ["has-code"]
    assert slugs(piglet_command, "search", "racing", "zip") == []


def test_a_game_with_a_repository_or_a_licence_is_open_source(any_source, piglet_command):
    assert slugs(piglet_command, "search", "open source") == ["has-code", "mud-run"]


def test_a_new_version_keeps_the_rom_that_sessions_were_played_on(hub, piglet_command, monkeypatch):
    piglet_command("roms", "get", "mud-run")
    session = piglet.play("mud-run", piglet.Settings(agent="random"), frames=10).session
    assert piglet_command("roms", "get", "mud-run")[2] == ""
    monkeypatch.setitem(FILES, "mud-run/bin/mud run #2.gb", cartridge(title=b"MUD RUN 2"))
    earlier = piglet_command("roms", "get", "mud-run")[2].partition("--rom ")[2].strip()
    piglet.verify(piglet.open_session(session), rom=earlier)
    assert load_rom("mud-run").title == "MUD RUN 2"
    assert slugs(piglet_command, "list") == ["mud-run"]


def test_a_slug_is_a_rom_in_python_and_brings_its_credits(clone, piglet_command):
    piglet_command("roms", "get", "mud-run", "--from", clone)
    summary = piglet.play("mud-run", piglet.Settings(agent="random"), frames=10)
    piglet.verify(piglet.open_session(summary.session), rom="mud-run")
    title, credit = billing(load_rom("mud-run"))
    assert title == "Mud Run Deluxe"
    assert credit == "by Studio A, Studio B, licence: MIT; assets: CC-BY-4.0"
    Path("mud-run").write_bytes(cartridge(title=b"A FILE"))
    assert billing(load_rom("mud-run")) == ("A FILE", "")


def test_a_streamed_replay_keeps_a_fetched_games_title_and_credit(clone, piglet_command):
    piglet_command("roms", "get", "mud-run", "--from", clone)
    stage, scenes = hurried_stage(0.1)
    played = piglet.play("mud-run", piglet.Settings(agent="random"), frames=9)
    with Playback(piglet.open_session(played.session)) as playback:
        rerun(stage, playback, as_played=False)
    assert (scenes[0].title, scenes[0].credit) == billing(load_rom("mud-run"))
    assert "Studio A" in scenes[0].credit


def test_suggestions_are_tuning_games_that_beat_random_play_best_first(piglet_command):
    games = json.loads(piglet_command("roms", "suggest", "--json")[1])["games"]
    ratios = [game["ratio"] for game in games]
    assert ratios == sorted(ratios, reverse=True)
    assert ratios[-1] > 1
    assert {game["slug"] for game in games} <= {game.slug for game in find_games("tuning")}
    assert games[0]["slug"] in piglet_command("roms", "suggest")[1]


def test_a_fetched_game_is_listed_with_its_credits_and_plays(any_source, piglet_command, shelf):
    for arguments in (["search", "mud"], ["get", "mud-run"], ["list"]):
        status, output, _ = piglet_command("roms", *arguments)
        assert status == 0
        assert "Studio A, Studio B" in output
        assert "MIT; assets: CC-BY-4.0" in output
    assert (shelf / "mud-run.gb").read_bytes() == ROM
    _, output, _ = piglet_command("play", "mud-run", "--frames", 10, "--json")
    assert json.loads(output)["title"] == "MUD RUN"


def test_an_archive_is_unpacked_and_its_title_stays_text(hub, piglet_command, shelf):
    _, output, _ = piglet_command("roms", "get", "zipped")
    assert "Zip ?[31m[red]" in output
    assert "not stated" in output
    assert (shelf / "zipped.gb").read_bytes() == ROM


@pytest.mark.parametrize("name", ["João Åberg", "金曜日", "Ryû"])
def test_a_name_is_read_whether_or_not_the_manifest_garbled_it(name):
    for stored in (name, name.encode().decode("latin-1")):
        assert read_entry("game", {"developer": stored}).author == name


def test_a_file_wins_over_a_fetched_game(hub, piglet_command):
    piglet_command("roms", "get", "mud-run")
    Path("mud-run").write_bytes(cartridge(title=b"LOCAL"))
    _, output, _ = piglet_command("play", "mud-run", "--frames", 10, "--json")
    assert json.loads(output)["title"] == "LOCAL"


def test_what_cannot_be_played_is_refused_and_leaves_nothing(any_source, refusal, shelf):
    for slug, cause in {
        "absent": "there is no game absent",
        "../mud-run": "is not a slug",
        "mud-advance": "is for GBA",
        "climber": "lists no ROM",
        "web-page": "page.gb is a web page",
        "two-in-one": "two.zip holds several ROMs (one.gb, two.gb)",
        "huge": "over 8 MiB",
        "lost": "lost.gb",
        "web-only": "not be downloaded",
    }.items():
        assert cause in refusal("roms", "get", slug)
    assert not shelf.exists()


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (Hub.cut_short, "cut short"),
        (Hub.stall, "timed out"),
        (Hub.drip, "timed out"),
        (Hub.never_end, "over 8 MiB"),
        (Hub.fail, "503"),
    ],
)
def test_a_failed_download_keeps_the_old_copy(
    hub, mishap, cause, piglet_command, refusal, shelf, monkeypatch
):
    piglet_command("roms", "get", "mud-run")
    before = {path: path.read_bytes() for path in shelf.iterdir()}
    if cause == "timed out":
        monkeypatch.setattr(server, "TOTAL_SECONDS" if mishap is Hub.drip else "SILENCE_SECONDS", 1)
    hub.mishap = mishap
    assert cause in refusal("roms", "get", "mud-run")
    assert {path: path.read_bytes() for path in shelf.iterdir()} == before


def test_being_offline_gets_a_clear_line(refusal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "offline" in refusal("roms", "search", "mud", "--from", address)


def test_a_folder_that_is_no_clone_is_named(refusal):
    assert "not a clone" in refusal("roms", "search", "mud", "--from", ".")


def test_a_game_whose_record_is_damaged_is_still_listed(hub, piglet_command, shelf):
    piglet_command("roms", "get", "mud-run")
    (shelf / "mud-run.json").write_text("[")
    assert slugs(piglet_command, "list") == ["mud-run"]


def test_games_are_kept_in_the_usual_data_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("PIGLET_DATA")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert shelf_folder() == tmp_path / ".local/share/piglet/roms"
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    assert shelf_folder() == tmp_path / "xdg/piglet/roms"


KEYS = st.sampled_from(
    ["tags", "title", "developer", "name", "license", "files", "filename", "playable", "basepath"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("./\\agb\0"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, VALUES), st.text("./\\a:\0", max_size=6))
def test_any_manifest_reads_and_its_file_stays_in_its_folder(manifest, name):
    assert read_entry("game", manifest).title
    file = read_entry("game", manifest | {"files": playable(f"{name}.gb")}).file
    assert file is None or Path("game", file).resolve().is_relative_to(Path("game").resolve())
