"""Finds where the player is drawn, given her coordinates, and which sprites are her own."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from random import Random
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from piglet.game.facts import Facts
from piglet.game.pad import wander
from piglet.game.screen import TILE, read_scroll, read_sprites, sprite_height
from piglet.game.senses import Senses
from piglet.gameboy import Crash, Machine

_WALK_FRAMES, _POLL_FRAMES = 96, 12
_LAG = 3  # Pixels by which her sprites may trail her coordinates.
_LARGEST = 24  # Pixels between two sprites of one figure.
_LEAST_SHARE = 0.4  # Of the moments. With less, she is taken to be drawn in the background.
_OWN_SHARE = 0.6  # A sprite is hers if it is there this often, as a share of her commonest.


class Axis(Struct, frozen=True):
    """How one of her coordinates gives her place on the screen."""

    scrolls: bool  # Whether the scroll must be taken off, as it must for a place in the scene.
    offset: Annotated[int, Meta(ge=0, le=255)]  # From the coordinate to her middle.
    reach: Annotated[int, Meta(ge=0, le=128)]  # From her middle to that of her furthest sprite.


class Body(Struct, frozen=True):
    x: Axis
    y: Axis


def find_body(machine: Machine, facts: Facts, moments: Sequence[bytes], rng: Random) -> Body | None:
    """Walks about from some snapshots of play, and sees which sprites keep their distance."""
    if not facts.positions:
        return None
    senses, known = Senses(facts), (facts.player_x, facts.player_y)
    # For each sprite: the poll, its middle less her coordinates, and the scroll.
    rows: list[tuple[int, ...]] = []
    polls = 0
    for snapshot in moments:
        machine.restore(snapshot)
        inputs = wander(rng, _WALK_FRAMES)
        with suppress(Crash):
            for frame in range(0, len(inputs), _POLL_FRAMES):
                machine.run(inputs[frame : frame + _POLL_FRAMES], rebuilding=True)
                (x, y), *_ = senses.places(machine)
                right, down = TILE // 2 - x, sprite_height(machine.view()) // 2 - y
                rows += [
                    (polls, sprite.screen_x + right, sprite.screen_y + down, *read_scroll(machine))
                    for sprite in read_sprites(machine)
                ]
                polls += 1
    seen = np.array(rows, np.int64).reshape(-1, 5)
    # A coordinate is first taken for a place in the scene, since the screen may yet scroll.
    ways = list(product(*((True, False) if fact else (False,) for fact in known)))
    tallies = [_tally(seen[:, 0], seen[:, 1:3] + seen[:, 3:] * way) for way in ways]
    best = int(np.argmax([tally.max() for tally in tallies]))
    if tallies[best].max() <= _LEAST_SHARE * polls:
        in_background = Axis(True, TILE // 2, 0)
        return Body(in_background, in_background) if all(known) else None
    return Body(*_axes(tallies[best], ways[best]))


def _tally(polls: NDArray[np.int64], distances: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each distance across and down, the polls at which a sprite was about that far away."""
    slack = np.array(list(product(range(-_LAG, _LAG + 1), repeat=2)))
    near = (distances[:, None] + slack) & 255
    cells = np.unique(polls[:, None] << 16 | near[..., 0] << 8 | near[..., 1]) & 0xFFFF
    return np.bincount(cells, minlength=1 << 16).reshape(256, 256)


def _axes(tally: NDArray[np.int64], scrolls: Sequence[bool]) -> list[Axis]:
    peak = np.array(np.unravel_index(tally.argmax(), tally.shape))
    away = ((np.argwhere(tally >= _OWN_SHARE * tally.max()) - peak + 128) & 255) - 128
    own = away[(abs(away) <= _LARGEST).all(axis=1)]
    low, high = own.min(axis=0), own.max(axis=0)
    middles, reaches = (peak + (low + high) // 2) & 255, (high - low) // 2 + _LAG
    return list(map(Axis, scrolls, middles.tolist(), reaches.tolist()))
