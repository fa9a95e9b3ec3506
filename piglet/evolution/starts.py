"""Finds where play begins, and varies it. A start is its inputs, so any machine can reach it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from statistics import fmean, median

from piglet.agent import Agent, Pilot, Play
from piglet.brains.mashing import STRAIGHT, random_buttons
from piglet.errors import PigletError
from piglet.gameboy import Crash, Machine, addresses
from piglet.gameboy.buttons import NONE, SELECT, START, A, B
from piglet.goals import Expression, parse
from piglet.settings import Settings

_EXPLORED_FRAMES, _FRAMES_FOR_A_GOAL = 20_000, 60_000
_SETTLED_FRAMES = 4
_STRIDE, _CANDIDATES = 20, 100
_FORKS, _FORK_PRESSES, _PRESS_FRAMES = 6, 8, 6
_IN_CONTROL, _IN_PLAY = 0.1, 0.4
_NEARLY = 0.7
_LONGEST_DELAY, _MOST_STUMBLES = 60, 4
_VARIED_FRAMES = 400
_ATTEMPTS = 6

_SHOWN = (addresses.SPRITES, slice(0x9800, 0xA000), slice(0xFF42, 0xFF44))
_PAD = (NONE, *STRAIGHT)  # Without A and B, since leaving a menu looks like freedom.
_WHOLE_PAD = (*_PAD, A, B)


def scene(machine: Machine) -> bytes:
    """Stands for the picture, which costs more to render."""
    return b"".join(machine.memory[part].tobytes() for part in _SHOWN)


def freedom(machine: Machine, pad: Sequence[int]) -> float:
    """How differently random presses turn out on screen from here, from 0 to 1."""
    here, rng = machine.snapshot(), Random(0)
    seen: list[set[bytes]] = [set() for _ in range(_FORK_PRESSES)]
    try:
        for _ in range(_FORKS):
            machine.restore(here)
            for screens in seen:
                # Not play, so a search must not get the coverage.
                machine.run(bytes([rng.choice(pad)]) * _PRESS_FRAMES, rebuilding=True)
                screens.add(scene(machine))
    except Crash:
        return 0.0
    finally:
        machine.restore(here)
    return (fmean(map(len, seen)) - 1) / (_FORKS - 1)


def shared_head(starts: Sequence[bytes]) -> bytes:
    """The inputs with which they all begin, which need playing only once."""
    first, last = min(starts), max(starts)
    differing = (at for at, pair in enumerate(zip(first, last, strict=False)) if len(set(pair)) > 1)
    return first[: next(differing, len(first))]


def find_opening(machine: Machine, seed: int, goal: str | None = None) -> bytes:
    """Inputs from power-on, where the machine stands and is left, to the first moment of play.

    The explorer finds a way in. Play is the stretch of free movement in which the goal first
    rises, or else the first stretch that is nearly as free and lively as any on her best run.
    """
    blank = machine.snapshot()
    scout = _Scout(parse(goal)) if goal else None
    play = Play(machine, Agent(Settings(seed=seed, memory=256)), [scout] if scout else [])
    play.run(_FRAMES_FOR_A_GOAL if scout else _EXPLORED_FRAMES)
    machine.restore(blank)
    if scout and scout.risen_at:
        opening = _before_the_rise(machine, play.timeline.inputs(scout.risen_at), scout.goal)
    else:
        opening = _first_free(machine, play.timeline.inputs(play.best))
    machine.restore(blank)
    return opening


class _Scout(Pilot):
    """Ends the play once the goal has risen and stayed up while the player is in control."""

    def __init__(self, goal: Expression) -> None:
        self.goal = goal
        self.risen_at = 0
        self._low = self._frames_up = 0

    def on_start(self, play: Play) -> None:
        self.on_landing(play)

    def on_landing(self, play: Play) -> None:
        self._low, self._frames_up = self.goal(play.machine), 0

    def rejects(self, play: Play) -> bool:
        """Never, but only here may it try presses on the play's machine."""
        value = self.goal(play.machine)
        self._frames_up = self._frames_up + 1 if value > self._low else 0
        self._low = min(self._low, value)
        if self._frames_up == _SETTLED_FRAMES:
            if freedom(play.machine, _WHOLE_PAD) >= _IN_CONTROL:
                self.risen_at = play.timeline.now
                play.stop()
            self.on_landing(play)
        return False


