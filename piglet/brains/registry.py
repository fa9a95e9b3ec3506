"""Brains by name."""

from random import Random

from piglet.brains.brain import Brain
from piglet.brains.mashing import MashingBrain
from piglet.brains.sticky import StickyBrain
from piglet.brains.vote import VoteBrain
from piglet.settings import Settings, unknown

BRAINS: dict[str, type[Brain]] = {"random": MashingBrain, "vote": VoteBrain, "sticky": StickyBrain}


def make_brain(name: str, settings: Settings, rng: Random) -> Brain:
    if name not in BRAINS:
        raise unknown("brain", name, list(BRAINS))
    return BRAINS[name](settings, rng)
