"""How far the play really is. The agent cannot see it."""

from array import array
from collections.abc import Iterator

from piglet.agent import Play
from piglet.agent.listener import StepListener
from piglet.bench.games import Game, holds
from piglet.gameboy import Machine


class Scorer:
    """Scores frames, each from a row of the bytes at `addresses`.

    A value counts once it holds for two frames, which drops half-written ones.
    """

    def __init__(self, game: Game) -> None:
        self.score = 0
        self._saw_end = self._at_end = False
        self._game = game
        parts = *game.terms, *game.guard, *(game.ends_when or ())
        self.addresses = memoryview(array("H", {part[0] for part in parts}))
        self._row = b""
        self._pending: int | None = None  # The last frame's value, if it has yet to count.
        self._seen: set[int] = set()

    @property
    def ended(self) -> bool:
        """Whether the game has been finished."""
        return self._saw_end or (self._game.ending is not None and self.score >= self._game.ending)

    def read(self, machine: Machine) -> bytes:
        """The row for the frame that the machine stands after."""
        return bytes(map(machine.view().__getitem__, self.addresses))

    def frames(self, rows: bytes | bytearray) -> Iterator[int]:
        """Scores each row in turn, and gives the count of rows at each rise and at the ending."""
        width = len(self.addresses)
        if self._pending is None and rows == self._row * (len(rows) // width) and not self._at_end:
            return
        for at in range(0, len(rows), width):
            had_ended = self.ended
            if self.frame(bytes(rows[at : at + width])) or self.ended != had_ended:
                yield at // width + 1

    def frame(self, row: bytes) -> bool:
        """True if the score rose."""
        if row == self._row and self._pending is None:  # Nearly every frame ends here.
            self._saw_end |= self._at_end
            return False
        self._row, memory = row, dict(zip(self.addresses, row, strict=True))
        if self._game.ends_when:
            was, self._at_end = self._at_end, holds(self._game.ends_when, memory)
            self._saw_end |= was and self._at_end
        value = self._game.value(memory)
        if value is None or value != self._pending:
            self._pending = None if value in self._seen else value
            return False
        self._pending = None
        self._seen.add(value)
        before = self.score
        self.score = len(self._seen) if self._game.distinct else max(value, before)
        return self.score > before

    def restored(self, machine: Machine) -> None:
        """Call it after a restore: the frame before the next is then the restored one."""
        self._row, self._pending, self._at_end = b"", None, False
        self.frame(self.read(machine))


class Measure(StepListener):
    """Follows the score reached anywhere in a play, on undone runs too."""

    def __init__(self, game: Game) -> None:
        self._scorer = Scorer(game)
        self._rows = bytearray()  # Of the frames that have yet to be scored.
        self.curve: list[tuple[int, int]] = [(0, 0)]  # Frames, and the score by then.
        self.ended_after: int | None = None  # Frames, when a run first finished the game.

    def on_start(self, play: Play) -> None:
        run, addresses = play.machine.run_sampling, self._scorer.addresses
        play.run_frames = lambda inputs: run(inputs, addresses, self._rows)

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self._rows += self._scorer.read(play.machine)
        self.on_frames(play, 1, interest)

    def on_frames(self, play: Play, frames: int, interest: float) -> None:
        for done in self._scorer.frames(self._rows):
            if self.anywhere > self.curve[-1][1]:
                self.curve.append((play.frames - frames + done, self.anywhere))
            if self.ended_after is None and self._scorer.ended:
                self.ended_after = play.frames - frames + done
        self._rows.clear()

    def on_landing(self, play: Play) -> None:
        self._scorer.restored(play.machine)

    @property
    def anywhere(self) -> int:
        return self._scorer.score
