"""Finds places where the player is alive and in control, but can neither go on, go back nor die.

The main line shows that the game does go on. Each suspect is a moment of another run, and is tested
by a search of its own.

    A trap is a place: nothing leads from it to any cell of the main line.
    A lost chance is a state: she can walk where the main line goes, but can no longer get to its
    next rooms, though from a little earlier on her own run that is easy.
    She is shut in if she can neither go back nor leave a room that the main line leaves with ease.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from piglet.agent import Play
from piglet.agent.explorer.keys import CELLS, SCENES
from piglet.agent.explorer.search import Search
from piglet.agent.explorer.table import Ints
from piglet.check.detection.faults import DEAD_END, Fault, fault_at
from piglet.check.regression.baseline import OldRun
from piglet.check.search.escapes import Escape, Escaper, cells_among
from piglet.check.search.mainline import MainLine
from piglet.game.control import is_in_control
from piglet.game.senses import Senses
from piglet.gameboy import Crash, Machine, Start
from piglet.shortening import shorten_run

THOROUGH_FRAMES = 30_000

# A search may itself throw away the key, so several short ones tell more than a long one.
_QUICK_FRAMES, _QUICK_TRIES = 4000, 4
_ROOMS_AHEAD = 2  # A key may be lost one room before its door.
_TRAPS_SHARE = 0.5  # Of the frames.
_SETTLING_FRAMES = 48  # For a fall or a fade to end before the picture is taken.


_HAS_CONTROL = f"the player has control, but in {2 * THOROUGH_FRAMES:,} frames of search she"
TRAP = f"{_HAS_CONTROL} found no way on, no way back and no death"
LOST_CHANCE = f"{_HAS_CONTROL} could not get to a room that was easy to reach a little earlier"
SHUT_IN = f"{_HAS_CONTROL} found no way back, nor the way on that another run took with ease"


class DeadEnd(NamedTuple):
    fault: Fault
    inputs: bytes


class DeadEnds:
    """Tests the suspects among the moments of a play whose search is over."""

    @staticmethod
    def can_be_sought(play: Play) -> bool:
        search = play.agent.backtracker
        return (
            isinstance(search, Search)
            and play.machine.fast_path
            and search.feedback.tree.cell.any().item()
        )

    def __init__(self, play: Play, machine: Machine, start: Start) -> None:
        """`machine` must stand at power-on."""
        search = play.agent.backtracker
        assert isinstance(search, Search)
        search.update()
        self._play, self._machine, self._start = play, machine, start
        self._facts = search.lessons.known.facts
        self._escaper = Escaper(machine, search)
        self._archive, self._tree = search.feedback.archive, search.feedback.tree
        self._line = MainLine(search.feedback)
        self._trapped = np.zeros(0, np.int64)  # The cells of the traps that were found.
        self._settled_rooms = set[int]()  # Those that are hard to get to, or were reported.
        # A run that went on from a cell to the main line has shown the way.
        cells = self._tree.cell[: self._tree.count]
        self._on_line = on_line = cells_among(
            self._escaper.features_along(self._run_to(self._line.end))
        )
        led_there = cells[self._tree.lineage(np.isin(cells, on_line).nonzero()[0])]
        self._sound = np.setdiff1d([*on_line, *led_there], 0)

    def find(self, frames: float) -> Iterator[DeadEnd]:
        """No test begins once these frames are spent, but each that has begun is finished."""
        spent = self._escaper.frames
        yield from self._traps(spent + _TRAPS_SHARE * frames)
        yield from self._lost_chances(spent + frames)

    def retest(self, old: OldRun) -> DeadEnd | None:
        """The same dead end, if an earlier check's inputs still lead into it."""
        if not self._survives(old.inputs):
            return None
        passed = self._escaper.features_along(old.inputs)
        if old.says(TRAP):
            return self._prove(old.inputs, self._sound, TRAP)
        ahead = self._line.rooms[~np.isin(self._line.rooms, passed)][:_ROOMS_AHEAD]
        if not len(ahead):
            return None
        if old.says(LOST_CHANCE):
            return self._prove(old.inputs, ahead[-1:], LOST_CHANCE)
        entrance = self._line.entrance(self._line.rooms.tolist().index(ahead[0]))
        return self._prove(old.inputs, np.append(ahead[-1], self._way_back(entrance)), SHUT_IN)

    def _traps(self, frames: float) -> Iterator[DeadEnd]:
        """The cells where she has started most often come first, as she does where she is stuck."""
        tree, line = self._tree, self._line
        nodes = line.places[line.is_behind[line.places]]
        _, starts = tree.place_statistics(nodes)
        settled = np.union1d(self._sound, self._trapped)  # These cells need no test of their own.
        for node in nodes[np.argsort(-starts, kind="stable")].tolist():
            if self._escaper.frames >= frames:
                return
            if tree.cell[node] in settled:
                continue
            escape = self._search(node, self._sound, THOROUGH_FRAMES)
            if escape.got_out:
                self._sound = np.setdiff1d([*self._sound, *escape.cells, tree.cell[node]], 0)
            settled = np.union1d(settled, escape.cells)
            if not (escape.is_closed and self._was_free(node)):
                continue
            if found := self._confirm(node, escape, self._sound, TRAP):
                yield found

    def _was_free(self, node: int) -> bool:
        """Whether a search can follow the main line from where the run to a node leaves it.

        If not, she cannot tell this game's cells again, and no place would have a way out.
        """
        fork = self._line.fork(node)
        behind = self._escaper.features_along(self._run_to(fork))
        ahead = np.setdiff1d(self._on_line, behind)
        return len(ahead) > 0 and self._search(fork, ahead, _QUICK_TRIES * _QUICK_FRAMES).got_out

    def _lost_chances(self, frames: float) -> Iterator[DeadEnd]:
        line, settled = self._line, self._settled_rooms
        for node in self._rare_events():
            if self._escaper.frames >= frames:
                return
            passed = line.rooms_passed.item(node)
            ahead = line.rooms[passed : passed + _ROOMS_AHEAD]
            ahead = ahead[np.cumsum(np.isin(ahead, list(settled))) == 0]
            if not len(ahead) or not len(goal := self._first_missed(node, ahead)):
                continue
            entrance = line.entrance(passed)
            if not self._is_easy(entrance, goal):
                settled.add(goal.item())
                continue
            goals, detail = np.append(goal, self._way_back(entrance)), SHUT_IN
            if any(self._is_easy(before, goal) for before in self._entrances(node)):
                goals, detail = goal, LOST_CHANCE
            escape = self._search(node, goals, THOROUGH_FRAMES)
            if found := self._confirm(node, escape, goals, detail):
                yield found

    def _way_back(self, entrance: int) -> Ints:
        """The cells of the first half of the run to a room. The later ones may lie in that room."""
        run = self._run_to(self._tree.ancestor(entrance, self._tree.depth.item(entrance) // 2))
        return cells_among(self._escaper.features_along(run))

    def _rare_events(self) -> list[int]:
        """The nodes where something first happened and no run then got far, the rarest first."""
        tree, archive, passed = self._tree, self._archive, self._line.rooms_passed
        rooms, keys = len(self._line.rooms), archive.key[: archive.count]
        rarity = ((keys < CELLS) | (keys >= SCENES)) / np.sqrt(1 + archive.visits[: archive.count])
        weights = np.bincount(archive.shortest[: archive.count], rarity, tree.count)
        for count in np.unique(passed):
            is_far_behind = (passed <= count - _ROOMS_AHEAD) | (count == rooms)
            weights[tree.lineage((passed == count).nonzero()[0]) & is_far_behind] = 0
        weights[np.isin(tree.cell[: tree.count], self._trapped)] = 0
        order: list[int] = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist()
        return order

    def _entrances(self, node: int) -> Iterator[int]:
        """Where the run to a node came into its last room of the main line, and the one before."""
        tree, passed = self._tree, self._line.rooms_passed
        for _ in range(_ROOMS_AHEAD):
            while node and passed[tree.parent[node]] == passed[node]:
                node = tree.parent.item(node)
            yield node
            node = tree.parent.item(node)

    def _run_to(self, node: int) -> bytes:
        return self._play.timeline.inputs(self._tree.moment.item(node))

    def _search(self, node: int, goals: Ints, frames: int) -> Escape:
        self._play.history.visit(self._tree.moment.item(node))
        return self._escaper.search(self._play.machine.snapshot(), goals, frames)

    def _first_missed(self, node: int, rooms: Ints) -> Ints:
        """The first of these rooms that no quick search reaches, if there is one."""
        for _ in range(_QUICK_TRIES):
            escape = self._search(node, rooms[-1:], _QUICK_FRAMES)
            if escape.got_out:
                return rooms[:0]
            rooms = rooms[~np.isin(rooms, escape.features)]
        return rooms[:1]

    def _is_easy(self, node: int, goal: Ints) -> bool:
        """Whether two quick searches reach it, before as many have failed as a dead end's must."""
        results: list[bool] = []
        while results.count(True) < 2 and results.count(False) < 2 * _QUICK_TRIES:
            results.append(goal.item() in self._search(node, goal, _QUICK_FRAMES).features)
        return results.count(True) == 2

    def _confirm(self, node: int, escape: Escape, goals: Ints, detail: str) -> DeadEnd | None:
        """If the search from a node found no way out, shortens the way there and proves it anew."""
        is_known = np.isin(escape.cells, self._trapped).any()
        if is_known or not escape.is_closed or escape.into_play is None:
            return None
        run = self._run_to(node) + escape.into_play + bytes(_SETTLING_FRAMES)
        if not self._survives(run):
            return None
        rom, facts = self._machine.rom, self._facts
        short = shorten_run(rom, self._start, facts, run, frames=THOROUGH_FRAMES, is_finished=False)
        tries = (
            self._prove(each, goals, detail, escape)
            for each in dict.fromkeys((short.inputs + bytes(_SETTLING_FRAMES), run))
        )
        return next(filter(None, tries), None)

    def _survives(self, inputs: bytes) -> bool:
        """Leaves the machine at the end of the run. A crash is a finding of another kind."""
        self._machine.restore(self._escaper.power_on)
        try:
            self._machine.run(inputs)
        except Crash:
            return False
        return True

    def _prove(
        self, inputs: bytes, goals: Ints, detail: str, first: Escape | None = None
    ) -> DeadEnd | None:
        """Searches thoroughly from the end of a run. It must come to the place that `first` did."""
        machine, facts = self._machine, self._facts
        if not self._survives(inputs):
            return None
        has_control, there = is_in_control(machine, Senses(facts)), machine.snapshot()
        quick = (self._escaper.search(there, goals, _QUICK_FRAMES) for _ in range(_QUICK_TRIES))
        if any(each.got_out for each in quick) or self._escaper.wanders_out(there, goals):
            return None
        escape = self._escaper.search(there, goals, THOROUGH_FRAMES * (1 if first else 2))
        # Where her position is unknown, a sprite that follows the pad is the only sign.
        has_control |= not facts.positions and len(escape.cells) > 1
        is_same = not first or np.isin(escape.cells, first.cells).sum() > len(escape.cells) / 2
        if not (has_control and is_same and escape.is_closed):
            return None
        if detail == TRAP:
            self._trapped = np.union1d(self._trapped, escape.cells)
        else:
            self._settled_rooms.add(goals.item(0))
        machine.restore(there)
        marks = (escape.cells if detail == TRAP else goals[:1]).tolist()
        counter, _ = machine.pointers()
        fault = fault_at(
            machine, counter, DEAD_END, detail, certain=False, fatal=False, marks=marks
        )
        return DeadEnd(fault, inputs)
