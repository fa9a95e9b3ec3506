"""Judges one run by replaying it from power-on, with no help from the agent that chose it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile, pairwise, starmap
from operator import ne, not_
from typing import NamedTuple

from piglet.bench.games import Game, holds
from piglet.bench.measure import Scorer
from piglet.gameboy import Crash, Machine, Rom, addresses, power_on
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, START, UP, A, B

_SAMPLE_EVERY = 60  # Frames, or more if the run would have over `_MOST_SAMPLES`.
_MOST_SAMPLES = 100
_PROBE_FRAMES = 28
_RELEASE_FRAMES = 4  # A button that the run was holding must come up before it can go down.
_SCENERY = (addresses.SPRITES, slice(0x9800, 0xA000), slice(0xFF42, 0xFF44), slice(0xFF4A, 0xFF4C))


class Verdict(NamedTuple):
    score: int
    out_of_play: float  # The share of menus, pauses and game-overs; 1 if play never begins.
    ended: bool


def score_run(game: Game, rom: Rom, inputs: bytes) -> int:
    with power_on(rom) as machine:
        scorer = Scorer(game)
        for _ in _replay(machine, inputs):
            scorer.frame(scorer.read(machine))
    return scorer.score


def judge_run(game: Game, rom: Rom, inputs: bytes) -> Verdict:
    every = max(_SAMPLE_EVERY, len(inputs) // _MOST_SAMPLES + 1)
    guard = game.guard if game.in_play is None else game.in_play
    playing: list[bool] = []
    with power_on(rom) as machine:
        scorer = Scorer(game)
        for frame in _replay(machine, inputs):
            scorer.frame(scorer.read(machine))
            if frame % every == 0:
                playing.append(holds(guard, machine.memory.data) and not _is_paused(machine))
    begun = list(dropwhile(not_, playing))
    return Verdict(scorer.score, begun.count(False) / len(begun) if begun else 1.0, scorer.ended)


def _replay(machine: Machine, inputs: bytes) -> Iterator[int]:
    with suppress(Crash):  # A run keeps what it earned before a crash.
        for frame, buttons in enumerate(inputs, 1):
            machine.tick(buttons)
            yield frame


def _is_paused(machine: Machine) -> bool:
    """Whether no button but Start makes a difference, and Start sets more in motion.

    A pause need not be still, since its notice may blink.
    """
    snapshot = machine.snapshot()

    def probe(buttons: int) -> Iterator[bytes]:
        """The sprites, tile maps and scroll after each frame with these buttons."""
        machine.restore(snapshot)
        inputs = bytes(_RELEASE_FRAMES) + bytes([buttons]) * _PROBE_FRAMES
        for _ in _replay(machine, inputs):
            memory = machine.memory.data
            yield b"".join(memory[part] for part in _SCENERY)

    idle = list(probe(NONE))
    obeys = any(any(map(ne, probe(button), idle)) for button in (RIGHT, LEFT, A, UP, DOWN, B))
    paused = not obeys and _changes(probe(START)) > _changes(idle)
    machine.restore(snapshot)
    return paused


def _changes(frames: Iterable[bytes]) -> int:
    return sum(starmap(ne, pairwise(frames)))
