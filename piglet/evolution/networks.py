"""Neural networks as a species: a genetic algorithm over their weights."""

from dataclasses import dataclass
from itertools import pairwise
from random import Random

from piglet.brains.network import DECIMALS, Network, WiredNetwork, Wiring

_STRENGTHS = (0.1, 0.3, 1.0)
_SHARES = (0.03, 0.1, 0.3)
_LARGEST = 100.0


@dataclass(frozen=True)
class Networks:
    sizes: tuple[int, ...]

    def spawn(self, rng: Random) -> Network:
        return Network.random(self.sizes, rng)

    def cross(self, mother: Network, father: Network, rng: Random) -> Network:
        """Each neuron comes whole from one parent."""
        if mother.sizes != father.sizes:
            return mother
        weights: list[float] = []
        for inputs, outputs in pairwise(mother.sizes):
            for _ in range(outputs):
                start = len(weights)
                weights += rng.choice((mother, father)).weights[start : start + inputs + 1]
        return Network(mother.sizes, tuple(weights))

    def mutate(self, parent: Network, rng: Random) -> Network:
        """Adds noise to some weights. Strength and share vary, since no one pair suits a run."""
        strength, share = rng.choice(_STRENGTHS), rng.choice(_SHARES)
        weights = list(parent.weights)
        for index in rng.sample(range(len(weights)), max(round(share * len(weights)), 1)):
            weight = weights[index] + rng.gauss(0, strength)
            weights[index] = round(max(-_LARGEST, min(weight, _LARGEST)), DECIMALS)
        return Network(parent.sizes, tuple(weights))

    def size(self, network: Network) -> int:
        return len(network.weights)


@dataclass(frozen=True)
class WiredNetworks:
    """Networks plugged into a Game Boy. A child keeps its mother's wiring."""

    wiring: Wiring
    hidden: tuple[int, ...] = (8,)

    @property
    def _networks(self) -> Networks:
        return Networks((len(self.wiring.inputs), *self.hidden, len(self.wiring.moves)))

    def spawn(self, rng: Random) -> WiredNetwork:
        return WiredNetwork(self.wiring, self._networks.spawn(rng))

    def cross(self, mother: WiredNetwork, father: WiredNetwork, rng: Random) -> WiredNetwork:
        return WiredNetwork(
            mother.wiring, self._networks.cross(mother.network, father.network, rng)
        )

    def mutate(self, parent: WiredNetwork, rng: Random) -> WiredNetwork:
        return WiredNetwork(parent.wiring, self._networks.mutate(parent.network, rng))

    def size(self, wired: WiredNetwork) -> int:
        return len(wired.network.weights)
