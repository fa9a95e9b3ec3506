"""Whether staying alive is an achievement. The experiment is a try with no buttons at all.

A menu or a safe ledge can be outlasted for ever, so a clock that runs there is worth nothing.
"""

import numpy as np

from piglet.agent.explorer.eye import SIZE, Floats, Step, ramp
from piglet.learner import Learner

TRIAL_STEPS = 60
_WATCHED_STEPS = range(3, 7)  # By then the last presses have had their effect.
_FEWEST_STEPS = 4
_SHARE, _HEAD_START = 0.02, 700  # Of all steps, spent on these trials.
_LOW, _HIGH = 0.6, 0.8


class Peril(Learner):
    learned = ("_trials", "_fatal", "_busy", "_spent")

    def __init__(self) -> None:
        self._trials, self._fatal = np.zeros((2, SIZE))
        self._busy = np.zeros(SIZE, bool)
        self._spent = 0

    def hard_won(self) -> Floats:
        """For each byte, 1 until it has been seen to keep busy where doing nothing was safe."""
        return ramp((self._fatal + 2) / (self._trials + 2), _LOW, _HIGH)

    def wants_trial(self, steps: float) -> bool:
        return self._spent < _HEAD_START + _SHARE * steps

    def watch_trial(self, step: Step, number: int) -> None:
        self._spent += 1
        if number == 1:
            self._busy[:] = False
        elif number in _WATCHED_STEPS:
            self._busy[step.changed] = True

    def end_trial(self, steps_alive: int, fatal: bool) -> None:
        if steps_alive < _FEWEST_STEPS:
            return
        self._trials += self._busy
        self._fatal += self._busy & fatal
