"""Plays a route on the viewers' own machine, and goes back and forth in it."""

import time

from piglet.gameboy import Crash, Machine
from piglet.stream.ahead.route import Route
from piglet.stream.rewind import Trail

_SNAPSHOTS = 300
_FRAMES_A_SNAPSHOT = 60
_SKIPPING_SECONDS = 0.006  # Of each frame's sixtieth, for playing unseen.
_SKIPPED_AT_ONCE = 12


class Projector:
    def __init__(self, machine: Machine, route: Route) -> None:
        self.machine, self._route = machine, route
        self._snapshots: Trail[bytes] = Trail(_SNAPSHOTS)
        self._snapshots.add(0, machine.snapshot())

    def play(self, buttons: int) -> bool:
        """The route has just taken these buttons. False if they crash the game."""
        try:
            self.machine.tick(buttons, render=True, sound=True)
        except Crash:
            return False
        self._keep_snapshot()
        return True

    def skip(self, target: int) -> None:
        """Gets as near as it can without making the show late."""
        route, until = self._route, time.perf_counter() + _SKIPPING_SECONDS
        while time.perf_counter() < until:
            if not (inputs := route.skip(min(target - len(route.shown), _SKIPPED_AT_ONCE))):
                break
            self.machine.run(inputs)
        self._keep_snapshot()

    def go_back(self, depth: int) -> None:
        """To the last snapshot up to that depth, so that nothing has to be rebuilt."""
        self._snapshots.cut(max(depth, 0))
        self.machine.restore(self._snapshots.items[-1])
        self._route.go_back(self._snapshots.depths[-1])

    def _keep_snapshot(self) -> None:
        if (depth := len(self._route.shown)) - self._snapshots.depths[-1] >= _FRAMES_A_SNAPSHOT:
            self._snapshots.add(depth, self.machine.snapshot())
