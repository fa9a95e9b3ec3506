"""A small neural network, and one that reads chosen bytes to pick a press."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import NDArray

from piglet.game.surroundings import UNSEEN, Player
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP, A, B
from piglet.gameboy.machine import Bytes
from piglet.learner import Learner

Floats = NDArray[np.float64]

MOVES = (NONE, UP, DOWN, LEFT, RIGHT, A, B, LEFT | A, RIGHT | A, LEFT | B, RIGHT | B)
DECIMALS = 3  # Of bred weights, which keeps their files short.


def weight_count(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))


@dataclass(frozen=True)
class Network:
    """Dense layers with ReLU between them. It knows nothing of games."""

    sizes: tuple[int, ...]  # Inputs, hidden layers, outputs.
    weights: tuple[float, ...]  # For each neuron in turn, its inputs' weights and then its bias.

    @classmethod
    def random(cls, sizes: Sequence[int], rng: Random) -> "Network":
        weights = [
            round(rng.gauss(0, (2 / inputs) ** 0.5), DECIMALS)
            for inputs, outputs in pairwise(sizes)
            for _ in range((inputs + 1) * outputs)
        ]
        return cls(tuple(sizes), tuple(weights))

    @classmethod
    def from_layers(cls, layers: Sequence[tuple[Floats, Floats]]) -> "Network":
        """Takes each layer's matrix, with a row for each output, and its biases."""
        sizes = (layers[0][0].shape[1], *(len(biases) for _, biases in layers))
        weights = np.concatenate([np.column_stack(layer).ravel() for layer in layers])
        return cls(sizes, tuple(weights.tolist()))

    def layers(self) -> list[tuple[Floats, Floats]]:
        flat, layers = np.array(self.weights, np.float64), []
        for inputs, outputs in pairwise(self.sizes):
            block, flat = np.split(flat, [(inputs + 1) * outputs])
            rows = block.reshape(outputs, inputs + 1)
            layers.append((rows[:, :-1].copy(), rows[:, -1].copy()))
        return layers


def forward(layers: Sequence[tuple[Floats, Floats]], values: Floats) -> Floats:
    for matrix, biases in layers[:-1]:
        values = np.maximum(matrix.dot(values) + biases, 0.0)
    matrix, biases = layers[-1]
    outputs: Floats = matrix.dot(values) + biases
    return outputs


@dataclass(frozen=True)
class Wiring:
    """How a network is plugged into a Game Boy."""

    # An address, and the middle and spread by which its byte is scaled.
    inputs: tuple[tuple[int, float, float], ...]
    moves: tuple[int, ...] = MOVES  # The buttons for each output.


@dataclass(frozen=True)
class WiredNetwork:
    wiring: Wiring
    network: Network


class Chooser(Learner):
    """Presses the move whose output is highest."""

    def __init__(self, wired: WiredNetwork) -> None:
        addresses, middles, spreads = map(np.array, zip(*wired.wiring.inputs, strict=True))
        (matrix, biases), *rest = wired.network.layers()
        scaled = matrix / spreads  # Scaling is folded into the first layer.
        self._layers = [(scaled, biases - scaled.dot(middles)), *rest]
        self._addresses, self._moves = addresses, wired.wiring.moves

    def decide(self, memory: Bytes, player: Player = UNSEEN) -> int:
        values = memory[self._addresses].astype(np.float64)
        return self._moves[forward(self._layers, values).argmax()]

    def forget(self) -> None:
        """It remembers nothing."""
