"""Turns the Game Boy's samples into a steady track. PyBoy's count varies from frame to frame."""

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.machine import FRAME_RATE, SAMPLE_RATE

_FULL_SCALE = 64.0  # Four channels at their loudest, about the centre.
_DRIFT = 0.2  # How fast the centre follows the signal, which PyBoy never takes below zero.


class Soundtrack:
    def __init__(self, speed: float = 1.0) -> None:
        self._per_frame = SAMPLE_RATE / FRAME_RATE / speed
        self._frames = self._samples = 0
        self._centre = np.zeros((2, 1))

    def frame(self, samples: NDArray[np.int8] | None) -> NDArray[np.float32]:
        """One frame's worth, as rows of left and right from -1 to 1. None gives silence."""
        self._frames += 1
        count = round(self._frames * self._per_frame) - self._samples
        self._samples += count
        if samples is None or not len(samples) or not count:
            return np.zeros((count, 2), np.float32)
        # NumPy is much quicker along a row for each side than across rows of two.
        steps = np.arange(count)
        track = samples.T.take(steps * len(samples) // count, axis=1).astype(np.float32)
        drift = _DRIFT * (track.mean(axis=1, keepdims=True) - self._centre)
        track -= self._centre + drift * steps / count
        self._centre += drift
        return (track / _FULL_SCALE).clip(-1, 1).T
