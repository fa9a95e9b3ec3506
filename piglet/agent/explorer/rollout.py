"""The steps that are played from one start, and when they end."""

from piglet.agent.explorer.feedback import Outcome
from piglet.agent.explorer.tree import ROOT
from piglet.learner import Learner

# Layouts are too many to take in every rollout, so that is a kind of its own.
KINDS = EXPLORING, TAKING_LAYOUTS, CLIMBING, TRIMMING = range(4)
ALONE, FIRST_OF_TWO, SECOND_OF_TWO = range(3)  # Twins share a start, to show which bytes obey.

_FIRST_PATIENCE, _LONGEST_ROLLOUT = 30.0, 100  # Steps.


class Rollout(Learner):
    """The rollout under way."""

    learned = (
        *("start", "node", "patience", "pairing", "least_steps", "kind"),
        *("steps", "idle", "paid", "needed"),
    )

    def __init__(self, kind: int = EXPLORING, start: int = ROOT) -> None:
        self.kind, self.start, self.node = kind, start, start
        self.patience = _FIRST_PATIENCE  # Steps with nothing new, after which it ends.
        self.pairing = ALONE
        self.least_steps = 0  # A twin must last until the two can be compared.
        self.steps, self.idle = 0, 0.0
        self.paid = 0.0  # What it has been worth, for the brain.
        self.needed = 0  # Nodes from this one on can go when it ends.

    def advance(self, outcome: Outcome) -> None:
        self.node, self.steps = outcome.node, self.steps + 1
        self.paid += outcome.discovered + 0.2 * outcome.new_place + 0.05 * outcome.overtook
        news = outcome.new_code or outcome.new_place or outcome.overtook
        self.idle = 0 if news else self.idle + 1
        if outcome.new_layout:  # No full reset: in an action game nearly every one is new.
            self.idle, self.paid = self.idle / 2, self.paid + 0.1
        if outcome.needed:
            self.needed = outcome.node + 1

    @property
    def is_spent(self) -> bool:
        spent = self.idle >= self.patience or self.steps >= _LONGEST_ROLLOUT
        return spent and self.steps >= self.least_steps
