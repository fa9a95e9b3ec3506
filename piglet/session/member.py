"""One worker of a team. Each has the whole search, and reports what its own rounds add to it."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from piglet.agent import Agent, Play
from piglet.agent.explorer import sharing
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.table import Ints
from piglet.errors import PigletError
from piglet.gameboy.snapshots import Parcel
from piglet.replay.spans import Spans

_OFFSET_BITS = 40
_SNAPSHOT_STEPS = 4  # One snapshot in so many travels. The rest take a few frames to rebuild.


def search_of(agent: Agent) -> Search:
    if not isinstance(agent.backtracker, Search):
        raise PigletError(
            "--workers needs the explorer, as --cluster does: her search can be shared"
        )
    return agent.backtracker


class Numbering:
    """Names moments by their round and their place in it.

    Rounds reach each worker in another order, so their own numbers for a moment differ.
    """

    def __init__(self) -> None:
        self._rounds, self._starts = [0], [0]  # Round 0 is all that came before the team.
        self._start_of = {0: 0}

    def add(self, number: int, start: int) -> None:
        self._rounds.append(number)
        self._starts.append(start)
        self._start_of[number] = start

    def forget_dropped(self, kept: Spans) -> None:
        """Lets go of the rounds that went with dead ends, or a night's would fill the memory."""
        places = [kept.place(start) for start in self._starts]
        rounds = [at for at in range(1, len(places) - 1) if places[at + 1] > places[at]]
        self._rounds = [self._rounds[at] for at in (0, *rounds, -1)]
        self._starts = [self._starts[at] for at in (0, *rounds, -1)]
        self._start_of = dict(zip(self._rounds, self._starts, strict=True))

    def names(self, moments: list[int]) -> list[int]:
        rounds, starts = self._rounds, self._starts
        places = [bisect_left(starts, moment, 1) - 1 for moment in moments]
        return [
            rounds[at] << _OFFSET_BITS | moment - starts[at]
            for moment, at in zip(moments, places, strict=True)
        ]

    def moments(self, names: list[int]) -> list[int]:
        start_of, mask = self._start_of, (1 << _OFFSET_BITS) - 1
        return [start_of[name >> _OFFSET_BITS] + (name & mask) for name in names]


class Report(NamedTuple):
    """A round, for the other workers. Its moments go by their names."""

    number: int
    buttons: bytes
    jumps: list[int]  # The frames of the round before each. The first says where it began.
    targets: list[int]
    changes: sharing.Changes
    snapshots: list[int]
    parcel: Parcel


class Member:
    """Plays rounds, and takes in those of the others. Between rounds no rollout is under way."""

    def __init__(self, play: Play, numbering: Numbering) -> None:
        self.play, self.numbering, self.search = play, numbering, search_of(play.agent)
        self.search.prunes_itself = False
        self._paid = self.search.end_rollout(play.history)

    def limit_memory(self, megabytes: int) -> None:
        """To less than its settings allow."""
        self.play.limit_memory(megabytes)
        self.search.feedback.limit(megabytes)
        self.search.prune(self.play.history, self.search.wanted())  # Before anyone copies it.

    def play_round(self, number: int, frames: int, deadline: float = math.inf) -> Report:
        play, timeline, names = self.play, self.play.timeline, self.numbering.names
        first, dropped = len(timeline), timeline.dropped
        self.numbering.add(number, first)
        baseline = sharing.Baseline(self.search)
        self._begin_rollout()
        # Where it stood before is a dead end, which the others may have dropped.
        earlier_jumps, began_at = timeline.jump_count, timeline.now
        play.advance(frames, deadline)
        if timeline.dropped > dropped:
            self.numbering.forget_dropped(timeline.spans)
        self._paid = self.search.end_rollout(play.history)
        jumps = [(first, began_at), *timeline.jumps(earlier_jumps)]
        tree = self.search.feedback.tree
        nodes = np.arange(baseline.nodes, tree.count)
        spaced = tree.moment[nodes[tree.depth[nodes] % _SNAPSHOT_STEPS == 0]]
        snapshots, parcel = play.history.pack(spaced.tolist())
        return Report(
            number,
            bytes(timeline.buttons[first:]),
            [after - first for after, _ in jumps],
            names([target for _, target in jumps]),
            baseline.changes(names),
            names(snapshots),
            parcel,
        )

    def take_in(self, report: Report) -> None:
        """Adds another's round to the timeline and the search. The machine stays where it is."""
        timeline, moments = self.play.timeline, self.numbering.moments
        first, now = len(timeline), timeline.now
        self.numbering.add(report.number, first)
        afters = [first + after for after in report.jumps]
        timeline.extend(report.buttons, zip(afters, moments(report.targets), strict=True))
        timeline.jump(now)
        sharing.merge(self.search, report.changes, moments)
        self.play.history.unpack(moments(report.snapshots), report.parcel)

    def wanted(self) -> list[int]:
        """Names the nodes that its later rounds may need, besides those that it has yet to see."""
        return self.numbering.names(self.search.feedback.tree.moment[self.search.wanted()].tolist())

    def keep_only(self, names: list[int], first_new: int) -> list[int]:
        """Prunes all but these nodes, its own, and those from `first_new` on. Names the lost."""
        new = np.arange(first_new, self.search.feedback.tree.count)
        return self.numbering.names(self._prune(np.append(self._nodes(names), new)))

    def drop(self, names: list[int]) -> None:
        """Prunes what the first worker has."""
        self._prune(np.delete(np.arange(self.search.feedback.tree.count), self._nodes(names)))

    def leave(self) -> None:
        """Lets the play go on alone."""
        self.search.prunes_itself = True
        self._begin_rollout()

    def _begin_rollout(self) -> None:
        self.play.interrupt(self.search.begin_rollout(self.play.history, self._paid))

    def _nodes(self, names: list[int]) -> Ints:
        node_at, moments = self.search.feedback.tree.node_at, self.numbering.moments(names)
        return np.array([node_at[moment] for moment in moments if moment in node_at], np.int64)

    def _prune(self, kept: Ints) -> list[int]:
        return self.search.prune(self.play.history, np.append(kept, self.search.wanted()))
