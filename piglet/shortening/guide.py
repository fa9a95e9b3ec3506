"""Steers a trial onto the route, and along it."""

from piglet.gameboy import Machine
from piglet.shortening.bridges import Bridge
from piglet.shortening.destination import Destination
from piglet.shortening.draft import Sighting, Trial
from piglet.shortening.places import Gauges
from piglet.shortening.route import Route

_ON_ROUTE = 7  # Pixels. It is less than a tile, since many games move by tiles.
_MOST_STEPS_LOST = 8  # Only steps in which the route moves are counted.
_BEHIND_FRAMES, _AHEAD_FRAMES = 24, 120  # How far from its cursor a trial may find itself.
_LATE_FRAMES, _MOST_FRAMES_REPEATED = 16, 96
_FAR_FRAMES = 120  # A join further on than this may be a like place in another scene.


class Guide:
    def __init__(
        self, machine: Machine, gauges: Gauges, route: Route, destination: Destination
    ) -> None:
        self._machine, self._gauges = machine, gauges
        self._route, self._destination = route, destination

    def cross(self, trial: Trial, bridge: Bridge) -> bool:
        """Plays a bridge, and sets the cursor to where it joins the route. False if it does not."""
        if bridge.join is None:
            return self._meet(trial, bridge.inputs)
        while step := bridge.inputs[len(trial.inputs) :][: trial.next_step]:
            if not trial.play(step, is_following=False):
                return False
        return self._join(trial, bridge.join)

    def enter(self, trial: Trial, inputs: bytes, entrance: int) -> bool:
        """Plays these inputs up to the very frame that brings it to an entrance of the route."""
        wanted = self._route.places[entrance]
        was_there = self._gauges.place(self._machine) == wanted
        for buttons in inputs:
            trial.play(bytes([buttons]), is_following=False)
            is_there = self._gauges.place(self._machine) == wanted
            if is_there and not was_there:
                return self._join(trial, entrance)
            was_there = is_there
        return False

    def _meet(self, trial: Trial, bridge: bytes) -> bool:
        """Keeps the bridge up to where it best met the route."""
        machine, gauges, route = self._machine, self._gauges, self._route
        place, lives = gauges.place(machine), gauges.lives(machine)
        best: tuple[int, int, int, bytes] | None = None
        while step := bridge[len(trial.inputs) :][: trial.next_step]:
            if not trial.play(step, is_following=False):
                break
            before, place = place, gauges.place(machine)
            had, lives = lives, gauges.lives(machine)
            if lives < had:
                break
            # To stand still in a dialogue proves nothing, so only an arrival is a meeting.
            if place != before:
                frames = range(trial.cursor + 1, route.reach(machine, trial.cursor) + 1)
                if join := route.latest_join(place, frames, gauges.score(machine)):
                    worth = join[0] - len(trial.inputs)
                    if best is None or worth > best[0]:
                        best = worth, join[1], len(trial.inputs), machine.snapshot()
        if best is None:
            return False
        _, frame, frames_played, snapshot = best
        trial.truncate(frames_played)
        machine.restore(snapshot)
        return self._join(trial, frame)

    def _join(self, trial: Trial, frame: int) -> bool:
        is_far = frame > trial.cursor + _FAR_FRAMES
        if trial.cursor < self._route.gate <= frame:
            return False
        trial.cursor = frame
        return not is_far or self._route.looks_like(self._machine, frame)

    def follow(self, trial: Trial, target: int) -> bool:
        """Plays the route's inputs. True if the trial is on the route at the target or later."""
        machine, gauges, route = self._machine, self._gauges, self._route
        lives, lost, repeated = gauges.lives(machine), 0, 0
        while (before := trial.cursor) < route.end:
            stop = min(before + trial.next_step, route.gate if before < route.gate else route.end)
            if not trial.play(route.inputs[before:stop], is_following=True):
                return False
            had, lives = lives, gauges.lives(machine)
            if lives < had and not route.dies_near(stop):
                return False
            if stop in (route.gate, route.end) and not self._has_arrived(stop):
                # The trial may only be a little late, so it plays the last frames again.
                if (repeated := repeated + _LATE_FRAMES) > _MOST_FRAMES_REPEATED:
                    return False
                trial.correct(max(stop - _LATE_FRAMES, 0))
                continue
            if stop == route.end:
                return True
            found = self._locate(stop, may_repeat=repeated < _MOST_FRAMES_REPEATED)
            has_moved = route.places[stop] != route.places[before]
            if found is None:
                lost += has_moved
                if lost > _MOST_STEPS_LOST:
                    return False
                continue
            trial.correct(found)
            if has_moved and found < route.end:
                trial.seen = Sighting(found, len(trial.inputs))
            lost, repeated = 0, repeated + max(stop - found, 0)
            if target <= found < route.end:
                return True
        return self._has_arrived(route.end)

    def _has_arrived(self, frame: int) -> bool:
        """Whether the machine is at the gate or the destination, whichever this frame is."""
        machine, route, destination = self._machine, self._route, self._destination
        if frame == route.gate and not (
            destination.is_as_far(self._gauges.place(machine)) and route.looks_like(machine, frame)
        ):
            return False
        if frame < route.end:
            return True
        return route.reach(machine, frame) == frame and destination.is_reached(
            machine, self._gauges
        )

    def _locate(self, cursor: int, may_repeat: bool) -> int | None:
        """The frame of the route that the machine is at, which is near the cursor if any is."""
        machine, route = self._machine, self._route
        place, reach = self._gauges.place(machine), route.reach(machine, cursor)
        found: int | None = cursor
        if place.distance(route.places[cursor]) > _ON_ROUTE:
            first = cursor - _BEHIND_FRAMES * may_repeat
            frames = range(first, min(cursor + _AHEAD_FRAMES, reach) + 1)
            found = route.nearest_join(place, frames, cursor)
        if found is None or found > reach or self._gauges.score(machine) < route.scores[found]:
            return None
        return found
