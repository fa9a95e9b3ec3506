"""What it means to get as far as a given run."""

from dataclasses import dataclass
from typing import NamedTuple

from piglet.game import SAMPLE_FRAMES, Reading, frame_of
from piglet.game.scenery import contrast_of, details, features, is_cut
from piglet.game.screen import View, read_view
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import NONE
from piglet.milestones.telling import furthest_sample
from piglet.shortening.places import FAR, Gauges, Place
from piglet.shortening.route import Route

_NEAR, _SAMPLE_PIXELS = 4, 96  # The second is more than any player moves between two samples.
_SAME_SCREEN = 0.7  # The share of the last screen that must be the same.
_SAME_WORDS = 0.9  # Likewise for the dialogue of an ending.
_FADED_IN = 0.8  # The least share of an ending's contrast that must be shown.


class Record(NamedTuple):
    """The furthest that the player got into the newest area."""

    frame: int
    across: int  # With `down`, the direction in which that was: one is 0, and the other 1 or -1.
    down: int
    pixels: int  # In that direction, from the scene's origin.


@dataclass(frozen=True)
class Destination:
    """The end of the run that was given. All later runs are held to it, so errors never add up."""

    view: View
    place: Place
    score: int
    gains: dict[int, range]  # The values that will do for the bytes that hold progress.
    record: Record | None = None
    is_ending: bool = False  # Then the player's position does not matter, but the picture does.
    contrast: int = 0

    @classmethod
    def of(
        cls, route: Route, machine: Machine, reading: Reading, gains: dict[int, range]
    ) -> "Destination":
        """The machine stands at the route's end."""
        record = _record(route, reading)
        return cls(read_view(machine), route.places[-1], route.scores[-1], gains, record)

    @classmethod
    def of_ending(cls, route: Route, machine: Machine) -> "Destination":
        """The machine stands at the route's end."""
        view, place, score = read_view(machine), route.places[-1], route.scores[-1]
        return cls(view, place, score, {}, is_ending=True, contrast=_contrast(machine))

    def is_as_far(self, place: Place) -> bool:
        """Whether a place in the newest area equals the record there, if there is one."""
        record = self.record
        return not record or place.x * record.across + place.y * record.down >= record.pixels

    def is_reached(self, machine: Machine, gauges: Gauges) -> bool:
        place, memory, view = gauges.place(machine), machine.view(), read_view(machine)
        if not self.is_ending:
            is_there = place.distance(self.place) <= _NEAR
        elif gauges.knows_scenes:  # Only its words may tell an ending from the play before it.
            is_there = place.gap(self.place) < FAR and _has_same_words(self.view, view)
        else:
            is_there = True
        has_gains = all(memory[address] in values for address, values in self.gains.items())
        has_gains &= gauges.score(machine) >= self.score
        if not (is_there and has_gains and _is_alike(self.view, view)):
            return False
        return not self.is_ending or _contrast(machine) >= _FADED_IN * self.contrast


def ending_frame(reading: Reading) -> int | None:
    return next((event.frame for event in reading.events if event.kind == "ending"), None)


def newest_scene_frame(reading: Reading) -> int:
    """When the run first came to the last of its scenes."""
    firsts = {sample.scene: at for at, sample in reversed(list(enumerate(reading.samples)))}
    played = [visit.play[0] for visit in reading.first_visits]
    return frame_of(max([*firsts.values(), *played], default=0))


def _record(route: Route, reading: Reading) -> Record | None:
    if (furthest := furthest_sample(reading)) is None:
        return None
    frame = min(frame_of(furthest.sample), route.end)
    if frame < newest_scene_frame(reading):
        return None
    there = route.places[frame]
    right, below = there.x - furthest.entrance[0], there.y - furthest.entrance[1]
    across = (1 if right > 0 else -1) * (abs(right) >= abs(below))
    down = (1 if below > 0 else -1) * (not across)
    # The reading has only samples, so the very furthest frame is sought beside this one.
    near = range(max(frame - SAMPLE_FRAMES, 1), min(frame + SAMPLE_FRAMES, route.end) + 1)
    places = {
        at: route.places[at] for at in near if there.distance(route.places[at]) < _SAMPLE_PIXELS
    }
    reached = {at: place.x * across + place.y * down for at, place in places.items()}
    frame = max(reached, key=reached.__getitem__)
    return Record(frame, across, down, reached[frame])


def _contrast(machine: Machine) -> int:
    """That of the next frame's picture, since tiles do not show a fade."""
    snapshot = machine.snapshot()
    try:
        machine.tick(NONE, render=True)
        return contrast_of(machine.picture())
    except Crash:
        return 0
    finally:
        machine.restore(snapshot)


def _has_same_words(one: View, other: View) -> bool:
    """Whether what the window lays over the first view is in the second too."""
    is_covered = one.shown != one.background
    if not is_covered.any():
        return True
    old, new = (details(view.shown * is_covered) for view in (one, other))
    return old.share_in(new) >= _SAME_WORDS * old.share_in(old)


def _is_alike(one: View, other: View) -> bool:
    if is_cut(one, other):
        return False
    # A dialogue or a menu lies over the scenery, and can be compared only if that has not moved.
    share = features(one.shown).share_in(features(other.shown))
    return one.scroll != other.scroll or share >= _SAME_SCREEN
