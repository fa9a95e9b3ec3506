"""Any ROM as a Gymnasium environment: `gymnasium.make("piglet.gym:Piglet-v0", rom="game.gb")`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from piglet import goals
from piglet.agent.agents import INTERESTS
from piglet.api import with_addresses
from piglet.brains.network import MOVES
from piglet.errors import PigletError
from piglet.gameboy import FRAME_RATE, Crash, Model, Rom, load_rom, power_on
from piglet.gameboy.addresses import HIGH_RAM, SIZE, WORK_RAM
from piglet.gameboy.buttons import NONE, SELECT, START
from piglet.gameboy.machine import HEIGHT, WIDTH, Bytes
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.session.beginning import read_beginning
from piglet.settings import Settings, unknown

try:
    import gymnasium
except ImportError as error:
    raise ImportError(
        "piglet.gym needs Gymnasium; in Piglet's folder, run: pip install '.[gym]'"
    ) from error

ID = "Piglet-v0"
ACTIONS = (*MOVES, START, SELECT)


class PigletEnv(gymnasium.Env[Bytes, int]):
    """docs/brains.md describes the arguments."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": FRAME_RATE / 4}  # noqa: RUF012

    def __init__(
        self,
        rom: str | Path | Rom = DEFAULT_GAME,
        *,
        observation: str = "ram",
        addresses: Sequence[int] | None = None,
        actions: Sequence[int] = ACTIONS,
        hold: int = 4,
        goal: str | None = None,
        interest: str = "novelty",
        until: str | None = None,
        start_from: str | Path | None = None,
        max_delay: int = 30,
        symbols: str | Path | None = None,
        model: Model | None = None,
        render_mode: str | None = None,
    ) -> None:
        for kind, name, known in (
            ("observation", observation, ["ram", "pixels"]),
            ("interest", interest, list(INTERESTS)),
            ("render mode", render_mode or "rgb_array", ["rgb_array"]),
        ):
            if name not in known:
                raise unknown(kind, name, known)
        self._addresses = np.r_[WORK_RAM, HIGH_RAM] if addresses is None else np.array(addresses)
        _check_range("addresses", self._addresses.tolist(), 0, SIZE - 1)
        _check_range("actions", actions, 0, 255)
        _check_range("hold", [hold], 1, 10_000)
        _check_range("max_delay", [max_delay], 0, 10_000)
        game = rom if isinstance(rom, Rom) else load_rom(rom)
        named = Settings(goal=goal, avoid=until)
        self._settings = with_addresses(named, game, Path(symbols) if symbols else None)
        self._until = goals.parse(self._settings.avoid) if self._settings.avoid else None
        self._interest_kind = INTERESTS["goal" if goal else interest]
        self._interest = self._interest_kind(self._settings)
        self._actions, self._hold, self._max_delay = tuple(map(int, actions)), hold, max_delay
        self._pixels = observation == "pixels"
        self._renders = self._pixels or render_mode is not None
        self._running = False

        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": FRAME_RATE / hold}
        self.action_space = gymnasium.spaces.Discrete(len(actions))  # type: ignore[assignment]
        shape = (HEIGHT, WIDTH, 3) if self._pixels else self._addresses.shape
        self.observation_space = gymnasium.spaces.Box(0, 255, shape, np.uint8)

        start, lead_in = read_beginning(game, model, Path(start_from) if start_from else None, None)
        for notice in start.notices:
            logging.getLogger("piglet").warning("piglet: %s", notice)
        self.machine = power_on(game, start)
        try:
            self.machine.run(lead_in)
        except Crash as crash:
            self.close()
            raise PigletError(f"the inputs in {start_from} crash the game: {crash}") from crash
        self._start = self.machine.snapshot()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bytes, dict[str, Any]]:
        super().reset(seed=seed)
        self.machine.restore(self._start)
        try:
            self.machine.run(bytes(int(self.np_random.integers(self._max_delay + 1))))
            self.machine.tick(NONE, self._renders)  # A snapshot holds no picture.
        except Crash as crash:
            raise PigletError(f"the game crashes by itself at this start: {crash}") from crash
        self._interest = self._interest_kind(self._settings)  # Episodes share no novelty.
        self._interest.rebase(self.machine)
        self._running = True
        return self._observe(), {}

    def step(self, action: int) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("call reset first, and again after a crash")
        if not 0 <= action < len(self._actions):
            raise gymnasium.error.InvalidAction(f"actions run from 0 to {len(self._actions) - 1}")
        buttons, reward, ended = self._actions[action], 0.0, False
        for frame in range(1, self._hold + 1):
            try:
                self.machine.tick(buttons, self._renders and frame == self._hold)
            except Crash as crash:
                self._running = False
                return self._observe(), reward, True, False, {"crash": str(crash)}
            reward += self._interest.score(self.machine)
            ended = ended or bool(self._until and self._until(self.machine))
        return self._observe(), reward, ended, False, {}

    def render(self) -> Any:
        return self.machine.picture() if self.render_mode else None

    def close(self) -> None:
        self._running = False
        self.machine.close()

    def _observe(self) -> Bytes:
        return self.machine.picture() if self._pixels else self.machine.memory[self._addresses]


def _check_range(name: str, values: Sequence[object], low: int, high: int) -> None:
    if not len(values) or not all(
        isinstance(value, int | np.integer) and low <= value <= high for value in values
    ):
        raise PigletError(f"{name} takes whole numbers from {low:,} to {high:,}")


gymnasium.register(ID, "piglet.gym:PigletEnv", max_episode_steps=4500)
