"""Follows one rollout from step to step. It is compiled, and `stepper.pxd` gives it C types."""

from typing import Any

from piglet.agent.explorer.step import STEP

ALONE, FIRST_OF_TWO, SECOND_OF_TWO = range(3)  # Twins share a start, to show which bytes obey.
ROLLOUT_FIELDS = (
    *("start", "node", "patience", "longest", "least_steps", "stage", "pairing", "skips_text"),
    *("steps", "idle", "paid", "discovered", "new_places", "died", "needed"),
)


class Rollout:
    """The steps that are played from one start, and the rule that ends them."""

    def __init__(self, start: int = 0, patience: float = 30.0, longest: int = 100) -> None:
        self.start = self.node = start
        self.patience = patience  # Steps with nothing new, after which it ends.
        self.longest, self.least_steps = longest, 0  # A twin must last until it can be compared.
        self.stage, self.pairing = 0, ALONE
        self.skips_text = False  # Whether it hurries through what a known engine has locked.
        self.steps = self.idle = 0
        self.paid = 0.0  # What it has been worth, for the brain.
        self.discovered = 0.0  # The worth of the landmarks that it was the first to find.
        self.new_places = 0
        self.died = False
        self.needed = 0  # Nodes from this one on can go when it ends.

    def advance(self, node: int, news: Any) -> None:
        self.node, self.steps = node, self.steps + 1
        self.paid += news.discovered + 0.2 * news.new_place + 0.05 * news.overtook
        self.discovered += news.discovered
        self.new_places += news.new_place
        self.idle = 0 if news.new_code or news.new_place or news.overtook else self.idle + 1
        if news.is_needed:
            self.needed = node + 1
        self.died |= news.died

    def keep(self, node: int) -> None:
        """Makes this node outlast the rollout."""
        self.needed = max(self.needed, node + 1)

    def is_spent(self) -> bool:
        spent = self.idle >= self.patience or self.steps >= self.longest
        return self.died or (spent and self.steps >= self.least_steps)


class Stepper:
    """Counts frames, and at the end of each step has it filed and advances the rollout."""

    def __init__(self, observer: Any, filer: Any, is_guided: bool) -> None:
        self._observer, self._filer, self._is_guided = observer, filer, is_guided
        self.rollout: Any = Rollout()
        self.rollouts = 0
        self.frames = 0  # Of the present step.
        self.began = 0  # The length of the timeline when it began.
        self.gathered = 0.0  # The interest along the present run, if that is the objective.
        self.extra_key = 0  # A feature that the next step is to have, whatever it shows.
        self.is_locked = False  # Whether the last step was in a known scene with no control.

    def count(self, frames: int, interest: float) -> bool:
        """True if these frames complete a step."""
        if self._is_guided:
            self.gathered += interest
        self.frames += frames
        return self.frames >= STEP

    def end_step(self, history: Any) -> None:
        rollout, played, kept = self.rollout, len(history.timeline.buttons), history.timeline.kept
        if played - self.began > STEP:  # The marks include undone frames of a brain's trial.
            self._observer.forget_marks()
        self.frames, self.began = 0, played
        step = self._observer.observe(kept[-1] & kept[-1 - STEP // 2])
        if self.extra_key:
            step.add(self.extra_key)
            self.extra_key = 0
        self.is_locked = step.scene != 0 and step.cell == 0
        history.keep_as(played)
        node = self._filer.file(step, rollout.node, played, self.gathered, self.rollouts)
        rollout.advance(node, self._filer)
