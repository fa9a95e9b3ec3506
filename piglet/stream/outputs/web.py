"""Serves the show as a read-only web page, from a thread of its own."""

import asyncio
import io
import ipaddress
import json
import os
import socket
import threading
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from importlib.resources import files
from typing import get_args
from urllib.parse import urlsplit

import numpy as np
from aiohttp import WSCloseCode, web
from PIL import Image

from piglet.errors import PigletError
from piglet.stream.gauges import heat_picture
from piglet.stream.outputs.face import face
from piglet.stream.outputs.overlay import blocks
from piglet.stream.scene import Mood, Output, Scene

MOST_VIEWERS = 200
_MAP_FRAMES = 60  # An unchanged map is sent again this often, for viewers who have missed it.
_BACKLOG = 30  # Messages for one viewer. Beyond it, the oldest is dropped.
_SOCKET_BYTES = 1 << 16  # Small, or a slow viewer would fall ever further behind.
_PAGE = {"": "index.html", "page.css": "page.css", "page.js": "page.js", "standby.js": "standby.js"}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        # OBS gives a browser source its Custom CSS as an inline style.
        "default-src 'self' data:; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_SENT_AS_THEY_ARE = (
    *("number", "banner", "title", "subtitle", "mood", "line", "buttons", "values"),
    *("moves", "curve", "threshold", "saved", "totals", "arrows", "board"),
    *("credit", "found", "dialogue", "chat"),
)
_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Web(Output):
    def __init__(
        self,
        host: str,
        port: int,
        rate: int,
        health: Callable[[], dict[str, object]],
        names: Iterable[str] = (),
    ) -> None:
        """`names` are what viewers may call this machine, besides its addresses and own name."""
        listener = _listen(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        own = socket.gethostname()
        self._names = {name.lower() for name in ("localhost", host, own, f"{own}.local", *names)}
        self._rate, self._health = rate, health
        self._unsent: list[Scene] = []
        self._latest: Scene | None = None
        self._viewers: set[asyncio.Queue[bytes]] = set()
        self._dropped = 0
        self._map_sent: Scene | None = None
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        serving = (self._serve(listener),)
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=serving, daemon=True
        )
        self._thread.start()

    def send(self, scene: Scene, late: float) -> None:
        self._latest = scene
        self._unsent.append(scene)
        if scene.pictures_due(self._rate):
            scenes, self._unsent = self._unsent, []
            if self._viewers:
                self._loop.call_soon_threadsafe(self._broadcast, scenes)

    def health(self) -> dict[str, object]:
        return {"web": {"viewers": len(self._viewers), "dropped": self._dropped}}

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()
        self._loop.close()

    async def _serve(self, listener: socket.socket) -> None:
        @web.middleware
        async def guard(request: web.Request, handler: _Handler) -> web.StreamResponse:
            if refusal := self._refusal(request):
                raise web.HTTPForbidden(text=refusal)
            return await handler(request)

        app = web.Application(middlewares=[guard])
        app.on_response_prepare.append(_add_headers)
        app.router.add_get("/health", self._get_health)
        app.router.add_get("/ready", _get_ready)
        app.router.add_get("/scenes", self._get_scenes)
        app.router.add_get("/faces/{mood}.png", _get_face)
        app.router.add_get("/discoveries/{number}.png", self._get_discovery)
        app.router.add_get("/{name:[^/]*}", _get_page)
        runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.2, handler_cancellation=True
        )
        await runner.setup()
        await web.SockSite(runner, listener).start()
        await self._closing.wait()
        await runner.cleanup()

    def _refusal(self, request: web.Request) -> str | None:
        # Any site can point a name of its own at this machine, and then pass for the same origin.
        try:
            name = urlsplit(f"//{request.host}").hostname or ""
            if name not in self._names:
                ipaddress.ip_address(name)
        except ValueError:
            return "Piglet does not answer to this name. Allow it with --public-name."
        own = (f"http://{request.host}", f"https://{request.host}")
        if request.headers.get("Origin", own[0]) not in own and request.path != "/ready":
            return "Pages of other origins may not read this one."
        return None

    async def _get_health(self, request: web.Request) -> web.Response:
        facts = self._health()
        return web.json_response(facts, status=200 if facts["playing"] else 503)

    async def _get_discovery(self, request: web.Request) -> web.Response:
        scene = self._latest
        for found in (scene.moment, *scene.discoveries) if scene else ():
            if found and str(found.number) == request.match_info["number"]:
                return web.Response(
                    body=_png(Image.fromarray(found.picture)), content_type="image/png"
                )
        raise web.HTTPNotFound

    async def _get_scenes(self, request: web.Request) -> web.StreamResponse:
        channel = web.WebSocketResponse(compress=False, max_msg_size=256, heartbeat=60, timeout=1)
        await channel.prepare(request)
        if len(self._viewers) >= MOST_VIEWERS:  # A page cannot read why a handshake was refused.
            await channel.close(code=WSCloseCode.TRY_AGAIN_LATER)
            return channel
        if request.transport:
            connection = request.transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
        messages: asyncio.Queue[bytes] = asyncio.Queue()
        self._viewers.add(messages)
        sender = asyncio.create_task(_forward(messages, channel))
        try:
            async for _ in channel:
                pass  # Viewers have no say.
        finally:
            self._viewers.discard(messages)
            sender.cancel()
        return channel

    def _broadcast(self, scenes: list[Scene]) -> None:
        scene, sent = scenes[-1], self._map_sent
        is_known = sent and sent.map is scene.map and scene.number < sent.number + _MAP_FRAMES
        self._map_sent = sent if is_known else scene
        chart = heat_picture(scene.heat) if not scene.map else None if is_known else scene.map
        message = _message(scenes, chart)
        for messages in self._viewers:
            if messages.qsize() >= _BACKLOG:
                messages.get_nowait()
                self._dropped += 1
            messages.put_nowait(message)


