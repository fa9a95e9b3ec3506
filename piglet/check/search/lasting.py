"""A stage of the search: one unbroken run from the start, which outlasts long scenes and rounds."""

from piglet.agent.explorer.search import Search
from piglet.agent.explorer.stages.roaming import Roaming
from piglet.agent.explorer.stages.stage import Plan
from piglet.agent.explorer.step import STEP


class Lasting(Roaming):
    """It presses nothing at first, since a title screen may lead to a demo."""

    is_weighed = False

    def __init__(self, search: Search, share: float, idle_frames: int) -> None:
        super().__init__(search.feedback, search.rng)
        self._share, self._idle_steps = share, idle_frames // STEP

    def claim(self, drought: float) -> float:
        return self._share

    def plan(self) -> Plan:
        rollout, inputs = self.go_on()
        idle = min(max(self._idle_steps, 0) * STEP, len(inputs))
        self._idle_steps -= rollout.longest
        return Plan(rollout, bytes(idle) + inputs[idle:])
