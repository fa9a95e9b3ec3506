"""The scenes of a GB Studio 3 or 4 game as its ROM holds them: records, backgrounds and doors.

The layouts are those of `scene_t`, `background_t` and `tileset_t`, in the engine's `gbs_types.h`.
A scene goes by the value of the model's `scene`: a far pointer, with the bank in its lowest byte.
"""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np

from piglet.game.studio import far_offset, far_pointer, find_variables, listed_scenes
from piglet.gameboy.machine import Bytes

# Where a record points to its background. Version 3.0.0 has one byte less before that.
_BACKGROUND_FIELDS = 11, 10
_TILES_FIELD, _COLOUR_TILES_FIELD, _MAP_FIELD, _ATTRIBUTES_FIELD = 2, 5, 8, 11
_TILE, _TILE_BYTES = 8, 16
_LOW_TILES, _SHARED_TILES_END, _MOST_TILES = 128, 192, 256
_SECOND_BANK, _MIRRORED, _UPSIDE_DOWN = 0x08, 0x20, 0x40
_SHADES = np.array([255, 170, 85, 0], np.uint8)
# A change of scene places the player, turns her, frees the camera, and raises exception 2. Her
# place is set by three constants or, in later versions, by an expression and a constant.
_DOOR = re.compile(
    rb"""(?sx)
    (?P<placing>
        (?: \x14\0\0.. \x14.... \x14.... | \x15 (?:(?:\xfe..|\xff.)\xfb..){2} \0 \x14\0\0.. )
        \x35.. (?:\x32...)? (?:\x15\xff.\xf8...\0 | \x21...)?
    )?
    \x27\x03\x02 (?P<scene>...) \Z
    """
)
_RAISE, _LONGEST_PLACING = re.compile(rb"\x27\x03\x02"), 48


@lru_cache(maxsize=2)
def all_scenes(data: bytes) -> tuple[int, ...]:
    """In the order of the ROM, with those that no script leads to. Empty for another engine."""
    if (field := _background_field(data)) is None:
        return tuple(sorted(listed_scenes(data), key=far_offset))
    # A record begins with a width and a height that fill the screen, and then has small counts.
    record = re.compile(
        rb"(?s)[\x14-\xff](?=[\x12-\xff][\0-\x3f]{3}.{%d}[\x40-\x7f])" % (field - 3)
    )
    offsets = (match.start() for match in record.finditer(data))
    return tuple(far_pointer(at) for at in offsets if _background(data, at, field) is not None)


def doors(data: bytes) -> dict[int, list[int]]:
    """For each scene, the offsets of the bytecode that leads to it, the best first.

    The best put the player in a place of their own, where an author meant her to stand.
    """
    found = defaultdict(list)
    for match in _RAISE.finditer(data) if find_variables(data) else ():
        if door := _DOOR.search(data, max(match.start() - _LONGEST_PLACING, 0), match.end() + 3):
            scene = int.from_bytes(door["scene"], "little")
            found[scene].append((door["placing"] is None, door.start()))
    return {
        scene: [offset for _, offset in sorted(found[scene])]
        for scene in all_scenes(data)
        if scene in found
    }


def draw_background(data: bytes, scene: int) -> Bytes | None:
    """The scene's whole background in shades of grey, unless its records are not as expected."""
    field = _background_field(data)
    if field is None or (at := _background(data, far_offset(scene), field)) is None:
        return None
    width, height = data[at : at + 2]
    cells = _array(data, at + _MAP_FIELD, width * height)
    if cells is None or (tiles := _tiles(data, at + _TILES_FIELD)) is None:
        return None
    if len(tiles) > _MOST_TILES:  # A logo has a tile for each cell, in order.
        patterns = tiles[np.arange(len(cells)) % len(tiles)]
    else:
        patterns = _look_up(tiles, cells)
    if (attributes := _array(data, at + _ATTRIBUTES_FIELD, len(cells))) is not None:
        if (others := _tiles(data, at + _COLOUR_TILES_FIELD)) is not None:
            chosen = attributes & _SECOND_BANK != 0
            patterns[chosen] = _look_up(others, cells[chosen])
        for flag, axis in (_MIRRORED, 2), (_UPSIDE_DOWN, 1):
            chosen = attributes & flag != 0
            patterns[chosen] = np.flip(patterns[chosen], axis)
    rows = patterns.reshape(height, width, _TILE, _TILE).swapaxes(1, 2)
    return _SHADES[rows.reshape(height * _TILE, width * _TILE)]


@lru_cache(maxsize=2)
def _background_field(data: bytes) -> int | None:
    """The layout that most of the listed scenes fit. A changed engine may have neither."""
    records = [far_offset(scene) for scene in listed_scenes(data)]
    for field in _BACKGROUND_FIELDS if find_variables(data) else ():
        if 2 * sum(_background(data, at, field) is not None for at in records) >= len(records):
            return field
    return None


def _background(data: bytes, record: int, field: int) -> int | None:
    """The offset of a scene's background, which begins with the same width and height."""
    at = _pointed(data, record + field)
    if at is None or at == record or data[at : at + 2] != data[record : record + 2]:
        return None
    return at if _pointed(data, at + _MAP_FIELD) and _pointed(data, at + _TILES_FIELD) else None


def _pointed(data: bytes, field: int) -> int | None:
    """The offset that the far pointer in this field leads to, if that is in a bank of the ROM."""
    pointer = int.from_bytes(data[field : field + 3], "little")
    offset = far_offset(pointer)
    return (
        offset if offset < len(data) and pointer == far_pointer(offset) and pointer & 255 else None
    )


def _array(data: bytes, field: int, size: int, skip: int = 0) -> Bytes | None:
    at = _pointed(data, field)
    if at is None or at + skip + size > len(data):
        return None
    return np.frombuffer(data, np.uint8, size, at + skip)


def _tiles(data: bytes, field: int) -> Bytes | None:
    """A tileset, as 8 by 8 colour numbers for each tile. It begins with their count."""
    head = _array(data, field, 2)
    count = 0 if head is None else int.from_bytes(head.tobytes(), "little")
    if not count or (packed := _array(data, field, count * _TILE_BYTES, skip=2)) is None:
        return None
    planes = np.unpackbits(packed).reshape(count, _TILE, 2, _TILE)
    return (planes[:, :, 0] + 2 * planes[:, :, 1]).astype(np.uint8)


def _look_up(tiles: Bytes, cells: Bytes) -> Bytes:
    """The engine may load the tiles after the first 128 so that they end at number 192."""
    numbers = cells.astype(np.int64)
    if numbers.max(initial=0) >= len(tiles):
        numbers[numbers >= _LOW_TILES] -= _SHARED_TILES_END - len(tiles)
    found: Bytes = tiles[numbers.clip(0, len(tiles) - 1)]
    return found
