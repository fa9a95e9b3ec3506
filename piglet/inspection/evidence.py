"""The picture that shows why she believes each fact, so that a person can check it at a glance."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
from PIL import Image, ImageDraw

from piglet.game import SAMPLE_FRAMES, Reading, frame_of
from piglet.game.scenery import is_plain
from piglet.game.screen import read_sprites
from piglet.game.senses import Point
from piglet.milestones import Chronicle
from piglet.pictures import style
from piglet.pictures.sheet import COLUMNS, Screen, contact_sheet

_T = TypeVar("_T")

_MOMENTS_FOR_OFFSET = 40
_RING = 14  # Pixels from the player to the ring that marks her.
_HALF_SPRITE = 6  # Pixels.
_MOST_SCENES = 3 * COLUMNS
_SETTLED = 3  # Samples after which a screen has faded in.


def evidence_sheet(title: str, chronicle: Chronicle, reading: Reading) -> Image.Image:
    """A row for each fact, then the scenes, the screens that are not play, and the events."""
    facts = chronicle.facts

    def screens(captions: dict[int, str]) -> list[Screen]:
        frames = {frame_of(at): words for at, words in captions.items()}
        return [Screen(frame, chronicle.picture(frame), words) for frame, words in frames.items()]

    rows = [list(_positions(chronicle, reading))] if facts.positions else []
    rows += [screens(_values(reading, name)) for name in ("score", "lives", "health")]
    scenes = _spread(reading.first_visits, _MOST_SCENES)
    rows.append(screens({_settled(each.play): f"scene {each.scene + 1}" for each in scenes}))
    rows += [screens(_other_modes(reading)), screens(_events(reading))]
    return contact_sheet(f"{title}: what she worked out", rows)


def _spread(items: Sequence[_T], count: int = COLUMNS) -> list[_T]:
    places = {round(step * (len(items) - 1) / (count - 1)) for step in range(count)}
    return [item for at, item in enumerate(items) if at in places]


def _settled(samples: Sequence[int]) -> int:
    return samples[min(_SETTLED, len(samples) // 2)]


def _positions(chronicle: Chronicle, reading: Reading) -> Iterator[Screen]:
    """Each has a ring where the expressions put the player, so wrong ones are seen to miss her."""
    inner = [at for visit in reading.visits for at in visit.play[_SETTLED:-1]] or reading.play
    places = {at: place for at in inner if (place := reading.samples[at].place)}
    # The expressions have an origin of their own, which is where a sprite is most often found.
    offsets: Counter[Point] = Counter()
    for at in _spread(list(places), _MOMENTS_FOR_OFFSET):
        (x, y), sprites = places[at], read_sprites(chronicle.visit(frame_of(at)))
        offsets.update(
            {((each.x - x) % 256 // 4 * 4, (each.y - y) % 256 // 4 * 4) for each in sprites}
        )
    centre = _centre(offsets)
    for at in _spread(list(places)):
        (x, y), picture = places[at], Image.fromarray(chronicle.picture(frame_of(at)))
        if centre:
            scroll = reading.samples[at].view.scroll
            left, top = (x + centre[0] - scroll[0]) % 256, (y + centre[1] - scroll[1]) % 256
            ring = left - _RING, top - _RING, left + _RING, top + _RING
            ImageDraw.Draw(picture).ellipse(ring, outline=style.SERIES[0], width=2)
        known = {"x": chronicle.facts.player_x and x, "y": chronicle.facts.player_y and y}
        words = ", ".join(f"{axis} {value}" for axis, value in known.items() if value is not None)
        yield Screen(frame_of(at), np.asarray(picture), f"player at {words}")


def _centre(offsets: Counter[Point]) -> Point | None:
    """The middle of the sprites that are usually at one offset, which make up one figure."""
    for usual, most in offsets.most_common(1):
        near = [
            (np.subtract(offset, usual) + 128) % 256 - 128
            for offset, count in offsets.items()
            if 2 * count >= most
        ]
        across, down = np.mean([each for each in near if abs(each).max() <= 2 * _RING], axis=0)
        return usual[0] + int(across) + _HALF_SPRITE, usual[1] + int(down) + _HALF_SPRITE
    return None


def _values(reading: Reading, name: str) -> dict[int, str]:
    """Moments with different values, each where the screen has had time to catch up."""
    held: dict[int, list[int]] = {}
    for at in reading.play:
        if (value := getattr(reading.samples[at], name)) is not None:
            held.setdefault(value, []).append(at)
    return {_settled(held[value]): f"{name} {value:,}" for value in _spread(sorted(held))}


def _other_modes(reading: Reading) -> dict[int, str]:
    """The longest stretches of each mode that show anything."""
    found: dict[str, list[int]] = {}
    for stretch in sorted(reading.stretches(), key=lambda each: each.start - each.end):
        samples = range(stretch.start // SAMPLE_FRAMES, stretch.end // SAMPLE_FRAMES)
        shown = [at for at in samples if not is_plain(reading.samples[at].view.shown)]
        if stretch.mode != "play" and shown:
            found.setdefault(stretch.mode, []).append(shown[len(shown) * 3 // 4])
    ranked = sorted((rank, at, mode) for mode, ats in found.items() for rank, at in enumerate(ats))
    return {
        at: f"not in control: {mode}"
        for _, at, mode in sorted(ranked[:COLUMNS], key=lambda r: r[1])
    }


def _events(reading: Reading) -> dict[int, str]:
    """The first of each kind, and then other deaths."""
    last = len(reading.samples) - 1
    moments = [
        (min(event.frame // SAMPLE_FRAMES - 1, last), event.kind.replace("_", " "))
        for event in reading.events
    ]
    firsts = {kind: at for at, kind in reversed(moments)}
    chosen = {**dict(moments[: COLUMNS - len(firsts)]), **{at: kind for kind, at in firsts.items()}}
    return dict(sorted(chosen.items()))
