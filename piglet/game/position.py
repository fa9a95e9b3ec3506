"""Finds the player's position in RAM.

A coordinate passes three tests. It obeys the pad, which enemies do not. Read at the right scale, it
always lies at one distance from some sprite, which rules out speeds and scratch space. And changing
it lasts and shows on the screen, which puts it before its copies. Where a game keeps the player's
place on the screen, the camera's is added to it.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from piglet.game.facts import Fact, Position
from piglet.game.figures import Evidence, Fit
from piglet.game.lab import Lab, hold, signed_steps
from piglet.game.numbers import Binary
from piglet.game.screen import Fingerprint, fingerprint
from piglet.game.trials import Trial, X, Y
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP
from piglet.gameboy.machine import Bytes

_SETTLE = bytes(5)  # Long enough for a game that runs at 20 frames a second to draw a change.
_NUDGES = (1, -8, -1, 8)  # Each is added to a byte at another moment, until one has an effect.
_MOST_NUDGED, _MOST_COPIES = 200, 24
_LEAST_OBEDIENCE = 2  # Trials.
_LEAST_OBEYED = 0.2  # The share of trials. A menu's cursor obeys too, but only in its menu.
_NEIGHBOURS = 6  # The y coordinate is sought within so many bytes of x, even if it does not obey.
_BYTE_SCALES = [Fraction(pixels) for pixels in (1, 2, 4, 8, 12, 16, 24, 32)]
_WORD_SCALES = [Fraction(1, 2**bits) for bits in range(1, 8)]
_FEWEST_STEERED_VALUES = 24
# What these kinds of number are worth, beside a plain one that fits as well.
_COPY_WORTH, _CAMERA_WORTH, _COARSE_WORTH, _BIG_ENDIAN_WORTH = 0.85, 0.8, 0.9, 0.97
_CAMERA_SHARE, _CAMERA_SHARPNESS = 0.9, 32
_RELATIVE_WORTH, _TRANSIENT_WORTH, _REVERSED_WORTH = 0.8, 0.75, 0.8
_CARRY_AGREEMENT = 0.8
_COPY_SLACK = 4  # Pixels.
_FASTEST = 32  # Pixels between two rows of play.
_PACKED = 0.05  # A number that leaps by 256 at more of its moves than this is not one coordinate.


class _Coordinate(NamedTuple):
    merit: float
    number: Binary
    fit: Fit
    camera: Binary | None = None  # To be added, if the number is a place on the screen.


def find_position(
    lab: Lab, trials: Sequence[Trial], play: Bytes, *, steered: bool = False
) -> Position | None:
    """`play` holds the RAM at short, even steps of ordinary play, which shows bytes that carry.

    With `steered`, a figure must have been in more places than a menu's cursor has.
    """
    if not trials:
        return None
    search = _Search(lab, trials, play)
    x = search.coordinate(X, None)
    y = search.coordinate(Y, x)
    places = [len(set(each.number.values(search.evidence.ram))) for each in (x, y) if each]
    if not places or (steered and max(places) < _FEWEST_STEERED_VALUES):
        return None
    return Position(x and search.fact(X, x), y and search.fact(Y, y))


class _Search:
    def __init__(self, lab: Lab, trials: Sequence[Trial], play: Bytes) -> None:
        self.evidence = Evidence(trials)
        self._lab, self._trials, self._play = lab, trials, play
        self._untouched: dict[int, tuple[Bytes, Fingerprint]] = {}  # By trial.

    def coordinate(self, axis: int, partner: _Coordinate | None) -> _Coordinate | None:
        """With a `partner` on the other axis, it must follow the same figure as that does."""
        evidence = self.evidence
        among = evidence.near(partner.number, X, partner.fit) if partner else None
        taken = set(partner.number.columns if partner else ())
        pulls = np.array([trial.pull(axis) for trial in self._trials])
        candidates = list(self._candidates(pulls, taken))
        obedience, scrolls = pulls.sum(axis=0), evidence.scroll_pulls(axis)
        camera = self._camera(axis, [column for column, _ in candidates], obedience)
        best: _Coordinate | None = None
        for column, worth in candidates:
            sign = -1 if obedience[column] < 0 else 1
            if best and worth <= best.merit:
                continue
            numbers = list(_numbers(column, sign, pulls.shape[1]))
            # The camera follows the player nearly everywhere, but she alone ever leaves it.
            with_scroll = max(evidence.with_scroll(number, axis) for number in numbers)
            for number in numbers:
                if taken.isdisjoint(number.columns) and (fit := evidence.fit(number, axis, among)):
                    moves = evidence.pulls(number, axis)
                    is_relative = camera is not None and fit.on_screen
                    is_relative &= bool(moves.mean() >= _LEAST_OBEYED)
                    obeyed = np.mean(np.sign(moves + scrolls) if is_relative else moves)
                    if obeyed < _LEAST_OBEYED and not partner:
                        continue
                    # Once the figure is known, y need not obey so well: gravity moves it too.
                    weight = (3 + obeyed) / 4 if partner else obeyed**0.5
                    merit = fit.share * worth * weight * _plainness(number, with_scroll)
                    merit *= _RELATIVE_WORTH**is_relative * _REVERSED_WORTH ** (sign < 0)
                    merit *= fit.breadth
                    if not best or merit > best.merit:
                        best = _Coordinate(merit, number, fit, camera if is_relative else None)
        return best

    def fact(self, axis: int, found: _Coordinate) -> Fact:
        numbers = (
            [found.number, found.camera] if found.camera else [self._unwrapped(found.number, axis)]
        )
        terms = [number.expression(self._lab.addresses) for number in numbers]
        return Fact(" + ".join(terms), round(min(found.fit.share, 0.99), 2), "experiment")

    def _unwrapped(self, number: Binary, axis: int) -> Binary:
        """A reading of these bytes, or else of a wider copy, that does not overflow in play."""
        play, wide = self._play, self._widened(number, axis)
        steps = np.diff(number.values(play))
        leaps = np.sum((abs(steps) > 192) & (abs((steps + 128) % 256 - 128) < _FASTEST))
        if abs(number.scale) * 256 ** len(
            number.columns
        ) > 256 and leaps > _PACKED * np.count_nonzero(steps):
            return number._replace(modulus=256)  # The higher bits hold something else.
        readings = _signs(wide)
        if all(_overflows(reading, play) for reading in readings):
            apart = self.evidence.ram - number.values(self.evidence.ram)[:, None].astype(np.uint8)
            drift = signed_steps(apart, apart[len(apart) // 2])
            columns = np.flatnonzero(np.mean(abs(drift) <= _COPY_SLACK, axis=0) > 0.95).tolist()
            copies = (self._widened(Binary((at,)), axis) for at in columns[:_MOST_COPIES])
            readings += [each for copy in copies if len(copy.columns) > 1 for each in _signs(copy)]
        return min(readings, key=lambda reading: _overflows(reading, play))

    def _candidates(self, pulls: np.ndarray, partner: set[int]) -> Iterator[tuple[int, float]]:
        """Columns, each with what it is worth: first those whose change has an effect."""
        obedience = abs(pulls.sum(axis=0))
        ranked = np.argsort(-obedience, kind="stable")[:_MOST_NUDGED]
        columns = ranked[obedience[ranked] >= _LEAST_OBEDIENCE].tolist()
        for own in sorted(partner)[:1]:
            near = range(max(own - _NEIGHBOURS, 0), min(own + _NEIGHBOURS, len(obedience)))
            columns += [at for at in near if at not in columns and np.ptp(self.evidence.ram[:, at])]
        columns = [at for at in columns if not self.evidence.is_scratch(self._lab.addresses[at])]
        causes = [at for at in columns if self._has_effect(pulls[:, at], at)]
        # A game may work out its position in pixels afresh each frame, so copies are tried too.
        copies = [at for at in columns if at not in causes]
        is_transient = {at: self.evidence.is_transient(self._lab.addresses[at]) for at in columns}
        copies = sorted(copies, key=is_transient.__getitem__)[:_MOST_COPIES]
        for group, worth in ((causes, 1.0), (copies, _COPY_WORTH)):
            yield from ((at, worth * _TRANSIENT_WORTH ** is_transient[at]) for at in group)

    def _camera(self, axis: int, columns: list[int], obedience: np.ndarray) -> Binary | None:
        """A number that obeys the pad and moves as the screen scrolls, if possible with no wrap."""
        width = len(obedience)
        numbers = (n for at in columns if obedience[at] > 0 for n in _numbers(at, 1, width))
        cameras = [
            self._widened(n, axis)
            for n in numbers
            if self.evidence.with_scroll(n, axis) > _CAMERA_SHARE
        ]

        def faults(camera: Binary) -> tuple[object, ...]:
            return (
                np.ptp(camera.values(self._play)) < 256,
                abs(camera.scale) > 1,
                len(camera.columns),
            )

        return min(cameras, key=faults, default=None)

    def _has_effect(self, pulls: np.ndarray, column: int) -> bool:
        """Whether a change to the byte lasts, and shows."""
        lab, address = self._lab, int(self._lab.addresses[column])
        numbers = np.flatnonzero(pulls) if pulls.any() else np.arange(len(pulls))
        for at, nudge in enumerate(_NUDGES):
            number = int(numbers[len(numbers) * at // len(_NUDGES)])
            snapshot = self._trials[number].snapshot
            if number not in self._untouched:
                lab.fork(snapshot, _SETTLE)
                self._untouched[number] = lab.ram(), fingerprint(lab.machine)
            lab.machine.restore(snapshot)
            if lab.fork(snapshot, _SETTLE, {address: lab.machine.memory.item(address) + nudge}):
                ram, screen = self._untouched[number]
                lasts = signed_steps(lab.ram(), ram).item(column) * nudge > 0
                if lasts and fingerprint(lab.machine) != screen:
                    return True
        return False

    def _widened(self, number: Binary, axis: int) -> Binary:
        """With the byte that counts the times that its highest passes 255, if there is one."""
        lab, column, play = self._lab, number.columns[-1], self._play
        before, after = [play[:-1]], [play[1:]]
        # No run may have gone so far, so the byte is also set just short of 255 and walked past it.
        forward = (RIGHT, DOWN)[axis] if number.scale > 0 else (LEFT, UP)[axis]
        for trial in self._trials[:: len(self._trials) // 6 + 1]:
            brink = {
                int(lab.addresses[at]): 254 + (len(number.columns) > 1) for at in number.columns
            }
            lab.fork(trial.snapshot, b"", brink)
            first = lab.ram()
            if lab.run(hold(forward, 10)):
                before.append(first[None])
                after.append(lab.ram()[None])
        old, new = np.concatenate(before), np.concatenate(after)
        jumps = new[:, column].astype(int) - old[:, column]
        carries = np.where(abs(jumps) > 192, -np.sign(jumps), 0)
        if not carries.any():
            return number
        steps = signed_steps(new, old)
        agreement = (steps[carries != 0] == carries[carries != 0, None]).mean(axis=0)
        (fitting,) = (agreement >= _CARRY_AGREEMENT).nonzero()
        # A clock also moves on when the byte wraps, but a high byte moves at no other time.
        fitting = fitting[(steps[:, fitting][abs(jumps) < 16] != 0).mean(axis=0) < 0.003]
        # Walking past 255 may also lead to the next room, so a distant byte must carry in play.
        in_play = np.count_nonzero(carries[: len(play) - 1]) > 2
        fitting = fitting[(abs(fitting - column) == 1) | in_play].tolist()
        fitting = [each for each in fitting if each not in number.columns]
        high = min(fitting, key=lambda each: (abs(each - column), -each), default=None)
        return number if high is None else number._replace(columns=(*number.columns, high))


def _plainness(number: Binary, with_scroll: float) -> float:
    is_coarse, is_big_endian = abs(number.scale) > 1, number.columns[0] > number.columns[-1]
    worth: float = _CAMERA_WORTH ** (with_scroll**_CAMERA_SHARPNESS)
    return worth * _COARSE_WORTH**is_coarse * _BIG_ENDIAN_WORTH**is_big_endian


def _signs(number: Binary) -> list[Binary]:
    """A word may be signed. No level is 32,768 pixels long, so one in pixels is taken to be."""
    if np.diff(number.columns).tolist() != [1]:
        return [number]
    signed = number._replace(is_signed=True)
    return [signed] if number.scale == 1 else [number, signed]


def _overflows(number: Binary, play: Bytes) -> int:
    """The times that it went from its highest values to its lowest, or back."""
    span = float(abs(number.scale)) * 256 ** len(number.columns)
    return int(np.sum(abs(np.diff(number.values(play))) > span - _FASTEST))


def _numbers(column: int, sign: int, width: int) -> Iterator[Binary]:
    """The ways in which a byte may be a coordinate in pixels, or the high byte of one."""
    yield from (Binary((column,), sign * scale) for scale in _BYTE_SCALES)
    for lower in (column - 1, column + 1):
        if 0 <= lower < width:
            yield from (Binary((lower, column), sign * scale) for scale in _WORD_SCALES)
