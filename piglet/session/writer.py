"""Appends chunks to a session file, as its only writer, and gets them onto the disk."""

import os
import shutil
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Self

from piglet.files import kinds
from piglet.files.output import Output
from piglet.session import chunks


class Writer:
    """Close it before its `Output`."""

    def __init__(self, output: Output) -> None:
        """Opens the file, and changes nothing in it."""
        self.path = output.path
        self._output, self._file = output, output.open()
        self._end = chunks.End()
        self._syncer = ThreadPoolExecutor(1, "sync")  # A slow disk must not slow the play.
        self._syncing: Future[None] | None = None

    @classmethod
    def create(cls, output: Output, first: Iterable[tuple[bytes, bytes]]) -> Self:
        """The file appears with these kinds and payloads in it, or not at all."""
        head, end = chunks.PREAMBLE, chunks.End()
        for kind, payload in first:
            data, end = chunks.encode(kind, payload, end)
            head += data
        output.write(head)
        writer = cls(output)
        writer.continue_from(end)
        return writer

    def continue_from(self, end: chunks.End) -> Path | None:
        """Cuts off what is not whole. It is first copied to a file, whose path is returned."""
        aside = None
        with self._output.explained():
            if os.fstat(self._file.fileno()).st_size > end.offset:
                self._file.seek(end.offset)
                aside = self._copy_the_rest()
                self._file.truncate(end.offset)
            self._file.seek(end.offset)
        self._end = end
        return aside

    def _copy_the_rest(self) -> Path:
        names = (self.path.with_name(f"{self.path.name}.damaged-{n}") for n in count(1))
        with (
            Output.first_free(names, kinds.DAMAGED_END) as aside,
            aside.replacing() as scratch,
            scratch.open("wb") as copy,
        ):
            shutil.copyfileobj(self._file, copy)
        return aside.path

    @property
    def size(self) -> int:
        return self._end.offset

    def append(self, kind: bytes, payload: bytes, effort: int = 6) -> None:
        data, end = chunks.encode(kind, payload, self._end, effort)
        with self._output.explained():
            self._write(data)
            self._end = end
            if self._syncing is not None and self._syncing.done():
                self._syncing.result()
            if self._syncing is None or self._syncing.running() or self._syncing.done():
                self._syncing = self._syncer.submit(os.fsync, self._file.fileno())

    def close(self) -> None:
        self._syncer.shutdown()

    def _write(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            view = view[self._file.write(view) :]
