"""Where an RTMP stream goes. The key is a secret, so no message quotes any of the path."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from piglet.errors import PigletError
from piglet.files import MIB, read_text

KEY_VARIABLE = "PIGLET_STREAM_KEY"
_PLACEHOLDER = "{stream_key}"  # Twitch lists its servers with this in place of the key.
_PLAIN = re.compile(r"[!-~]{1,900}")  # FFmpeg cuts a longer path short without a word.
_APPLICATION_AND_KEY = re.compile(r"/+[^/?#][^/]*/+[^/?#]")
_HOST = re.compile(r"[\w.:-]+")


@dataclass(frozen=True)
class Address:
    server: str  # Safe to show.
    url: str = field(repr=False)
    notices: tuple[str, ...] = field(default=(), repr=False)


def read_address(url: str, key_file: Path | None) -> Address:
    """Joins the URL and the key, which comes from the file or else from the environment.

    The environment's key outlives the command that it was set for, so it is never sent to a URL
    that has a key of its own, such as that of a rehearsal.
    """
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
    origin = f"{parts.scheme}://{parts.netloc}"
    path, server = url[len(origin) :].rstrip("/"), f"{parts.scheme}://{parts.netloc.split('@')[-1]}"
    notices = []
    if key_file or _PLACEHOLDER in path or not _APPLICATION_AND_KEY.match(path):
        if key := _read_key(key_file):
            path = _with_key(path, key)
    elif os.environ.get(KEY_VARIABLE):
        notices.append(f"the URL has a key of its own, so {KEY_VARIABLE} is not sent")
    if _PLACEHOLDER in path or not _APPLICATION_AND_KEY.match(path):
        raise PigletError(
            f"the RTMP URL needs an application and a key; end it with /APP/KEY, or end it with "
            f"/APP and give the key in {KEY_VARIABLE} or with --key-file"
        )
    if not _PLAIN.fullmatch(origin + path):
        raise PigletError("the RTMP URL and its key are over 900 characters together")
    return Address(server, origin + path, tuple(notices))


def _with_key(path: str, key: str) -> str:
    """RTMP has no query of its own: one is part of the name that it follows.

    In YouTube's /live2?backup=1/KEY that is the application. Twitch's `bandwidthtest` is read only
    after the key, and a test that it overlooked would go out to the public.
    """
    before, placeholder, after = path.partition(_PLACEHOLDER)
    if not placeholder:
        application, _, query = path.partition("?")
        parameters = query.split("&") if query else []
        tests = [each for each in parameters if each.startswith("bandwidthtest")]
        others = [each for each in parameters if each not in tests]
        before = f"{application.rstrip('/')}{_query(others)}/"
        after = _query(tests)
    return before + key + (after.replace("?", "&", 1) if "?" in key else after)


def _query(parameters: list[str]) -> str:
    return f"?{'&'.join(parameters)}" if parameters else ""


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
