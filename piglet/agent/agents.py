"""An agent is a named choice of an interest, a brain and a backtracker."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple, TypeVar

from piglet.agent.backtracker import Backtracker
from piglet.agent.explorer.archive import Archive
from piglet.agent.go_explore import FrameArchive
from piglet.agent.interests import Changes, GoalGain, Interest, Novelty
from piglet.agent.stack import BoredomStack
from piglet.brains import Brain
from piglet.brains.registry import make_brain
from piglet.goals import parse
from piglet.learner import Learner, stored
from piglet.settings import Settings, unknown


class Recipe(NamedTuple):
    interest: str
    brain: str
    backtrack: str


# Sessions store these names, so each must resolve for good.
AGENTS = {
    "explorer": Recipe("novelty", "sticky", "archive"),
    "go-explore": Recipe("novelty", "sticky", "frames"),
    "wideeyes": Recipe("changes", "vote", "stack"),
    "random": Recipe("changes", "random", "none"),
}
INTERESTS: dict[str, type[Interest]] = {"changes": Changes, "novelty": Novelty, "goal": GoalGain}
BACKTRACKERS: dict[str, type[Backtracker]] = {
    "none": Backtracker,
    "stack": BoredomStack,
    "archive": Archive,
    "frames": FrameArchive,
}

_Choice = TypeVar("_Choice")


class Agent(Learner):
    """The parts that the settings name. A brain's class may be given instead of its name."""

    learned = stored(
        interest="interest", brain="brain", backtracker="backtracker", rng_state="_rng_state"
    )

    def __init__(self, settings: Settings, brain: type[Brain] | None = None) -> None:
        self.settings, self.given_brain = settings, brain
        named = _find("agent", settings.agent, AGENTS)
        self.recipe = Recipe(
            settings.interest or ("goal" if settings.goal else named.interest),
            brain.__name__ if brain else settings.brain or named.brain,
            settings.backtrack or named.backtrack,
        )
        self.rng = rng = Random(settings.seed)
        self.interest = _find("interest", self.recipe.interest, INTERESTS)(settings)
        self.brain = brain(settings, rng) if brain else make_brain(self.recipe.brain, settings, rng)
        self.backtracker = _find("backtracker", self.recipe.backtrack, BACKTRACKERS)(settings, rng)
        self.avoid = parse(settings.avoid) if settings.avoid else None

    def anew(self) -> "Agent":
        """The same parts, with nothing learned."""
        return Agent(self.settings, self.given_brain)

    @property
    def _rng_state(self) -> list[int]:
        return list(self.rng.getstate()[1])

    @_rng_state.setter
    def _rng_state(self, words: list[int]) -> None:
        self.rng.setstate((Random.VERSION, tuple(words), None))


def _find(kind: str, name: str, choices: Mapping[str, _Choice]) -> _Choice:
    if name not in choices:
        raise unknown(kind, name, list(choices))
    return choices[name]
