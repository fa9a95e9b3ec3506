"""Brains by name: ours, a policy, a Python file, or an entry point."""

from random import Random

from piglet.brains import plugins
from piglet.brains.adaptive import AdaptiveBrain
from piglet.brains.brain import Brain
from piglet.brains.bred import PolicyBrain, UntrainedNetworkBrain
from piglet.brains.mashing import MashingBrain
from piglet.brains.playout import PlayoutBrain
from piglet.brains.policy import bundled_policies, is_policy, read_policy
from piglet.brains.sticky import StickyBrain
from piglet.brains.vote import VoteBrain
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


def make_brain(name: str, settings: Settings, rng: Random) -> Brain:
    """The name must come from the user, since it may run a file."""
    if name in BRAINS:
        return BRAINS[name](settings, rng)
    if plugins.names_a_file(name):
        return plugins.Guarded(settings, rng, name, plugins.load_file(name))
    if is_policy(name):
        return PolicyBrain(settings, rng, read_policy(name))
    installed = plugins.installed()
    if name in installed:
        return plugins.Guarded(settings, rng, name, plugins.load_installed(name))
    known = [*BRAINS, *bundled_policies(), *installed, "POLICY.json", "FILE.py:CLASS"]
    raise unknown("brain", name, known)
