"""All that the explorer is learning about the game, and what that makes of one step."""

import math
from typing import NamedTuple

import numpy as np

from piglet.agent.explorer.agency import Agency
from piglet.agent.explorer.counters import Counters, Tally
from piglet.agent.explorer.eye import ADDRESSES, IS_RAM, SIZE, Eye, Indices, Step
from piglet.agent.explorer.levels import Levels
from piglet.agent.explorer.lives import Lives
from piglet.agent.explorer.omens import Omens
from piglet.agent.explorer.peril import Peril
from piglet.agent.explorer.position import AXES, Position
from piglet.agent.explorer.pulse import Pulse
from piglet.agent.explorer.sights import Seen, Sights
from piglet.gameboy import Machine
from piglet.learner import Learner

SCENE_PATCHES = 10  # Redrawing this many at once is a change of scene; scrolling redraws fewer.
_QUIET_BYTES, _SCENES, _SCROLLING = 0.7, 1, 0.1
_ANIMATED = 0.25  # Cuts on this share of the steps are a moving backdrop.
_OBEDIENT = 0.33  # In mid-air, even a height does not obey.
_LESSON_FRAMES = 1500


class Appraisal(NamedTuple):
    tally: Tally
    feat: float  # Progress that this run had not made.
    fresh: float  # What no try had seen.
    unusual: int
    stage: float
    fresh_patches: int
    sights: list[Indices]
    cut: bool  # The scene changed,
    old_scene: bool  # and to one that this run has seen.
    promoted: bool  # The try has come to a level that has no chapter.


class Senses(Learner):
    learned = (
        *("eye", "agency", "pulse", "counters", "sights", "position", "omens", "peril"),
        *("levels", "lives", "_next_lesson", "_next_position", "_cuts"),
    )

    def __init__(self) -> None:
        self.eye, self.agency, self.pulse = Eye(), Agency(), Pulse()
        self.counters, self.sights, self.position = Counters(), Sights(), Position()
        self.omens, self.peril = Omens(), Peril()
        self.levels, self.lives = Levels(), Lives()
        self._next_lesson, self._next_position = 0, 4000
        self._cuts = 0.0

    def begin_try(self, machine: Machine, moment: int) -> None:
        self.eye.ignore_scratch(machine)
        self.agency.begin_try(moment, self.eye.look(machine).now)
        self.pulse.begin_try()
        self.counters.begin_try()
        self.levels.begin_try()
        self.lives.begin_try()

    def appraise(self, step: Step, running: bool, buttons: int, weight: float) -> Appraisal:
        """Feats are multiplied by `weight`."""
        tally = self.counters.judge(step, running)
        if running:
            self.position.learn(step, buttons)
        seen, unusual = self.sights.in_ram(step, self.agency.share)
        feat, fresh = self.sights.pay(seen, weight * _QUIET_BYTES), 2 * math.log1p(seen.fresh)
        sights, drawn = [seen.sights], Seen()
        # A score earned again after a death is no progress. With no pulse to mark deaths, every
        # fall is charged in full instead.
        points = weight * tally.feat
        if not self.pulse.telling:
            feat += points
        elif points and len(first_time := self.sights.once(tally.feat_id, points)):
            feat += points
            sights.append(first_time)
        cut = len(step.redrawn) >= SCENE_PATCHES
        if len(step.redrawn):
            drawn = self.sights.in_background(step)
            scale = _SCENES if cut else _SCROLLING
            feat += self.sights.pay(drawn, weight * scale)
            fresh += 2 * scale * math.log1p(drawn.fresh)
            sights.append(drawn.sights)
        self._cuts += (cut - self._cuts) * 0.005
        cut &= self._cuts < _ANIMATED
        old = cut and not len(drawn.sights)
        promoted = self.levels.watch(seen.counts, cut, len(drawn.sights))
        return Appraisal(
            tally, feat, fresh, unusual, seen.stage, drawn.firsts, sights, cut, old, promoted
        )

    def relearn(self, frames: int) -> bool:
        """Draws conclusions, if enough was played since the last time."""
        if frames < self._next_lesson:
            return False
        self._next_lesson = frames + _LESSON_FRAMES
        self.counters.relearn(self.agency.share, self.peril.hard_won(), self.pulse.telling)
        may_beat = self.eye.heeded & IS_RAM
        may_beat[self.position.bytes] = False
        self.pulse.relearn(may_beat, self.agency.share)
        if frames > self._next_position:
            self._next_position = frames * 3 // 2
            obedient = self.eye.heeded & (self.agency.share > _OBEDIENT)
            self.position.relearn(self.sights.variety[:SIZE] * obedient)
        return True

    def findings(self) -> list[str]:
        position, lines = self.position, []
        for axis, name in enumerate(AXES):
            if len(found := position.bytes[position.axes == axis]):
                lines.append(f"position {name} seems to be at {_spell(found.tolist())}")
        for digits in self.counters.scores(3):
            lines.append(f"a score or a distance seems to be at {_spell(digits)}")
        if lives := self.lives.likeliest(self.sights.variety[:SIZE]):
            lines.append(f"lives seem to be at {_spell(lives)}")
        if self.pulse.telling:
            strongest = int(np.argmax(self.pulse.weights))
            lines.append(f"the game is running while {_spell([strongest])} keeps changing")
        return lines


def _spell(indices: list[int]) -> str:
    return ", ".join(f"${ADDRESSES[index]:04X}" for index in indices)
