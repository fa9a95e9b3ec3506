"""Notes the files that an agent's parts read."""

import os
import sys
import sysconfig
import time
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any, NamedTuple

PACKAGE = Path(__file__).parents[1]


class FilesRead(NamedTuple):
    paths: list[Path]  # In the order in which they were first read.
    since: float  # When the watch began, in seconds since 1970.


class ReadWatch:
    """It needs a new process, where no part is imported yet, and it lasts as long as that does.

    A part may import modules and load weights by any means, so Python's audit events are the only
    full account.
    """

    def __init__(self) -> None:
        self._names: dict[str, None] = {}
        self._since = time.time()
        sys.addaudithook(self._listen)

    def files(self) -> FilesRead:
        paths = dict.fromkeys(map(_source, list(self._names)))
        return FilesRead([path for path in paths if _is_a_parts(path)], self._since)

    def _listen(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            if not arguments[2] & os.O_WRONLY:
                self._names[os.fsdecode(arguments[0])] = None
        elif event == "import" and arguments[1]:  # Only a compiled module has its file here.
            self._names[arguments[1]] = None


def _source(name: str) -> Path:
    """An imported module is read from its cache, which changes only at the next import."""
    with suppress(ValueError):
        name = source_from_cache(name)
    return Path(name).absolute()


def _is_a_parts(path: Path) -> bool:
    """Python's library, the system's files and the lists of installed packages are no part's."""
    if "site-packages" not in path.parts and path.is_relative_to(sysconfig.get_path("stdlib")):
        return False
    if path.is_relative_to(PACKAGE) or path.parent.suffix in (".dist-info", ".egg-info"):
        return False
    return path.is_file() and path.parts[1] not in ("proc", "sys")
