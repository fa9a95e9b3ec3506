"""Judges one run by replaying it from power-on, with no help from the agent that chose it."""

from collections.abc import Iterator
from contextlib import suppress

from piglet.bench.games import Game, holds
from piglet.bench.measure import Scorer
from piglet.gameboy import Crash, Machine, Rom, addresses, power_on
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, START, UP, A, B

_SAMPLE_EVERY = 60  # Frames, or more if the run would have over `_MOST_SAMPLES`.
_MOST_SAMPLES = 100
_PROBE_FRAMES = 32
_RELEASE_FRAMES = 4  # A button that the run was holding must come up before it can go down.
_SCENERY = (addresses.SPRITES, slice(0x9800, 0xA000), slice(0xFF42, 0xFF44), slice(0xFF4A, 0xFF4C))


def score_run(game: Game, rom: Rom, inputs: bytes) -> int:
    with power_on(rom) as machine:
        scorer = Scorer(game, machine)
        for _ in _replay(machine, inputs):
            scorer.frame()
    return scorer.score


def judge_run(game: Game, rom: Rom, inputs: bytes) -> tuple[int, float]:
    """Its score, and its share of menus, pauses and game-overs once play has begun.

    The share is 1 if play never begins.
    """
    every = max(_SAMPLE_EVERY, len(inputs) // _MOST_SAMPLES + 1)
    guard = game.guard if game.in_play is None else game.in_play
    playing: list[bool] = []
    with power_on(rom) as machine:
        scorer = Scorer(game, machine)
        for frame in _replay(machine, inputs):
            scorer.frame()
            if frame % every == 0:
                playing.append(holds(guard, machine.memory.data) and not is_paused(machine))
    if True not in playing:
        return scorer.score, 1.0
    return scorer.score, playing[playing.index(True) :].count(False) / (
        len(playing) - playing.index(True)
    )


def _replay(machine: Machine, inputs: bytes) -> Iterator[int]:
    with suppress(Crash):  # A run keeps what it earned before a crash.
        for frame, buttons in enumerate(inputs, 1):
            machine.tick(buttons)
            yield frame


def is_paused(machine: Machine) -> bool:
    """Whether only Start changes the sprites, the scroll or the tile maps."""
    snapshot, before = machine.snapshot(), _scenery(machine)

    def changes(buttons: int) -> bool:
        try:
            for frame in range(_PROBE_FRAMES):
                machine.tick(NONE if frame < _RELEASE_FRAMES else buttons)
                if _scenery(machine) != before:
                    return True
        except Crash:
            return True
        finally:
            machine.restore(snapshot)
        return False

    return not any(map(changes, (RIGHT, LEFT, A, UP, DOWN, B, NONE))) and changes(START)


def _scenery(machine: Machine) -> bytes:
    memory = machine.memory.data
    return b"".join(memory[part] for part in _SCENERY)
