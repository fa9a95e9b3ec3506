"""Where games come from."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from piglet.hub.entry import Entry

HOMEBREW_HUB = "https://hh3.gbdev.io"


class Source(Protocol):
    def search(self, words: Sequence[str]) -> Iterator[Entry]:
        """The entries that have every word in their title, slug or tags."""

    def entry(self, slug: str) -> Entry | None: ...

    def download(self, slug: str, file: str) -> bytes: ...


def open_source(place: str | None = None) -> Source:
    """A server's address or a clone's folder. By default `PIGLET_HUB`, or the Homebrew Hub."""
    place = place or os.environ.get("PIGLET_HUB") or HOMEBREW_HUB
    if place.lower().startswith(("http://", "https://")):
        from piglet.hub.server import Server

        return Server(place)
    from piglet.hub.clone import Clone

    return Clone(Path(os.path.expanduser(place)))  # noqa: PTH111
