"""Improves a run on one machine, a round at a time."""

from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from piglet.errors import PigletError
from piglet.game import Facts, Reader, Reading, frame_of
from piglet.game.lab import Lab
from piglet.gameboy import Machine
from piglet.milestones.chronicle import CODA_FRAMES
from piglet.shortening.budget import Budget
from piglet.shortening.cost import cost
from piglet.shortening.destination import Destination, ending_frame, newest_scene_frame
from piglet.shortening.draft import Draft
from piglet.shortening.guide import Guide
from piglet.shortening.places import Gauges
from piglet.shortening.route import Route, Run
from piglet.shortening.sweep import Sweep
from piglet.shortening.tidying import tidy

_LINGER_FRAMES = 120  # For which an ending stays on the screen, at least.
_READ_FRAMES = 2000  # Between two looks at the budget.


class Task(NamedTuple):
    """All that a polisher must know besides the run."""

    facts: Facts
    destination: Destination


class Round(NamedTuple):
    task: Task
    run: Run
    effort: float  # The frames of trials for each frame of the new run.
    seed: str


def is_better(inputs: bytes, than: bytes) -> bool:
    return len(inputs) <= len(than) and cost(inputs) < cost(than)


class Polisher:
    """It needs a machine of its own, standing at power-on, which it changes freely."""

    def __init__(self, machine: Machine) -> None:
        self.lab = Lab(machine)
        self._power_on = machine.snapshot()
        self._surveyed: tuple[Run, Route] | None = None

    def study(self, facts: Facts, inputs: bytes, budget: Budget) -> tuple[Task, Run]:
        """Works out how far these inputs get."""
        reading = self._read(facts, inputs, budget)
        if (ending := ending_frame(reading)) is None:
            run = Run(inputs, min(newest_scene_frame(reading), len(inputs)))
        else:  # Points do not matter in a game that is won, and nor does a new game after it.
            facts = replace(facts, score=None)
            again = next((at for at in map(frame_of, reading.play) if at > ending), len(inputs))
            run = Run(inputs[:again].ljust(ending + _LINGER_FRAMES, b"\0"), ending)
        self.lab.machine.restore(self._power_on)
        route = Route(self.lab, Gauges(facts), run, [], budget)
        destination = Destination.of(route, self.lab.machine, reading)
        route.keep(destination.gains)
        if destination.record:
            route.gate = destination.record.frame
        run = run._replace(gate=route.gate)
        self._surveyed = run, route
        return Task(facts, destination), run

    def improve(self, round_: Round, budget: Budget) -> Run:
        """A better run that has been proved by a replay, or else the same one."""
        task, run, effort, seed = round_
        lab, gauges = self.lab, Gauges(task.facts)
        if self._surveyed is None or self._surveyed[0] != run:
            lab.machine.restore(self._power_on)
            self._surveyed = run, Route(lab, gauges, run, list(task.destination.gains), budget)
        route = self._surveyed[1]
        guide = Guide(lab.machine, gauges, route, task.destination)
        sweep = Sweep(lab, Draft(lab, self._power_on), route, guide, budget, Random(seed))
        swept = sweep.run(effort)
        if len(swept.inputs) > len(run.inputs):
            swept = run
        lab.machine.restore(self._power_on)
        tidied = swept._replace(inputs=tidy(lab, swept.inputs, budget))
        for found in tidied, swept:
            if is_better(found.inputs, run.inputs) and self._arrives(task, found):
                return found
        return run

    def _arrives(self, task: Task, run: Run) -> bool:
        lab, gauges, destination = self.lab, Gauges(task.facts), task.destination
        return (
            lab.fork(self._power_on, run.inputs[: run.gate])
            and destination.is_as_far(gauges.place(lab.machine))
            and lab.run(run.inputs[run.gate :])
            and destination.is_reached(lab.machine, gauges)
        )

    def _read(self, facts: Facts, inputs: bytes, budget: Budget) -> Reading:
        lab, whole = self.lab, inputs + bytes(CODA_FRAMES)
        lab.machine.restore(self._power_on)
        reader, before = Reader(lab.machine, facts), lab.frames
        tracker = reader.tracker
        for frames in range(_READ_FRAMES, len(whole) + _READ_FRAMES, _READ_FRAMES):
            budget.check()
            tracker.follow(whole[:frames])
            lab.frames = before + tracker.frames + tracker.lab.frames
        if tracker.crash and len(tracker.inputs) < len(inputs):
            raise PigletError(
                f"the game crashes in frame {len(tracker.inputs) + 1}: {tracker.crash}"
            )
        reading = reader.reading()
        lab.frames = before + tracker.frames + tracker.lab.frames
        return reading
