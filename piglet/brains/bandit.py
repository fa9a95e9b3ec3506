"""Chooses among a few options by how each has paid lately."""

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
        self.choice = rng.choices(range(len(self._priors)), self.weights())[0]
        return self.choice

    def weights(self) -> list[float]:
        """With nothing paid they follow the priors."""
        mean = (sum(self._paid) + 1) / (sum(self._spent) + 4)
        return [
            prior * (self._floor + min((paid + 2) / (spent * mean + 2), 4) ** 2)
            for prior, paid, spent in zip(self._priors, self._paid, self._spent, strict=True)
        ]

    def reward(self, paid: float, spent: float = 1.0) -> None:
        """For the last choice."""
        self._paid = [value * self._keep for value in self._paid]
        self._spent = [value * self._keep for value in self._spent]
        self._paid[self.choice] += paid
        self._spent[self.choice] += spent
