"""Makes one picture of a scene from its photos, leaving out whatever only passed over it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.game.screen import MAP_SIDE, TILE
from piglet.game.senses import Point
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.maps.bars import Bars
from piglet.maps.photos import Photo, Tileset, clear_photos, is_still
from piglet.replay.spans import Ints

_FADED_VOTE = 0.001
_CREDIBLE = 0.5  # A tile needs this share of the votes that the commonest one in its place has.
_WOBBLE = 2  # Tiles by which a row may sway, as water does. More than that is parallax.
_LONGEST_SIDE, _MOST_TILES = 1024, 160_000  # An endless road must end somewhere.


class Mosaic(NamedTuple):
    pixels: Bytes  # RGBA. What no photo showed is transparent.
    corner: Point  # The place of the first pixel, in the coordinates of the cameras.


def stitch(photos: Sequence[Photo], tileset: Tileset, bars: Bars) -> Mosaic | None:
    """None if the photos show no scenery."""
    photos = _within_bounds(photos)
    numbers, columns, rows, leads, tiles = np.concatenate(
        [_scenery(number, photo, bars) for number, photo in enumerate(photos)], axis=1
    )
    if not len(tiles):
        return None
    left, top = int(columns.min()), int(rows.min())
    columns, rows = columns - left, rows - top
    height, width = int(rows.max()) + 1, int(columns.max()) + 1
    is_seen = np.zeros((height, width), np.bool_)
    is_seen[rows, columns] = True
    # A distant layer has no place on the ground. It is stitched by itself, and then repeated.
    is_distant = 2 * np.bincount(rows, abs(leads) > _WOBBLE) > np.bincount(rows)
    columns = np.where(is_distant[rows], (columns + leads) % MAP_SIDE, columns + leads)
    inside = is_distant[rows] | ((columns >= 0) & (columns < width))
    grid = np.full((height, max(width, MAP_SIDE)), -1, np.int32)
    cells = rows * grid.shape[1] + columns
    chosen = _elect(photos, numbers[inside], cells[inside], tiles[inside])
    grid.flat[cells[inside][chosen]] = tiles[inside][chosen]
    for row in np.flatnonzero(is_distant):
        layer = np.resize(grid[row][grid[row] >= 0], width)
        grid[row, :width] = np.where(is_seen[row], layer, -1)
    return Mosaic(tileset.draw(grid[:, :width]), (left * TILE, top * TILE))


def _elect(photos: Sequence[Photo], numbers: Ints, cells: Ints, tiles: Ints) -> Ints:
    """Given which photo saw which tile in which cell, the index of one sighting for each cell.

    It is from the most typical photo whose tile there is not outvoted. Votes remove text and
    effects. Ranking whole photos keeps neighbours from the same one, so that waves and a puzzle's
    pieces do not become a patchwork.
    """
    is_clear = clear_photos(photos)
    _, candidates = np.unique(cells << 32 | tiles, return_inverse=True)
    votes = np.bincount(candidates, np.where(is_clear, 1, _FADED_VOTE)[numbers])[candidates]
    most = np.zeros(cells.max(initial=0) + 1)
    np.maximum.at(most, cells, votes)
    support = votes / most[cells]
    sizes = np.bincount(numbers, minlength=len(photos)).clip(1)
    ranks = (np.bincount(numbers, support, len(photos)) / sizes + is_clear)[numbers]
    # A scene of one screen is best shown as it really was at one moment.
    if not is_still(photos):
        ranks += 2 * (support >= _CREDIBLE)
    order = np.lexsort((numbers, -ranks, cells))
    return order[np.diff(cells[order], prepend=-1) > 0]


def _scenery(number: int, photo: Photo, bars: Bars) -> NDArray[np.int64]:
    """A column for each tile: the photo's number, the tile's place, its row's lead, and itself."""
    lines = -photo.camera[1] % TILE + TILE * np.arange(len(photo.tiles))
    is_scenery = (lines >= bars.top) & (lines + TILE <= HEIGHT - bars.bottom)
    rows, columns = np.nonzero((photo.tiles >= 0) & is_scenery[:, None])
    (left, top), leads = photo.corner, photo.leads[rows] // TILE
    numbers = np.full(len(rows), number)
    return np.array([numbers, columns + left, rows + top, leads, photo.tiles[rows, columns]])


def _within_bounds(photos: Sequence[Photo]) -> list[Photo]:
    """The first photo, and those of the rest that do not make the picture too large."""
    kept: list[Photo] = []
    left, top = right, bottom = photos[0].corner
    for photo in photos:
        x, y = photo.corner
        box = min(left, x), min(top, y), max(right, x), max(bottom, y)
        width, height = box[2] - box[0] + WIDTH // TILE, box[3] - box[1] + HEIGHT // TILE
        if max(width, height) <= _LONGEST_SIDE and width * height <= _MOST_TILES:
            left, top, right, bottom = box
            kept.append(photo)
    return kept
