"""What every stage is."""

from random import Random
from typing import ClassVar, NamedTuple

from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.stepper import Rollout
from piglet.agent.explorer.table import Ints
from piglet.learner import Learner


class Plan(NamedTuple):
    rollout: Rollout
    inputs: bytes = b""  # To play from its start, in place of the brain's buttons.


class Stage(Learner):
    """One way of searching. It chooses where each of its rollouts starts, and when it ends."""

    doing: ClassVar[str]  # In words for viewers.
    steers: ClassVar[bool] = False  # Whether `follow` ends its rollouts, and not their own rule.
    is_weighed: ClassVar[bool] = True  # By its yield. If not, its claim is its very share.

    def __init__(self, feedback: Feedback, rng: Random) -> None:
        self.feedback, self.tree, self.rng = feedback, feedback.tree, rng

    def claim(self, drought: float) -> float:
        """Its claim on the steps. That of exploring is 1, and `drought` rises from 0 to 1."""
        raise NotImplementedError

    def plan(self) -> Plan:
        """Its next rollout."""
        raise NotImplementedError

    def follow(self, rollout: Rollout) -> bytes | None:
        """Called after each step, if it steers. It gives inputs to play, or None to end there.

        With no inputs the brain chooses.
        """
        raise NotImplementedError

    def end(self, rollout: Rollout) -> float:
        """Called after each of its rollouts. Gives any worth that the rollout does not know of."""
        return 0.0

    def nodes(self) -> list[int]:
        """Those that it must be able to go back to."""
        return []

    def renumber(self, numbers: Ints) -> None:
        """Called when the tree has been pruned, with each node's new number."""
