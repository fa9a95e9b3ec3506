"""Searches afresh from one moment of a game, to see what can still be reached from there."""

from random import Random
from typing import NamedTuple

import numpy as np

from piglet.agent import Agent, Play
from piglet.agent.explorer.feedback import Feedback
from piglet.agent.explorer.keys import CELLS, REGIONS
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.step import STEP
from piglet.agent.explorer.table import Ints
from piglet.agent.explorer.tree import Tree
from piglet.brains.mashing import random_buttons
from piglet.errors import PigletError
from piglet.gameboy import Machine
from piglet.settings import Settings

_FIRST_STRETCH, _LONGEST_STRETCH = 64, 1024  # Frames between two looks at the archive.
_WANDERING_FRAMES = 20_000
_MEGABYTES = 64
_LATE_SHARE = (
    0.1  # Of its cells. A search that finds more in its second half has not seen them all.
)


class Escape(NamedTuple):
    """What one search came to. Features go by their keys."""

    got_out: bool  # It reached one of its goals, or the player died.
    features: Ints  # All that it reached.
    cells: Ints  # Those on the way to the goal if it reached one, or else all that it reached.
    late_cells: int  # How many of them it found in the second half of its frames.
    into_play: bytes | None  # The inputs to the first moment with the player in sight.

    @property
    def is_closed(self) -> bool:
        """Whether it seems to have seen all that can be reached, and no way out."""
        return not self.got_out and self.late_cells <= _LATE_SHARE * len(self.cells)


def cells_among(keys: Ints) -> Ints:
    return keys[(keys >= CELLS) & (keys < REGIONS)]


def _has_died(tree: Tree) -> bool:
    return bool((tree.basis != tree.parent)[: tree.count].any())


class Escaper:
    """Runs the searches on one machine, and counts their frames."""

    def __init__(self, machine: Machine, original: Search) -> None:
        """The machine must stand at power-on. Each search sees the game as the original does."""
        self.frames = 0
        self.power_on = machine.snapshot()
        self._machine, self._original, self._seed = machine, original, original.settings.seed

    def _begin(self, snapshot: bytes) -> tuple[Play, Search]:
        self._machine.restore(snapshot)
        # Each has a seed of its own, so that a second try from one moment is a new try.
        seed = (self._seed + self.frames) % (1 << 63)
        settings = Settings(seed=seed, lessons=False, climbing=False, memory=_MEGABYTES)
        play = Play(self._machine, Agent(settings))
        search = play.agent.backtracker
        assert isinstance(search, Search)
        search.see_as(self._original)
        return play, search

    def features_along(self, run: bytes) -> Ints:
        """Those of an older search will not do, since its lessons change what a cell is."""
        archive = self._watch(self.power_on, run).archive
        return archive.key[: archive.count]

    def wanders_out(self, snapshot: bytes, goals: Ints) -> bool:
        """Whether one long run of random buttons gets out, as it does where a clock runs down."""
        rng = Random(self._seed + self.frames)
        run = b"".join(
            bytes([random_buttons(rng)]) * STEP for _ in range(_WANDERING_FRAMES // STEP)
        )
        self.frames += len(run)
        try:
            feedback = self._watch(snapshot, run)
        except PigletError:  # The game crashed, which is a finding of another kind.
            return True
        archive, tree = feedback.archive, feedback.tree
        return bool(_has_died(tree) or np.isin(archive.key[: archive.count], goals).any())

    def _watch(self, snapshot: bytes, run: bytes) -> Feedback:
        play, search = self._begin(snapshot)
        play.lead_in(run)
        play.run(0)
        return search.feedback

    def search(self, snapshot: bytes, goals: Ints, frames: int) -> Escape:
        (play, search), stretch = self._begin(snapshot), _FIRST_STRETCH
        archive, tree, got_out = search.feedback.archive, search.feedback.tree, False
        cells, early_cells = np.zeros(0, np.int64), 0
        while play.frames < frames and not got_out:
            play.run(stretch)
            stretch, keys = min(2 * stretch, _LONGEST_STRETCH), archive.key[: archive.count]
            cells = cells_among(keys)
            early_cells = len(cells) if 2 * play.frames <= frames else early_cells
            if len(ends := archive.shortest[: archive.count][np.isin(keys, goals)]):
                cells = tree.cell[: tree.count][tree.lineage(ends[:1])]
            got_out = bool(len(ends) or _has_died(tree))
        self.frames += play.frames
        (in_sight,) = tree.has_player[: tree.count].nonzero()
        first = in_sight[tree.depth[in_sight].argmin()] if len(in_sight) else None
        into_play = None if first is None else play.timeline.inputs(tree.moment.item(first))
        return Escape(
            got_out, archive.key[: archive.count], cells, len(cells) - early_cells, into_play
        )
