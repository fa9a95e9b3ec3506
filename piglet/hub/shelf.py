"""The games that the user has fetched, kept in the user's data folder."""

import hashlib
import json
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from piglet.errors import PigletError, printable
from piglet.files import explained, kinds, read_bytes
from piglet.files.output import Output
from piglet.gameboy.fetched import is_slug, rom_path, shelf_folder
from piglet.gameboy.rom import Rom, rom_from_bytes
from piglet.gameboy.unpack import unpack
from piglet.hub.entry import MAX_MANIFEST, Entry, parse_object, read_entry
from piglet.hub.source import Source

_VERSION = 1


class Billing(NamedTuple):
    title: str
    credit: str  # The author and the licence, where they are known.


def billing(rom: Rom) -> Billing:
    """How a game is named to an audience: by the Hub's manifest, if it was fetched."""
    path = Path(rom.source)
    with suppress(OSError, RuntimeError, PigletError):
        if path == rom_path(path.stem).absolute():
            entry = _manifest(path.stem)
            licence = f"licence: {entry.licence or 'not stated'}"
            credit = f"by {entry.author}, {licence}" if entry.author else licence
            return Billing(printable(entry.title), printable(credit))
    return Billing(rom.title, "")


class Fetched(NamedTuple):
    entry: Entry
    earlier: Path | None  # Where the ROM that it replaced is kept, if that was different.


def shelved() -> list[Entry]:
    with explained(shelf_folder(), "read"):
        slugs = sorted(path.stem for path in shelf_folder().glob("*.gb"))
    return [_remembered(slug) for slug in slugs if is_slug(slug)]


def fetch(source: Source, slug: str) -> Fetched:
    """Puts a game on the shelf, but only once it is whole and known to be a playable ROM."""
    if not is_slug(slug):
        raise PigletError(f"{slug[:80]!r} is not a slug; find one with: piglet roms search WORDS")
    entry = source.entry(slug)
    if entry is None:
        raise PigletError(f"there is no game {slug}; find its slug with: piglet roms search WORDS")
    if not entry.for_game_boy:
        raise PigletError(f"{slug} is for {entry.platform}, not the Game Boy")
    if not entry.downloadable:
        raise PigletError(f"the author of {slug} has asked that it not be downloaded")
    if entry.file is None:
        raise PigletError(f"{slug} lists no ROM that can be fetched")
    data = _unpacked(source.download(slug, entry.file), entry.file)
    rom_from_bytes(data, entry.file)
    # The Hub's own field names, so that one reader serves both.
    manifest = {
        "version": _VERSION, "title": entry.title, "developer": entry.author,
        "license": entry.licence, "typetag": entry.kind, "platform": entry.platform,
        "tags": entry.tags,
    }  # fmt: skip
    path = rom_path(slug)
    with (
        Output(path, kinds.ROM) as rom,
        Output(path.with_suffix(".json"), kinds.MANIFEST) as about,
        about.replacing() as scratch,  # So that a full disk keeps the old pair.
    ):
        scratch.write_text(json.dumps(manifest, indent=2), "utf-8")
        earlier = _keep_earlier(path, data)
        rom.write(data)
    return Fetched(entry, earlier)


def _keep_earlier(path: Path, new: bytes) -> Path | None:
    """Sessions replay only on the ROM that was played, and the Hub serves only the newest."""
    with explained(path, "read"):
        old = path.read_bytes() if path.exists() else b""
    if old in (b"", new):
        return None
    copy = path.parent / "earlier" / f"{path.stem}-{hashlib.sha256(old).hexdigest()[:8]}.gb"
    if not copy.exists():
        with Output(copy, kinds.ROM) as file:
            file.write(old)
    return copy


def _unpacked(download: bytes, name: str) -> bytes:
    with explained(Path(name), "unpack"), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "download")
        path.write_bytes(download)
        try:
            return unpack(path)
        except PigletError as error:
            problem = str(error).replace(str(path), name).partition("; choose one")[0]
            raise PigletError(problem) from error


def _manifest(slug: str) -> Entry:
    path = rom_path(slug).with_suffix(".json")
    return read_entry(slug, parse_object(read_bytes(path, MAX_MANIFEST, "a manifest"), path))


def _remembered(slug: str) -> Entry:
    try:
        return _manifest(slug)
    except PigletError:
        return read_entry(slug, {})  # The ROM still plays.
