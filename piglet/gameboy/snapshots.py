"""Keeps many snapshots in little memory, each as its difference from an earlier one.

It is compiled, and `snapshots.pxd` gives it C types.
"""

from collections import OrderedDict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.power import has_fast_path

_WORD = np.dtype(np.uint64)
_NEW_PARENT_BYTES = 2048  # A snapshot that differs by more is the parent of those that follow.
_LONGEST_CHAIN = 8  # Of differences to apply for one restore.
_BOOKKEEPING_BYTES = 400  # What Python spends on each entry, here and in its owner's index.

Words = NDArray[np.uint64]


def _plain_difference(snapshot: bytes, parent: bytes) -> bytes:
    """The words in which a snapshot differs from another of its length, and then their places."""
    words = _words(snapshot)
    (places,) = (words != _words(parent)).nonzero()
    return b"".join([words[places].tobytes(), places.astype(_place_type(words)).tobytes()])


def _plain_patch(parent: bytes, *changes: bytes) -> bytes:
    """The reverse of `difference`, for each change in turn."""
    words = _words(parent).copy()
    kind = _place_type(words)
    for change in changes:
        count = len(change) // (_WORD.itemsize + kind.itemsize)
        places = np.frombuffer(change, kind, offset=count * _WORD.itemsize)
        words[places] = np.frombuffer(change, _WORD, count)
    return words.tobytes()[: len(parent)]


if has_fast_path():
    from piglet.gameboy.engine._core import difference, patch
else:
    difference, patch = _plain_difference, _plain_patch


class Parcel(NamedTuple):
    """Snapshots on their way to another process."""

    # Data, the snapshot's length, and the parent link. Link 0 is none, and link 1 the base.
    links: list[tuple[bytes, int, int]]
    ends: list[int]  # The link of each snapshot.


class _Entry:
    def __init__(self, data: bytes, length: int, parent: "_Entry | None") -> None:
        self.data, self.length, self.parent = data, length, parent  # Whole, if it has no parent.
        self.depth: int = parent.depth + 1 if parent else 0
        self.users = 0

    def chain(self) -> "list[_Entry]":
        """From the whole snapshot down to this one."""
        return [*self.parent.chain(), self] if self.parent else [self]


class SnapshotCache:
    """Snapshots by number. A snapshot is taken to follow the last one that was put or got."""

    def __init__(self, base: bytes = b"") -> None:
        """Caches that exchange snapshots must have the same base, which never travels."""
        self.size = 0  # In bytes.
        self._entries: OrderedDict[int, _Entry] = OrderedDict()  # Least recently used first.
        self._parent: _Entry | None = None
        self._parent_whole = b""
        self._base = _Entry(base, len(base), None)
        if base:
            self._follow(self._base, base)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: int) -> bool:
        return key in self._entries

    @property
    def stalest(self) -> int:
        return next(iter(self._entries))

    def put(self, key: int, snapshot: bytes) -> None:
        self.drop(key)
        entry = self._entries[key] = self._encode(snapshot)
        self._use(entry)
        if _is_parent(entry):
            self._follow(entry, snapshot)

    def get(self, key: int) -> bytes:
        self._entries.move_to_end(key)
        entry = self._entries[key]
        parent = entry if _is_parent(entry) else entry.parent
        assert parent is not None
        if parent is not self._parent:
            self._follow(parent, patch(*[link.data for link in parent.chain()]))
        return self._parent_whole if parent is entry else patch(self._parent_whole, entry.data)

    def drop(self, key: int) -> None:
        self._release(self._entries.pop(key, None))

    def pack(self, keys: Iterable[int]) -> Parcel:
        """These snapshots, as they are kept, for another process's cache."""
        places: dict[_Entry | None, int] = {None: 0, self._base: 1}
        links: list[tuple[bytes, int, int]] = []
        ends = []
        for key in keys:
            for link in self._entries[key].chain():
                if link not in places:
                    places[link] = len(places)
                    links.append((link.data, link.length, places[link.parent]))
            ends.append(places[self._entries[key]])
        return Parcel(links, ends)

    def unpack(self, keys: Iterable[int], parcel: Parcel) -> None:
        """The reverse of `pack`, under keys that are not in use."""
        entries = [self._base, self._base]
        for data, length, parent in parcel.links:
            entries.append(_Entry(data, length, entries[parent] if parent else None))
        for key, end in zip(keys, parcel.ends, strict=True):
            self._entries[key] = entries[end]
            self._use(entries[end])

    def _encode(self, snapshot: bytes) -> _Entry:
        parent = self._parent
        if parent is None or parent.length != len(snapshot):
            return _Entry(snapshot, len(snapshot), None)
        change = difference(snapshot, self._parent_whole)
        if len(change) > _NEW_PARENT_BYTES and parent.depth + 1 >= _LONGEST_CHAIN:
            parent = parent.chain()[0]
            change = difference(snapshot, parent.data)
        if len(change) > len(snapshot) // 2:
            return _Entry(snapshot, len(snapshot), None)
        return _Entry(change, len(snapshot), parent)

    def _follow(self, parent: _Entry, whole: bytes) -> None:
        self._use(parent)
        self._release(self._parent)
        self._parent, self._parent_whole = parent, whole

    def _use(self, entry: _Entry) -> None:
        entry.users += 1
        if entry.users == 1:
            self.size += len(entry.data) + _BOOKKEEPING_BYTES
            if entry.parent:
                self._use(entry.parent)

    def _release(self, entry: _Entry | None) -> None:
        if entry:
            entry.users -= 1
            if not entry.users:
                self.size -= len(entry.data) + _BOOKKEEPING_BYTES
                self._release(entry.parent)


def _is_parent(entry: _Entry) -> bool:
    return entry.parent is None or len(entry.data) > _NEW_PARENT_BYTES


def _words(snapshot: bytes) -> Words:
    return np.frombuffer(snapshot + bytes(-len(snapshot) % _WORD.itemsize), _WORD)


def _place_type(words: Words) -> np.dtype[np.unsignedinteger]:
    return np.dtype(np.uint16 if len(words) <= 1 << 16 else np.uint32)
