"""Those who watch the play: recorders, dashboards, measures. None can change it."""

from typing import TYPE_CHECKING

from piglet.gameboy import Crash

if TYPE_CHECKING:
    from piglet.agent.loop import Play


class Listener:
    """Override what you need. Look at `play.machine`, but never tick or restore it."""

    def on_notice(self, notice: str) -> None:
        """Something that the user should know, such as that a resumed file was damaged."""

    def on_start(self, play: "Play") -> None:
        """`Play.run` has begun."""

    def on_frame(self, play: "Play", buttons: int, interest: float) -> None:
        """A frame was played, and the machine stands after it."""

    def on_crash(self, play: "Play", crash: Crash) -> None:
        """A frame crashed the game, in place of `on_frame`. A jump follows."""

    def on_jump(self, play: "Play", moment: int) -> None:
        """The play is about to go back to this moment."""

    def on_landing(self, play: "Play") -> None:
        """The machine stands at the moment that the play went back to."""

    def on_rest(self, play: "Play") -> None:
        """Every few hundred frames, with all parts settled: the time for slow work."""

    def on_finish(self, play: "Play") -> None:
        """`Play.run` is returning."""
