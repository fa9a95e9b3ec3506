"""One game's manifest, which strangers wrote: any field may be missing or of another type."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from piglet.errors import PigletError
from piglet.files import MIB, decode_text

MAX_MANIFEST = MIB
GAME_BOY_BASEPATH = "database-gb"

_ROM_SUFFIXES = (".gb", ".gbc", ".cgb", ".sgb", ".dmg")
_LONGEST_TEXT = 200
_OPEN_SOURCE = "Open Source"


@dataclass(frozen=True)
class Entry:
    slug: str
    title: str
    author: str | None
    licence: str | None
    kind: str | None  # Such as game, demo or tool.
    platform: str
    file: str | None  # The ROM or its archive, within the entry's folder.
    downloadable: bool = True  # An author may allow play on the Hub's site alone.
    tags: tuple[str, ...] = ()  # Such as Puzzle or Open Source.

    @property
    def for_game_boy(self) -> bool:
        return self.platform in ("GB", "GBC")

    def matches(self, words: Sequence[str]) -> bool:
        """Each must be in the title or the slug, or be a whole word of a tag."""
        text, tagged = (
            f"{self.title} {self.slug}".casefold(),
            " ".join(self.tags).casefold().split(),
        )
        return all(word in text or word in tagged for word in map(str.casefold, words))


def parse_object(data: bytes, origin: object) -> dict[str, Any]:
    try:
        value = json.loads(decode_text(data))
    except (ValueError, RecursionError) as error:
        raise PigletError(f"{origin} is not JSON: {error}") from error
    if not isinstance(value, dict):
        raise PigletError(f"{origin} is not a JSON object")
    return value


def read_entry(slug: str, manifest: Mapping[str, Any]) -> Entry:
    elsewhere = _text(manifest.get("basepath")) not in (None, GAME_BOY_BASEPATH)
    platform = _text(manifest.get("platform")) or ("another console" if elsewhere else "GB")
    terms = manifest.get("use-requirements")
    return Entry(
        slug=slug,
        title=_text(manifest.get("title")) or slug,
        author=_author(manifest.get("developer")),
        licence=_licence(manifest),
        kind=_text(manifest.get("typetag")),
        platform=platform,
        file=_best_file(manifest.get("files")),
        downloadable=not (isinstance(terms, dict) and terms.get("disable-downloads")),
        tags=_tags(manifest),
    )


def _text(value: object) -> str | None:
    if not isinstance(value, str):
        return None
    if not value.isascii():  # Many manifests were decoded wrongly once, and have "JoÃ£o" for João.
        from ftfy import fix_encoding  # It is slow to import, and seldom needed.

        value = fix_encoding(value[: 10 * _LONGEST_TEXT])
    return " ".join(value.split())[:_LONGEST_TEXT] or None


def _tags(manifest: Mapping[str, Any]) -> tuple[str, ...]:
    listed = manifest.get("tags")
    tags = list(filter(None, map(_text, listed))) if isinstance(listed, list) else []
    # The Hub adds this tag in its index, by this rule, and serves the manifest without it.
    if _OPEN_SOURCE not in tags and (manifest.get("repository") or "gameLicense" in manifest):
        tags.append(_OPEN_SOURCE)
    return tuple(tags)


def _author(developer: object) -> str | None:
    people = developer if isinstance(developer, list) else [developer]
    names = (_text(person.get("name") if isinstance(person, dict) else person) for person in people)
    return _text(", ".join(filter(None, names)))


def _licence(manifest: Mapping[str, Any]) -> str | None:
    code = _text(manifest.get("gameLicense")) or _text(manifest.get("license"))
    assets = _text(manifest.get("assetsLicense")) or _text(manifest.get("assetLicense"))
    return "; ".join(filter(None, (code, assets and f"assets: {assets}"))) or None


def _best_file(files: object) -> str | None:
    ranked = []
    for order, file in enumerate(files if isinstance(files, list) else ()):
        name = file.get("filename") if isinstance(file, dict) else None
        if not isinstance(name, str) or not _stays_inside(name):
            continue
        is_rom = name.lower().endswith(_ROM_SUFFIXES)
        playable, default = file.get("playable") is True, file.get("default") is True
        if is_rom or playable or name.lower().endswith(".zip"):
            ranked.append((not playable, not is_rom, not default, order, name))
    return min(ranked)[-1] if ranked else None


def _stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    plain = name.isprintable() and not re.search(r"\\|^.:", name)
    return plain and not path.is_absolute() and ".." not in path.parts
