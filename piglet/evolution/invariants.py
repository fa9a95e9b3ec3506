"""Finds the bytes that hold one value throughout play, as a game's mode does.

They tell a menu from play where a pulse cannot, since clouds drift on a title screen too.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np

from piglet.brains.bred import STILL_FRAMES
from piglet.brains.mashing import FRAMES
from piglet.brains.policy import Invariants, Policy
from piglet.evolution.arena import Arena, Episode
from piglet.evolution.menus import Screen, random_game
from piglet.evolution.starts import spread
from piglet.evolution.survey import PLACES
from piglet.evolution.tape import Tape
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import START, A
from piglet.gameboy.machine import Bytes

_EPISODES, _SAMPLES = 32, 100  # The samples are of each episode, and of each escape.
_TAPS = b"".join(bytes(2 * FRAMES) + bytes([tap]) * FRAMES for tap in (START, A))
_SHORTEST_ESCAPE, _LONGEST_ESCAPE = 900, 4000  # Frames.
_STEADY = 0.7  # The least share of play.
_BACK, _MOSTLY = 0.1, 0.8  # Of an escape, and of the escapes.
_UNSTEADY_COST, _RECURRENCE_WORTH = 2.0, 0.15  # Against telling every menu.
_MOST_TRIED = 6


def champion_play(arena: Arena, policy: Policy, starts: Sequence[int]) -> Bytes:
    """Rows of `PLACES`, from the starts until progress ends."""
    rows = []
    for start in spread(starts, _EPISODES):
        outcome = arena.play(Episode(policy.genome, start), tape := Tape())
        end = max(outcome.record_frame, STILL_FRAMES // 2) // policy.hold + 1
        rows += [memory[PLACES] for memory in islice(tape, 0, end, end // _SAMPLES + 1)]
    return np.array(rows, np.uint8).reshape(-1, len(PLACES))


def escapes(machine: Machine, screens: Sequence[Screen], opening: bytes) -> Bytes:
    """For each screen, rows of `PLACES` as taps and then random presses lead on from it."""
    blank, frames = machine.snapshot(), min(_SHORTEST_ESCAPE + len(opening), _LONGEST_ESCAPE)
    rows, gap = np.zeros((len(screens), _SAMPLES, len(PLACES)), np.uint8), frames // _SAMPLES
    for seed, screen in enumerate(screens):
        inputs = _TAPS * (frames // 2 // len(_TAPS)) + random_game(Random(seed), frames)
        machine.restore(screen.snapshot)
        with suppress(Crash):
            for sample in range(_SAMPLES):
                machine.run(inputs[sample * gap : (sample + 1) * gap])
                rows[seed, sample] = machine.memory[PLACES]
    machine.restore(blank)
    return rows


def choose_invariants(
    play: Bytes, after: Bytes, screens: Sequence[Screen], is_harmless: Callable[[Invariants], bool]
) -> Invariants:
    """The one that fails on most screens, and others for menus that would still pass for play."""
    if not (len(play) and screens):
        return ()
    usual = np.sort(play, axis=0)[len(play) // 2]
    holds = play == usual
    steadiness, recurrence = holds.mean(axis=0), (after == usual).mean(axis=1)
    fails = np.array([(screen.memory != usual).all(axis=0) for screen in screens])
    # A high score is steady in a first game, as is what the opening left behind. If one of those
    # failed, it would fail for good, and the program would never play again.
    comes_back = (fails & (recurrence >= _BACK)).sum(axis=0) >= _MOSTLY * fails.sum(axis=0)
    allowed = (steadiness >= _STEADY) & comes_back & (fails.sum(axis=0) > 1)
    merit = fails.mean(axis=0) - _UNSTEADY_COST * (1 - steadiness)
    merit += _RECURRENCE_WORTH * recurrence.mean(axis=0)
    is_play = np.array([screen.in_control for screen in screens])
    passes = np.array([screen.has_pulse for screen in screens])  # For play.
    chosen: Invariants = ()
    for _ in range(_MOST_TRIED):
        mends = (fails[passes & ~is_play].sum(axis=0) > 1) & ~fails[passes & is_play].any(axis=0)
        (useful,) = (allowed & mends if chosen else allowed).nonzero()
        if not len(useful):
            break
        best = useful[merit[useful].argmax()]
        if is_harmless(tried := (*chosen, (int(PLACES[best]), int(usual[best])))):
            chosen, passes = tried, passes & ~fails[:, best]
        else:  # Its copies would fare the same.
            allowed &= (holds != holds[:, [best]]).any(axis=0)
    return chosen
