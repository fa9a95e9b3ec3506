"""The listener that knows how far the play really is. The agent cannot see it."""

from array import array
from bisect import bisect_right

from piglet.agent import Listener, Play
from piglet.bench.games import Game


class Measure(Listener):
    """A value counts once it holds for two frames, which drops half-written ones."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._last: int | None = None
        self._noted: int | None = None
        self._seen: set[int] = set()
        # Each moment at which a value began to count on its stretch of play.
        self._moments, self._values = array("q"), array("q")
        self.curve: list[tuple[int, int]] = [(0, 0)]  # Frames, and the score reached anywhere.

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        value = self._game.value(play.machine.memory.data)
        if value is not None and value == self._last and value != self._noted:
            self._noted = value
            self._moments.append(len(play.timeline))
            self._values.append(value)
            if value not in self._seen:
                self._seen.add(value)
                score = len(self._seen) if self._game.distinct else value
                if score > self.anywhere:
                    self.curve.append((play.frames, score))
        self._last = value

    def on_landing(self, play: Play) -> None:
        self._last = self._game.value(play.machine.memory.data)
        self._noted = None

    @property
    def anywhere(self) -> int:
        return self.curve[-1][1]

    def along(self, run: list[range]) -> int:
        """The score of one unbroken run."""
        seen: set[int] = set()
        for stretch in run:
            first = bisect_right(self._moments, stretch.start)
            seen.update(self._values[first : bisect_right(self._moments, stretch.stop)])
        return len(seen) if self._game.distinct else max(seen, default=0)
