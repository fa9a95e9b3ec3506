"""Measures the vector environment beside the same task written plainly on PyBoy.

    python tools/benchmarks/gym_speed.py CLONE [--games validation] [--envs 16] [--seconds 2]

Each game begins in play, is rewarded by its score or else by progress, and ends at a game over.
The plain task is given the facts that Piglet found, and runs under whichever of Gymnasium's own
vector environments is quicker. Both take random actions. Times are by the clock, so the cores must
be idle.
"""

import argparse
import io
import statistics
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv, VectorEnv
from gymnasium.wrappers import TimeLimit
from pyboy import PyBoy

from piglet import PigletError, goals
from piglet.bench.games import find_games
from piglet.game.rewards import NewGround, ScoreRecord
from piglet.gameboy import Rom
from piglet.gameboy.buttons import NAMES
from piglet.gym import PigletVectorEnv
from piglet.gym.task import EPISODE_STEPS, Task, make_task


class PlainEnv(gymnasium.Env[Any, Any]):
    """It draws only the frames that it observes, and samples no sound."""

    def __init__(self, task: Task) -> None:
        rom, facts, self.task, self.held = task.rom, task.facts, task, 0
        self.observation_space, self.action_space = task.spaces()
        self.pyboy = PyBoy(io.BytesIO(rom.data), window="null", cgb=rom.colour, log_level="ERROR")
        self.pyboy.set_emulation_speed(0)
        for buttons in task.lead_in:
            self.hold(buttons, 1, False)
        self.hold(0, 1, False)
        self.pyboy.save_state(start := io.BytesIO())
        self.start = start.getvalue()
        self.reward: Any = ScoreRecord(facts.score) if facts.score else NewGround(facts)
        self.is_over: Any = goals.parse(task.game_over or "[$C000] < 0")
        known = facts.named().items()
        self.facts: Any = {name: goals.parse(fact.expression) for name, fact in known if fact}

    def view(self) -> Any:
        """With this, the facts' expressions read PyBoy's memory."""
        return self.pyboy.memory

    def hold(self, buttons: int, frames: int, render: bool) -> None:
        pyboy = self.pyboy
        for bit, name in enumerate(NAMES):
            if (buttons ^ self.held) >> bit & 1:
                (pyboy.button_press if buttons >> bit & 1 else pyboy.button_release)(name)
        self.held = buttons
        pyboy.tick(frames, render, False)

    def observe(self) -> Any:
        if self.task.pixels:
            return self.pyboy.screen.ndarray[:, :, :3].copy()
        ram = self.pyboy.memory[0xC000:0xE000] + self.pyboy.memory[0xFF80:0xFFFF]
        return np.frombuffer(bytearray(ram), np.uint8)

    def info(self) -> dict[str, Any]:
        return {name: read(self) for name, read in self.facts.items()}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.pyboy.load_state(io.BytesIO(self.start))
        self.hold(0, 1 + int(self.np_random.integers(self.task.max_delay + 1)), self.task.pixels)
        self.reward.begin(self)
        return self.observe(), self.info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self.hold(self.task.actions[action], self.task.hold, self.task.pixels)
        return self.observe(), self.reward.score(self), bool(self.is_over(self)), False, self.info()

    def close(self) -> None:
        self.pyboy.stop(save=False)


def plain_env(task: Task) -> gymnasium.Env[Any, Any]:
    return TimeLimit(PlainEnv(task), EPISODE_STEPS)


def steps_a_second(envs: VectorEnv[Any, Any, Any], seconds: float) -> float:
    with closing(envs):
        envs.reset(seed=0)
        actions = np.random.default_rng(0).integers(13, size=(997, envs.num_envs))
        steps, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < seconds:
            envs.step(actions[steps % len(actions)])
            steps += 1
        return steps * envs.num_envs / elapsed


def reward_for(rom: Rom) -> str | None:
    for reward in ("score", "progress"):
        try:
            make_task(rom, reward=reward)
        except PigletError:
            continue
        return reward
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the vector environment's speed.")
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("--games", default="validation")
    parser.add_argument("--envs", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    rows = []
    print(f"{'':32}{'reward':>9}{'ends':>6}" + f"{'RAM':>8}{'plain':>8}{'pixels':>8}{'plain':>8}")
    for game in find_games(options.games):
        if not (reward := reward_for(rom := game.load_rom(options.clone))):
            print(f"{game.slug:32}{'none':>9}")
            continue
        row = []
        for observation in ("ram", "pixels"):
            arguments: Any = {"reward": reward, "observation": observation}
            task = make_task(rom, **arguments)
            makers = [partial(plain_env, task)] * options.envs
            ours = steps_a_second(PigletVectorEnv(rom, options.envs, **arguments), options.seconds)
            kinds = SyncVectorEnv, AsyncVectorEnv
            row += [ours, max(steps_a_second(kind(makers), options.seconds) for kind in kinds)]
        rows.append(row)
        figures = "".join(f"{figure:8,.0f}" for figure in row)
        print(
            f"{game.slug:32}{reward:>9}{'yes' if task.game_over else 'no':>6}{figures}", flush=True
        )
    for name, column in (("RAM", 0), ("pixels", 2)):
        ratios = sorted(row[column] / row[column + 1] for row in rows)
        least, most = ratios[0], ratios[-1]
        print(f"{name}: {statistics.median(ratios):.1f} times, from {least:.1f} to {most:.1f}")


if __name__ == "__main__":
    main()
