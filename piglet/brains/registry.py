"""Brains by name: ours, a policy, a Python file, or an entry point."""

from random import Random

from piglet.brains.adaptive import AdaptiveBrain
from piglet.brains.brain import Brain
from piglet.brains.bred import UntrainedNetworkBrain, brain_for
from piglet.brains.mashing import MashingBrain
from piglet.brains.playout import PlayoutBrain
from piglet.brains.policy import bundled_policies, is_policy, read_policy
from piglet.brains.role import BRAIN
from piglet.brains.sticky import StickyBrain
from piglet.brains.vote import VoteBrain
from piglet.plugins import names_a_file
from piglet.settings import Settings, unknown

# Resuming a session trusts these names, so nothing that loads a file or a package belongs here.
BRAINS: dict[str, type[Brain]] = {
    "random": MashingBrain,
    "vote": VoteBrain,
    "sticky": StickyBrain,
    "adaptive": AdaptiveBrain,
    "playout": PlayoutBrain,
    "network": UntrainedNetworkBrain,
}


def make_brain(brain: str | type[Brain], settings: Settings, rng: Random) -> Brain:
    """A name must come from the user, since it may run a file."""
    if isinstance(brain, str) and brain not in BRAINS:
        if not names_a_file(brain) and is_policy(brain):
            policy = read_policy(brain)
            return BRAIN.build(brain_for(policy), brain, settings, rng, policy)
        if not names_a_file(brain) and brain not in (installed := BRAIN.installed()):
            known = [*BRAINS, *bundled_policies(), *installed, "POLICY.json", "FILE.py:CLASS"]
            raise unknown("brain", brain, known)
    return BRAIN.make(brain, BRAINS, settings, rng)
