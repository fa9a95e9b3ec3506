"""Many copies of one game as a Gymnasium vector environment, which steps them on threads."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from msgspec import Meta
from numpy.typing import NDArray

from piglet.errors import PigletError
from piglet.files.schema import checked, plain
from piglet.gameboy import Rom
from piglet.gameboy.machine import Bytes
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.gym.episodes import Player, step_together
from piglet.gym.task import EPISODE_STEPS, make_task
from piglet.workers.processes import every_core

MAX_ENVS = 4096

_Count = Annotated[int, Meta(ge=1, le=MAX_ENVS)]
_Flags = NDArray[np.bool_]


class PigletVectorEnv(VectorEnv[Bytes, NDArray[np.int64], NDArray[Any]]):
    """It gives just what `SyncVectorEnv` does with the same seeds, on any number of threads."""

    def __init__(
        self,
        rom: str | Path | Rom = DEFAULT_GAME,
        num_envs: int = 16,
        *,
        threads: int | None = None,
        max_episode_steps: int = EPISODE_STEPS,
        **arguments: Any,
    ) -> None:
        self.closed = True  # Until there is something to close.
        self.num_envs = count = checked("num_envs", num_envs, _Count)
        threads = min(checked("threads", threads, _Count | None) or every_core(), count)
        self._limit = checked("max_episode_steps", max_episode_steps, Annotated[int, Meta(ge=1)])
        self._task = task = make_task(rom, **arguments)
        self.render_mode = arguments.get("render_mode")
        self.metadata = task.metadata() | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space, self.single_action_space = task.spaces()
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._players = [Player(task) for _ in range(count)]
        self._rngs = [seeding.np_random()[0] for _ in range(count)]
        self._steps = np.zeros(count, np.int64)
        self._is_done: list[bool] | None = None  # None until the first reset.
        self._shares = [range(first, count, threads) for first in range(threads)]
        self._pool = ThreadPoolExecutor(threads, "piglet-gym")
        self.closed = False

    def save_facts(self, path: str | Path, overwrite: bool = False) -> None:
        self._task.save_facts(path, overwrite)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Bytes, dict[str, Any]]:
        """One number seeds the first copy, and the numbers after it seed the others."""
        count, seed = self.num_envs, plain(seed)
        seeds = range(seed, seed + count) if isinstance(seed, int) else seed or [None] * count
        if len(seeds) != count or options:
            raise PigletError(f"reset takes one seed or {count} of them, and no options")
        for index, each in enumerate(seeds):
            if each is not None:
                self._rngs[index] = seeding.np_random(each)[0]
        self._is_done = [True] * count
        observations, *_, info = self.step(np.zeros(count, np.int64))
        return observations, info

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Bytes, NDArray[np.float64], _Flags, _Flags, dict[str, Any]]:
        """A copy whose episode has ended is reset by the next step, which ignores its action."""
        if self._is_done is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        chosen, count = np.asarray(actions), len(self._task.actions)
        listed = chosen.tolist() if chosen.shape == (self.num_envs,) else [-1]
        if chosen.dtype.kind not in "iu" or min(listed) < 0 or max(listed) >= count:
            raise gymnasium.error.InvalidAction(
                f"give {self.num_envs} actions, each a whole number from 0 to {count - 1}"
            )
        observations = np.empty(self.observation_space.shape or (), np.uint8)
        rows: list[list[int]] = [[]] * self.num_envs
        work = self._is_done, listed, observations, rows
        # This thread takes a share too, which saves waking one more.
        others = [self._pool.submit(self._step_share, share, *work) for share in self._shares[1:]]
        try:
            self._step_share(self._shares[0], *work)
            for other in others:
                other.result()
        except BaseException:
            wait(others)  # No machine may still be running when the caller resets or closes.
            raise
        self._steps += 1
        self._steps[self._is_done] = 0
        rewards = np.array([player.earned for player in self._players], np.float64)
        ended = np.array([player.has_ended for player in self._players])
        truncated = self._steps >= self._limit
        self._is_done = (ended | truncated).tolist()
        return observations, rewards, ended, truncated, self._info(rows)

    def render(self) -> Any:
        return tuple(player.picture() for player in self._players) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        self._is_done = None
        self._pool.shutdown()
        for player in self._players:
            player.machine.close()

    def _step_share(
        self,
        share: range,
        is_done: list[bool],
        actions: list[int],
        observations: Bytes,
        rows: list[list[int]],
    ) -> None:
        players, rngs = self._players, self._rngs
        if going := [index for index in share if not is_done[index]]:
            inputs = [players[index].begin_step(actions[index], rngs[index]) for index in going]
            step_together([players[index] for index in going], inputs)
        for index in share:
            player = players[index]
            if is_done[index]:
                player.reset(rngs[index])
            player.observe(observations[index])
            rows[index] = [read(player.machine) for read in player.facts.values()]

    def _info(self, rows: list[list[int]]) -> dict[str, Any]:
        """As Gymnasium has it: an array for each key, and a mask of the copies that gave it."""
        info: dict[str, Any] = {}
        for name, values in zip(self._players[0].facts, np.array(rows, np.int64).T, strict=True):
            info[name], info[f"_{name}"] = values, np.ones(self.num_envs, np.bool_)
        for index, player in enumerate(self._players):
            if player.crash:
                self._add_info(info, {"crash": str(player.crash)}, index)
        return info
