"""How far the play really is. The agent cannot see it."""

from operator import itemgetter

from piglet.agent import Listener, Play
from piglet.bench.games import Game, holds
from piglet.gameboy import Machine


class Scorer:
    """Scores the frames of one machine.

    A value counts once it holds for two frames, which drops half-written ones.
    """

    def __init__(self, game: Game, machine: Machine) -> None:
        self.score = 0
        self._saw_end = self._at_end = False
        self._game = game
        self._look, self._memory = machine.look, machine.memory.data
        parts = *game.terms, *game.guard, *(game.ends_when or ())
        self._read = itemgetter(*{part[0] for part in parts})
        self._bytes: object = None
        self._pending: int | None = None  # The last frame's value, if it has yet to count.
        self._seen: set[int] = set()

    @property
    def ended(self) -> bool:
        """Whether the game has been finished."""
        return self._saw_end or (self._game.ending is not None and self.score >= self._game.ending)

    def frame(self) -> bool:
        """Call it after each frame. True if the score rose."""
        self._look()
        now = self._read(self._memory)
        if now == self._bytes and self._pending is None:  # Nearly every frame ends here.
            self._saw_end |= self._at_end
            return False
        self._bytes = now
        if self._game.ends_when:
            was, self._at_end = self._at_end, holds(self._game.ends_when, self._memory)
            self._saw_end |= was and self._at_end
        value = self._game.value(self._memory)
        if value is None or value != self._pending:
            self._pending = None if value in self._seen else value
            return False
        self._pending = None
        self._seen.add(value)
        before = self.score
        self.score = len(self._seen) if self._game.distinct else max(value, before)
        return self.score > before

    def restored(self) -> None:
        """Call it after a restore: the frame before the next is then the restored one."""
        self._bytes = self._pending = None
        self._at_end = False
        self.frame()


class Measure(Listener):
    """Follows the score reached anywhere in a play, on undone runs too."""

    def __init__(self, game: Game, machine: Machine) -> None:
        self._scorer = Scorer(game, machine)
        self.curve: list[tuple[int, int]] = [(0, 0)]  # Frames, and the score by then.
        self.ended_after: int | None = None  # Frames, when a run first finished the game.

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        if self._scorer.frame():
            self.curve.append((play.frames, self.anywhere))
        if self.ended_after is None and self._scorer.ended:
            self.ended_after = play.frames

    def on_landing(self, play: Play) -> None:
        self._scorer.restored()

    @property
    def anywhere(self) -> int:
        return self._scorer.score
