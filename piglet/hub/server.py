"""The Homebrew Hub's web API."""

import asyncio
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlencode

import aiohttp
import msgspec

from piglet.errors import PigletError
from piglet.files import MIB
from piglet.gameboy.fetched import is_slug
from piglet.gameboy.unpack import MAX_ROM
from piglet.hub.entry import GAME_BOY_BASEPATH, Entry, parse_object, read_entry

SILENCE_SECONDS = 15.0
TOTAL_SECONDS = 120.0  # A server that drips bytes is never silent.
MAX_PAGES = 100

_PAGE_SIZE = 500
_MAX_REPLY = 4 * MIB


class _NotFoundError(PigletError):
    pass


class _Page(msgspec.Struct):
    entries: list[Any]  # One broken manifest must not hide the rest.
    page_total: int


class Server:
    def __init__(self, address: str) -> None:
        self._base = address.rstrip("/").removesuffix("/api")

    def search(self, words: Sequence[str]) -> Iterator[Entry]:
        # The server's own filters match a tag only whole and in its own case, so they would miss
        # games that a clone finds. Its whole list is a few requests and about a megabyte.
        found = {entry.slug: entry for entry in self._entries() if entry.matches(words)}
        return iter(found.values())

    def _entries(self) -> Iterator[Entry]:
        # The server's own order is by a date that is not unique, in which pages may skip entries.
        query = {"results": _PAGE_SIZE, "sort": "slug"}
        for page in range(1, MAX_PAGES + 1):
            url = f"{self._base}/api/search?{urlencode(query | {'page': page})}"
            reply = _page(url)
            for manifest in reply.entries:
                slug = manifest.get("slug") if isinstance(manifest, dict) else None
                if isinstance(slug, str) and is_slug(slug):
                    yield read_entry(slug, manifest)
            if page >= reply.page_total or not reply.entries:  # Past the end, it repeats a page.
                return
        raise PigletError(f"{self._base} lists over {MAX_PAGES} pages of games")

    def entry(self, slug: str) -> Entry | None:
        url = f"{self._base}/api/entry/{slug}.json"
        try:
            return read_entry(slug, parse_object(_get(url, _MAX_REPLY), f"the reply from {url}"))
        except _NotFoundError:
            return None

    def download(self, slug: str, file: str) -> bytes:
        url = f"{self._base}/static/{GAME_BOY_BASEPATH}/entries/{slug}/{quote(file)}"
        return _get(url, MAX_ROM)


def _page(url: str) -> _Page:
    origin = f"the reply from {url}"
    try:
        return msgspec.convert(parse_object(_get(url, _MAX_REPLY), origin), _Page)
    except msgspec.ValidationError as error:
        raise PigletError(f"{origin} is not a page of Homebrew Hub entries") from error


def _get(url: str, limit: int) -> bytes:
    try:
        return asyncio.run(_receive(url, limit))
    except TimeoutError as error:
        raise PigletError(f"{url} timed out; try again later") from error
    except aiohttp.ClientSSLError as error:
        raise PigletError(f"cannot make a secure connection for {url}: {error}") from error
    except aiohttp.ClientConnectorError as error:
        raise PigletError(
            f"cannot reach {error.host}; if you are offline, "
            "give --from a local clone of gbdev/database"
        ) from error
    except aiohttp.ClientPayloadError as error:
        raise PigletError(f"the download of {url} was cut short") from error
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise PigletError(f"cannot download {url}: {' '.join(str(error).split())}") from error


async def _receive(url: str, limit: int) -> bytes:
    timeout = aiohttp.ClientTimeout(
        total=TOTAL_SECONDS, connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS
    )
    too_large = PigletError(f"{url} is over {limit // MIB} MiB, so it was not downloaded")
    async with (
        aiohttp.ClientSession(timeout=timeout, trust_env=True) as client,
        client.get(url) as reply,
    ):
        if reply.status != HTTPStatus.OK:
            kind = _NotFoundError if reply.status == HTTPStatus.NOT_FOUND else PigletError
            raise kind(f"{url} answered {reply.status} {reply.reason}")
        if (reply.content_length or 0) > limit:
            raise too_large
        data = bytearray()
        async for piece in reply.content.iter_any():
            data += piece
            if len(data) > limit:
                raise too_large
    return bytes(data)
