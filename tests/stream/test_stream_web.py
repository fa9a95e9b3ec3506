"""The web page: its server, and the page itself in Chromium."""

import asyncio
import json
import shutil
import socket
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path

import aiohttp
import numpy as np
import pytest
from cartridges import cartridge, written
from playwright.sync_api import expect, sync_playwright
from screens import eventually, hurried_stage, need, rig, running

import piglet
from piglet.stream.live import Live
from piglet.stream.web import Web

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


def test_the_page_in_chromium():
    need("chromium")
    port, title = rig.free_port(), "<IMG SRC=X>"
    origin, requests, errors = f"http://127.0.0.1:{port}/", [], []
    loader = Path("loader.html").absolute()
    loader.write_text((rig.STREAMING / "obs-loader.html").read_text().replace("8765", str(port)))
    expect.set_options(timeout=60_000)

    def stream(title):
        rom = written(cartridge(title=title.encode()))
        return running("stream", rom, "--agent", "random", "--port", port)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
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
