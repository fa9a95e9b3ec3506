"""Finds the bytes that say where the player is: those that follow the pad."""

import zlib

import numpy as np

from piglet.agent.explorer.eye import CAMERA, SIZE, Floats, Step
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP, A
from piglet.gameboy.machine import Bytes
from piglet.learner import Learner

AXES = ("across", "up and down", "in a jump")
_BYTES_AN_AXIS = (2, 2, 2)
_LEAST_VARIETY = np.array([5, 5, 13])  # Fewer values are a flag or an animation.
_PAD = UP | DOWN | LEFT | RIGHT
_PULL = np.array(
    [
        [bool(b & RIGHT) - bool(b & LEFT), bool(b & DOWN) - bool(b & UP), 2 * bool(b & A) - 1]
        for b in range(256)
    ],
    float,
)
_LONGEST_STRIDE, _NOISY_STRIDE = 40, 22
_JUMPY = 0.02  # Of its moves, the share that are leaps.
_SIDES = (-1, 1)
_GRAIN = 2
_ONE_WAY, _CAMERA_VARIETY = 0.5, 12


class Position(Learner):
    learned = (
        *("bytes", "axes", "_grain"),
        *("_follows", "_usual_pull", "_pad", "_moves", "_travel", "_wraps", "_carries", "_drift"),
        "_leaps",
    )

    def __init__(self) -> None:
        self.bytes, self.axes = np.zeros((2, 0), np.intp)
        self._grain = np.zeros(0, np.uint8)
        self._follows = np.zeros((SIZE, len(AXES)))
        self._usual_pull = np.zeros(len(AXES))
        self._pad = 0
        self._moves, self._travel, self._wraps, self._drift, self._leaps = np.zeros((5, SIZE))
        self._carries = np.zeros((SIZE, len(_SIDES)))

    def learn(self, step: Step, buttons: int) -> None:
        changed = step.changed
        self._pad = buttons & _PAD or self._pad  # A snake keeps going when the pad is let go.
        pull = _PULL[buttons | self._pad] - self._usual_pull
        self._usual_pull += pull * 0.005
        old, new = step.before[changed], step.now[changed]
        moves = (new - old).view(np.int8).astype(float)
        strides = np.abs(moves)
        smooth = strides <= _LONGEST_STRIDE
        # By distance, so that an animation that creeps one way and snaps back counts for less.
        self._follows[changed] += moves.clip(-_LONGEST_STRIDE, _LONGEST_STRIDE)[:, None] * pull
        self._moves[changed] += 1
        self._leaps[changed] += ~smooth
        self._drift[changed] += np.sign(moves)
        self._travel[changed] += np.minimum(strides, _LONGEST_STRIDE)
        wrapped = changed[smooth & ((moves > 0) != (new > old))]
        if len(wrapped):
            beside = wrapped[:, None] + _SIDES
            self._wraps[wrapped] += 1
            self._carries[wrapped] += step.now[beside] != step.before[beside]

    def relearn(self, variety: Floats) -> None:
        """`variety` is how many values each byte has had, or 0 to leave it out."""
        evidence = self._moves[:, None] + 30
        strides = self._travel / np.maximum(self._moves, 1)
        purity = np.abs(self._follows) / (evidence * np.maximum(strides, 1)[:, None])
        fit = purity * evidence**0.25 * (variety[:, None] >= _LEAST_VARIETY)
        fit[strides > _NOISY_STRIDE] = 0
        fit[np.abs(self._drift) > _ONE_WAY * self._moves, 2] = 0  # What goes up must come down.
        fit[self.bytes] *= 1.5  # A change of bytes makes every cell new.
        chosen: dict[int, int] = {}
        for axis, count in enumerate(_BYTES_AN_AXIS):
            for byte in np.argsort(-fit[:, axis], kind="stable")[:count].tolist():
                if purity[byte, axis] > 0.15 and fit[byte, axis] > max(0.6, 0.15 * fit.max()):
                    chosen.setdefault(byte, axis)
        for axis, byte in enumerate(CAMERA):  # Sprites are often placed on the screen, not the map.
            if variety[byte] >= _CAMERA_VARIETY and strides[byte] <= _NOISY_STRIDE:
                chosen.setdefault(byte, axis)
        high = {above: axis for byte, axis in chosen.items() for above in self._high_bytes(byte)}
        chosen = dict(sorted((high | chosen).items()))
        if list(chosen) != self.bytes.tolist():
            self.bytes = np.array(list(chosen), np.intp)
            self.axes = np.array(list(chosen.values()), np.intp)
            strides = strides[self.bytes]
            exact = (strides < 2) | np.isin(self.bytes, list(high))
            self._grain = np.where(exact, 1, np.minimum(strides * _GRAIN, 24)).astype(np.uint8)

    def _high_bytes(self, byte: int) -> list[int]:
        return [
            byte + side
            for side, carries in zip(_SIDES, self._carries[byte], strict=True)
            if byte not in CAMERA
            and carries > 0.7 * self._wraps[byte] + 1
            and self._moves[byte + side] < self._moves[byte] / 3
        ]

    def stride(self, step: Step) -> int:
        """How far the player went across. Bytes that often leap are speeds, and count for 1."""
        across = self.bytes[self.axes == 0]
        strides = np.abs((step.now[across] - step.before[across]).view(np.int8).astype(int))
        jumpy = self._leaps[across] > _JUMPY * self._moves[across]
        return int(np.where(jumpy, strides > 0, strides).max(initial=0))

    def locate(self, ram: Bytes, place: int) -> tuple[int, int]:
        """A hash of the column that the player is in, and one of the row."""
        coarse = ram[self.bytes] // self._grain
        across = self.axes == 0
        column, row = coarse[across].tobytes(), coarse[~across].tobytes()
        return zlib.crc32(b"-" + column, place), zlib.crc32(b"|" + row, place)
