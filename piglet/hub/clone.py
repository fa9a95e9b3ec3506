"""A local clone of gbdev/database, with a work tree or bare."""

import io
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from piglet.errors import PigletError
from piglet.files import MIB, explained, read_bytes
from piglet.gameboy.fetched import is_slug
from piglet.gameboy.unpack import MAX_ROM
from piglet.hub.entry import MAX_MANIFEST, Entry, parse_object, read_entry


class Clone:
    def __init__(self, folder: Path) -> None:
        with explained(folder, "read"):
            if folder.name == "entries" and folder.is_dir():
                folder = folder.parent
            self._folder = folder
            self._bare = not (folder / "entries").is_dir()
            if self._bare and not (folder / "HEAD").is_file():
                raise PigletError(f"{folder} is not a clone of gbdev/database: it has no entries/")

    def search(self, words: Sequence[str]) -> Iterator[Entry]:
        for slug, manifest in self._manifests():
            with suppress(PigletError):  # One broken manifest must not hide the rest.
                entry = read_entry(slug, parse_object(manifest, slug))
                if entry.matches(words):
                    yield entry

    def entry(self, slug: str) -> Entry | None:
        if slug not in self._slugs():
            return None
        manifest = self._read(slug, "game.json", MAX_MANIFEST, "a manifest")
        return read_entry(slug, parse_object(manifest, f"the manifest of {slug}"))

    def download(self, slug: str, file: str) -> bytes:
        return self._read(slug, file, MAX_ROM, "a Game Boy ROM")

    def _slugs(self) -> list[str]:
        if self._bare:
            names = self._git("ls-tree", "--name-only", "HEAD:entries").decode().splitlines()
        else:
            with explained(self._folder, "read"):
                names = [path.name for path in (self._folder / "entries").iterdir()]
        return sorted(filter(is_slug, names))

    def _manifests(self) -> Iterator[tuple[str, bytes]]:
        slugs = self._slugs()
        if not self._bare:
            for slug in slugs:
                with suppress(PigletError):
                    yield slug, self._read(slug, "game.json", MAX_MANIFEST, "a manifest")
            return
        wanted = "".join(f"HEAD:entries/{slug}/game.json\n" for slug in slugs)
        replies = io.BytesIO(self._git("cat-file", "--batch=%(objectsize)", given=wanted))
        for slug in slugs:
            if (size := replies.readline().strip()).isdigit():
                yield slug, replies.read(int(size) + 1)

    def _read(self, slug: str, file: str, limit: int, kind: str) -> bytes:
        name = f"entries/{slug}/{file}"
        if self._bare:
            if int(self._git("cat-file", "-s", f"HEAD:{name}")) > limit:
                raise PigletError(f"{name} is over {limit // MIB} MiB, too large for {kind}")
            return self._git("cat-file", "blob", f"HEAD:{name}")
        return read_bytes(self._folder / name, limit, kind)

    def _git(self, *arguments: str, given: str = "") -> bytes:
        command = ["git", "--git-dir", str(self._folder), *arguments]
        try:
            done = subprocess.run(command, input=given.encode(), check=True, capture_output=True)
        except OSError as error:
            raise PigletError(f"{self._folder} is a bare clone, which needs git") from error
        except subprocess.CalledProcessError as error:
            reason = " ".join(error.stderr.decode(errors="replace").split())
            raise PigletError(f"cannot read {self._folder}: {reason}") from error
        return done.stdout
