"""Trains a deep Q-network with Stable-Baselines3, on the cartridge itself, through Gymnasium."""

import tempfile
from importlib import import_module
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import numpy as np

from piglet.brains.network import Network, WiredNetwork, Wiring
from piglet.brains.policy import Policy
from piglet.errors import PigletError
from piglet.gameboy import power_on
from piglet.gameboy.buttons import A, B
from piglet.lab.report import Progress, quiet
from piglet.lab.snake.breeding import WIRING, apples
from piglet.lab.snake.cartridge import (
    BREEDING_SEEDS,
    GYM_SEEDS,
    ROM,
    SENSES,
    Speed,
    State,
    as_policy,
    open_board,
)
from piglet.session.inputs import format_inputs

STEPS = 60_000

_ACTIONS = (B, A | B, A)  # Both turns cancel out. Unlike no button, they also begin a game.
_LONGEST_EPISODE = 1000
_CHECKS, _CHECK_GAMES = 20, 30
_DECIMALS = 4
_SETTINGS = {
    "policy_kwargs": {"net_arch": [32, 32]},
    "learning_rate": 1e-3,
    "batch_size": 64,
    "gamma": 0.95,
    "learning_starts": 500,
    "target_update_interval": 500,
    "exploration_fraction": 0.3,
    "exploration_final_eps": 0.01,
    "device": "cpu",
}


def environment() -> Any:
    """A step is a move. An apple pays 1, and a bump costs 1."""
    gymnasium = import_module("gymnasium")
    with power_on(ROM) as machine, tempfile.TemporaryDirectory() as folder:
        start = Path(folder, "start.txt")
        start.write_text(format_inputs(open_board(machine, Speed.TURBO)))
        env = gymnasium.make(
            "piglet.gym:Piglet-v0",
            rom=ROM,
            addresses=SENSES,
            actions=_ACTIONS,
            hold=1,
            goal=f"wApples - (wState == {State.BUMPED})",
            until=f"wState >= {State.BUMPED}",
            start_from=start,
            max_delay=len(GYM_SEEDS) - 8,  # The title and the first step take the rest.
            max_episode_steps=_LONGEST_EPISODE,
        )
    _, middles, spreads = np.array(WIRING.inputs, np.float32).T
    space = gymnasium.spaces.Box(-2, 2, (len(SENSES),), np.float32)
    return gymnasium.wrappers.TransformObservation(
        env, lambda seen: (seen - middles) / spreads, space
    )


def train_dqn(seed: int, steps: int = STEPS, progress: Progress = quiet) -> Policy:
    """Q-learning wavers, so the champion is the best of the networks seen along the way."""
    try:
        baselines, torch = import_module("stable_baselines3"), import_module("torch")
    except ImportError as error:
        raise PigletError(
            "training the Q-network needs Stable-Baselines3; "
            "in Piglet's folder, run: pip install '.[rl]'"
        ) from error
    torch.set_num_threads(1)  # More only slow so small a network.
    rng = Random(f"snake dqn {seed}")
    games = rng.sample(BREEDING_SEEDS, _CHECK_GAMES)
    checked: list[tuple[float, WiredNetwork]] = []

    def watch(*_: object) -> bool:
        done = model.num_timesteps
        progress("training the Q-network", done, steps)
        if (steps - done) % -(-steps // _CHECKS) == 0:
            network = as_network(model)
            checked.append((fmean(apples(network, games)), network))
        return True

    with environment() as env:
        model = baselines.DQN(
            "MlpPolicy", env, buffer_size=steps, seed=rng.getrandbits(31), **_SETTINGS
        )
        model.set_logger(baselines.common.logger.Logger(None, []))  # Or it makes a folder.
        model.learn(steps, watch)
    score, champion = max(checked, key=lambda check: check[0])
    return as_policy(
        champion, method="deep Q-learning", seed=seed, steps=steps, trained=round(score, 2)
    )


def as_network(model: Any) -> WiredNetwork:
    """A Stable-Baselines3 Q-network as one of ours, which needs no PyTorch."""

    def array(tensor: Any) -> Any:
        return tensor.detach().numpy().astype(np.float64).round(_DECIMALS)

    layers = [(array(layer.weight), array(layer.bias)) for layer in model.q_net.q_net[::2]]
    return WiredNetwork(Wiring(WIRING.inputs, _ACTIONS), Network.from_layers(layers))
