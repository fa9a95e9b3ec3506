"""Steers a trial onto the route, and along it."""

from piglet.gameboy import Machine
from piglet.shortening.destination import Destination
from piglet.shortening.draft import Trial
from piglet.shortening.places import Gauges
from piglet.shortening.route import Route

_ON_ROUTE = 7  # Pixels. It is less than a tile, since many games move by tiles.
_MOST_STEPS_LOST = 8  # Only steps in which the route moves are counted.
_BEHIND_FRAMES, _AHEAD_FRAMES = 24, 120  # How far from its cursor a trial may find itself.
_MOST_FRAMES_REPEATED = 64
_FAR_FRAMES = 120  # A join further on than this may be a like place in another scene.


class Guide:
    def __init__(
        self, machine: Machine, gauges: Gauges, route: Route, destination: Destination
    ) -> None:
        self._machine, self._gauges = machine, gauges
        self._route, self._destination = route, destination

    def cross(self, trial: Trial, bridge: bytes) -> bool:
        """Plays buttons of our own, and keeps them up to where they best met the route.

        False if they never did.
        """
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
        trial.go_back(*best[2:])
        return self.join(trial, best[1])

    def skip(self, trial: Trial, bridge: bytes, frame: int) -> bool:
        """Plays buttons of our own, and then takes the trial to be at a frame of the route."""
        while step := bridge[len(trial.inputs) :][: trial.next_step]:
            if not trial.play(step, is_following=False):
                return False
        return self.join(trial, frame)

    def join(self, trial: Trial, frame: int) -> bool:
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
            if stop == route.gate and not self._is_at_gate():
                return False
            if stop == route.end:
                break
            found = self._locate(stop, may_repeat=repeated < _MOST_FRAMES_REPEATED)
            if found is None:
                lost += route.places[stop] != route.places[before]
                if lost > _MOST_STEPS_LOST:
                    return False
                continue
            trial.cursor, lost, repeated = found, 0, repeated + max(stop - found, 0)
            if target <= found < route.end:
                return True
        return self._destination.is_reached(machine, gauges)

    def _is_at_gate(self) -> bool:
        is_as_far = self._destination.is_as_far(self._gauges.place(self._machine))
        return is_as_far and self._route.looks_like(self._machine, self._route.gate)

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
