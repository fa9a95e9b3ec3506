"""Decides what a stop was, from what followed it."""

from enum import Enum, auto
from random import Random

from piglet.agent.explorer.attempt import Attempt
from piglet.learner import Learner

_FRESH, _FRESH_PATCHES, _STAGE = 3, 16, 0.4  # The least evidence of each kind that counts.
_SURE_STAGE = 0.55
_TOLL, LEVEL_FEATS, _MOST_FOR_A_SCENE = 3, 8, 3
LEVEL_NEEDS = 25
_NEAR_THE_END, _WELL_ON = 0.7, 0.4  # Shares of the most feats that a run earned in the level.
_FORFEIT = 0.6  # Of a chapter's feats, when its counters are wiped.
_LEAST_FORFEIT = 0.25  # Of all feats, since a game over may undo earlier levels too.
_DESPERATE_TRIES = 300


class Break(Enum):
    DEATH = auto()  # Nothing new followed.
    PASSAGE = auto()  # A door, say, to where this chapter has not been.
    DETOUR = auto()  # Something new followed, and nothing was lost.
    SETBACK = auto()  # Something new followed, as after a first game over, but at a loss.
    NEW_LEVEL = auto()


class Breaks(Learner):
    learned = ("_fresh_in_play", "_patches_in_play", "_fresh_in_stops")

    def __init__(self) -> None:
        # Some games show something new at every step, so the bars rise with what is usual.
        self._fresh_in_play = self._patches_in_play = self._fresh_in_stops = 0.0

    def watch_play(self, attempt: Attempt) -> None:
        self._fresh_in_play += (attempt.fresh_now - self._fresh_in_play) * 0.002
        self._patches_in_play += (attempt.patches_now - self._patches_in_play) * 0.002

    def judge(
        self,
        attempt: Attempt,
        pulse_tells: bool,
        known_cell: bool,
        gained: float,
        most_gained: float,
        stall: int,
        rng: Random,
    ) -> Break:
        """`gained` is the run's feats in this level, and `stall` the tries since any news."""
        waited, playing = attempt.since_alive, attempt.revived > 0 or not pulse_tells
        bar = _FRESH + 2 * self._fresh_in_stops + 2 * waited * self._fresh_in_play
        bar /= min(1 + stall / 200, 2)
        self._fresh_in_stops += (min(attempt.fresh, bar) - self._fresh_in_stops) * 0.1
        fresh = attempt.fresh >= bar
        numbered = attempt.stage > _STAGE and (attempt.new_scene or attempt.harmed)
        redrawn = attempt.fresh_patches >= _FRESH_PATCHES + 4 * waited * self._patches_in_play
        redrawn &= pulse_tells
        # The first game overs and menus are new too, but they can be reached from anywhere.
        share = _WELL_ON if (redrawn and numbered) or attempt.promoted else _NEAR_THE_END
        earned = gained >= max(LEVEL_NEEDS, share * most_gained)
        if attempt.promoted:
            return Break.NEW_LEVEL if playing and earned else Break.DETOUR
        # From 0 to 1 may be any flag, such as that of a game over.
        sure = attempt.stage > _SURE_STAGE or attempt.fresh_patches >= _FRESH_PATCHES
        if playing and earned and attempt.new_scene and (redrawn or (fresh and numbered and sure)):
            return Break.NEW_LEVEL
        if fresh or numbered or (stall > _DESPERATE_TRIES and rng.random() < 0.01):
            return Break.SETBACK if attempt.harmed and not numbered else Break.DETOUR
        return Break.PASSAGE if playing and not (attempt.harmed or known_cell) else Break.DEATH


def feats_after(kind: Break, before: float, now: float, base: float, leader: float) -> float:
    """`base` and `leader` are the feats at the start of the level, and the chapter's most."""
    if kind is Break.NEW_LEVEL:
        return max(before, leader) + LEVEL_FEATS
    if kind is Break.SETBACK:
        return before - max(_FORFEIT * (before - base), _LEAST_FORFEIT * before, 0)
    if kind is Break.DETOUR:
        return before + min(max(now - before, 0), _MOST_FOR_A_SCENE)
    return min(now, before + 1) - _TOLL
