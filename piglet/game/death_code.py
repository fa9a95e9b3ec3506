"""Finds code that runs when the player dies, and at no other time.

A game with no count of lives shows some deaths plainly, as when the player is put back at the
start, and hides others, as when she dies beside it. The plain ones all run the same code, and that
code then gives the hidden ones away.
"""

import math
from collections import Counter
from collections.abc import Sequence

from piglet.game.control import Response
from piglet.game.events import History
from piglet.game.menus import scene_visits
from piglet.game.scenery import Atlas
from piglet.game.tracker import SAMPLE_FRAMES, Tracker

_FEWEST_DEATHS, _FEWEST_DOORS = 4, 2
_BEFORE, _AFTER = 2, 4  # Samples around the loss of control, within which the code must begin.
_LEAST_COVERED = 0.8  # The share of the plain deaths. A few of them may be mistakes.
_MOST_HIDDEN = 12  # Times as many as the plain deaths.
_EVERY_DOOR = 0.9  # Code that runs at this share of the doors is the code that loads a scene.
_LEAST_STOPPED = 0.5  # An explosion may be an enemy's too, but then play goes on.
_FEWEST_BLOCKS = 3


def find_death_code(trackers: Sequence[Tracker]) -> int | None:
    """The offset in ROM of one block of that code, as the trace numbers it."""
    runs: Counter[int] = Counter()  # For each block, the times that it began to run.
    at_deaths: Counter[int] = Counter()
    at_stops: Counter[int] = Counter()  # The times that play then stopped, or the player warped.
    at_doors: Counter[int] = Counter()
    innocent: set[int] = set()
    deaths = passages = 0
    atlas = Atlas()
    all_visits = [scene_visits(tracker.samples, atlas) for tracker in trackers]
    scenes = len({visit.scene for visits in all_visits for visit in visits})
    for tracker, visits in zip(trackers, all_visits, strict=True):
        samples, code = tracker.samples, tracker.code
        history = History(samples, visits, set(), tracker.senses.facts, scenes)
        fatal, doors = (
            {each.frame // SAMPLE_FRAMES - 1 for each in found}
            for found in ([e for e in history.events if e.kind == "death"], history.doors)
        )
        runs.update(block for blocks in code[1:] for block in blocks)
        stops = [each.response != Response.PLAYER or each.landing for each in samples]
        for at in range(1, len(samples)):
            if any(stops[at : at + _AFTER]):
                at_stops.update(code[at])
        for counter, moments in ((at_deaths, fatal), (at_doors, doors)):
            for at in moments:
                counter.update(set().union(*code[max(at - _BEFORE, 1) : at + _AFTER]))
        deaths, passages = deaths + len(fatal), passages + len(doors)
        # What begins a game or a pause may follow a death, but does not mean one.
        if visits and tracker.is_from_power_on:
            innocent.update(*code[: visits[0].play[0] + 1])
        pauses = (at for at, sample in enumerate(samples) if sample.opened_menu)
        innocent.update(*(code[at] for at in pauses if at not in fatal))
    if passages >= _FEWEST_DOORS:
        innocent.update(
            block for block, count in at_doors.items() if count >= _EVERY_DOOR * passages
        )
    fitting = [
        block
        for block, count in at_deaths.items()
        if count >= max(_LEAST_COVERED * deaths, _FEWEST_DEATHS)
        and runs[block] <= _MOST_HIDDEN * deaths
        and at_stops[block] >= _LEAST_STOPPED * runs[block]
        and block not in innocent
    ]
    # A routine is many blocks that always run together, and a coincidence is few.
    routines: dict[tuple[int, int], list[int]] = {}
    for block in sorted(fitting):
        routines.setdefault((at_deaths[block], runs[block]), []).append(block)

    def merit(blocks: list[int]) -> float:
        sureness = at_deaths[blocks[0]] / deaths * at_stops[blocks[0]] / runs[blocks[0]]
        return math.log(len(blocks)) * sureness**2

    large = (blocks for blocks in routines.values() if len(blocks) >= _FEWEST_BLOCKS)
    best = max(large, key=merit, default=None)
    return best[0] if best else None
