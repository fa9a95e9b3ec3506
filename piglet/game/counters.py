"""Finds lives and health: the numbers that seldom fall, and that end play when they run out.

Each candidate is set to other values just before it falls. A true counter falls by as much from
any value, makes no difference to the game until it runs out, and is then filled again.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.game.control import Response, probe
from piglet.game.facts import Fact
from piglet.game.lab import Lab
from piglet.game.pad import CONFIRM
from piglet.game.scenery import kept
from piglet.game.screen import View, read_sprites, read_view
from piglet.game.senses import Point, Senses, distance
from piglet.game.tracker import Tracker, frame_of
from piglet.gameboy import addresses
from piglet.gameboy.machine import Bytes

Kind = Literal["lives", "health"]

_MOST_FALLS = 0.15  # The share of the steps of play. Timers and animations fall more often.
_MOST_CANDIDATES, _FALLS_TRIED, _VOTES_NEEDED = 120, 4, 2
_LONGEST_BREAK = 45  # Samples between two of play, for a fall between them to be tried.
_WAITS = (20, 40, 60, 120)  # Frames between the looks at each fork, after the fall.
_FAR = 24  # Pixels.
_LEAST_DIVERGENCE = 8  # Bytes of RAM.
_SAME_SCENE = 0.85  # The share of the background.
_REFILL_TAPS = 14
_MOST_LIVES = 99
_MOSTLY = 0.7


class _Step(NamedTuple):
    """From one sample of play to the next."""

    tracker: Tracker
    first: int
    last: int

    @property
    def is_break(self) -> bool:
        return self.last > self.first + 1 or self.has_warp

    @property
    def has_warp(self) -> bool:
        return any(each.landing for each in self.tracker.samples[self.first + 1 : self.last + 1])

    @property
    def has_text(self) -> bool:
        return any(each.text for each in self.tracker.samples[self.first + 1 : self.last + 1])


class _Candidate(NamedTuple):
    column: int
    kind: Kind
    falls: list[_Step]


class _Look(NamedTuple):
    ram: Bytes
    places: list[Point]
    score: int
    snapshot: bytes
    view: View
    video: tuple[object, ...]  # All that the picture is made from.


def find_counters(
    lab: Lab, senses: Senses, trackers: Sequence[Tracker], deadline: int
) -> dict[Kind, Fact]:
    """Those of the two that are not yet known. It stops when `lab.frames` reaches the deadline."""
    facts, found = senses.facts, dict[Kind, Fact]()
    for column, kind, falls in _candidates(
        trackers, is_paddle=not (facts.player_x and facts.player_y)
    ):
        if lab.frames >= deadline:
            break
        address = int(lab.addresses[column])
        expression = f"[${address:04X}]"
        is_taken = any(
            each and each.expression == expression for each in (facts.lives, facts.health)
        )
        if kind in found or getattr(facts, kind) or kind in facts.absent or is_taken:
            continue
        verdicts: list[bool] = []
        for step in falls[:: -(-len(falls) // _FALLS_TRIED)]:
            fall = _Fall(lab, senses, column, step)
            if not verdicts and not fall.subtracts():
                break
            verdicts.append(fall.runs_out(kind))
            if sum(verdicts) >= _VOTES_NEEDED:
                found[kind] = Fact(expression, 0.95 - 0.1 * verdicts.count(False), "experiment")
            if kind in found or verdicts == [False, False]:
                break
    return found


def _candidates(trackers: Sequence[Tracker], *, is_paddle: bool) -> Iterator[_Candidate]:
    """A lost life interrupts play and a wound does not, except that a paddle is never wounded."""
    steps = [
        _Step(tracker, *pair)
        for tracker in trackers
        for pair in pairwise(
            at for at, each in enumerate(tracker.samples) if each.response == Response.PLAYER
        )
    ]
    if not steps:
        return
    before = np.array([tracker.ram[first] for tracker, first, _ in steps])
    after = np.array([tracker.ram[last] for tracker, _, last in steps])
    fell, rose = after < before, after > before
    near_break = np.convolve([step.is_break for step in steps], np.ones(3))[1:-1] > 0
    falls, gains = fell.sum(axis=0), rose[~near_break].sum(axis=0)
    fits = (falls >= _VOTES_NEEDED) & (falls <= _MOST_FALLS * len(steps)) & (gains < falls)
    ranked = []
    for column in np.flatnonzero(fits).tolist():
        (when,) = fell[:, column].nonzero()
        amounts = before[when, column] - after[when, column]
        by_one = float(np.mean(amounts == 1))
        # A wound may stop play too, but only for the game to say so.
        is_told = np.mean([steps[at].has_text and not steps[at].has_warp for at in when]) > 0.5
        interrupts = is_paddle or (near_break[when].mean() >= _MOSTLY and not is_told)
        is_lives = interrupts and by_one >= _MOSTLY and before[:, column].max() <= _MOST_LIVES
        usable = [
            step
            for step, amount in zip((steps[at] for at in when), amounts, strict=True)
            if step.last - step.first <= _LONGEST_BREAK
            and (amount == 1 if is_lives else amount < 128)
        ]
        if len(usable) < _VOTES_NEEDED or _is_timer(when):
            continue
        # A counter falls in small steps, and less often rises, mostly to one value: its fullest.
        refills = np.bincount(after[rose[:, column], column], minlength=1)
        one_way = len(when) / (len(when) + refills.sum())
        purity = (refills.max() + 1) / (refills.sum() + 1)
        merit = (0.5 + by_one) * one_way**2 * purity * min(len(usable), 6) ** 0.5
        ranked.append((merit, _Candidate(column, "lives" if is_lives else "health", usable)))
    ranked.sort(key=lambda pair: -pair[0])
    yield from (candidate for _, candidate in ranked[:_MOST_CANDIDATES])


def _is_timer(steps: NDArray[np.intp]) -> bool:
    """Whether the falls come at even intervals. A clock that runs out is fatal too."""
    gaps = np.diff(steps)
    return len(gaps) >= 8 and bool(np.mean(abs(gaps - np.median(gaps)) <= 1) > 0.85)


class _Fall:
    """Plays one fall of a byte again, from other values."""

    def __init__(self, lab: Lab, senses: Senses, column: int, step: _Step) -> None:
        self._lab, self._senses, self._column, self._step = lab, senses, column, step
        tracker, first, last = step
        self._amount = int(tracker.ram[first][column]) - int(tracker.ram[last][column])
        machine = tracker.visit(frame_of(first))
        self._snapshot, self._score = machine.snapshot(), senses.score(machine) or 0

    def subtracts(self) -> bool:
        """Whether it falls by as much from other values. A room's number would be overwritten."""
        tracker, first, last = self._step
        values = [tracker.ram[at][self._column] for at in range(first, last + 1)]
        fallen = first + values.index(values[-1])
        return all(
            self._play(self._amount + left, fallen) and self._lab.ram()[self._column] == left
            for left in (2, 3)
        )

    def runs_out(self, kind: Kind) -> bool:
        safe = self._looks(self._amount + 2)
        # What is left of a boss or of a wave of enemies runs out too, but that earns points.
        if not safe or (kind == "health" and self._scores()):
            return False
        # In some games the last life is number 1, and in others it is number 0.
        for last in (1, 0) if kind == "lives" else (self._amount,):
            spent = self._looks(last)
            ends = (
                at
                for at, looks in enumerate(zip(safe, spent, strict=False))
                if self._ends_play(*looks)
            )
            if (end := next(ends, None)) is not None:
                is_loss = spent[-1].score <= max(self._score, safe[-1].score)
                return (
                    is_loss and self._is_only_shown(safe[: end + 1]) and self._refills(last, spent)
                )
        return False

    def _is_only_shown(self, safe: list[_Look]) -> bool:
        """Whether one more makes no difference, except to what the screen says is left."""
        safer = self._looks(self._amount + 3, _WAITS[: len(safe)])
        if not safer or kept(safe[0].view, safer[0].view) < _SAME_SCENE:
            return False
        is_shown = any(one.video != other.video for one, other in zip(safe, safer, strict=True))
        # Lives may be shown only between two tries.
        return (is_shown or self._step.has_warp) and not self._ends_play(safe[-1], safer[-1])

    def _scores(self) -> bool:
        machine = self._step.tracker.visit(frame_of(self._step.last))
        return (self._senses.score(machine) or 0) > self._score

    def _play(self, value: int, until: int) -> bool:
        inputs = self._step.tracker.inputs[frame_of(self._step.first) : frame_of(until)]
        return self._lab.fork(
            self._snapshot, inputs, {int(self._lab.addresses[self._column]): value}
        )

    def _looks(self, value: int, waits: Sequence[int] = _WAITS) -> list[_Look]:
        """What follows the fall, with no button held. It is empty if the game crashes."""
        lab, machine, senses, looks = self._lab, self._lab.machine, self._senses, []
        if not self._play(value, self._step.last):
            return []
        for wait in waits:
            if not lab.run(bytes(wait)):
                return []
            places, score = senses.places(machine), senses.score(machine) or 0
            video = machine.memory[addresses.VIDEO_RAM].tobytes(), sorted(read_sprites(machine))
            looks.append(
                _Look(lab.ram(), places, score, machine.snapshot(), read_view(machine), video)
            )
        return looks

    def _ends_play(self, safe: _Look, spent: _Look) -> bool:
        if np.count_nonzero(safe.ram != spent.ram) < _LEAST_DIVERGENCE:
            return False
        if safe.places and distance(safe.places[0], spent.places[0]) > _FAR:
            return True
        return not self._is_playing(spent) and self._is_playing(safe)

    def _is_playing(self, look: _Look) -> bool:
        return (
            probe(self._lab, self._senses, look.snapshot, patient=True).response == Response.PLAYER
        )

    def _refills(self, last: int, spent: list[_Look]) -> bool:
        """Whether the game begins again with the counter full. One that merely hangs does not."""
        values = [int(look.ram[self._column]) for look in spent]
        self._lab.machine.restore(spent[-1].snapshot)
        for _ in range(_REFILL_TAPS):
            if any(last < value < 255 for value in values):
                return True
            if not self._lab.run(CONFIRM):
                return False
            values = [int(self._lab.ram()[self._column])]
        return False
