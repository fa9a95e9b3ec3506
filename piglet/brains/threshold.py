"""How much interest is enough. The vote and the boredom stack both ask."""

from collections import deque

from piglet.learner import Learner, stored
from piglet.settings import Settings

_WINDOWS = 120  # A minute of play, by default.
_BORING_SHARE = 0.2


class Threshold(Learner):
    """The given threshold, or else what the dullest fifth of recent windows stayed within."""

    learned = stored(value="value", windows="_windows")

    def __init__(self, settings: Settings) -> None:
        self._calibrates = settings.threshold is None
        self._windows: deque[float] = deque(maxlen=_WINDOWS)
        self.value = float(settings.threshold or 0)

    def calibrate(self, window: float) -> None:
        """Takes the total interest of one window of `boredom_every` frames."""
        if self._calibrates:
            self._windows.append(window)
            self.value = float(sorted(self._windows)[int(len(self._windows) * _BORING_SHARE)])
