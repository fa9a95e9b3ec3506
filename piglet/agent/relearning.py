"""Replays a stored run for parts that did not play it."""

from collections import deque
from collections.abc import Iterator

from piglet.agent.agents import Agent
from piglet.replay.history import History
from piglet.replay.timeline import Timeline


def relearn(agent: Agent, history: History, recorded: Timeline, best: int) -> float:
    """Shows a new agent the run to `best`, and returns the interest that it found there.

    The history must stand at its origin, with no frame of the agent's own. Its timeline grows as
    the run is replayed, so the parts see the same moments as they would have in play. In the end
    it holds all that was recorded, and stands at `best`. Only that one run is emulated.
    """
    machine, timeline, gathered = history.machine, history.timeline, 0.0

    def run() -> Iterator[float]:
        nonlocal gathered
        for stretch in recorded.run(best):
            if stretch.stop <= history.origin:
                continue
            first = max(stretch.start, history.origin)
            timeline.catch_up(recorded, first)
            for buttons in recorded.buttons[first : stretch.stop]:
                history.replay(buttons)
                interest = agent.interest.score(machine)
                agent.brain.learn(buttons, interest)
                gathered += interest
                yield interest

    frames = run()
    agent.interest.rebase(machine)
    agent.backtracker.relearn(history, frames)
    deque(frames, maxlen=0)  # Any that it left.
    timeline.catch_up(recorded, len(recorded))
    if timeline.now != best:
        timeline.jump(best)
    return gathered
