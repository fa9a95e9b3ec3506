"""Shows one continuous good run, on a machine of its own, while the search runs ahead."""

from piglet.agent import Agent
from piglet.gameboy import FRAME_RATE, Crash, Machine
from piglet.pictures.lettering import clock, rounded
from piglet.settings import Settings
from piglet.stream.rewind import Trail
from piglet.stream.route import Route
from piglet.stream.search import Report
from piglet.stream.stage import Stage, Thoughts

_SNAPSHOTS = 300
_FRAMES_A_SNAPSHOT = 60
_REWIND_FRAMES = 45


class Ahead:
    def __init__(self, stage: Stage, machine: Machine, settings: Settings) -> None:
        self.route = Route()
        self.deepest = 0
        self._stage, self._machine = stage, machine
        # The search's own interest is of frames that viewers will see minutes later, if ever.
        self._interest = Agent(settings).interest
        self._interest.rebase(machine)
        self._snapshots: Trail[bytes] = Trail(_SNAPSHOTS)
        self._snapshots.add(0, machine.snapshot())
        self._second_thoughts_until = 0

    def step(self, report: Report) -> None:
        """Shows one frame."""
        route, machine = self.route, self._machine
        route.offer(report.best)
        if (fork := route.due_rewind()) is not None:
            self._go_back(fork)
            self._second_thoughts_until = self._stage.frames + 3 * _REWIND_FRAMES
        buttons = route.next()
        depth = len(route.shown)
        self.deepest = max(self.deepest, depth)
        try:
            machine.tick(buttons, render=True, sound=True)
        except Crash:  # Only past the end of the run, where the search has not been.
            self._stage.show(None, buttons, 0.0, depth, self._thoughts(report))
            self._go_back(depth - 1)
            return
        if depth % _FRAMES_A_SNAPSHOT == 0:
            self._snapshots.add(depth, machine.snapshot())
        self._stage.show(
            machine, buttons, self._interest.score(machine), depth, self._thoughts(report)
        )

    def _go_back(self, depth: int) -> None:
        """To a snapshot a little earlier: nothing is rebuilt, and the effect hides nothing new."""
        self._snapshots.cut(max(depth - _REWIND_FRAMES, 0))
        depth = self._snapshots.depths[-1]
        self._machine.restore(self._snapshots.items[-1])
        self._interest.rebase(self._machine)
        self.route.go_back(depth)
        self._stage.rewind(depth, _REWIND_FRAMES)

    def _thoughts(self, report: Report) -> Thoughts:
        lead, status = self.route.lead, report.status
        totals = {
            "best run": clock(len(report.best) / FRAME_RATE),
            "frames tried": rounded(report.frames),
            "discoveries": rounded(self._stage.discoveries.count),
        }
        if self._stage.frames < self._second_thoughts_until:
            status = status._replace(doing="she found a better way, so back we go")
            return Thoughts(status, totals, report.opinions, "determined")
        if lead < 0:
            status = status._replace(doing="hands off the buttons while she looks for a way on")
            return Thoughts(status, totals, report.opinions, "thinking")
        if report.frames:
            status = status._replace(doing=f"up ahead: {status.doing}")
        return Thoughts(status, totals, report.opinions)
