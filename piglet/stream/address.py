"""Where an RTMP stream goes. The key is a secret, so no message quotes any of the path."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from piglet.errors import PigletError
from piglet.files import MIB, read_text

KEY_VARIABLE = "PIGLET_STREAM_KEY"
_PLAIN = re.compile(r"[!-~]{1,900}")  # FFmpeg cuts a longer path short without a word.
_APPLICATION_AND_KEY = re.compile(r"\w+://[^/?#]+/+[^/?#][^/]*/+[^/?#]")
_HOST = re.compile(r"[\w.:-]+")


@dataclass(frozen=True)
class Address:
    server: str  # Safe to show.
    url: str = field(repr=False)


def read_address(url: str, key_file: Path | None) -> Address:
    """The key, from the file or else the environment, is added to the URL's path."""
    url, problem = url.strip(), "--rtmp needs a URL such as rtmp://HOST/APP or rtmps://HOST/APP/KEY"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise PigletError(f"{problem}; its host or port is not valid") from None
    if parts.scheme not in ("rtmp", "rtmps") or not _HOST.fullmatch(host) or port == 0:
        raise PigletError(problem)
    if not _PLAIN.fullmatch(url):
        raise PigletError(f"{problem}, of up to 900 plain characters with no spaces")
    url = parts.scheme + url[len(parts.scheme) :].rstrip("/")
    if key := _read_key(key_file):
        url = f"{url}/{key}"
    # RTMP has no query: in YouTube's /live2?backup=1/KEY it is part of the application.
    if not _APPLICATION_AND_KEY.match(url):
        raise PigletError(
            f"the RTMP URL needs an application and a key; end it with /APP/KEY, or end it with "
            f"/APP and give the key in {KEY_VARIABLE} or with --key-file"
        )
    return Address(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", url)


def _read_key(file: Path | None) -> str:
    try:
        text = read_text(file, MIB, "a key") if file else os.environ.get(KEY_VARIABLE, "")
    except PigletError as error:  # Someone may have given the key in place of its file.
        raise PigletError(str(error).replace(str(file), "the file at --key-file")) from None
    key = text.strip()
    if (file or key) and not _PLAIN.fullmatch(key):
        place = "the file at --key-file" if file else KEY_VARIABLE
        raise PigletError(f"{place} must hold the key alone: one word of plain characters")
    return key
