"""Pictures of the scenery, cut into the tiles of the game's own background."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from piglet.game.screen import TILE, View, read_window
from piglet.game.senses import Point
from piglet.gameboy import Machine
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.replay.spans import Ints

_TILE_BYTES = TILE * TILE * 3
_MIXERS = np.random.default_rng(0).integers(1 << 63, size=_TILE_BYTES // 8, dtype=np.uint64) * 2 + 1
_CLEAR = 0.85  # A photo with less than this share of the usual contrast was taken in a fade.
_SHAKE = 16  # Pixels.
_OVER_PLAY = 32  # A window that begins this near the corner is switched off part of the way down.


class Overlay(NamedTuple):
    """The few pixels of a screen that sprites covered."""

    rows: Bytes
    columns: Bytes
    colours: Bytes

    @classmethod
    def of(cls, picture: Bytes, scenery: Bytes) -> Self:
        differs = (picture ^ scenery).reshape(-1, 3).T
        rows, columns = np.divmod(np.flatnonzero(differs[0] | differs[1] | differs[2]), WIDTH)
        return cls(rows.astype(np.uint8), columns.astype(np.uint8), picture[rows, columns])

    def within(self, box: tuple[int, int, int, int]) -> tuple[Ints, Ints, Bytes]:
        left, top, right, bottom = box
        rows, columns = self.rows.astype(np.int64), self.columns.astype(np.int64)
        inside = (rows >= top) & (rows < bottom) & (columns >= left) & (columns < right)
        return rows[inside], columns[inside], self.colours[inside]


class Photo(NamedTuple):
    """The whole tiles of one screen, with its sprites set apart."""

    camera: Point  # The place of the screen's top left corner, in pixels.
    tiles: NDArray[np.int32]  # Rows of numbers in a `Tileset`. Where the window lay they are -1.
    patterns: NDArray[np.uint32]  # The same tiles as hashes, which a fade leaves alone.
    contrast: int
    # For each row, the pixels by which its own scroll was ahead of the camera, as in parallax.
    leads: NDArray[np.int8]
    sprites: Overlay
    sighting: int  # Which of its stay's is of the same frame.

    @property
    def corner(self) -> Point:
        """The column and the row of its first tile."""
        return -(-self.camera[0] // TILE), -(-self.camera[1] // TILE)

    def moved(self, shift: Point) -> "Photo":
        """The shift must be of whole tiles."""
        return self._replace(camera=(self.camera[0] + shift[0], self.camera[1] + shift[1]))


def is_still(photos: Sequence[Photo]) -> bool:
    """Whether they are all of one screen."""
    return not photos or bool(np.ptp([photo.camera for photo in photos], axis=0).max() <= _SHAKE)


def clear_photos(photos: Sequence[Photo]) -> NDArray[np.bool_]:
    """Which of a scene's photos were not taken in a fade."""
    contrasts = np.array([photo.contrast for photo in photos])
    return np.asarray(contrasts >= _CLEAR * np.percentile(contrasts, 75))


class Tileset:
    """Every different tile that was seen. A photo then takes a fiftieth of a picture's memory."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}  # By hash.
        self._pixels = bytearray()

    def photo(
        self, machine: Machine, picture: Bytes, view: View, camera: Point, sighting: int
    ) -> Photo:
        """The machine has just drawn a frame, of which `picture` is the same without sprites."""
        sprites = Overlay.of(machine.picture(), picture)
        left, top = (-offset % TILE for offset in camera)
        rows, columns = (HEIGHT - top) // TILE, (WIDTH - left) // TILE
        scrolls = [machine.scroll(top + row * TILE + TILE // 2)[0] for row in range(rows)]
        leads = (np.array(scrolls) - camera[0]).astype(np.int8)
        lines, askew = picture[top : top + rows * TILE], np.flatnonzero(leads % TILE)
        for (
            row
        ) in askew:  # Its tiles are brought into line with the others, which spoils the first.
            band = lines[row * TILE : (row + 1) * TILE]
            band[:] = np.roll(band, leads[row] % TILE, axis=1)
        whole = lines[:, left : left + columns * TILE]
        cut = whole.reshape(rows, TILE, columns, -1).swapaxes(1, 2).reshape(-1, _TILE_BYTES)
        tiles = self._number(cut).reshape(rows, columns)
        tiles[askew, 0] = -1
        window_left, window_top = read_window(machine)
        if max(window_left, window_top) >= _OVER_PLAY:
            tiles[max(window_top - top, 0) // TILE :, max(window_left - left, 0) // TILE :] = -1
        patterns = view.background[bool(top) :, bool(left) :]
        brightness = cut.reshape(rows, columns, -1)[tiles >= 0][:, 1::3]
        contrast = int(np.ptp(brightness)) if brightness.size else 0
        return Photo(camera, tiles, patterns, contrast, leads, sprites, sighting)

    def draw(self, tiles: NDArray[np.int32]) -> Bytes:
        """Rows of tiles as RGBA pixels. Those numbered -1 are transparent."""
        known = np.frombuffer(self._pixels, np.uint8).reshape(-1, TILE, TILE, 3)
        pixels = np.zeros((*tiles.shape, TILE, TILE, 4), np.uint8)
        pixels[tiles >= 0, ..., :3], pixels[tiles >= 0, ..., 3] = known[tiles[tiles >= 0]], 255
        return pixels.swapaxes(1, 2).reshape(len(tiles) * TILE, -1, 4)

    def screen(self, photo: Photo) -> NDArray[np.uint32]:
        """The photo as it lay on the screen, with a number for each pixel. What it lacks is 0."""
        screen = np.zeros((HEIGHT, WIDTH), np.uint32)
        pixels = np.ascontiguousarray(self.draw(photo.tiles)).view(np.uint32)[..., 0]
        left, top = (-offset % TILE for offset in photo.camera)
        screen[top : top + len(pixels), left : left + pixels.shape[1]] = pixels
        for row in np.flatnonzero(photo.leads % TILE):
            band = screen[top + row * TILE :][:TILE]
            band[:] = np.roll(band, -(photo.leads[row] % TILE), axis=1)
        return screen

    def _number(self, tiles: Bytes) -> NDArray[np.int32]:
        words = tiles.view(np.uint64)
        hashes = ((words ^ words >> np.uint64(29)) @ _MIXERS).tolist()
        for at, each in enumerate(hashes):
            if each not in self._numbers:
                self._numbers[each] = len(self._numbers)
                self._pixels += tiles[at].tobytes()
        return np.array([self._numbers[each] for each in hashes], np.int32)
