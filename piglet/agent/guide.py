"""Leads the explorer along a route, from whose end she then searches on."""

from piglet.agent.agents import Agent
from piglet.agent.explorer.search import Search
from piglet.agent.listener import Pilot
from piglet.agent.loop import Play
from piglet.errors import PigletError
from piglet.replay.keyframes import shared_frames


def explorer_for_route(agent: Agent) -> Search:
    if not isinstance(agent.backtracker, Search):
        raise PigletError("only the explorer can search on from a route that she is given")
    return agent.backtracker


class Guide(Pilot):
    """Plays a route from power-on, and then stops the play.

    What the route shares with the best run is not played again.
    """

    def __init__(self, route: bytes) -> None:
        self._route = route
        self._depth: int | None = None  # The frames of the route behind her, while she is on it.
        # The route's last moment. It stays None if a crash or an avoided frame cuts it short.
        self.last: int | None = None

    def on_start(self, play: Play) -> None:
        search, timeline = explorer_for_route(play.agent), play.timeline
        shared = shared_frames(self._route, timeline.inputs(play.best))
        passed = [0, *(timeline.indices(play.best)[:shared] + 1).tolist()]
        if (verdict := search.leave_for(play.history, reversed(passed))) is None:
            raise PigletError("the route leaves the inputs that this session always begins with")
        play.interrupt(verdict)
        self._arrive(play, timeline.depth(verdict.moment))
        if self.last is not None:
            play.stop()

    def take_controls(self, play: Play) -> int | None:
        if self._depth == len(self._route):
            self._depth = None
            play.stop()
        return None if self._depth is None else self._route[self._depth]

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        if self._depth is not None:
            self._arrive(play, self._depth + 1)

    def on_jump(self, play: Play, moment: int) -> None:
        if self._depth is not None:
            self._depth = self.last = None
            play.stop()

    def _arrive(self, play: Play, depth: int) -> None:
        self._depth = depth
        if depth == len(self._route):
            self.last = play.timeline.now
