"""Varies the first moment of play. A start is its inputs, so any machine can reach it."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from piglet.brains.mashing import random_buttons
from piglet.errors import PigletError
from piglet.game import Senses, is_in_control
from piglet.gameboy import Crash, Machine
from piglet.gameboy.buttons import SELECT, START
from piglet.goals import parse

_LONGEST_DELAY, _LONGEST_CUT, _MOST_STUMBLES = 256, 60, 4
_VARIED_FRAMES = 400
_ATTEMPTS = 6

T = TypeVar("T")


def shared_head(starts: Sequence[bytes]) -> bytes:
    """The inputs with which they all begin, which need playing only once."""
    first, last = min(starts), max(starts)
    differing = (at for at, pair in enumerate(zip(first, last, strict=False)) if len(set(pair)) > 1)
    return first[: next(differing, len(first))]


def spread(items: Sequence[T], count: int) -> tuple[T, ...]:
    """At most so many, evenly spaced."""
    count = min(count, len(items))
    return tuple(items[len(items) * (2 * index + 1) // (2 * count)] for index in range(count))


def vary(
    machine: Machine, senses: Senses, opening: bytes, count: int, rng: Random, goal: str | None
) -> list[bytes]:
    """Different starts near the opening's end. The machine stands at power-on, and is left so.

    A delay in the menus reseeds most games' random numbers, and a few random presses afterwards
    move the player, so no memorised sequence of buttons fits them all. Some are cut short instead,
    since after a game over nothing holds the program back until the opening's last frame.
    """
    blank, measure = machine.snapshot(), parse(goal) if goal else lambda machine: 0
    head, tail = opening[:-_VARIED_FRAMES], opening[-_VARIED_FRAMES:]
    try:
        machine.run(head)
        fork = machine.snapshot()
        machine.run(tail)
    except Crash as crash:
        raise PigletError(f"the inputs to the start crash the game: {crash}") from crash
    # A user may give an opening that ends before play, and then control cannot be asked of a start.
    has_control, usual = is_in_control(machine, senses), measure(machine)

    def is_in_play(inputs: bytes) -> bool:
        machine.restore(fork)
        try:
            machine.run(inputs)
        except Crash:
            return False
        # A goal far below the opening's would jump back up, for no merit.
        fair = measure(machine) >= usual - abs(usual) / 2
        return fair and (not has_control or is_in_control(machine, senses))

    tails: list[bytes] = []
    for _ in range(count):
        for attempt in range(_ATTEMPTS):
            varied = _delayed(tail, rng) if attempt < _ATTEMPTS // 2 else tail
            if rng.random() < 0.5 and has_control:  # Else nothing would show that play had begun.
                varied = varied[: -rng.randint(1, _LONGEST_CUT)]
            else:
                varied += _stumble(rng)
            if varied not in tails and is_in_play(varied):
                break
        else:
            varied = tail + bytes(len(tails) + 1)
        tails.append(varied)
    machine.restore(blank)
    return [head + varied for varied in tails]


def _delayed(inputs: bytes, rng: Random) -> bytes:
    inputs = inputs or bytes(1)  # A start from a state file has no inputs to stretch.
    at = rng.randint(0, len(inputs) * 3 // 4)
    return inputs[:at] + inputs[at : at + 1] * rng.randint(1, _LONGEST_DELAY) + inputs[at:]


def _stumble(rng: Random) -> bytes:
    presses = [
        random_buttons(rng) & ~(START | SELECT) for _ in range(rng.randint(1, _MOST_STUMBLES))
    ]
    return b"".join(bytes([buttons]) * rng.randint(1, 10) for buttons in presses) + bytes(2)
