"""A chat server on loopback that behaves as Twitch's is documented to."""

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import suppress
from itertools import count
from random import Random
from typing import Any, Self

from aiohttp import web

CHANNEL = "piglet"
_TALK = (
    "left",
    "right",
    "right+a",
    "a",
    "up",
    "b",
    "start",
    "!1",
    "what a jump",
    "LUL",
    "down \U000e0000",
)


class ChatServer:
    """Its methods are for any thread. Use it in a `with` block."""

    def __init__(self) -> None:
        self.received: list[str] = []
        self.joins = 0
        self.is_dead = False  # It then keeps its links open, and answers nothing.
        self._links: list[web.WebSocketResponse] = []
        self._numbers = count()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._call(self._open())
        return self

    def __exit__(self, *_: object) -> None:
        self._call(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def message(self, login: str, text: str, **tags: str) -> str:
        """A line as Twitch writes one. An underscore in a tag's name stands for a hyphen."""
        tags = {"id": f"m{next(self._numbers)}", "room_id": "1", "display_name": login} | tags
        written = ";".join(f"{name.replace('_', '-')}={value}" for name, value in tags.items())
        return f"@{written} :{login}!{login}@{login}.tmi.twitch.tv PRIVMSG #{CHANNEL} :{text}"

    def send(self, *lines: str) -> None:
        """All in one frame."""
        self._call(self._send(*lines))

    def say(self, login: str, text: str, **tags: str) -> None:
        self.send(self.message(login, text, **tags))

    def hang_up(self) -> None:
        for link in list(self._links):
            self._call(link.close())

    def flood(self, rate: int) -> None:
        """From now on, so many messages a second come from a crowd of 5,000."""
        asyncio.run_coroutine_threadsafe(self._flood(rate), self._loop)

    def _call(self, work: Coroutine[Any, Any, object]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _open(self) -> None:
        app = web.Application()
        app.router.add_get("/", self._serve)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"ws://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _close(self) -> None:
        await self._runner.cleanup()
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()

    async def _serve(self, request: web.Request) -> web.WebSocketResponse:
        await (link := web.WebSocketResponse(timeout=0.1)).prepare(request)
        try:
            async for frame in link:
                for line in frame.data.splitlines():
                    self.received.append(line)
                    if not self.is_dead:
                        await self._answer(link, *line.split(" ", 1))
        finally:
            self._links = [each for each in self._links if each is not link]
        return link

    async def _answer(self, link: web.WebSocketResponse, command: str, rest: str) -> None:
        if command == "NICK":
            await link.send_str(f":tmi.twitch.tv 001 {rest} :Welcome, GLHF!\r\n")
        elif command == "PING":
            await link.send_str(f":tmi.twitch.tv PONG tmi.twitch.tv :{rest}\r\n")
        elif (command, rest) == ("JOIN", f"#{CHANNEL}"):
            self._links.append(link)
            self.joins += 1
            await link.send_str(f"@room-id=1 :tmi.twitch.tv ROOMSTATE {rest}\r\n")

    async def _send(self, *lines: str) -> None:
        for link in self._links:
            with suppress(ConnectionError):
                await link.send_str("".join(f"{line}\r\n" for line in lines))

    async def _flood(self, rate: int) -> None:
        rng, began = Random(0), self._loop.time()
        for sent in count():
            await asyncio.sleep(began + sent / rate - self._loop.time())
            await self._send(self.message(f"viewer{rng.randrange(5000)}", rng.choice(_TALK)))
