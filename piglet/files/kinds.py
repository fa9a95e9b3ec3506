"""The kinds of file that Piglet writes or protects, and how an existing one is recognised."""

import re
from dataclasses import dataclass
from pathlib import Path

from piglet.files import seals

_HEAD_BYTES = 4096
_ROM_BANK = 0x4000


@dataclass(frozen=True)
class Kind:
    noun: str
    suffixes: tuple[str, ...] = ()
    signature: bytes | None = None  # A pattern for the first bytes.
    precious: bool = False  # It cannot be made again, so even an empty one needs `overwrite`.
    any_name: bool = False  # Otherwise a new file's name must have one of the suffixes.
    resumable: bool = False
    # For a kind that can be made again: the seal for each suffix, of which the first is the usual.
    sealed_with: tuple[seals.Seal, ...] = ()
    managed: bool = False  # Piglet names it, in a folder of her own, and replaces it freely.

    def names(self, path: Path) -> bool:
        return path.suffix.lower() in self.suffixes

    def seal(self, path: Path) -> seals.Seal | None:
        by_suffix = dict(zip(self.suffixes, self.sealed_with, strict=False))
        return by_suffix.get(path.suffix.lower(), next(iter(self.sealed_with), None))

    def begins(self, head: bytes) -> bool:
        return self.signature is not None and bool(re.match(self.signature, head, re.DOTALL))


def _json(form: bytes) -> bytes:
    return rb'.{0,8}\{.*"format"\s*:\s*"%b"' % form


_PNG = rb"\x89PNG"

ROM = Kind(
    "ROM",
    (".gb", ".gbc", ".cgb", ".sgb", ".dmg"),
    rb".{260}\xce\xed\x66\x66",
    any_name=True,
    managed=True,
)
ARCHIVE = Kind("ROM archive", (".zip", ".gz"), rb"PK\x03\x04|\x1f\x8b\x08")
SAVE = Kind("battery save", (".sav", ".srm", ".ram", ".rtc"))
SESSION = Kind(
    "session", (".piglet",), rb"\x89PIGLET\n", precious=True, any_name=True, resumable=True
)
DAMAGED_END = Kind("session's damaged end", precious=True, any_name=True)
POLICY = Kind("policy", (".json",), _json(b"piglet-policy"), precious=True)
CHECKPOINT = Kind(
    "checkpoint", (".evolution",), _json(b"piglet-evolution"), precious=True, resumable=True
)
CHAMPION = Kind("champion", (".json",), _json(b"piglet-tictactoe"), precious=True)
# A stream records in fragments, which the `mvex` box announces. An exported video has none.
RECORDING = Kind("recording", (".mp4",), rb".{4}ftyp.*mvex", precious=True)
LAB_PICTURE = Kind("picture", (".png",), _PNG, precious=True)
PICTURE = Kind("picture", (".png",), _PNG, any_name=True, sealed_with=(seals.PNG,))
VIDEO = Kind("video", (".mp4", ".gif"), sealed_with=(seals.MP4, seals.GIF))
STATE = Kind("state", (".state",), sealed_with=(seals.STATE,))
BESS = Kind("BESS state", (".bess",), sealed_with=(seals.BESS,))
INPUTS = Kind("list of inputs", (".txt",), sealed_with=(seals.INPUTS,))
MOVIE = Kind("movie", (".bk2",), rb"PK\x03\x04.{26}Header\.txt", sealed_with=(seals.ZIP,))
REPORT = Kind(
    "report", (".html", ".xml"), rb"\s*.{0,3}<", any_name=True, sealed_with=(seals.MARKUP,)
)
PAGE = Kind("page", (".html",), REPORT.signature, sealed_with=(seals.MARKUP,))
FACTS = Kind("facts file", (".toml",), sealed_with=(seals.INPUTS,))
SYMBOLS = Kind("symbol file", (".sym",), sealed_with=(seals.SYMBOLS,))
RESULTS = Kind("results file", precious=True, any_name=True)
MANIFEST = Kind("manifest", (".json",), managed=True)

# These never become another kind of file.
PROTECTED = (ROM, ARCHIVE, SAVE, SESSION)


def recognise(path: Path, expected: Kind) -> Kind | None:
    """What an existing file is: by its content where that tells, and otherwise by its name."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        return expected
    if expected is MOVIE and MOVIE.begins(head):  # A zip archive, but not of a ROM.
        return MOVIE
    signed = (SESSION, ROM, ARCHIVE, POLICY, CHECKPOINT, CHAMPION, RECORDING)
    if kind := next((kind for kind in signed if kind.begins(head)), None):
        return kind
    if path.stat().st_size % _ROM_BANK == 0 and _has_header_checksum(head):
        return ROM
    if kind := next((kind for kind in (ROM, ARCHIVE, SAVE) if kind.names(path)), None):
        return kind
    return expected if expected.begins(head) or expected.names(path) else None


def _has_header_checksum(head: bytes) -> bool:
    """Some homebrew has no logo."""
    return sum(byte + 1 for byte in head[0x134:0x14E]) & 0xFF == 1
