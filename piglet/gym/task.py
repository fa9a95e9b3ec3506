"""Turns an environment's arguments into a task: plain data that needs no file and no search."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import gymnasium
import numpy as np
from msgspec import Meta, structs

from piglet.agent.interests import Interest
from piglet.brains.network import MOVES
from piglet.errors import PigletError, printable
from piglet.files import kinds
from piglet.files.output import Output
from piglet.files.schema import checked
from piglet.game import Facts
from piglet.game.facts import NAMES
from piglet.game.facts_file import format_facts
from piglet.game.game_over import POLL_FRAMES
from piglet.gameboy import FRAME_RATE, Model, Rom, Start, load_rom
from piglet.gameboy.addresses import HIGH_RAM, SIZE, WORK_RAM
from piglet.gameboy.buttons import SELECT, START
from piglet.gameboy.machine import BOOT_FRAMES, HEIGHT, WIDTH
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.inspection import Names
from piglet.session.beginning import read_beginning
from piglet.settings import Settings, unknown

ACTIONS = (*MOVES, START, SELECT)
EPISODE_STEPS = 4500

_REWARDS = {"score": ("score",), "progress": ("player_x", "player_y")}  # And the facts they read.
_RAM_BYTES = len(np.r_[WORK_RAM, HIGH_RAM])

_Addresses = Annotated[list[Annotated[int, Meta(ge=0, lt=SIZE)]], Meta(min_length=1)]
_Actions = Annotated[list[Annotated[int, Meta(ge=0, le=255)]], Meta(min_length=1)]


@dataclass(frozen=True, kw_only=True)
class Task:
    rom: Rom
    start: Start
    lead_in: bytes  # The inputs that each episode begins after.
    facts: Facts
    settings: Settings  # Its `goal` is the reward, and its `avoid` is the user's `until`.
    reward: str | None
    interest: str | type[Interest]
    game_over: str | None  # The condition, if it ends an episode.
    pixels: bool
    renders: bool
    addresses: list[int] | None
    actions: list[int]
    hold: int
    max_delay: int
    stickiness: float

    @property
    def stretches(self) -> list[tuple[slice, bool]]:
        """The frames of a step that are run in one go, and whether they are drawn.

        An interest and a user's condition must see every frame. The rest are read less often.
        """
        sees_all = self.settings.avoid or not (self.reward or self.settings.goal)
        ends = {*range(0, self.hold, 1 if sees_all else POLL_FRAMES), self.hold}
        ends.add(self.hold - self.renders)
        return [
            (slice(first, end), self.renders and end == self.hold)
            for first, end in pairwise(sorted(ends))
        ]

    def spaces(self) -> tuple[gymnasium.spaces.Box, gymnasium.spaces.Discrete[np.int64]]:
        """Of one observation, and of one action."""
        size = len(self.addresses) if self.addresses else _RAM_BYTES
        shape = (HEIGHT, WIDTH, 3) if self.pixels else (size,)
        box = gymnasium.spaces.Box(0, 255, shape, np.uint8)
        return box, gymnasium.spaces.Discrete(len(self.actions))

    def metadata(self) -> dict[str, Any]:
        return {"render_modes": ["rgb_array"], "render_fps": FRAME_RATE / self.hold}

    def save_facts(self, path: str | Path, overwrite: bool) -> None:
        """What is unknown is written as absent, so that no later Piglet changes the task."""
        unknowns = [name for name in (*NAMES, "game_over") if getattr(self.facts, name) is None]
        text = format_facts(structs.replace(self.facts, absent=tuple(unknowns)), self.rom)
        with Output(Path(path), kinds.FACTS, overwrite=overwrite) as output:
            output.write(text.encode())


def make_task(
    rom: str | Path | Rom = DEFAULT_GAME,
    *,
    observation: str = "ram",
    addresses: Sequence[int] | None = None,
    actions: Sequence[int] = ACTIONS,
    hold: int = 4,
    repeat_action_probability: float = 0.0,
    reward: str | None = None,
    goal: str | None = None,
    interest: str | type[Interest] = "novelty",
    until: str | None = None,
    start_from: str | Path | None = None,
    max_delay: int = 30,
    symbols: str | Path | None = None,
    facts: str | Path | None = None,
    model: Model | None = None,
    render_mode: str | None = None,
) -> Task:
    """docs/reference/gymnasium.md describes the arguments."""
    for kind, name, known in (
        ("observation", observation, ["ram", "pixels"]),
        ("render mode", render_mode or "rgb_array", ["rgb_array"]),
        ("reward", "score" if reward is None else reward, list(_REWARDS)),
    ):
        if name not in known:
            raise unknown(kind, name, known)
    if reward and goal:
        raise PigletError("give either a reward or a goal, since each says what is rewarded")
    if addresses is not None:
        addresses = checked("addresses", _listed(addresses), _Addresses)
    actions = checked("actions", _listed(actions), _Actions)
    hold = checked("hold", hold, Annotated[int, Meta(ge=1, le=10_000)])
    max_delay = checked("max_delay", max_delay, Annotated[int, Meta(ge=0, le=10_000)])
    stickiness = checked(
        "repeat_action_probability", repeat_action_probability, Annotated[float, Meta(ge=0, lt=1)]
    )
    model = checked("model", model, Model | None)
    rom = rom if isinstance(rom, Rom) else load_rom(rom)

    # A title screen may hold anything where the score will be, so a reward begins in play too.
    in_play = start_from == "play" or bool(reward and not start_from)
    start, lead_in = read_beginning(rom, model, None if in_play else _path(start_from), None)
    for notice in start.notices:
        _tell_once(notice)
    names = Names(rom, symbols=_path(symbols), facts=_path(facts), start=start, lead_in=lead_in)
    settings = names.in_settings(Settings(goal=goal, avoid=until))
    game_over = _learn(names, rom, reward, in_play, until) if in_play or reward else None
    lead_in = (names.facts.opening or b"") if in_play else lead_in
    return Task(
        rom=rom,
        start=start,
        # A delay within the boot would change nothing in the game.
        lead_in=lead_in.ljust(BOOT_FRAMES * (start.state is None), b"\0"),
        facts=names.facts,
        settings=settings,
        reward=reward,
        interest=interest,
        game_over=game_over,
        pixels=observation == "pixels",
        renders=observation == "pixels" or render_mode is not None,
        addresses=None if addresses is None else list(addresses),
        actions=list(actions),
        hold=hold,
        max_delay=max_delay,
        stickiness=stickiness,
    )


def _learn(
    names: Names, rom: Rom, reward: str | None, in_play: bool, until: str | None
) -> str | None:
    """Has the facts that the task needs found, and gives the condition for a game over."""
    needed = _REWARDS[reward] if reward else ()
    names.seek(*needed, *["opening"] * in_play, *["game_over"] * (until is None))
    facts, in_file = names.facts, "in a facts file, which piglet inspect --out begins"
    if in_play and facts.opening is None:
        raise PigletError(
            f"the way into play is unknown in {rom.title}; give start_from a file of inputs or a "
            f"state, or write the opening {in_file}"
        )
    if needed and not any(getattr(facts, name) for name in needed):
        raise PigletError(
            f"{' and '.join(needed)} {'are' if needed[1:] else 'is'} unknown in {rom.title}; "
            f'give a goal in place of the reward, or write {needed[0]} = "[$ADDRESS]" {in_file}'
        )
    if not (facts.game_over or until or "game_over" in facts.absent):
        _tell_once(
            f"no game over is known in {rom.title}, so only the time limit ends an episode; "
            f"give until, or write game_over {in_file}"
        )
    return facts.game_over.expression if facts.game_over else None


@cache
def _tell_once(notice: str) -> None:
    """Training makes many copies of one environment."""
    logging.getLogger("piglet").warning("piglet: %s", printable(notice))


def _path(name: str | Path | None) -> Path | None:
    return Path(name) if name else None


def _listed(values: object) -> object:
    """A range or bytes will do as well as a list."""
    return list(values) if isinstance(values, range | bytes) else values