def _before_the_rise(machine: Machine, run: bytes, goal: Expression) -> bytes:
    marks = list(range(len(run), 0, -_STRIDE))[:_CANDIDATES]
    snapshots, done = {}, 0
    for mark in reversed(marks):
        machine.run(run[done:mark])
        snapshots[mark], done = machine.snapshot(), mark
    earliest, enough = len(run), max(_NEARLY * freedom(machine, _PAD), _IN_PLAY)
    for mark in marks[1:]:
        machine.restore(snapshots[mark])
        if freedom(machine, _PAD) < enough:
            break
        earliest = mark
    # A goal that jumps as play begins would hand that jump to every program.
    machine.restore(snapshots[earliest])
    before = goal(machine)
    with suppress(Crash):
        machine.run(bytes(_FORK_PRESSES * _PRESS_FRAMES))
    return run if goal(machine) > before else run[:earliest]


def _first_free(machine: Machine, run: bytes) -> bytes:
    found: dict[int, float] = {}
    done = 0
    with suppress(Crash):
        while done < len(run):
            stretch = run[done : done + max(_STRIDE, done // 12)]  # Play usually begins early.
            machine.run(stretch)
            done += len(stretch)
            found[done] = freedom(machine, _PAD) * _liveliness(machine)
    highest = max(found.values(), default=0.0)
    return run[: next((at for at in found if found[at] >= _NEARLY * highest), 0)]


def _liveliness(machine: Machine) -> float:
    """Grows with how much changes by itself. Menus are stiller than play."""
    here, counts = machine.snapshot(), []
    for _ in range(_FORK_PRESSES):
        before = machine.memory[addresses.WORK_RAM].copy()
        machine.run(bytes(_PRESS_FRAMES))
        counts.append(int((before != machine.memory[addresses.WORK_RAM]).sum()))
    machine.restore(here)
    return math.log2(4 + median(counts))


def vary(
    machine: Machine, opening: bytes, count: int, rng: Random, goal: str | None = None
) -> list[bytes]:
    """Different starts near the opening's end. The machine stands at power-on, and is left so.

    A delay in the menus reseeds most games' random numbers, and a few random presses afterwards
    move the player, so no memorised sequence of buttons fits them all.
    """
    blank, measure = machine.snapshot(), parse(goal) if goal else lambda machine: 0
    head, tail = opening[:-_VARIED_FRAMES], opening[-_VARIED_FRAMES:]
    try:
        machine.run(head)
        fork = machine.snapshot()
        machine.run(tail)
    except Crash as crash:
        raise PigletError(f"the inputs to the start crash the game: {crash}") from crash
    enough, usual = freedom(machine, _WHOLE_PAD) * _NEARLY, measure(machine)

    def is_in_play(inputs: bytes) -> bool:
        machine.restore(fork)
        try:
            machine.run(inputs)
        except Crash:
            return False
        # A goal far below the opening's would jump back up, for no merit.
        fair = measure(machine) >= usual - abs(usual) / 2
        return fair and freedom(machine, _WHOLE_PAD) >= enough

    tails: list[bytes] = []
    for _ in range(count):
        for attempt in range(_ATTEMPTS):
            varied = (_delayed(tail, rng) if attempt < _ATTEMPTS // 2 else tail) + _stumble(rng)
            if varied not in tails and is_in_play(varied):
                break
        else:
            varied = tail + bytes(len(tails) + 1)
        tails.append(varied)
    machine.restore(blank)
    return [head + varied for varied in tails]


def _delayed(inputs: bytes, rng: Random) -> bytes:
    inputs = inputs or bytes(1)  # A start from a state file has no inputs to stretch.
    at = rng.randint(len(inputs) // 4, len(inputs))
    return inputs[:at] + inputs[at : at + 1] * rng.randint(1, _LONGEST_DELAY) + inputs[at:]


def _stumble(rng: Random) -> bytes:
    presses = [
        random_buttons(rng) & ~(START | SELECT) for _ in range(rng.randint(1, _MOST_STUMBLES))
    ]
    return b"".join(bytes([buttons]) * rng.randint(1, 10) for buttons in presses) + bytes(2)
