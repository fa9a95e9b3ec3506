"""Those who watch the play: recorders, dashboards, measures. Only a pilot can change it."""

from typing import TYPE_CHECKING

from piglet.gameboy import Crash

if TYPE_CHECKING:
    from piglet.agent.loop import Play


class Listener:
    """Override what you need. You may stop the play, but never tick or restore its machine."""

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


class StepListener(Listener):
    """A listener that can do without seeing each frame, and so lets the explorer run at full speed.

    It must still have an `on_frame`, for rendered frames and for the other agents.
    """

    def on_frames(self, play: "Play", frames: int, interest: float) -> None:
        """Called in place of `on_frame` for a few frames at once, with their total interest.

        If a crash cut them short, the machine stands after that, and `on_crash` follows.
        """


class Pilot(Listener):
    """A listener that may steer: the one way to change a play from outside its agent.

    In these two methods it may also run the machine to look ahead, if it then restores it.
    """

    def take_controls(self, play: "Play") -> int | None:
        """Called before every frame. Buttons to play in place of the agent's, if any.

        Their run is the best while they last. No backtracker but the explorer's sees those frames,
        and she then searches on from their end.
        """
        return None

    def rejects(self, play: "Play") -> bool:
        """Called after `on_frame` or `on_frames`. True backs away, as `--avoid` does."""
        return False
