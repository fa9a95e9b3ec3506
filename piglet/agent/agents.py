"""An agent is a named choice of an interest, a brain and a backtracker."""

from random import Random
from typing import NamedTuple

from piglet.agent.backtracker import Backtracker
from piglet.agent.explorer.search import Search
from piglet.agent.go_explore import FrameArchive
from piglet.agent.interests import Changes, GoalGain, Interest, Novelty
from piglet.agent.roles import BACKTRACKER, INTEREST
from piglet.agent.stack import BoredomStack
from piglet.brains import Brain
from piglet.brains.mashing import MashingBrain
from piglet.brains.registry import make_brain
from piglet.brains.sticky import StickyBrain
from piglet.goals import parse
from piglet.learner import Learner, stored
from piglet.plugins import name_of
from piglet.settings import Settings, unknown

_SHOWN_FRAMES = 32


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
    "archive": Search,
    "frames": FrameArchive,
}


class Agent(Learner):
    """The parts that the settings name. A part's class may be given instead of its name."""

    learned = stored(
        interest="interest", brain="brain", backtracker="backtracker", rng_state="_rng_state"
    )

    def __init__(
        self,
        settings: Settings,
        brain: type[Brain] | None = None,
        interest: type[Interest] | None = None,
        backtracker: type[Backtracker] | None = None,
    ) -> None:
        self.settings, self.given_brain = settings, brain
        self.given_interest, self.given_backtracker = interest, backtracker
        if settings.agent not in AGENTS:
            raise unknown("agent", settings.agent, list(AGENTS))
        named = AGENTS[settings.agent]
        the_interest = (
            interest or settings.interest or ("goal" if settings.goal else named.interest)
        )
        the_brain = brain or settings.brain or named.brain
        the_backtracker = backtracker or settings.backtrack or named.backtrack
        self.rng = rng = Random(settings.seed)
        self.interest = INTEREST.make(the_interest, INTERESTS, settings)
        self.brain = make_brain(the_brain, settings, rng)
        self.backtracker = BACKTRACKER.make(the_backtracker, BACKTRACKERS, settings, rng)
        self.recipe = Recipe(*map(name_of, (the_interest, the_brain, the_backtracker)))
        self.avoid = parse(settings.avoid) if settings.avoid else None

    @property
    def scoring_frames(self) -> int:
        """Between two scores. Where only viewers see the novelty, it is seldom worked out."""
        only_shown = (
            type(self.interest) is Novelty
            and type(self.backtracker) is Search
            and type(self.brain).learn is Brain.learn
        )
        return _SHOWN_FRAMES if only_shown else 1

    @property
    def goes_by_steps(self) -> bool:
        """Whether its parts play the same when they see only the end of each step."""
        return (
            type(self.backtracker) is Search
            and type(self.interest) in (Novelty, GoalGain)
            and type(self.brain) in (StickyBrain, MashingBrain)
            and self.avoid is None
        )

    def anew(self) -> "Agent":
        """The same parts, with nothing learned."""
        return Agent(self.settings, self.given_brain, self.given_interest, self.given_backtracker)

    @property
    def _rng_state(self) -> list[int]:
        return list(self.rng.getstate()[1])

    @_rng_state.setter
    def _rng_state(self, words: list[int]) -> None:
        self.rng.setstate((Random.VERSION, tuple(words), None))
