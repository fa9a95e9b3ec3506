"""Finds code that runs when the player dies, and at no other time.

A game with no count of lives shows some deaths plainly, as when the player is put back at the
start, and hides others, as when she dies beside it. The plain ones all run the same code, and that
code then gives the hidden ones away.
"""

from collections import Counter
from collections.abc import Sequence

from piglet.game.events import History, breaks
from piglet.game.scenery import Atlas
from piglet.game.tracker import SAMPLE_FRAMES, Tracker
from piglet.game.visits import find_visits

_FEWEST_DEATHS = 4
_BEFORE, _AFTER = 2, 4  # Samples around the loss of control, within which the code must begin.
_LEAST_COVERED = 0.8  # The share of the plain deaths. A few of them may be mistakes.
_MOST_HIDDEN = 12  # Times as many as the plain deaths.
_FEWEST_BLOCKS = 3


def find_death_code(trackers: Sequence[Tracker]) -> int | None:
    """The offset in ROM of one block of that code, as the trace numbers it."""
    runs: Counter[int] = Counter()  # For each block, the times that it began to run.
    at_deaths: Counter[int] = Counter()
    innocent: set[int] = set()
    deaths = 0
    for tracker in trackers:
        samples, code = tracker.samples, tracker.code
        visits = find_visits(samples, Atlas())
        history = History(samples, visits, set(), tracker.senses.facts)
        fatal = {e.frame // SAMPLE_FRAMES - 1 for e in history.events if e.kind == "death"}
        doors = {door.frame // SAMPLE_FRAMES - 1 for door in history.doors}
        runs.update(block for blocks in code[1:] for block in blocks)
        for at in fatal:
            at_deaths.update({b for each in code[max(at - _BEFORE, 1) : at + _AFTER] for b in each})
        deaths += len(fatal)
        # What begins a game, a pause or a new scene may follow a death, but does not mean one.
        if visits and tracker.is_from_power_on:
            innocent.update(*code[: visits[0].play[0] + 1])
        for gap in breaks(visits, len(samples)):
            is_pause = bool(gap.between) and samples[gap.between[0]].opened_menu
            if gap.between.start not in fatal and (is_pause or gap.between.start in doors):
                innocent.update(*code[gap.between.start : gap.between.start + 1])
    fitting = [
        block
        for block, count in at_deaths.items()
        if count >= max(_LEAST_COVERED * deaths, _FEWEST_DEATHS)
        and runs[block] <= _MOST_HIDDEN * deaths
        and block not in innocent
    ]
    # A routine is many blocks that always run together, and a coincidence is few.
    routines = Counter((at_deaths[block], runs[block]) for block in fitting)
    for counts, blocks in routines.most_common(1):
        if blocks >= _FEWEST_BLOCKS:
            return min(block for block in fitting if (at_deaths[block], runs[block]) == counts)
    return None
