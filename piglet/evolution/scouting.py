"""Has the game studied, and takes from the explorer's best run the later starts and the fitness."""

from collections.abc import Sequence
from random import Random
from typing import Annotated, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from piglet.evolution.fitness import Fitness
from piglet.evolution.plan import Plan
from piglet.game import Facts, GameModel, Reader
from piglet.game.model import allowance
from piglet.game.openings import lasting_play
from piglet.game.pad import wander
from piglet.gameboy import Rom, Start, power_on
from piglet.inspection.study import SEARCH_FRAMES, Study
from piglet.settings import Settings

_WANDERING_FRAMES = 1200
_MOST_STUDIES = 3
_SEARCH_A_STUDY = 140_000  # Each further study needs a first search that is so much longer.
_LEAST_GAP = 160  # Frames between the opening and a later start.

T = TypeVar("T")


class Route(Struct, frozen=True):
    """The explorer's best run, and what evolution needs of it."""

    inputs: bytes = b""
    starts: tuple[Annotated[int, Meta(ge=0)], ...] = ()  # Frames at which it was in play.
    fitness: Fitness | None = None  # A checkpoint of version 1 has none.


def scout(
    rom: Rom, beginning: Start, plan: Plan, opening: bytes | None, known: Facts
) -> tuple[bytes, Route, Facts]:
    """Finds the opening too, unless it is given."""
    given = known if opening is None else replace(known, opening=opening)
    if plan.goal:  # No game over ends an episode then, and it takes long to find.
        given = given.corrected(Facts(absent=("game_over",)))
    facts, run = _study(rom, beginning, plan, opening or b"", given)
    with power_on(rom, beginning) as machine:
        reading = Reader(machine, facts).read(run)
    opening = facts.opening or b""
    frames = lasting_play(reading)
    begun = max(len(opening), min(frames, default=0))
    later = spread([at for at in frames if at > begun + _LEAST_GAP], plan.starts // 2)
    return opening, Route(run[: max(later, default=0)], later, Fitness.of_run(reading)), facts


def _study(
    rom: Rom, beginning: Start, plan: Plan, opening: bytes, given: Facts
) -> tuple[Facts, bytes]:
    """Studies again with another seed if no score was found, since that depends on the run."""
    frames, found = plan.search_frames, []
    for attempt in range(_MOST_STUDIES):
        seed = plan.seed ^ attempt << 32
        settings = Settings(seed=seed, goal=plan.goal, memory=256, route=False)
        facts, run, _ = Study(rom, beginning, opening, settings, given).find(frames)
        found.append((facts, run))
        can_afford = plan.search_frames >= (attempt + 1) * _SEARCH_A_STUDY
        if plan.goal or facts.score or not facts.is_open("score") or not can_afford:
            break
        frames = SEARCH_FRAMES
    return max(found, key=lambda each: (bool(each[0].score), bool(each[0].positions)))


def study_opening(rom: Rom, beginning: Start, plan: Plan, opening: bytes, known: Facts) -> Facts:
    """With no search to study, a little random play is enough to find the player."""
    if known.positions:
        return known
    with power_on(rom, beginning) as machine:
        model = GameModel(machine, known, seed=plan.seed)
        model.study(opening + wander(Random(plan.seed), _WANDERING_FRAMES), allowance(0))
    return model.facts


def spread(items: Sequence[T], count: int) -> tuple[T, ...]:
    """At most so many, evenly spaced."""
    count = min(count, len(items))
    return tuple(items[len(items) * (2 * index + 1) // (2 * count)] for index in range(count))
