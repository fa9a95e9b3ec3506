"""One game as a Gymnasium environment."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from piglet.files.schema import plain
from piglet.game import Facts
from piglet.gameboy import FRAME_RATE, Machine, Rom
from piglet.gameboy.machine import Bytes
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.gym.episodes import Player, State, step_together
from piglet.gym.task import make_task


class PigletEnv(gymnasium.Env[Bytes, int]):
    """It takes the arguments of `make_task`, which docs/reference/gymnasium.md describes."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": FRAME_RATE / 4}  # noqa: RUF012

    def __init__(self, rom: str | Path | Rom = DEFAULT_GAME, **arguments: Any) -> None:
        self._task = task = make_task(rom, **arguments)
        self._player = Player(task)
        self.render_mode, self.metadata = arguments.get("render_mode"), task.metadata()
        self.observation_space, self.action_space = task.spaces()  # type: ignore[assignment]
        self._shape = self.observation_space.shape or ()

    @property
    def machine(self) -> Machine:
        return self._player.machine

    @property
    def facts(self) -> Facts:
        return self._task.facts

    def save_facts(self, path: str | Path, overwrite: bool = False) -> None:
        """Writes a file for the argument `facts`, with which the task stays just as it is."""
        self._task.save_facts(path, overwrite)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        super().reset(seed=plain(seed))
        self._player.reset(self.np_random)
        return self._observe(), self._player.info()

    def step(self, action: int) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        player, action, count = self._player, plain(action), len(self._task.actions)
        if not player.is_running:
            raise gymnasium.error.ResetNeeded("call reset first, and again after a crash")
        if not isinstance(action, int) or not 0 <= action < count:
            raise gymnasium.error.InvalidAction(f"actions run from 0 to {count - 1}")
        step_together([player], [player.begin_step(action, self.np_random)])
        return self._observe(), player.earned, player.has_ended, False, player.info()

    def render(self) -> Any:
        return self._player.picture() if self.render_mode else None

    def clone_state(self, include_rng: bool = False) -> State:
        """The game, and what was rewarded so far. The generator decides delays and stickiness."""
        return self._player.save(self.np_random if include_rng else None)

    def restore_state(self, state: State) -> None:
        self._player.restore(state)
        if state.rng is not None:
            self.np_random = deepcopy(state.rng)

    def __getstate__(self) -> tuple[dict[str, Any], State]:
        return {k: v for k, v in vars(self).items() if k != "_player"}, self.clone_state()

    def __setstate__(self, saved: tuple[dict[str, Any], State]) -> None:
        vars(self).update(saved[0])
        self._player = Player(self._task)
        self.restore_state(saved[1])

    def close(self) -> None:
        self._player.is_running = False
        self.machine.close()

    def _observe(self) -> Bytes:
        self._player.observe(observation := np.empty(self._shape, np.uint8))
        return observation
