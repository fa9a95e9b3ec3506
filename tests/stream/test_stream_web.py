"""The web page: its server, and the page itself in Chromium."""

import asyncio
import json
import shutil
import socket
import threading
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path

import aiohttp
import numpy as np
import pytest
from cartridges import cartridge, written
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from screens import eventually, health, hurried_stage, need, rig, running

import piglet
from piglet.stream.live import Live
from piglet.stream.outputs.web import Web
from piglet.stream.scene import Board, ChatCard

UPGRADE = {
    "Connection": "Upgrade", "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "c2l4dGVlbiBsZXR0ZXJzIQ==",
}  # fmt: skip
LISTEN = """
    window.loudest = 0;
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when) {
        window.loudest = Math.max(window.loudest, ...this.buffer.getChannelData(0));
        start.call(this, when);
    };
"""
CUSTOM_CSS = """
    const style = document.createElement("style");
    style.append("body { margin: 0px auto; overflow: hidden; } h1 { color: rgb(1, 2, 3); }");
    document.head.append(style);
"""
FLAWS = """() => {
    const game = document.getElementById("screen").getBoundingClientRect(), flaws = [];
    for (const part of document.querySelectorAll("body *")) {
        const box = part.getBoundingClientRect();
        if (!box.width || ![...part.childNodes].some((node) => node.nodeValue?.trim())) continue;
        const size = parseFloat(getComputedStyle(part).fontSize) * (part.getScreenCTM?.().a ?? 1);
        if (size < 10) flaws.push(`small: ${part.textContent}`);
        if (part.scrollWidth > part.clientWidth + 1 && part.clientWidth || box.right > innerWidth)
            flaws.push(`cut off: ${part.textContent}`);
        if (box.left < game.right - 1 && box.top < game.bottom - 1)
            flaws.push(`over the game: ${part.textContent}`);
    }
    return flaws;
}"""


@pytest.fixture
def server():
    facts = {"playing": True}
    with Web("127.0.0.1", 0, 60, lambda: facts, ["Piglet.example"]) as web:
        web.facts, web.port = facts, int(web.url.split(":")[2].strip("/"))
        yield web


def status(server, path, method="GET", **headers):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


def test_it_is_read_only_and_serves_nothing_else(server):
    assert [status(server, path) for path in ("/", "/page.js", "/faces/bored.png")] == [200] * 3
    for path in ("/../web.py", "/..%2fweb.py", "/faces/x.png", "/discoveries/1.png"):
        assert status(server, path) == 404
    assert status(server, "/", "POST") == status(server, "/health", "PUT") == 405


def test_health_fails_when_play_has_stalled(server):
    assert status(server, "/health") == 200
    server.facts["playing"] = False
    assert status(server, "/health") == 503


def test_other_origins_and_names_are_refused(server):
    assert status(server, "/scenes", Origin=server.url.rstrip("/"), **UPGRADE) == 101
    for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1"):
        assert status(server, "/scenes", Origin=origin, **UPGRADE) == 403
        assert status(server, "/health", Origin=origin) == 403
    hosts = ("elsewhere.example", "[", "localhost:1", "piglet.example", "[::1]:8")
    assert [status(server, "/", Host=host) for host in hosts] == [403, 403, 200, 200, 200]


def test_a_slow_viewer_loses_frames_and_the_others_none(server):
    stage, scenes = hurried_stage()
    piglet.play(written(), frames=1, listeners=[Live(stage, None)])
    noise = np.random.default_rng(0).integers(0, 256, (144, 160, 3), np.uint8)

    async def watch():
        async with (
            aiohttp.ClientSession() as client,
            client.ws_connect(f"{server.url}scenes") as ws,
        ):
            eventually(lambda: server.health()["web"]["viewers"] == 2)
            for number in range(80):
                server.send(replace(scenes[0], number=number, picture=noise), 0.0)
                data = await ws.receive_bytes(timeout=30)
                assert (
                    json.loads(data[4 : 4 + int.from_bytes(data[:4], "little")])["number"] == number
                )

    with socket.create_connection(("127.0.0.1", server.port)) as asleep:
        headers = "".join(f"{name}: {value}\r\n" for name, value in UPGRADE.items())
        asleep.sendall(f"GET /scenes HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
        asyncio.run(watch())
        assert server.health()["web"]["dropped"] > 20


@pytest.fixture(scope="module")
def browser():
    need("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        autoplay = ["--autoplay-policy=no-user-gesture-required"]  # As OBS sets it.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=autoplay)


@contextmanager
def sending(server, scene):
    stopping = threading.Event()

    def send():
        while not stopping.wait(0.1):
            server.send(scene, 0.0)

    (thread := threading.Thread(target=send)).start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def crowded_scene():
    """Each text is as long as real ones get."""
    stage, scenes = hurried_stage()
    piglet.play(written(), piglet.Settings(agent="random"), frames=1, listeners=[Live(stage, None)])
    return replace(
        scenes[0],
        title="Super Princess' 2092 Exodus: The Lost Levels",
        credit="by The Mojon Twins and Friends, licence: CC-BY-NC-SA 4.0",
        banner="New record: 1,130 pixels into the 12th area",
        line="She has found a better way, so the game goes back",
        board=Board(
            "1,130 pixels into the 12th area; score 1,234,500",
            "set 2 hours ago",
            "Tobu Tobu Girl Deluxe",
        ),
        chat=ChatCard(
            "Chat has the controls for 0:42",
            "right+A",
            "Type a button. " * 6,
            ("<img src=x>: up",),
            True,
        ),
        map=Image.new("RGB", (428, 144)),
        dialogue="The door is locked. Perhaps somebody in the village knows where the key is.",
    )


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (390, 720), (720, 390)], ids=str)
def test_all_is_readable_and_nothing_covers_the_game(browser, server, size):
    with sending(server, scene := crowded_scene()), closing(browser.new_page()) as page:
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.goto(server.url)
        expect(page.locator("#title")).to_have_text(scene.title)
        expect(page.locator("#feed")).to_have_text(scene.chat.feed[0])
        assert page.evaluate(FLAWS) == []
        if size[1] >= 720 and size[0] > size[1]:
            assert page.evaluate("mind.scrollHeight <= mind.clientHeight")


