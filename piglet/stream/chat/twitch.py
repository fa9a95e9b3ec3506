"""Reads a Twitch chat with no token, from a thread of its own. It never writes a message."""

import asyncio
import re
import secrets
import threading
from collections import OrderedDict
from contextlib import suppress
from typing import Self

import aiohttp
from irctokens.line import Line, build, tokenise
from yarl import URL

from piglet.errors import PigletError, printable
from piglet.stream.chat.commands import read_command
from piglet.stream.chat.crowd import Crowd, Said, Withdrawn
from piglet.stream.scene import Tell

SERVER = "wss://irc-ws.chat.twitch.tv:443"
QUIET_SECONDS = 15.0  # After so long with nothing it pings, and after as long again it gives up.
FIRST_WAIT, _LONGEST_WAIT = 1.0, 30.0  # Before the next try. Twitch allows two logins a second.

_CHANNEL = re.compile(r"(?:(?:https?://)?(?:www\.)?twitch\.tv/|[#@])?([a-z0-9_]{1,25})/?")
_LONGEST_NAME = 25
_REMEMBERED = 10_000  # Messages, whose repeats are passed over.
_LARGEST_FRAME = 1 << 20


class Twitch:
    """Use it in a `with` block."""

    def __init__(self, channel: str, server: str | None, crowd: Crowd, tell: Tell) -> None:
        if not (name := _CHANNEL.fullmatch(channel.strip().lower())):
            raise PigletError(f"--chat needs the name of a Twitch channel, not {channel!r:.60}")
        self._channel, self._server = f"#{name[1]}", _read_server(server or SERVER)
        self._crowd, self._tell = crowd, tell
        self._seen = OrderedDict[str, None]()

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(self._stay_connected())
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join()
        self._loop.close()

    def _run(self) -> None:
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)

    async def _stay_connected(self) -> None:
        wait, told = FIRST_WAIT, ""
        timeout = aiohttp.ClientTimeout(total=2 * QUIET_SECONDS)
        async with aiohttp.ClientSession(timeout=timeout) as client:
            while True:
                try:
                    cause = await self._read(client)
                except (aiohttp.ClientError, OSError) as error:
                    cause = printable(
                        getattr(error, "strerror", "") or "it did not answer as a chat"
                    )
                if self._crowd.is_connected:
                    wait, told = FIRST_WAIT, ""
                self._crowd.is_connected = False
                if cause and cause != told:
                    self._tell(f"no chat from {self._server.origin()}: {cause}; trying again")
                await asyncio.sleep(wait)
                wait, told = min(2 * wait, _LONGEST_WAIT), cause

    async def _read(self, client: aiohttp.ClientSession) -> str:
        """Until the link ends. Gives the cause, or nothing if the server asked for that."""
        closing = aiohttp.ClientWSTimeout(ws_close=1)
        async with client.ws_connect(
            self._server, timeout=closing, max_msg_size=_LARGEST_FRAME
        ) as link:

            async def send(command: str, *parameters: str) -> None:
                await link.send_str(f"{build(command, list(parameters)).format()}\r\n")

            await send("CAP", "REQ", "twitch.tv/tags twitch.tv/commands")
            await send("NICK", f"justinfan{10_000 + secrets.randbelow(90_000)}")
            await send("JOIN", self._channel)
            has_pinged = False
            while True:
                try:
                    message, has_pinged = await link.receive(QUIET_SECONDS), False
                except TimeoutError:
                    if has_pinged or not self._crowd.is_connected:
                        return "it has stopped answering"
                    await send("PING", "piglet")
                    has_pinged = True
                    continue
                if message.type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                    return "it closed the connection"
                for line in _lines(message.data) if isinstance(message.data, str) else ():
                    if line.command == "RECONNECT":
                        return ""
                    if line.command == "PING":
                        await link.send_str(f"PONG :{''.join(line.params[-1:])}\r\n")
                    self._hear(line)

    def _hear(self, line: Line) -> None:
        crowd, tags = self._crowd, line.tags or {}
        is_ours = line.params[:1] == [self._channel]
        if not crowd.is_connected and (is_ours or line.command == "001"):
            crowd.is_connected = True
            self._tell(f"reading the chat of {self._channel}")
        text = line.params[1] if len(line.params) > 1 else ""
        match line.command if is_ours else None:
            case "PRIVMSG" if line.source:
                self._hear_message(line.hostmask.nickname.lower(), text, tags)
            case "CLEARCHAT":
                crowd.hear(Withdrawn(text.lower() or None))
            case "CLEARMSG" if tags.get("login"):
                crowd.hear(Withdrawn(tags["login"].lower()))

    def _hear_message(self, login: str, text: str, tags: dict[str, str]) -> None:
        # In a shared chat, the viewers of other channels are not watching this game.
        is_foreign = tags.get("source-room-id", tags.get("room-id")) != tags.get("room-id")
        if is_foreign or tags.get("id") in self._seen or not (command := read_command(text)):
            return
        if tags.get("id"):
            self._seen[tags["id"][:64]] = None
            if len(self._seen) > _REMEMBERED:
                self._seen.popitem(last=False)
        is_in_charge = f"#{login}" == self._channel or tags.get("mod") == "1"
        if is_in_charge or not isinstance(command, str):
            name = printable((tags.get("display-name") or login)[:_LONGEST_NAME])
            self._crowd.hear(Said(login[:_LONGEST_NAME], name, command))


def _lines(frame: str) -> list[Line]:
    lines = []
    for text in frame.split("\n"):
        with suppress(ValueError, IndexError):  # The parser raises either for junk.
            lines.append(tokenise(text))
    return lines


def _read_server(server: str) -> URL:
    with suppress(ValueError):
        if (url := URL(server)).scheme in ("ws", "wss") and url.host:
            return url
    raise PigletError("--chat-server needs a URL that begins with wss:// or ws://")
