"""Which bytes of RAM hold the progress of a run that has no ending."""

from itertools import pairwise
from typing import NamedTuple

from piglet.game import studio
from piglet.gameboy import Rom
from piglet.shortening.ledger import History

_MOST_CHANGES = 32  # A byte that changes more often is a timer or a scratch value.
_LARGEST_RISE = 8  # Of a count. A decimal digit's carry looks like a rise of 7.
_FEWEST_RISES = 2  # Of a count.
_FEWEST_TICKS, _TICK_JITTER = 3, 0.1  # A clock changes at gaps that differ by this share at most.


class Gains(NamedTuple):
    sure: dict[int, range]  # The values that will do, by address.
    # A flag may be a key, but most are scratch, so one is given up if it proves hard to set.
    flags: list[int]


def find_gains(histories: dict[int, History], rom: Rom, began: int) -> Gains:
    """GB Studio's variables that were set after play `began`, or else bytes that end highest."""
    changed = {
        address: history
        for address, history in histories.items()
        if history.frames[-1] > began and len(history.frames) <= _MOST_CHANGES
        if not _is_clock(history)
    }
    gains, variables = Gains({}, []), studio.find_variables(rom.data)
    for address, history in changed.items():
        last = history.values[-1]
        if variables:
            if address in variables.script and last != history.value(began):
                if _has_fallen(history, began):  # It may hold a roll of the dice, or a cursor.
                    gains.flags.append(address)
                else:
                    gains.sure[address] = range(last, last + 1)
        elif _ends_highest(history):
            if _is_count(history):
                gains.sure[address] = range(last, 256)
            else:
                gains.flags.append(address)
    return gains


def _has_fallen(history: History, began: int) -> bool:
    steps = zip(history.frames[1:], pairwise(history.values), strict=True)
    return any(frame > began and later < earlier for frame, (earlier, later) in steps)


def _is_count(history: History) -> bool:
    latest = history.values[-_FEWEST_RISES - 1 :]
    rises = [0 < later - earlier <= _LARGEST_RISE for earlier, later in pairwise(latest)]
    return sum(rises) == _FEWEST_RISES


def _ends_highest(history: History) -> bool:
    """Whether it ends higher than it ever was, by counting up or by setting a flag."""
    *earlier, last = history.values
    is_step = last - earlier[-1] <= _LARGEST_RISE or (last ^ earlier[-1]).bit_count() == 1
    return last > max(earlier) and is_step


def _is_clock(history: History) -> bool:
    gaps = [later - earlier for earlier, later in pairwise(history.frames[-_FEWEST_TICKS:])]
    has_ticked = len(history.frames) > _FEWEST_TICKS
    return has_ticked and max(gaps) - min(gaps) <= _TICK_JITTER * max(gaps)
