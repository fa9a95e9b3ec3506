"""Tests the scenes of a GB Studio game that play has not reached, by entering them directly.

The machine is changed so that it runs the bytecode of one of a scene's own doors. No buttons lead
to such a machine, and its variables may be ones that the scene never meets, so nothing that is
found on it is certain.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from piglet.agent import Pilot, Play
from piglet.agent.explorer.search import Search
from piglet.agent.listener import StepListener
from piglet.check.detection.driver import Driver
from piglet.check.detection.faults import Fault
from piglet.check.search.findings import Findings
from piglet.check.search.hunt import Hunt
from piglet.check.search.monitor import Monitor
from piglet.check.search.outcomes import Entry, Visits
from piglet.check.studio import Studio
from piglet.check.target import Target
from piglet.game.lab import Lab
from piglet.game.studio_scripts import run_script
from piglet.gameboy import Machine

_MOMENTS, _DOORS = 6, 2  # That are tried for one scene.
_ARRIVAL_FRAMES = 30
_SLICE_FRAMES = 400  # A visit lasts for at least one slice, and ends after some with nothing new.
_DULL_SLICES = 4
_LONGEST_VISIT = 20_000  # Frames.


class _Fence(Pilot, StepListener):
    """Keeps a visit out of the scenes that play has tested already."""

    def __init__(self, studio: Studio, reached: set[int]) -> None:
        self._studio, self._reached = studio, reached

    def rejects(self, play: Play) -> bool:
        scene = self._studio.scene_at(play.machine)
        return scene is None or scene in self._reached


class Visitor:
    def __init__(
        self, target: Target, studio: Studio, play: Play, machine: Machine, spare: Driver
    ) -> None:
        """The play is only read. `machine` is the one to change, and must stand at power-on."""
        self.frames = 0
        self._studio, self._play, self._machine, self._spare = studio, play, machine, spare
        settings = replace(target.plan.settings, lessons=False, goal=None)
        # The user's rules are about real play. Probes would take every ending for a soft lock.
        self._plan = replace(target.plan, settings=settings, reach=(), tap_share=0, probe_share=0)
        self._hides = target.hides
        self._findings = Findings({}, {}, self._is_ignored)
        self._monitor = Monitor(machine, self._findings, studio=studio)
        self._entries: list[Entry] = []
        self._moments = self._moments_of_play()

    def visit_all(
        self,
        reached: set[int],
        is_ours: Callable[[int], bool],
        frames: float,
        seconds: float,
    ) -> Visits:
        """Shares the frames among the other scenes. `is_ours` is asked of each one's number."""
        deadline = time.perf_counter() + seconds
        waiting = [scene for n, scene in enumerate(self._studio.doors) if is_ours(n)]
        tested = set(reached)
        while waiting := [scene for scene in waiting if scene not in tested]:
            left, time_left = frames - self.frames, deadline - time.perf_counter()
            if left < _SLICE_FRAMES or time_left <= 0:
                break
            share = min(left / len(waiting), _LONGEST_VISIT)
            self._visit(waiting[0], _Fence(self._studio, reached), share, time_left / len(waiting))
            tested |= {waiting[0], *self._monitor.scenes}
        return Visits(self._monitor.coverage(), self._monitor.scenes, self._entries)

    def _is_ignored(self, fault: Fault) -> bool:
        """A menu goes back to the scene that was stored on the way in, and a visit stores none.

        The engine then loads what is no scene at all, and that crash is of our own making.
        """
        is_lost = self._studio.scene_at(self._machine) is None
        return is_lost or not fault.fatal or self._hides(fault)

    def _moments_of_play(self) -> list[bytes]:
        """Snapshots along the best run. The latest in which the player has control come first."""
        play, search = self._play, self._play.agent.backtracker
        assert isinstance(search, Search)
        tree, node, nodes = search.feedback.tree, search.best_node(), []
        while node:
            nodes.append(node)
            node = tree.parent.item(node)
        nodes = [node for node in nodes if tree.has_player[node]] or nodes
        present, snapshots = play.machine.snapshot(), []
        for node in nodes[:: max(math.ceil(len(nodes) / _MOMENTS), 1)]:
            play.history.visit(tree.moment.item(node))
            snapshots.append(play.machine.snapshot())
        play.machine.restore(present)
        return snapshots

    def _visit(self, scene: int, fence: _Fence, frames: float, seconds: float) -> None:
        if (way_in := next(self._ways_in(scene), None)) is None:
            return
        changed, wait = way_in
        machine, findings, monitor = self._machine, self._findings, self._monitor
        machine.restore(changed)
        hunt = Hunt(machine, self._spare, self._plan, findings, monitor, bytes(wait), glances=False)
        hunt.search_as(self._play)
        hunt.play.listeners.append(fence)
        known, dull, deadline = len(findings.sightings), 0, time.perf_counter() + seconds
        while dull < _DULL_SLICES:
            marks = monitor.marks
            hunt.run(hunt.frames + _SLICE_FRAMES, math.inf, lambda share: None)
            dull = 0 if monitor.marks > marks else dull + 1
            if hunt.frames + _SLICE_FRAMES > frames or time.perf_counter() >= deadline:
                break
        self.frames += hunt.frames
        if sightings := findings.sightings[known:]:
            machine.restore(changed)
            state, name = machine.state_file(), self._studio.scenes[scene]
            self._entries += [Entry(name, state, seen) for seen in sightings]

    def _ways_in(self, scene: int) -> Iterator[tuple[bytes, int]]:
        """Each changed machine that comes to the scene, with the frames before the one that does.

        A frame may end in the midst of another script's instruction, which then undoes the change.
        """
        machine, studio = self._machine, self._studio
        for door in studio.doors[scene][:_DOORS]:
            for moment in self._moments:
                machine.restore(moment)
                run_script(machine, studio.engine, door)
                changed = machine.snapshot()
                if (wait := self._arrival(scene)) is not None:
                    yield changed, wait

    def _arrival(self, scene: int) -> int | None:
        lab = Lab(self._machine)
        for wait in range(_ARRIVAL_FRAMES):
            survives = lab.run(bytes(1))
            if self._studio.scene_at(self._machine) == scene:
                return wait
            if not survives:
                break
        return None
