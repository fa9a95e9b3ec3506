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
        self._centre = np.zeros(2)

    def frame(self, samples: NDArray[np.int8] | None) -> NDArray[np.float32]:
        """One frame's worth, as rows of left and right from -1 to 1. None gives silence."""
        self._frames += 1
        count = round(self._frames * self._per_frame) - self._samples
        self._samples += count
        if samples is None or not len(samples) or not count:
            return np.zeros((count, 2), np.float32)
        before = self._centre
        self._centre = before + _DRIFT * (samples.mean(axis=0) - before)
        centre = np.linspace(before, self._centre, count)
        stretched = samples[np.arange(count) * len(samples) // count]
        track: NDArray[np.float32] = ((stretched - centre) / _FULL_SCALE).astype(np.float32)
        return track.clip(-1, 1)
