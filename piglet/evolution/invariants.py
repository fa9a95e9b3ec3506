"""Finds the bytes that hold one value throughout play, as a game's mode does.

They tell a menu from play where a pulse cannot, since clouds drift on a title screen too.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np

from piglet.brains.bred import STILL_FRAMES
from piglet.brains.policy import Invariants, Policy
from piglet.evolution.arena import Arena, Episode
from piglet.evolution.menus import Screen, random_game
from piglet.evolution.starts import IN_CONTROL
from piglet.evolution.survey import PLACES
from piglet.evolution.tape import Tape
from piglet.gameboy import Crash, Machine
from piglet.gameboy.machine import Bytes

_SAMPLES = 100  # Of an episode, or of random play.
_RANDOM_FRAMES = 4000  # Enough for several games.
_STEADY, _RECURRENT = 0.7, 0.15  # The least shares of play, and of later random play.
_UNSTEADY_COST, _RECURRENCE_WORTH = 2.0, 0.15  # Against telling every menu.
_MOST_TRIED = 6


def champion_play(arena: Arena, policy: Policy, starts: Sequence[int]) -> Bytes:
    """Rows of `PLACES`, from each start until progress ends."""
    rows = []
    for start in starts:
        outcome = arena.play(Episode(policy.genome, start), tape := Tape())
        end = max(outcome.record_frame, STILL_FRAMES // 2) // policy.hold + 1
        rows += [memory[PLACES] for memory in islice(tape, 0, end, end // _SAMPLES + 1)]
    return np.array(rows, np.uint8).reshape(-1, len(PLACES))


def later_games(machine: Machine, starts: Sequence[bytes]) -> Bytes:
    """Rows of `PLACES`, in random play that has gone on for long enough to lose and start again.

    The machine stands at power-on, and is left so.
    """
    blank, rows, gap = machine.snapshot(), [], _RANDOM_FRAMES // 2 // _SAMPLES
    for seed, start in enumerate(starts):
        inputs = random_game(Random(seed), _RANDOM_FRAMES)
        with suppress(Crash):
            machine.run(start + inputs[: len(inputs) // 2])
            for at in range(len(inputs) // 2, len(inputs), gap):
                machine.run(inputs[at : at + gap])
                rows.append(machine.memory[PLACES])
        machine.restore(blank)
    return np.array(rows, np.uint8).reshape(-1, len(PLACES))


def choose_invariants(
    play: Bytes, later: Bytes, screens: Sequence[Screen], is_harmless: Callable[[Invariants], bool]
) -> Invariants:
    """The one that fails on most screens, and others for menus that would still pass for play."""
    if not (len(play) and len(later) and screens):
        return ()
    usual = np.sort(play, axis=0)[len(play) // 2]
    holds = play == usual
    steadiness, recurrence = holds.mean(axis=0), (later == usual).mean(axis=0)
    fails = np.array([(screen.memory != usual).all(axis=0) for screen in screens])
    # A high score or a count of lives can be steady in a first game, but not in the next.
    allowed = (steadiness >= _STEADY) & (recurrence >= _RECURRENT) & (fails.sum(axis=0) > 1)
    merit = fails.mean(axis=0) - _UNSTEADY_COST * (1 - steadiness) + _RECURRENCE_WORTH * recurrence
    is_free = np.array([screen.freedom >= IN_CONTROL for screen in screens])
    passes = np.array([screen.has_pulse for screen in screens])  # For play.
    chosen: Invariants = ()
    for _ in range(_MOST_TRIED):
        mends = (fails[passes & ~is_free].sum(axis=0) > 1) & ~fails[passes & is_free].any(axis=0)
        (useful,) = (allowed & mends if chosen else allowed).nonzero()
        if not len(useful):
            break
        best = useful[merit[useful].argmax()]
        if is_harmless(tried := (*chosen, (int(PLACES[best]), int(usual[best])))):
            chosen, passes = tried, passes & ~fails[:, best]
        else:  # Its copies would fare the same.
            allowed &= (holds != holds[:, [best]]).any(axis=0)
    return chosen
