"""Chooses among a few options by how each has paid lately. `bandit.pxd` gives it C types."""

from random import Random

from piglet.learner import Learner, stored


class Bandit(Learner):
    learned = stored(paid="_paid", spent="_spent", choice="choice")

    def __init__(self, priors: list[float], memory: float, floor: float = 0.1) -> None:
        """About `memory` results are remembered. An option keeps `floor` of its prior weight."""
        self._floor = floor
        self._priors = priors
        self._keep = 1 - 1 / memory
        self._paid = [0.0] * len(priors)
        self._spent = [0.0] * len(priors)
        self.choice = 0

    def choose(self, rng: Random) -> int:
        self.choice = draw(rng, self.weights())
        return self.choice

    def weights(self) -> list[float]:
        """With nothing paid they follow the priors."""
        mean = (sum(self._paid) + 1) / (sum(self._spent) + 4)
        return weigh(self._priors, self._paid, self._spent, mean, self._floor)

    def reward(self, paid: float, spent: float = 1.0) -> None:
        """For the last choice."""
        scale(self._paid, self._keep)
        scale(self._spent, self._keep)
        self._paid[self.choice] += paid
        self._spent[self.choice] += spent


def weigh(
    priors: list[float], paid: list[float], spent: list[float], mean: float, floor: float
) -> list[float]:
    weights = []
    for option in range(len(priors)):
        prior, got, cost = priors[option], paid[option], spent[option]
        gain = min((got + 2) / (cost * mean + 2), 4.0)
        weights.append(prior * (floor + gain * gain))
    return weights


def draw(rng: Random, weights: list[float]) -> int:
    """As `rng.choices` would, in a tenth of the time."""
    left = rng.random() * sum(weights)
    for option in range(len(weights) - 1):
        weight = weights[option]
        left -= weight
        if left < 0:
            return option
    return len(weights) - 1


def scale(values: list[float], factor: float) -> None:
    for option in range(len(values)):
        value = values[option]
        values[option] = value * factor
