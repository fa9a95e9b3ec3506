"""What it means to get as far as a given run."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from piglet.game import SAMPLE_FRAMES, Reading, frame_of, studio
from piglet.game.scenery import features, is_cut
from piglet.game.screen import View, read_view
from piglet.gameboy import Machine
from piglet.milestones.telling import furthest_sample
from piglet.shortening.ledger import History
from piglet.shortening.places import Gauges, Place
from piglet.shortening.route import Route

_NEAR = 12  # Pixels.
_SAME_SCREEN = 0.7  # The share of the last screen that must be the same.
_MOST_CHANGES = 32  # A byte that changes more often is a timer or a scratch value.
_LARGEST_RISE = 8  # Of a count. A decimal digit's carry looks like a rise of 7.
_FEWEST_TICKS, _TICK_JITTER = 3, 0.1  # A clock changes at gaps that differ by this share at most.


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
    is_ending: bool  # Then the last screen is all that matters.
    score: int
    gains: dict[int, int]  # The bytes that look like progress, by address.
    record: Record | None

    @classmethod
    def of(cls, route: Route, machine: Machine, reading: Reading) -> "Destination":
        """The machine stands at the route's end."""
        view, place = read_view(machine), route.places[-1]
        if ending_frame(reading) is not None:
            return cls(view, place, True, 0, {}, None)
        gains = _gains(route, machine, frame_of(reading.play[0]) if reading.visits else 0)
        return cls(view, place, False, route.scores[-1], gains, _record(route, reading))

    def is_as_far(self, place: Place) -> bool:
        """Whether a place in the newest area equals the record there, if there is one."""
        record = self.record
        return not record or place.x * record.across + place.y * record.down >= record.pixels

    def is_reached(self, machine: Machine, gauges: Gauges) -> bool:
        place, memory = gauges.place(machine), machine.view()
        if self.is_ending:
            is_there = place.scene == self.place.scene or not gauges.knows_scenes
        else:
            is_there = place.distance(self.place) <= _NEAR and gauges.score(machine) >= self.score
        has_gains = all(memory[address] == value for address, value in self.gains.items())
        return is_there and has_gains and _is_alike(self.view, read_view(machine))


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
    places = {at: route.places[at] for at in near if there.distance(route.places[at]) < 8 * _NEAR}
    reached = {at: place.x * across + place.y * down for at, place in places.items()}
    frame = max(reached, key=reached.__getitem__)
    return Record(frame, across, down, reached[frame])


def _is_alike(one: View, other: View) -> bool:
    if is_cut(one, other):
        return False
    # A dialogue or a menu lies over the scenery, and can be compared only if that has not moved.
    share = features(one.shown).share_in(features(other.shown))
    return one.scroll != other.scroll or share >= _SAME_SCREEN


def _gains(route: Route, machine: Machine, began: int) -> dict[int, int]:
    """GB Studio's variables that were set in play, and else all bytes that end on a new high."""
    variables = studio.find_variables(machine.rom.data)
    found = {}
    for address, history in route.histories.items():
        if history.frames[-1] > began and not _is_clock(history):
            if variables:
                is_set = history.values[-1] != history.value(began)
                is_gain = address in variables.script and is_set
            else:
                is_gain = _ends_highest(history)
            if is_gain and len(history.frames) <= _MOST_CHANGES:
                found[address] = history.values[-1]
    return found


def _ends_highest(history: History) -> bool:
    """Whether it ends higher than it ever was, by counting up or by setting a flag."""
    *earlier, last = history.values
    is_step = last - earlier[-1] <= _LARGEST_RISE or (last ^ earlier[-1]).bit_count() == 1
    return last > max(earlier) and is_step


def _is_clock(history: History) -> bool:
    gaps = [later - earlier for earlier, later in pairwise(history.frames[-_FEWEST_TICKS:])]
    has_ticked = len(history.frames) > _FEWEST_TICKS
    return has_ticked and max(gaps) - min(gaps) <= _TICK_JITTER * max(gaps)
