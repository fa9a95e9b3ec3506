"""Varies the first moment of play. A start is its inputs, so any machine can reach it."""

from random import Random

from piglet.errors import PigletError
from piglet.game.control import is_in_control
from piglet.game.pad import wander
from piglet.game.senses import Senses
from piglet.gameboy import Crash, Machine
from piglet.goals import parse

_LONGEST_DELAY, _LONGEST_CUT, _LONGEST_STUMBLE = 256, 60, 24  # Frames.
_VARIED_FRAMES = 400
_ATTEMPTS = 6


def varied_starts(
    machine: Machine, senses: Senses, opening: bytes, count: int, rng: Random, goal: str | None
) -> list[bytes]:
    """Different starts near the opening's end. The machine stands at power-on, and is left so.

    A delay in the menus reseeds most games' random numbers, and a few random presses afterwards
    move the player, so no memorised sequence of buttons fits them all. Some are cut short instead,
    since after a game over nothing holds a player back until the opening's last frame.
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
                varied += wander(rng, rng.randint(1, _LONGEST_STUMBLE)) + bytes(2)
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