def test_a_viewer_too_many_is_told_so_and_gets_in_later(browser, server, monkeypatch):
    monkeypatch.setattr("piglet.stream.outputs.web.MOST_VIEWERS", 0)
    with sending(server, crowded_scene()), closing(browser.new_page()) as page:
        page.goto(server.url)
        expect(page.locator("#offline")).to_contain_text("as many viewers as it can take")
        monkeypatch.undo()
        expect(page.locator("#offline")).to_be_hidden()


@pytest.mark.slow
def test_a_browser_source_of_obs(browser):
    port = rig.free_port()
    loader = (rig.STREAMING / "obs-loader.html").read_text().replace("8765", str(port))

    def start_obs():
        page = context.new_page()
        page.add_init_script(LISTEN)
        page.route(
            "http://absolute/**", lambda route: route.fulfill(body=loader, content_type="text/html")
        )
        page.goto("http://absolute/obs-loader.html", wait_until="commit")
        return page

    def stream():
        return running("stream", written(), "--agent", "random", "--port", port)

    with closing(browser.new_context()) as context:
        with stream():
            eventually(lambda: health(port))
            expect((page := start_obs()).locator("#totals")).to_contain_text("on air")
            page.evaluate(CUSTOM_CSS)
            expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
            eventually(lambda: page.evaluate("window.loudest") > 0.02)
            page.evaluate("navigator.serviceWorker.ready.then(() => true)")
        expect(page.locator("#offline")).to_contain_text("off the air")
        expect(page.locator("#offline")).to_be_visible()
        expect(page.locator("#totals")).to_be_hidden()
        page.close()
        expect((page := start_obs()).locator("#offline")).to_contain_text("off the air")
        with stream():
            expect(page.locator("#totals")).to_be_visible()


@pytest.mark.slow
def test_the_page_in_chromium(browser):
    port, title = rig.free_port(), "<IMG SRC=X>"
    origin, requests, errors = f"http://127.0.0.1:{port}/", [], []
    loader = Path("loader.html").absolute()
    loader.write_text((rig.STREAMING / "obs-loader.html").read_text().replace("8765", str(port)))

    def stream(title):
        rom = written(cartridge(title=title.encode()))
        return running("stream", rom, "--agent", "random", "--port", port)

    with closing(browser.new_page(viewport={"width": 1280, "height": 720})) as page:
        page.add_init_script(LISTEN)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)

        def picture():
            return page.evaluate("document.getElementById('screen').toDataURL()")

        def background():
            return page.evaluate("getComputedStyle(document.documentElement).backgroundColor")

        page.goto(loader.as_uri())  # OBS starts first.
        with stream(title):
            expect(page.locator("#title")).to_have_text(title)
            assert (page.url, background()) == (f"{origin}?layout=obs", "rgba(0, 0, 0, 0)")
            page.goto(origin)
            expect(page.locator("#title")).to_have_text(title)
            assert page.locator("h1 img").count() == 0
            assert background() == "rgb(29, 26, 36)"
            before = picture()
            eventually(lambda: picture() != before)
            if page.locator("#sound").inner_text() == "Turn sound on":
                page.locator("#sound").click()
            eventually(lambda: page.evaluate("window.loudest") > 0.02)
            page.set_viewport_size({"width": 390, "height": 844})
            game, mind = (page.locator(part).bounding_box() for part in ("#game", "#mind"))
            assert (game["width"], mind["y"]) == (390, game["height"])
            assert page.evaluate("document.documentElement.scrollWidth") == 390
        expect(page.locator("#offline")).to_be_visible()
        with stream("SECOND"):
            expect(page.locator("#title")).to_have_text("SECOND")
            expect(page.locator("#offline")).to_be_hidden()
    assert not errors
    assert all(url.startswith((origin, loader.as_uri())) for url in requests)
