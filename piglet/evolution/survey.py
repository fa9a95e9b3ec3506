"""Finds the few bytes worth reading: those that answer the controls, or move with the game."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from numpy.typing import NDArray

from piglet.brains.mashing import STRAIGHT, random_buttons
from piglet.brains.senses import PLAYING_BUTTONS
from piglet.game.screen import fingerprint
from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.buttons import NONE, SELECT, START, A, B
from piglet.gameboy.machine import Bytes

_PLACES = np.r_[
    addresses.CARTRIDGE_RAM,
    addresses.WORK_RAM,
    addresses.SPRITES,
    0xFF42:0xFF44,
    addresses.HIGH_RAM,
]
_STEPS, _STEP_FRAMES = 120, 4
_FORK_EVERY, _FORK_FRAMES = 30, 16
_KEPT = 48
_MENU_FRAMES = range(80, 400)  # After the boot ROM. A long opening may hold play later.


@dataclass(frozen=True)
class Sensor:
    address: int
    weight: float  # How promising it is.
    steered: bool  # Whether it answers the controls at once.
    middle: float
    spread: float


@dataclass(frozen=True)
class Survey:
    sensors: list[Sensor]  # The most promising first. Never empty.
    slots: list[int]  # Sprites that move.
    hero: int  # The sprite that answers the controls most.
    buttons: Sequence[int] = PLAYING_BUTTONS  # Those that were seen to do something.


def survey(machine: Machine, opening: bytes, moments: Sequence[bytes], rng: Random) -> Survey:
    """Plays on from some snapshots of play. The machine stands at power-on, and is left so."""
    blank = machine.snapshot()
    menus: list[Bytes] = []
    plays: list[Bytes] = []
    answers: list[NDArray[np.bool_]] = []
    useful: set[int] = set()
    with suppress(Crash):
        for at in range(0, min(len(opening), _MENU_FRAMES.stop), _STEP_FRAMES):
            machine.run(opening[at : at + _STEP_FRAMES])
            if at in _MENU_FRAMES:
                menus.append(machine.memory[_PLACES])
    for snapshot in moments:
        machine.restore(snapshot)
        with suppress(Crash):
            for step in range(_STEPS):
                if step % _FORK_EVERY == 0:
                    answers.append(_answering(machine, rng.choice(STRAIGHT), useful))
                if step % 2 == 0:
                    buttons = random_buttons(rng) & ~(START | SELECT)
                machine.run(bytes([buttons]) * _STEP_FRAMES)
                plays.append(machine.memory[_PLACES])
    machine.restore(blank)
    nothing = [np.zeros(len(_PLACES), np.uint8)] * 2
    found = _judge(np.array(plays + nothing[len(plays) :]), menus, np.mean(answers or nothing, 0))
    return replace(found, buttons=sorted(useful) or PLAYING_BUTTONS)


def _answering(machine: Machine, direction: int, useful: set[int]) -> NDArray[np.bool_]:
    """The bytes that some button changes. Buttons that change the screen are added to `useful`."""
    here, ends, screens = machine.snapshot(), [], {}
    for buttons in (NONE, *PLAYING_BUTTONS, direction | A, direction | B):
        machine.run(bytes([buttons]) * _FORK_FRAMES)
        ends.append(machine.memory[_PLACES])
        screens[buttons] = fingerprint(machine)
        machine.restore(here)
    useful.update(button for button in PLAYING_BUTTONS if screens[button] != screens[NONE])
    useful.update(button for button in (A, B) if screens[direction | button] != screens[direction])
    differs: NDArray[np.bool_] = (np.array(ends) != ends[0]).any(axis=0)
    return differs


def _judge(plays: Bytes, menus: list[Bytes], answers: NDArray[np.float64]) -> Survey:
    steps = np.abs(np.diff(plays, axis=0).view(np.int8).astype(np.int16))
    changes = (steps > 0).sum(axis=0)
    in_play = changes / len(steps)
    in_menus = (np.diff(menus, axis=0) != 0).mean(axis=0) if len(menus) > 1 else 0 * in_play
    # Places and speeds move in small steps. Random numbers, pointers and scratch space jump.
    smooth = ((steps > 0) & (steps <= 16)).sum(axis=0) / np.maximum(changes, 1)
    values = 1 + (np.diff(np.sort(plays, axis=0), axis=0) > 0).sum(axis=0)
    own = in_menus <= in_play / 2  # Clocks and music run in menus too.
    weights = (changes > 0) * (0.1 + smooth**2) * np.log2(1 + values) * (1 + answers)
    weights = np.round(weights * np.where(own, 1, 0.3), 3)

    sensors: dict[bytes, Sensor] = {}  # By how they move, which drops copies.
    for index in np.argsort(-weights, kind="stable")[: 20 * _KEPT]:
        if len(sensors) < _KEPT and (weights[index] > 0 or not sensors):
            series = plays[:, index]
            sensor = Sensor(
                int(_PLACES[index]),
                float(weights[index]) or 1.0,
                bool(answers[index] > 0.25),
                round(float(series.mean()), 1),
                max(round(float(series.std()), 1), 1.0),
            )
            sensors.setdefault((series - series[0]).tobytes(), sensor)

    first = int(np.searchsorted(_PLACES, addresses.SPRITES.start))
    sprites = slice(first, first + addresses.SPRITES.stop - addresses.SPRITES.start)
    moving = changes[sprites].reshape(-1, 4)[:, :2].sum(axis=1)
    steered = (answers * smooth)[sprites].reshape(-1, 4)[:, :2].sum(axis=1)
    slots = np.flatnonzero(moving).tolist() or [0]
    return Survey(list(sensors.values()), slots, int(steered.argmax()))
