"""Fits a champion for a whole game: how to tell play from menus, and what to press in them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from random import Random

import numpy as np
from numpy.typing import NDArray

from piglet.brains.bred import STILL_FRAMES, PolicyBrain, decider, has_moved
from piglet.brains.mashing import FRAMES, random_buttons
from piglet.brains.policy import Policy
from piglet.evolution.arena import Arena, Episode
from piglet.evolution.survey import PLACES, PULSE_BYTES
from piglet.evolution.tape import Tape
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import DOWN, SELECT, START, A, B
from piglet.gameboy.machine import BOOT_FRAMES, Bytes
from piglet.settings import Settings

# The first is random presses alone, and the first of two equals wins.
_TAPS = ((), (START,), (A,), (START, A), (A, A, A, START), (START, A, B), (DOWN, A, START))
_MENU_SAMPLES = 32
_LEAST_CHANGES = 3  # In a window. A new screen rewrites a byte once or twice.
_TOLERANCES = (0.02, 0.15)  # How far a byte of a pulse may fall short of the best.
_SHARES = (0.25, 0.5, 0.75, 0.9)  # Of the opening, after which taps are tried.
_LONGEST_TRIAL = 1800
_KEPT_SCORE, _LEAST_SCORE = 0.9, 0.5  # Shares of a champion's score, with a new pulse.

Flags = NDArray[np.bool_]


def pulses(
    arena: Arena, machine: Machine, policy: Policy, opening: bytes, starts: Sequence[int]
) -> dict[tuple[int, ...], bool]:
    """Sets of bytes that tell the policy's play from the menus, the most exacting first, and
    whether each takes fewer menus for play than the policy's own pulse does.

    The policy is tried in the menus too, since some let the hero move. The machine stands at
    power-on, and is left so.
    """
    window = max(STILL_FRAMES // policy.hold, 2 * _LEAST_CHANGES)
    playing: list[NDArray[np.float64]] = []
    over: list[Flags] = []
    changes = np.zeros(len(PLACES), np.int64)
    for start in starts:
        outcome = arena.play(Episode(policy.genome, start), tape := Tape())
        end, steps = outcome.record_frame // policy.hold, (memory[PLACES] for memory in tape)
        own = []
        for first in range(0, len(tape) - window + 1, window):
            seen = list(islice(steps, window))
            beating = _beating(seen)
            if first + window <= end or not first:  # A start lies in play.
                own.append(beating)
                changes += _changes(seen)
            elif first >= end:
                over.append(beating)
        if own:  # Each start counts alike, since a high score moves only in some games.
            playing.append(np.mean(own, 0))
    menus = _in_menus(machine, policy, opening, window)
    if not (playing and menus):
        return {}
    plain = np.mean(playing, 0) - np.mean(menus, 0)
    # Progress also ends with the hero alive, or in a game that restarts at once, so what follows
    # counts for half, and then not at all.
    merits = [plain - np.mean(over, 0) / 2, plain] if over else [plain]
    found = []
    for tolerance, merit in product(_TOLERANCES, merits):
        (good,) = (merit > max(merit.max() - tolerance, 0)).nonzero()
        # The busiest are the game's own clocks, which outlast any one enemy.
        best = good[np.argsort(-changes[good], kind="stable")[:PULSE_BYTES]]
        found.append(tuple(sorted(PLACES[best].tolist())))

    def mistakes(pulse: tuple[int, ...]) -> int:
        columns = np.isin(PLACES, pulse)
        return sum(4 * int(beating[columns].sum()) >= len(pulse) for beating in menus)

    return {pulse: mistakes(pulse) < mistakes(policy.pulse) for pulse in found if pulse}


def choose_pulse(
    found: dict[tuple[int, ...], bool], score: Callable[[tuple[int, ...]], float], fitness: float
) -> tuple[int, ...] | None:
    """The first of `pulses` that costs the champion little. Some stop in play, and interrupt it.

    Failing that it pays more for one that is clearer, since a menu taken for play is never left.
    """
    clearer = {}
    for pulse, is_clearer in found.items():
        if (kept := score(pulse)) >= _KEPT_SCORE * fitness:
            return pulse
        if is_clearer and kept >= _LEAST_SCORE * fitness:
            clearer[pulse] = kept
    return max(clearer, key=clearer.__getitem__, default=None)


def _changes(window: Sequence[Bytes]) -> NDArray[np.int64]:
    changes: NDArray[np.int64] = np.count_nonzero(np.diff(window, axis=0), axis=0)
    return changes


def _beating(window: Sequence[Bytes]) -> Flags:
    return _changes(window) >= _LEAST_CHANGES


def _in_menus(machine: Machine, policy: Policy, opening: bytes, window: int) -> list[Flags]:
    blank, found, done = machine.snapshot(), [], 0
    for mark in range(BOOT_FRAMES, len(opening), len(opening) // _MENU_SAMPLES + 1):
        machine.run(opening[done:mark])
        here, done, decide = machine.snapshot(), mark, decider(policy.genome).decide
        with suppress(Crash):
            seen = []
            for _ in range(window):
                machine.run(bytes([decide(machine.memory)]) * policy.hold)
                seen.append(machine.memory[PLACES])
            found.append(_beating(seen))
        machine.restore(here)
    machine.restore(blank)
    return found


def choose_taps(
    machine: Machine, policy: Policy, opening: bytes, starts: Sequence[bytes], frames: int
) -> tuple[int, ...]:
    """The taps that keep the policy in play longest, from the first screens and from game overs.

    The machine stands at power-on, and is left so.
    """
    blank, frames = machine.snapshot(), min(frames, _LONGEST_TRIAL)
    places: list[bytes] = []
    for inputs in (*(opening[: int(share * len(opening))] for share in _SHARES), *starts):
        with suppress(Crash):
            machine.run(inputs)
            if inputs in starts:
                _lose(machine, policy.pulse, frames, Random(len(places)))
            places.append(machine.snapshot())
        machine.restore(blank)

    def time_in_play(taps: tuple[int, ...]) -> int:
        trial = replace(policy, opening=b"", menu=taps)
        return sum(_frames_in_play(machine, place, trial, frames) for place in places)

    best = max(_TAPS, key=time_in_play)
    machine.restore(blank)
    return best


def _lose(machine: Machine, pulse: Sequence[int], frames: int, rng: Random) -> None:
    """Plays at random until the pulse stops, which is usually a game over."""
    before: list[int] = []
    still = 0
    for _ in range(0, 2 * frames, FRAMES):
        machine.run(bytes([random_buttons(rng) & ~(START | SELECT)]) * FRAMES)
        now, still = machine.memory[list(pulse)].tolist(), still + FRAMES
        if has_moved(before, now):
            before, still = now, 0
        elif still >= STILL_FRAMES // 2:
            return


def _frames_in_play(machine: Machine, place: bytes, policy: Policy, frames: int) -> int:
    """Of windows in which the pulse kept moving, so that hopping between menus earns nothing."""
    machine.restore(place)
    brain = PolicyBrain(Settings(), Random(0), policy)
    played = in_play = 0
    with suppress(Crash):
        while played < frames:
            began = played
            seen: list[Bytes] = []
            while played < began + STILL_FRAMES or len(seen) < 2 * _LEAST_CHANGES:
                press = brain.choose(machine)
                machine.run(bytes([press.buttons]) * press.frames)
                seen.append(machine.memory[list(policy.pulse)])
                played += press.frames
            if 2 * _beating(seen).sum() > len(policy.pulse):
                in_play += played - began
    return in_play
