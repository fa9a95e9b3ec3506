"""Shows one continuous good run, on a machine of its own, while the search runs ahead."""

import time

from piglet.agent import Agent
from piglet.gameboy import FRAME_RATE, Crash, Machine
from piglet.pictures.lettering import clock
from piglet.settings import Settings
from piglet.stream.narrator import Narrator
from piglet.stream.records import RecordBook
from piglet.stream.rewind import Trail
from piglet.stream.route import Route
from piglet.stream.scene import Mood
from piglet.stream.search import Report
from piglet.stream.stage import Stage, Thoughts

_SNAPSHOTS = 300
_FRAMES_A_SNAPSHOT = 60
_REWIND_FRAMES = 45
_SKIPPING_SECONDS = 0.006  # Of each frame's sixtieth, for playing unseen.
_SKIPPED_AT_ONCE = 12


class Ahead:
    def __init__(
        self,
        stage: Stage,
        machine: Machine,
        settings: Settings,
        records: RecordBook,
        next_game: str = "",
    ) -> None:
        self.route = Route()
        self._narrator = Narrator(stage, self.route, records, next_game)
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
        narrator = self._narrator
        narrator.hear(report.best, report.told, report.recap)
        if (fork := route.due_rewind()) is not None:
            depth = len(route.shown)
            self._go_back(fork)
            narrator.hear(report.best, report.told, report.recap)
            narrator.rewound(depth)
            self._second_thoughts_until = self._stage.frames + 3 * _REWIND_FRAMES
        elif not self._stage.rewinding:
            self._skip(narrator.skip_to())
        if narrator.recapping:
            self._stage.announce("The story so far", 0, 1)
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
        narrator.announce()

    def _skip(self, target: int) -> None:
        """Gets as near as it can without making the show late."""
        route, until = self.route, time.perf_counter() + _SKIPPING_SECONDS
        if target <= len(route.shown):
            return
        while time.perf_counter() < until:
            if not (inputs := route.skip(min(target - len(route.shown), _SKIPPED_AT_ONCE))):
                break
            self._machine.run(inputs)
        if len(route.shown) - self._snapshots.depths[-1] >= _FRAMES_A_SNAPSHOT:
            self._snapshots.add(len(route.shown), self._machine.snapshot())
        self._interest.rebase(self._machine)
        self._stage.skip()

    def _go_back(self, depth: int) -> None:
        """To a snapshot a little earlier: nothing is rebuilt, and the effect hides nothing new."""
        self._snapshots.cut(max(depth - _REWIND_FRAMES, 0))
        depth = self._snapshots.depths[-1]
        self._machine.restore(self._snapshots.items[-1])
        self._interest.rebase(self._machine)
        self.route.go_back(depth)
        self._stage.rewind(depth, _REWIND_FRAMES)

    def _thoughts(self, report: Report) -> Thoughts:
        doing = f"searching ahead: {report.status.doing}"
        mood: Mood | None = None
        if self._narrator.recapping:
            doing = "this is how she got here, in her earlier turns"
        elif self._stage.frames < self._second_thoughts_until:
            doing, mood = "she found a better way, so back we go", "determined"
        elif self.route.lead < 0:
            doing, mood = "hands off the buttons while she looks for a way on", "thinking"
        elif not report.frames:
            doing = report.status.doing
        totals = {
            "her best run": clock(len(report.best) / FRAME_RATE),
            "practice": clock(report.frames / FRAME_RATE),
        }
        status = report.status._replace(doing=doing)
        return Thoughts(status, totals, report.opinions, mood, self._narrator.board)
