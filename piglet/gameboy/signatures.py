"""Recognises files that people give in place of a ROM, a state, a movie or a save."""

import re

_LOOK = 4096  # Bytes at the start of a file. Every signature but that of BESS lies within them.

# No ROM or save begins like one of these by chance, so they are recognised before anything else.
_SIGNATURES = {
    rb"(?s).{4}\x24\xff\xae\x51.{170}\x96": "a Game Boy Advance ROM",
    rb"NES\x1a": "a NES ROM",
    rb"(?s).{260}\x01\x10\xce\xef": "a build for the Analogue Pocket",
    rb"PATCH|IPS32": "an IPS patch",
    rb"BPS1": "a BPS patch",
    rb"UPS1": "a UPS patch",
    rb"\xd6\xc3\xc4\x00": "an xdelta patch",
    rb"GBS\x01": "a GBS music file",
    rb"VBM\x1a": "a VisualBoyAdvance movie",
    rb"RASTATE": "a RetroArch save state",
    rb"#RZIPv": "a file that RetroArch compressed",
    rb"7z\xbc\xaf|Rar!|\xfd7zXZ|BZh[1-9]1AY": "an archive that has to be unpacked first",
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff[\xe0\xe1]|%PDF": "a picture or document",
    rb"(?is)(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)": "a web page",
    rb"version https://git-lfs": "a Git LFS pointer",
    rb"\x00\x05\x16\x07": "a macOS resource file",
    rb"\x89PIGLET": "a Piglet session",
}


def format_of(data: bytes) -> str | None:
    """What the file is, such as "an IPS patch", if it has a known signature."""
    if data[-16:-8] == b"END \0\0\0\0" and data.endswith(b"BESS"):
        return "a BESS save state"
    return next((name for sign, name in _SIGNATURES.items() if re.match(sign, data[:_LOOK])), None)
