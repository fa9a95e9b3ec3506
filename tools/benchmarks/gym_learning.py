"""Trains PPO on games for which no address is given, and plots it beside random play.

    python tools/benchmarks/gym_learning.py CLONE PLOT.png [--games A,B,C] [--steps 400000]

It needs the `rl` extra. The policy sees the bytes of RAM that change in random play.
"""

import argparse
import statistics
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

from piglet.bench.games import find_games
from piglet.gameboy import Rom
from piglet.gameboy.addresses import HIGH_RAM, WORK_RAM
from piglet.gym import ACTIONS
from piglet.pictures.layout import beside
from piglet.pictures.plot import line_plot

ID = "piglet.gym:Piglet-v0"
# Start and Select are left out, as a pause would only waste the episode.
TASK: dict[str, Any] = {
    "reward": "score",
    "repeat_action_probability": 0.25,
    "actions": ACTIONS[:-2],
}
RANDOM_EPISODES, POINTS, ENVS = 40, 20, 8


def play_at_random(rom: Rom) -> tuple[float, list[int]]:
    """The mean return, and the addresses whose bytes changed."""
    addresses, returns = np.r_[WORK_RAM, HIGH_RAM], []
    changes = np.zeros(len(addresses), int)
    with gymnasium.make(ID, rom=rom, **TASK) as env:
        env.action_space.seed(0)
        for seed in range(RANDOM_EPISODES):
            (before, _), total, is_done = env.reset(seed=seed), 0.0, False
            while not is_done:
                seen, reward, ended, truncated, _ = env.step(env.action_space.sample())
                changes += seen != before
                before, total, is_done = seen, total + float(reward), ended or truncated
            returns.append(total)
    return statistics.fmean(returns), addresses[changes > 5 * RANDOM_EPISODES].tolist()


def train(rom: Rom, addresses: list[int], steps: int) -> list[tuple[float, float]]:
    """The mean return of the episodes that ended in each twentieth of the training."""
    envs = [
        Monitor[Any, Any](gymnasium.make(ID, rom=rom, addresses=addresses, **TASK))
        for _ in range(ENVS)
    ]
    vector = VecNormalize(DummyVecEnv([lambda env=env: env for env in envs]))  # type: ignore[misc]
    PPO("MlpPolicy", vector, n_steps=256, batch_size=256, n_epochs=4, ent_coef=0.01, seed=0).learn(
        steps
    )
    parts: list[list[float]] = [[] for _ in range(POINTS)]
    for env in envs:
        ends = np.cumsum(env.get_episode_lengths()) * ENVS
        for end, total in zip(ends, env.get_episode_rewards(), strict=True):
            parts[min(end * POINTS // steps, POINTS - 1)].append(total)
    means = ((at + 1, statistics.fmean(part)) for at, part in enumerate(parts) if part)
    return [(at * steps / POINTS, mean) for at, mean in means]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("plot", type=Path)
    parser.add_argument("--games", default="brickster,genesis,bubble-factory")
    parser.add_argument("--steps", type=int, default=400_000)
    options = parser.parse_args()
    torch.set_num_threads(1)
    games = {game.slug: game for name in ("tuning", "validation") for game in find_games(name)}
    plots = []
    for slug in options.games.split(","):
        rom = games[slug].load_rom(options.clone)
        random, addresses = play_at_random(rom)
        curve = train(rom, addresses, options.steps)
        print(f"{slug}: {curve[-1][1]:,.1f} at the end, and {random:,.1f} at random", flush=True)
        series = {"PPO": curve, "random buttons": [(0, random), (options.steps, random)]}
        plots.append(line_plot(f"{slug}: score of an episode", series, "steps", (400, 300)))
    beside(plots).save(options.plot, optimize=True)


if __name__ == "__main__":
    main()
