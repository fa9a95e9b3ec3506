"""Trains PPO on games for which no address is given, and plots it beside random play.

    python tools/benchmarks/gym_learning.py CLONE PLOT.png [--games SLUG:REWARD,...] [--steps N]

It needs the `rl` extra. The policy sees the bytes of RAM that change in random play.
"""

import argparse
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import DtypeObservation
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
GAMES = "super-ninja:progress,brickster:score,pakus:score"
RANDOM_EPISODES, POINTS, ENVS = 30, 10, 8

Maker = Callable[..., gymnasium.Env[Any, Any]]


def maker(rom: Rom, reward: str) -> Maker:
    """Start and Select are left out, since a pause would only waste the episode."""
    task: Any = {"reward": reward, "actions": ACTIONS[:-2], "repeat_action_probability": 0.25}
    return partial(gymnasium.make, ID, 500, rom=rom, hold=8, **task)


def play_at_random(make: Maker) -> tuple[float, list[int]]:
    """The mean return, and the addresses whose bytes changed."""
    addresses, returns = np.r_[WORK_RAM, HIGH_RAM], []
    changes = np.zeros(len(addresses), int)
    with make() as env:
        env.action_space.seed(0)
        for seed in range(RANDOM_EPISODES):
            (before, _), total, is_done = env.reset(seed=seed), 0.0, False
            while not is_done:
                seen, reward, ended, truncated, _ = env.step(env.action_space.sample())
                changes += seen != before
                before, total, is_done = seen, total + float(reward), ended or truncated
            returns.append(total)
    return statistics.fmean(returns), addresses[changes > 5 * RANDOM_EPISODES].tolist()


def train(make: Maker, addresses: list[int], steps: int) -> list[tuple[float, float]]:
    """The mean return of the episodes that ended in each tenth of the training."""

    def one() -> Any:
        # PPO stores observations in their own type, and bytes cannot hold normalised ones.
        return Monitor(DtypeObservation(make(addresses=addresses), np.float32))

    vector = DummyVecEnv([one] * ENVS)
    options: Any = {"n_steps": 128, "batch_size": 256, "n_epochs": 4, "learning_rate": 5e-4}
    PPO("MlpPolicy", VecNormalize(vector, gamma=0.98), gamma=0.98, seed=0, **options).learn(steps)
    parts: list[list[float]] = [[] for _ in range(POINTS)]
    episodes = map(vector.env_method, ("get_episode_lengths", "get_episode_rewards"))
    for lengths, returns in zip(*episodes, strict=True):
        for end, total in zip(np.cumsum(lengths) * ENVS, returns, strict=True):
            parts[min(end * POINTS // steps, POINTS - 1)].append(total)
    means = ((at + 1, statistics.fmean(part)) for at, part in enumerate(parts) if part)
    return [(at * steps / POINTS, mean) for at, mean in means]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("plot", type=Path)
    parser.add_argument("--games", default=GAMES, help="each as SLUG:REWARD")
    parser.add_argument("--steps", type=int, default=120_000)
    options = parser.parse_args()
    torch.set_num_threads(1)
    games = {game.slug: game for name in ("tuning", "validation") for game in find_games(name)}
    plots = []
    for slug, reward in (each.split(":") for each in options.games.split(",")):
        make = maker(games[slug].load_rom(options.clone), reward)
        random, addresses = play_at_random(make)
        curve = train(make, addresses, options.steps)
        print(f"{slug}, {reward}: {curve[-1][1]:,.1f} at the end; random {random:,.1f}", flush=True)
        series = {"PPO": curve, "random buttons": [(0, random), (options.steps, random)]}
        plots.append(line_plot(f"{slug}: {reward}", series, "steps", (420, 300)))
    beside(plots).save(options.plot, optimize=True)


if __name__ == "__main__":
    main()
