"""Finds the screens on which a champion gets stuck, and the taps that lead from them into play."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from piglet.brains.bred import STILL_FRAMES, PolicyBrain, decider, has_moved
from piglet.brains.mashing import FRAMES, random_buttons
from piglet.brains.policy import Policy
from piglet.evolution.starts import spread
from piglet.evolution.survey import PLACES
from piglet.game import Senses, is_in_control
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import DOWN, SELECT, START, A, B
from piglet.gameboy.machine import BOOT_FRAMES, Bytes
from piglet.settings import Settings

# The first is random presses alone, and the first of two equals wins.
_TAPS = ((), (START,), (A,), (START, A), (A, A, A, START), (START, A, B), (DOWN, A, START))
_OPENING_SCREENS, _TAPPED_SCREENS = 10, 8
_PAUSE = bytes(FRAMES) + bytes([START]) * FRAMES
_LONGEST_GAME, _LONGEST_TRIAL = 2400, 900  # Frames.


class Screen(NamedTuple):
    """Where a program has come to rest, with no help in menus."""

    snapshot: bytes
    memory: Bytes  # Of `PLACES`, with a row for each decision there.
    in_control: bool
    has_pulse: bool


def find_screens(
    machine: Machine,
    senses: Senses,
    policy: Policy,
    opening: bytes,
    starts: Sequence[bytes],
    frames: int,
) -> list[Screen]:
    """Along the opening, in a pause, and after a game of so many frames from each start.

    The machine stands at power-on, and is left so.
    """
    blank, screens, frames = machine.snapshot(), [], min(frames, _LONGEST_GAME)
    ends = spread(range(BOOT_FRAMES, len(opening)), _OPENING_SCREENS)
    leads = [bytes(BOOT_FRAMES), *(opening[:end] for end in ends)]
    for seed, start in enumerate(starts):
        leads += [start + _PAUSE, start + random_game(Random(seed), frames, START | SELECT)]
    for inputs in leads:
        with suppress(Crash):
            machine.run(inputs)
            screens.append(_settled(machine, senses, policy))
        machine.restore(blank)
    return screens


def random_game(rng: Random, frames: int, without: int = 0) -> bytes:
    presses = (random_buttons(rng) & ~without for _ in range(0, frames, FRAMES))
    return b"".join(bytes([buttons]) * FRAMES for buttons in presses)


def _settled(machine: Machine, senses: Senses, policy: Policy) -> Screen:
    """Logos and fades pass by themselves, so the program plays for a while first."""
    decide, window = decider(policy.genome).decide, max(2 * STILL_FRAMES // policy.hold, 2)
    rows, pulses = [], []
    for step in range(2 * window):
        machine.run(bytes([decide(machine.memory)]) * policy.hold)
        if step >= window:
            rows.append(machine.memory[PLACES])
            pulses.append(machine.memory[list(policy.pulse)].tolist())
    has_pulse = any(has_moved(pulses[0], later) for later in pulses[1:])
    return Screen(machine.snapshot(), np.array(rows), is_in_control(machine, senses), has_pulse)


def choose_taps(machine: Machine, policy: Policy, screens: Sequence[Screen]) -> tuple[int, ...]:
    """Those that give the most play, from the screens that the policy takes for menus."""
    blank, columns = machine.snapshot(), PLACES.searchsorted([a for a, _ in policy.invariants])
    values = [value for _, value in policy.invariants]
    menus = [s for s in screens if not s.has_pulse or (s.memory[-1, columns] != values).any()]

    def time_in_play(taps: tuple[int, ...]) -> int:
        trial = replace(policy, opening=b"", menu=taps)
        return sum(sum(_play(machine, menu, trial)) for menu in spread(menus, _TAPPED_SCREENS))

    best = max(_TAPS, key=time_in_play)
    machine.restore(blank)
    return best


def _play(machine: Machine, menu: Screen, policy: Policy) -> Iterator[int]:
    """The frames of each press that led to a sign of play."""
    machine.restore(menu.snapshot)
    brain, played = PolicyBrain(Settings(), Random(0), policy), 0
    with suppress(Crash):
        while played < _LONGEST_TRIAL:
            buttons, frames, _ = brain.choose(machine)
            machine.run(bytes([buttons]) * frames)
            played += frames
            if brain.sees_play(machine.memory):
                yield frames
