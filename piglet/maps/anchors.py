"""Finds where on the screen the player's feet are, given her position in memory.

A position has an origin of its own. It may be a place in the scene or on the screen, and it may
wrap at 256. But one of her sprites keeps the same distance from it, and that gives her away.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from piglet.game.screen import TILE
from piglet.game.senses import Point, distance
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.maps.survey import Fix, Sighting

_SLACK = 3  # Pixels by which a sprite may trail the position.
_REACH = 12  # Pixels from one of a figure's sprites to the others.
_SOLE = 4  # Pixels above the bottom of a figure.
_MOST_SIGHTINGS = 400


class Anchor(NamedTuple):
    """How a position becomes a place on the screen."""

    figure: int  # Which of `Facts.positions` it is for.
    scrolls: tuple[int, ...]  # For each axis, 1 if the position is in the scene, or else 0.
    offset: tuple[int, ...]  # From the position to the feet.
    share: float  # Of the places in which a sprite was seen there.
    places: int  # That were looked at.

    def locate(self, fix: Fix) -> Point:
        """The feet, in the same coordinates as the fix's camera."""
        x, y = (
            camera + (place + offset - scrolls * camera - side // 2 + 128) % 256 - 128 + side // 2
            for place, camera, offset, scrolls, side in zip(
                fix.places[self.figure],
                fix.camera,
                self.offset,
                self.scrolls,
                (WIDTH, HEIGHT),
                strict=True,
            )
        )
        return x, y

    def is_seen(self, sighting: Sighting) -> bool:
        """Whether a sprite is where it puts the player. A title screen may have hidden her."""
        (x, y), (left, top) = self.locate(sighting.fix), sighting.fix.camera
        feet = x - left - TILE // 2, y - top + _SOLE - sighting.sprite_height
        return any(distance(feet, sprite[:2]) <= _REACH for sprite in sighting.sprites)


def find_anchor(sightings: Sequence[Sighting], figure: int) -> Anchor | None:
    # Each place counts once, or while she stands still any sprite would keep its distance.
    by_place = {each.fix.places[figure]: each for each in sightings if each.sprites}
    seen = list(by_place.values())[:: len(by_place) // _MOST_SIGHTINGS + 1]
    if not seen:
        return None
    anchors = (_fitted(seen, figure, scrolls) for scrolls in product((1, 0), repeat=2))
    return max(anchors, key=lambda anchor: anchor.share)


def _fitted(seen: Sequence[Sighting], figure: int, scrolls: tuple[int, ...]) -> Anchor:
    rows = np.array([row for row, each in enumerate(seen) for _ in each.sprites])
    sprites = np.array([sprite[:2] for each in seen for sprite in each.sprites])
    places = np.array([each.fix.places[figure] for each in seen])
    cameras = np.array([each.fix.camera for each in seen])
    distances = (sprites - (places - cameras * scrolls)[rows]) % 256
    votes = np.bincount(distances @ (256, 1), minlength=256 * 256).reshape(256, 256)
    for axis in (0, 1):
        votes = np.sum([np.roll(votes, step, axis) for step in range(-_SLACK, _SLACK + 1)], axis=0)
    usual = np.array(divmod(int(votes.argmax()), 256))
    errors = (distances - usual + 128) % 256 - 128
    away = abs(errors).max(axis=1)
    agreeing = np.unique(rows[away <= _SLACK])
    # The figure is the sprites around that one, and its feet are in the middle of its lower edge.
    feet = []
    for row in agreeing[:: len(agreeing) // 50 + 1]:
        parts = errors[(rows == row) & (away <= _REACH + seen[row].sprite_height - TILE)]
        (left, _), (right, bottom) = parts.min(axis=0), parts.max(axis=0)
        feet.append(((left + right + TILE) / 2, bottom + seen[row].sprite_height - _SOLE))
    offset = (usual + np.median(feet, axis=0)).round().astype(int)
    return Anchor(figure, scrolls, tuple(offset.tolist()), len(agreeing) / len(seen), len(seen))