async def _forward(messages: "asyncio.Queue[bytes]", channel: web.WebSocketResponse) -> None:
    with suppress(ConnectionError):
        while True:
            await channel.send_bytes(await messages.get())


def _message(scenes: list[Scene], chart: Image.Image | None) -> bytes:
    """JSON, the screen, the map or the memory, and sound, each after its length."""
    scene = scenes[-1]
    state = {name: getattr(scene, name) for name in _SENT_AS_THEY_ARE}
    state["blocks"] = blocks(scene.saved)
    state["map"], state["moment"] = bool(scene.map), scene.moment and scene.moment.number
    state["discoveries"] = [(found.number, found.label) for found in scene.discoveries]
    sound = np.concatenate([each.sound for each in scenes]) * 32767
    parts = (
        json.dumps(state, separators=(",", ":")).encode(),
        _png(Image.fromarray(scene.picture)),
        _png(chart) if chart else b"",
        sound.astype("<i2").tobytes(),
    )
    return b"".join(len(part).to_bytes(4, "little") + part for part in parts)


def _png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)


async def _get_ready(request: web.Request) -> web.Response:
    """All that the OBS loader, or any other origin, can learn: that something answers."""
    return web.Response(status=204, headers={"Cross-Origin-Resource-Policy": "cross-origin"})


async def _get_page(request: web.Request) -> web.Response:
    if (name := _PAGE.get(request.match_info["name"])) is None:
        raise web.HTTPNotFound
    text = files("piglet.stream.outputs").joinpath("page", name).read_text("utf-8")
    return web.Response(text=text, content_type=_TYPES[name.partition(".")[2]])


async def _get_face(request: web.Request) -> web.Response:
    for mood in get_args(Mood):
        if mood == request.match_info["mood"]:
            return web.Response(body=_png(face(mood, 200)), content_type="image/png")
    raise web.HTTPNotFound


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
        return socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError) as error:
        raise PigletError(f"cannot serve on {host!r:.80}: no such host; see --host") from error
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise PigletError(
            f"cannot serve on {host} port {port}: {reason}; choose another --port or --host"
        ) from error
