"""Any ROM as a Gymnasium environment: `gymnasium.make("piglet.gym:Piglet-v0", rom="game.gb")`."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from piglet import goals
from piglet.agent.agents import INTERESTS
from piglet.agent.interests import Coverage, Interest
from piglet.agent.roles import INTEREST
from piglet.brains.network import MOVES
from piglet.errors import PigletError
from piglet.files.schema import checked, plain
from piglet.gameboy import FRAME_RATE, Crash, Model, Rom, load_rom, power_on
from piglet.gameboy.addresses import HIGH_RAM, SIZE, WORK_RAM
from piglet.gameboy.buttons import NONE, SELECT, START
from piglet.gameboy.machine import BOOT_FRAMES, HEIGHT, WIDTH, Bytes
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.inspection import Names
from piglet.learner import MISFIT, Knowledge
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

# Coverage is no agent's interest, since a search takes the machine's marks for itself.
_INTERESTS: dict[str, type[Interest]] = {**INTERESTS, "coverage": Coverage}

_Addresses = Annotated[list[Annotated[int, Meta(ge=0, lt=SIZE)]], Meta(min_length=1)]
_Actions = Annotated[list[Annotated[int, Meta(ge=0, le=255)]], Meta(min_length=1)]


@dataclass(frozen=True, repr=False, eq=False)
class State:
    """What `clone_state` gives. It fits any environment that was made with the same arguments."""

    snapshot: bytes
    interest: Knowledge
    picture: Bytes | None
    running: bool
    armed: bool
    rng: np.random.Generator | None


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
        interest: str | type[Interest] = "novelty",
        until: str | None = None,
        start_from: str | Path | None = None,
        max_delay: int = 30,
        symbols: str | Path | None = None,
        facts: str | Path | None = None,
        model: Model | None = None,
        render_mode: str | None = None,
    ) -> None:
        for kind, name, known in (
            ("observation", observation, ["ram", "pixels"]),
            ("render mode", render_mode or "rgb_array", ["rgb_array"]),
        ):
            if name not in known:
                raise unknown(kind, name, known)
        self._addresses = (
            np.r_[WORK_RAM, HIGH_RAM]
            if addresses is None
            else np.array(checked("addresses", _listed(addresses), _Addresses))
        )
        self._actions: list[int] = checked("actions", _listed(actions), _Actions)
        self._hold: int = checked("hold", hold, Annotated[int, Meta(ge=1, le=10_000)])
        self._max_delay: int = checked(
            "max_delay", max_delay, Annotated[int, Meta(ge=0, le=10_000)]
        )
        model = checked("model", model, Model | None)
        game = rom if isinstance(rom, Rom) else load_rom(rom)
        start, lead_in = read_beginning(game, model, _path(start_from), None)
        names = Names(
            game, symbols=_path(symbols), facts=_path(facts), start=start, lead_in=lead_in
        )
        self._settings = names.in_settings(Settings(goal=goal, avoid=until))
        self._rewarded = interest
        self._load_rules()
        self._pixels = observation == "pixels"
        self._renders = self._pixels or render_mode is not None
        self._running = False
        self._armed = False  # Whether `until` has been false in this episode.
        self._all_ram = addresses is None
        self._restored_picture: Bytes | None = None

        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": FRAME_RATE / self._hold}
        self.action_space = gymnasium.spaces.Discrete(len(self._actions))  # type: ignore[assignment]
        shape = (HEIGHT, WIDTH, 3) if self._pixels else self._addresses.shape
        self.observation_space = gymnasium.spaces.Box(0, 255, shape, np.uint8)

        for notice in start.notices:
            logging.getLogger("piglet").warning("piglet: %s", notice)
        if start.state is None:  # A delay within the boot would change nothing in the game.
            lead_in = lead_in.ljust(BOOT_FRAMES, bytes([NONE]))
        self._game = game, start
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
        super().reset(seed=plain(seed))
        self.machine.restore(self._start)
        self._restored_picture = None
        try:
            self.machine.run(bytes(int(self.np_random.integers(self._max_delay + 1))))
            self.machine.tick(NONE, self._renders)  # A snapshot holds no picture.
        except Crash as crash:
            raise PigletError(f"the game crashes by itself at this start: {crash}") from crash
        self._interest = self._interest_kind(self._settings)  # Episodes share no novelty.
        self._interest.rebase(self.machine)
        self._running, self._armed = True, False
        self._has_ended()
        return self._observe(), {}

    def step(self, action: int) -> tuple[Bytes, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("call reset first, and again after a crash")
        action = plain(action)
        if not isinstance(action, int) or not 0 <= action < len(self._actions):
            raise gymnasium.error.InvalidAction(f"actions run from 0 to {len(self._actions) - 1}")
        buttons, reward, ended = self._actions[action], 0.0, False
        self._restored_picture = None
        for frame in range(1, self._hold + 1):
            try:
                self.machine.tick(buttons, self._renders and frame == self._hold)
            except Crash as crash:
                self._running = False
                return self._observe(), reward, True, False, {"crash": str(crash)}
            reward += self._interest.score(self.machine)
            ended = ended or self._has_ended()
        return self._observe(), reward, ended, False, {}

    def render(self) -> Any:
        return self._picture() if self.render_mode else None

    def clone_state(self, include_rng: bool = False) -> State:
        """The game, and what was rewarded so far. The generator only decides delays in `reset`."""
        return State(
            self.machine.snapshot(),
            deepcopy(self._interest.knowledge()),
            self._picture() if self._renders else None,
            self._running,
            self._armed,
            deepcopy(self.np_random) if include_rng else None,
        )

    def restore_state(self, state: State) -> None:
        interest = self._interest_kind(self._settings)
        try:
            interest.recall(state.interest)
            self.machine.restore(state.snapshot)
        except (AttributeError, *MISFIT) as error:
            raise PigletError(
                "the state must be from clone_state, with the same ROM, model, interest and build"
            ) from error
        interest.rebase(self.machine)
        self._interest, self._running, self._armed = interest, state.running, state.armed
        self._restored_picture = state.picture
        if state.rng is not None:
            self.np_random = deepcopy(state.rng)

    def __getstate__(self) -> tuple[dict[str, Any], State]:
        rebuilt = ("machine", "_until", "_interest", "_interest_kind")
        return {k: v for k, v in vars(self).items() if k not in rebuilt}, self.clone_state()

    def __setstate__(self, saved: tuple[dict[str, Any], State]) -> None:
        vars(self).update(saved[0])
        self._load_rules()
        self.machine = power_on(*self._game)
        self.restore_state(saved[1])

    def close(self) -> None:
        self._running = False
        self.machine.close()

    def _load_rules(self) -> None:
        settings, named = self._settings, INTEREST.find(self._rewarded, _INTERESTS)
        self._until = goals.parse(settings.avoid) if settings.avoid else None
        self._interest_kind = INTERESTS["goal"] if settings.goal else named
        self._interest = self._interest_kind(settings)

    def _has_ended(self) -> bool:
        """`until` counts from when it is first false, since `wLives == 0` holds on a title too."""
        if self._until is None:
            return False
        holds = bool(self._until(self.machine))
        self._armed = self._armed or not holds
        return holds and self._armed

    def _picture(self) -> Bytes:
        restored = self._restored_picture
        return self.machine.picture() if restored is None else restored.copy()

    def _observe(self) -> Bytes:
        if self._pixels:
            return self._picture()
        memory = self.machine.memory
        if self._all_ram:  # Many times as fast as indexing by each address.
            return np.concatenate((memory[WORK_RAM], memory[HIGH_RAM]))
        return memory[self._addresses]


def _path(name: str | Path | None) -> Path | None:
    return Path(name) if name else None


def _listed(values: object) -> object:
    """A range or bytes will do as well as a list."""
    return list(values) if isinstance(values, range | bytes) else values


gymnasium.register(ID, "piglet.gym:PigletEnv", max_episode_steps=4500)
