"""Follows an earlier build's way to the ending, and mends it where the timing has shifted.

The old inputs are cut at their waypoints. Where the new build stops meeting those, a wait is added
or taken out shortly before, and the edit that then meets the most of them is kept.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from piglet.check.proof.evidence import png
from piglet.check.regression.baseline import OldRun
from piglet.check.regression.waypoints import Surveyor, Waypoint
from piglet.check.report.results import Retest
from piglet.check.target import Target
from piglet.game.lab import Lab
from piglet.game.pad import TAP_A
from piglet.gameboy import Crash, power_on
from piglet.gameboy.machine import Bytes
from piglet.workers.pool import Progress

_MOST_MISSED = 3  # Waypoints in a row, after which the way is lost.
# The waypoints that an edit must gain, for no other edit to be tried, and for no other place.
_CONVINCING, _PROMISING = 4, 2
_PLACES_BACK = (0, 1, 2, 3, 5, 8)  # Where edits are tried, in waypoints before the first miss.
_LONGEST_HOLD = 16  # Frames.
_NEXT_LINE = TAP_A + bytes(48)  # For dialogue that has grown longer.
_LEAST_FRAMES, _FRAMES_FOR_EACH = 500_000, 10  # The budget, with so many for each frame of the run.


class _Edit(NamedTuple):
    """A change where one leg of the way ends, and the next begins."""

    added: bytes = b""
    held: int = 0  # More frames of the leg's last buttons.
    cut: int = 0  # Frames, from the start of the next leg.

    def apply(self, legs: list[bytes], leg: int) -> list[bytes]:
        longer = legs[leg] + legs[leg][-1:] * self.held + self.added
        shorter = [following[self.cut :] for following in legs[leg + 1 : leg + 2]]
        return [*legs[:leg], longer, *shorter, *legs[leg + 2 :]]


def _edits() -> Iterator[_Edit]:
    """The smallest come first."""
    for frames in (*range(1, 65), 80, 96, 128, 240, 600):
        yield _Edit(added=bytes(frames))
        if frames <= _LONGEST_HOLD:
            yield from (_Edit(held=frames), _Edit(cut=frames))
    yield from (_Edit(added=_NEXT_LINE * lines) for lines in range(1, 5))


class Mended(NamedTuple):
    inputs: bytes  # Up to the ending, or else up to the last waypoint that was met.
    finishes: bool
    edits: int
    scene: str | None = None  # Where the way was lost,
    picture: bytes | None = None  # and the screen there.


def chart_ending(
    target: Target, inputs: bytes, progress: Progress
) -> tuple[list[Waypoint], str | None]:
    """Its waypoints, and the name of the scene in which it ends."""
    with power_on(target.rom, target.start) as machine:
        try:
            waypoints = Surveyor(machine, target.studio, target.facts).chart(inputs)
        except Crash:  # An author's own ending may crash at once, which is a finding of its own.
            return [], None
        return waypoints, target.studio.name_at(machine) if target.studio else None


def mend(target: Target, old: OldRun, progress: Progress) -> Mended:
    with power_on(target.rom, target.start) as machine:
        surveyor, studio = Surveyor(machine, target.studio, target.facts), target.studio
        mender = _Mender(Lab(machine), surveyor, old.inputs, old.waypoints)
        mended = mender.run(_LEAST_FRAMES + _FRAMES_FOR_EACH * len(old.inputs))
        if mended.finishes:
            return mended
        scene = studio.name_at(machine) if studio else None
        return mended._replace(scene=scene, picture=png(mender.picture()))


def retest_of(old: OldRun, mended: Mended) -> Retest:
    if mended.finishes and not mended.edits:
        return Retest(old.name, old.kind, None, "still finishes")
    if mended.finishes:
        places = f"{mended.edits:,} place{'s' * (mended.edits > 1)}"
        detail = f"it finishes the game again, with its timing changed in {places}"
        return Retest(old.name, old.kind, None, "mended", detail)
    scene = f", in {mended.scene}" if mended.scene else ""
    detail = f"that way is lost at frame {len(mended.inputs):,} of {len(old.inputs):,}{scene}"
    return Retest(old.name, old.kind, None, "no longer finishes", detail, mended.picture)


class _Trial(NamedTuple):
    """Each of the legs leads to a waypoint. The first is empty, and its waypoint is power-on."""

    met: int  # The last waypoint that was met.
    legs: list[bytes]
    snapshots: list[bytes]  # After each leg, up to that waypoint.


class _Mender:
    def __init__(
        self, lab: Lab, surveyor: Surveyor, inputs: bytes, waypoints: Sequence[Waypoint]
    ) -> None:
        self._lab, self._surveyor, self._inputs = lab, surveyor, inputs
        self._sights = [None, *(waypoint.sight for waypoint in waypoints)]
        frames = 0, 0, *(waypoint.frame for waypoint in waypoints)
        self._legs = [inputs[start:stop] for start, stop in pairwise(frames)]
        self._edits = list(_edits())
        self._last, self._power_on = len(waypoints), lab.machine.snapshot()

    def run(self, budget: int) -> Mended:
        """It leaves the machine where the inputs that it gives end."""
        if self._lab.run(self._inputs) and self._meets(self._last):
            return Mended(self._inputs, True, 0)
        best, edits = self._play(self._legs, [], self._last), 0
        while best.met < self._last and (better := self._improve(best, budget)):
            best, edits = self._play(better.legs, better.snapshots, self._last), edits + 1
        self._lab.machine.restore(best.snapshots[-1])
        return Mended(b"".join(best.legs[: best.met + 1]), best.met == self._last, edits)

    def picture(self) -> Bytes:
        with suppress(Crash):
            self._lab.machine.tick(0, render=True)
        return self._lab.machine.picture()

    def _improve(self, best: _Trial, budget: int) -> _Trial | None:
        enough, found, chosen = min(best.met + _CONVINCING, self._last), best, None
        legs = dict.fromkeys(max(best.met + 1 - back, 0) for back in _PLACES_BACK)
        # Timing shifts most often while a scene loads.
        for leg in sorted(legs, key=lambda leg: not self._enters_scene(leg)):
            for edit in self._edits:
                if self._lab.frames >= budget or found.met >= enough:
                    break
                trial = self._play(edit.apply(best.legs, leg), best.snapshots[:leg], enough)
                if trial.met > found.met:
                    found, chosen = trial, edit
            if found.met >= min(best.met + _PROMISING, enough):
                break
        if chosen is None:
            return None
        self._edits.sort(key=lambda edit: edit != chosen)  # The next load may need the same.
        return found

    def _enters_scene(self, leg: int) -> bool:
        before, after = self._sights[max(leg - 1, 0)], self._sights[leg]
        return bool(before and after and before.scene != after.scene)

    def _play(self, legs: list[bytes], snapshots: list[bytes], enough: int) -> _Trial:
        """Plays the legs after those that have snapshots, until it is lost or has met `enough`."""
        lab, snapshots = self._lab, list(snapshots)
        lab.machine.restore(snapshots[-1] if snapshots else self._power_on)
        met = len(snapshots) - 1
        while met < enough and (leg := len(snapshots)) <= min(met + _MOST_MISSED + 1, self._last):
            if not lab.run(legs[leg]):
                break
            snapshots.append(lab.machine.snapshot())
            met = leg if self._meets(leg) else met
        return _Trial(met, legs, snapshots[: met + 1])

    def _meets(self, waypoint: int) -> bool:
        wanted = self._sights[waypoint]
        return wanted is None or self._surveyor.look().is_like(wanted)
