"""Tells a game's ending from a soft lock, since no button changes anything in either."""

from dataclasses import replace

from piglet.check.search.findings import Sighting
from piglet.check.target import Target
from piglet.game import GameModel, Reader
from piglet.game.inquiry import BY_WORDS
from piglet.game.model import allowance
from piglet.gameboy import power_on
from piglet.milestones.chronicle import CODA_FRAMES
from piglet.workers.pool import Progress


def unless_ending(target: Target, lock: Sighting, progress: Progress) -> Sighting | None:
    """None if the game says in words that it has been won.

    With no such words the model goes by a new screen that leads nowhere. A game that locks as it
    enters a new level shows just that, so the lock stays a suspicion, and its detail says so.
    """
    confidence = _ending_confidence(target, lock.inputs)
    if confidence >= BY_WORDS:
        return None
    if confidence:
        detail = f"{lock.fault.detail}, and this may be the ending, since its screen is new"
        return lock._replace(fault=replace(lock.fault, detail=detail))
    return lock


def _ending_confidence(target: Target, inputs: bytes) -> float:
    """How sure the model of the game is that these inputs stop on the ending. 0 if they do not."""
    settings = target.plan.settings
    with power_on(target.rom, target.start) as machine:
        model = GameModel(
            machine, target.facts, seed=settings.seed, engine_readers=settings.engine_readers
        )
        model.study(inputs, allowance(len(inputs)))
    with power_on(target.rom, target.start) as machine:
        events = Reader(machine, model.facts).read(inputs + bytes(CODA_FRAMES)).events
    # A lock in a second game, after the ending of the first, is still a lock.
    return events[-1].confidence if events and events[-1].kind == "ending" else 0.0
