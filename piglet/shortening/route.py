"""A run that is known to get there, surveyed so that another can follow it and join it."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple

from piglet.game.lab import Lab
from piglet.game.scenery import is_cut
from piglet.game.screen import View, read_view
from piglet.gameboy import Machine
from piglet.shortening.budget import Budget
from piglet.shortening.cost import running_cost
from piglet.shortening.ledger import Ledger
from piglet.shortening.places import Gauges, Place

_CELL_BITS = 3  # Places are filed by squares of 8 pixels.
_VIEW_FRAMES = 16
_AHEAD_FRAMES, _AHEAD_PIXELS = 40, 16
_PIXEL_FRAMES = 4  # In choosing where to join, a pixel of error is as bad as this many frames.
_STAYS_COMPARED = 12
_DEATH_FRAMES = 60  # Two deaths that are this close on the route are the same one.


class Need(NamedTuple):
    """A byte that must be as it is on the route at some frame, as a key must at its door."""

    address: int
    frame: int


class Run(NamedTuple):
    """Inputs that reach the destination, and what is known about them."""

    inputs: bytes
    gate: int  # The frame of its furthest point, which no short cut may skip.
    needs: tuple[Need, ...] = ()  # Those that were guessed, or learned by failing without them.


class Stay(NamedTuple):
    """The frames for which the player stood in exactly one place."""

    last: int
    first: int


class _Condition(NamedTuple):
    start: int
    need: Need
    values: range
    is_sure: bool  # The destination asks for it. The others are guesses, and may be dropped.


class Route:
    """A frame of the route is the moment after that many of its inputs."""

    def __init__(
        self, lab: Lab, gauges: Gauges, run: Run, gains: Mapping[int, range], budget: Budget
    ) -> None:
        """Replays the run from where the machine stands, and leaves the machine at its end."""
        self.inputs, self.gate, self.end = run.inputs, run.gate, len(run.inputs)
        self.costs: list[int] = running_cost(run.inputs).tolist()
        self.places: list[Place] = []
        self.scores: list[int] = []
        self._gauges = gauges
        self._views: list[View] = []
        self._deaths: list[int] = []
        self._entrances: list[int] = []
        self._stays: list[Stay] = []
        self._cells: dict[tuple[int, ...], list[Stay]] = {}
        ledger = Ledger(lab.machine, self.end, [*gains, *(need.address for need in run.needs)])
        self._survey(lab, ledger, budget)
        self.histories = ledger.histories()
        self._conditions: list[_Condition] = []
        self.keep(gains)
        for need in run.needs:
            self.learn(need)

    def keep(self, gains: Mapping[int, range]) -> None:
        """Makes these bytes needed at the end, each with any of its values."""
        for address, values in gains.items():
            self._require(Need(address, self.end), values, is_sure=True)

    def learn(self, need: Need) -> None:
        value = self.histories[need.address].value(need.frame)
        self._require(need, range(value, value + 1), is_sure=False)

    @property
    def learned(self) -> list[Need]:
        return [each.need for each in self._conditions if not each.is_sure]

    def forget(self, machine: Machine, frames: range) -> list[Need]:
        """Drops and gives the learned needs of these frames that the machine does not meet."""
        memory = machine.view()
        unmet = [
            each
            for each in self._conditions
            if not each.is_sure and each.start < frames.stop and each.need.frame >= frames.start
            if memory[each.need.address] not in each.values
        ]
        self._conditions = [each for each in self._conditions if each not in unmet]
        return [each.need for each in unmet]

    def reach(self, machine: Machine, frame: int) -> int:
        """The last frame of the route that a machine which has come to this one is fit for."""
        memory = machine.view()
        limit = self.gate - 1 if frame < self.gate else self.end
        for start, (address, until), values, _ in self._conditions:
            if start > limit:
                break
            if until >= frame and memory[address] not in values:
                return start - 1
        return limit

    def entrances(self, after: int, last: int) -> list[int]:
        """The frames between these two on which the player was put in another place or scene."""
        frames = self._entrances
        return frames[bisect_right(frames, after) : bisect_right(frames, last)]

    def stay_at(self, frame: int) -> Stay:
        return self._stays[bisect_left(self._stays, (frame,))]

    def ahead(self, frame: int) -> int:
        """A later frame, far enough on that to get there shows that the route is being followed."""
        here = self.places[frame]
        for at in range(bisect_left(self._stays, (frame + _AHEAD_FRAMES,)), len(self._stays)):
            there = self.places[(stay := self._stays[at]).last]
            if not there.is_locked and here.gap(there) >= _AHEAD_PIXELS:
                return max(stay.first, frame + _AHEAD_FRAMES)
        return self.end

    def latest_join(self, place: Place, frames: range, score: int) -> tuple[int, int] | None:
        """The best frame at which to join the route from a place, after what that is worth."""
        joins = []
        for stay in self._stays_near(place, frames):
            # Waiting can be left out only where the player has the controls.
            frame = stay.first if place.is_locked else min(stay.last, frames[-1])
            if frame in frames and self.scores[frame] <= score:
                error = place.distance(self.places[frame])
                joins.append((self.costs[frame] - _PIXEL_FRAMES * error, frame))
                if len(joins) == _STAYS_COMPARED:
                    break
        return max(joins, default=None)

    def latest_return(self, frame: int, last: int) -> tuple[int, int] | None:
        """As `latest_join`, for where the route comes back to its place at this frame."""
        place, score = self.places[frame], self.scores[frame]
        join = self.latest_join(place, range(frame + 2, last + 1), score)
        if join and self._views and (leaving := self.entrances(frame, join[1])):
            # With no scene's number, the same place in a later level would hide every true loop.
            here, there = (self._views[at // _VIEW_FRAMES] for at in (frame, join[1]))
            if is_cut(here, there):
                return self.latest_join(place, range(frame + 2, leaving[0]), score)
        return join

    def nearest_join(self, place: Place, frames: range, expected: int) -> int | None:
        """The frame at which the route is nearest to a place, and then to the expected frame."""
        joins = (
            min(max(expected, each.first), each.last) for each in self._stays_near(place, frames)
        )
        return min(
            joins,
            key=lambda frame: (place.distance(self.places[frame]), abs(frame - expected)),
            default=None,
        )

    def looks_like(self, machine: Machine, frame: int) -> bool:
        """Whether the machine shows the scenery that the route does at about this frame."""
        if self._gauges.knows_scenes:
            return self._gauges.place(machine).scene == self.places[frame].scene
        view, at = read_view(machine), frame // _VIEW_FRAMES
        return not all(is_cut(each, view) for each in self._views[at : at + 2])

    def dies_near(self, frame: int) -> bool:
        first = bisect_left(self._deaths, frame - _DEATH_FRAMES)
        return first < bisect_right(self._deaths, frame + _DEATH_FRAMES)

    def _require(self, need: Need, values: range, is_sure: bool) -> None:
        start = self.histories[need.address].since(need.frame)
        insort(self._conditions, _Condition(start, need, values, is_sure), key=attrgetter("start"))

    def _stays_near(self, place: Place, frames: range) -> Iterator[Stay]:
        """Those in the same square that overlap these frames, latest first."""
        stays = self._cells.get(_cell(place), []) if frames else []
        for at in reversed(range(min(bisect_left(stays, (frames.stop,)) + 1, len(stays)))):
            if stays[at].last < frames.start:
                return
            if stays[at].first < frames.stop:
                yield stays[at]

    def _survey(self, lab: Lab, ledger: Ledger, budget: Budget) -> None:
        machine, gauges, places = lab.machine, self._gauges, self.places
        lives, first = gauges.lives(machine), 0
        for frame in range(self.end + 1):
            if frame:
                lab.run(self.inputs[frame - 1 : frame])
                ledger.note(machine)
            place, before, lives = gauges.place(machine), lives, gauges.lives(machine)
            if places and place != places[-1]:
                self._add_stay(Stay(frame - 1, first))
                first = frame
                if place.gap(places[-1]) >= _AHEAD_PIXELS:
                    self._entrances.append(frame)
            places.append(places[first] if first < frame else place)
            self.scores.append(gauges.score(machine))
            if lives < before:
                self._deaths.append(frame)
            if frame % _VIEW_FRAMES == 0 or frame == self.end:
                budget.check()
                if not gauges.knows_scenes:
                    self._add_view(read_view(machine))
        self._add_stay(Stay(self.end, first))

    def _add_stay(self, stay: Stay) -> None:
        self._stays.append(stay)
        self._cells.setdefault(_cell(self.places[stay.last]), []).append(stay)

    def _add_view(self, view: View) -> None:
        is_repeat = self._views and view.is_same(self._views[-1])
        self._views.append(self._views[-1] if is_repeat else view)


def _cell(place: Place) -> tuple[int, ...]:
    return place.scene, place.is_locked, place.x >> _CELL_BITS, place.y >> _CELL_BITS
