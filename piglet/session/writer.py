"""Appends chunks to a session file, as its only writer, and gets them onto the disk."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self

from piglet.errors import PigletError
from piglet.files import kinds
from piglet.files.output import Output
from piglet.session import chunks

Rewrite = Callable[[Iterator[chunks.Chunk]], Iterable[chunks.Packed]]


class Writer:
    """Close it before its `Output`."""

    def __init__(self, output: Output) -> None:
        """Opens the file, and changes nothing in it."""
        self.path = output.path
        self._output, self._file = output, output.open()
        self._end = chunks.End()
        self._syncer = ThreadPoolExecutor(1, "sync")  # A slow disk must not slow the play.
        self._syncing: Future[None] | None = None
        self._rewriter = ThreadPoolExecutor(1, "rewrite")
        self._appending = threading.Lock()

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
            self._file.seek(0)
            self._write(chunks.PREAMBLE)  # An older version's chunks mean the same in this one.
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

    def append(self, kind: bytes, payload: bytes, effort: int = 6) -> int:
        """Gives the bytes that it took."""
        packed = chunks.pack(kind, payload, effort)
        with self._appending, self._output.explained():
            data, end = chunks.link(*packed, self._end)
            self._write(data)
            self._end = end
            if self._syncing is not None and self._syncing.done():
                self._syncing.result()
            if self._syncing is None or self._syncing.running() or self._syncing.done():
                self._syncing = self._syncer.submit(os.fsync, self._file.fileno())
        return len(data)

    def rewrite(self, change: Rewrite) -> Future[float]:
        """Replaces the chunks so far, in a thread. Those appended meanwhile follow them.

        The file is whole throughout, and stays as it was after an error. The result is the
        processor time that it took.
        """
        return self._rewriter.submit(self._rewrite, change, self._end)

    def close(self) -> None:
        self._rewriter.shutdown()
        self._syncer.shutdown()

    def _rewrite(self, change: Rewrite, until: chunks.End) -> float:
        began, target = time.thread_time(), self._output.target
        with ExitStack() as after:
            with self._output.replacing() as scratch, scratch.open("wb") as new:
                with target.open("rb") as old:
                    new.write(chunks.PREAMBLE)
                    end = _copy(change(self._reread(old, chunks.End(), until)), new, chunks.End())
                    os.fsync(new.fileno())  # The slow part, while play can still append.
                    after.enter_context(self._appending)
                    since = self._reread(old, until, self._end)
                    end = _copy((chunks.Packed(*chunk[:2]) for chunk in since), new, end)
                if self._syncing is not None:
                    self._syncing.result()
                if not os.path.samestat(os.fstat(self._file.fileno()), target.stat()):
                    raise PigletError(f"{self.path} is no longer the file that is being recorded")
                self._file.close()  # Windows cannot replace an open file.
                after.callback(self._reopen)
            self._end = end
        _sync_folder(target.parent)
        return time.thread_time() - began

    def _reread(self, file: BinaryIO, end: chunks.End, until: chunks.End) -> Iterator[chunks.Chunk]:
        for chunk in chunks.read_from(file, end, until.offset):
            yield chunk
            end = chunk.end
        if end != until:
            raise PigletError(f"{self.path} no longer holds what was written to it")

    def _reopen(self) -> None:
        self._file = self._output.open()
        self._file.seek(self._end.offset)

    def _write(self, data: bytes) -> None:
        view = memoryview(data)
        while view:
            view = view[self._file.write(view) :]


def _copy(packed: Iterable[chunks.Packed], file: BinaryIO, end: chunks.End) -> chunks.End:
    for each in packed:
        data, end = chunks.link(*each, end)
        file.write(data)
    file.flush()
    return end


def _sync_folder(folder: Path) -> None:
    """Or a power cut could bring back the old file, which nothing is added to any more."""
    with suppress(OSError):  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
