"""Improves a run on one machine, a round at a time."""

from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from piglet.errors import PigletError
from piglet.game import Fact, Facts, Reader, Reading, frame_of
from piglet.game.lab import Lab
from piglet.gameboy import Machine
from piglet.goals import parse
from piglet.milestones.chronicle import CODA_FRAMES
from piglet.shortening.budget import Budget
from piglet.shortening.cost import cost
from piglet.shortening.destination import Destination, ending_frame, newest_scene_frame
from piglet.shortening.draft import Draft
from piglet.shortening.gains import find_gains
from piglet.shortening.guide import Guide
from piglet.shortening.places import Gauges
from piglet.shortening.route import Need, Route, Run
from piglet.shortening.sweep import Sweep
from piglet.shortening.tidying import tidy
from piglet.verdicts.judging import LINGER_FRAMES

_READ_FRAMES = 2000  # Between two looks at the budget.


class Aim(NamedTuple):
    """What the caller knows of a run's purpose."""

    goal: str | None  # It must end no lower than it did, in place of the score.
    is_finished: bool | None  # Whether the run ends on the ending's screen, if that is known.
    avoid: str | None = None  # Once it has been false, it must stay so.

    def in_facts(self, facts: Facts) -> Facts:
        return replace(facts, score=Fact(self.goal)) if self.goal else facts


class Task(NamedTuple):
    """All that a polisher must know besides the run."""

    facts: Facts
    destination: Destination
    longest: int  # No run may have more frames, however few its changes of button.
    avoid: str | None


class Round(NamedTuple):
    task: Task
    run: Run
    effort: float  # The frames of trials for each frame of the new run.
    seed: str


class Polisher:
    """It needs a machine of its own, standing at power-on, which it changes freely."""

    def __init__(self, machine: Machine) -> None:
        self.lab = Lab(machine)
        self._power_on = machine.snapshot()
        self._surveyed: tuple[Run, Route] | None = None

    def study(self, facts: Facts, aim: Aim, inputs: bytes, budget: Budget) -> tuple[Task, Run]:
        """Works out how far these inputs get."""
        if aim.is_finished:
            return self._study_ending(facts, aim, Run(inputs, len(inputs)), budget)
        reading = self._read(facts, inputs, budget)
        if aim.is_finished is None and (ending := ending_frame(reading)) is not None:
            # A new game after the ending is left out.
            again = next((at for at in map(frame_of, reading.play) if at > ending), len(inputs))
            run = Run(inputs[:again].ljust(ending + LINGER_FRAMES, b"\0"), ending)
            return self._study_ending(facts, aim, run, budget)
        facts, machine = aim.in_facts(facts), self.lab.machine
        gate = min(newest_scene_frame(reading), len(inputs))
        route = self._survey(facts, Run(inputs, gate), {}, budget)
        began = frame_of(reading.play[0]) if reading.visits else 0
        gains = find_gains(route.histories, machine.rom, began)
        destination = Destination.of(route, machine, reading, gains.sure)
        route.keep(gains.sure)
        for address in gains.flags:
            route.learn(Need(address, route.end))
        if destination.record:
            route.gate = destination.record.frame
        run = Run(inputs, route.gate, tuple(route.learned))
        self._surveyed = run, route
        return Task(facts, destination, route.end, aim.avoid), run

    def _study_ending(self, facts: Facts, aim: Aim, run: Run, budget: Budget) -> tuple[Task, Run]:
        facts = aim.in_facts(replace(facts, score=None))  # Points do not matter once it is won.
        route = self._survey(facts, run, {}, budget)
        destination = Destination.of_ending(route, self.lab.machine)
        return Task(facts, destination, route.end, aim.avoid), run

    def _survey(self, facts: Facts, run: Run, gains: dict[int, range], budget: Budget) -> Route:
        if self._surveyed is None or self._surveyed[0] != run:
            self.lab.machine.restore(self._power_on)
            self._surveyed = run, Route(self.lab, Gauges(facts), run, gains, budget)
        return self._surveyed[1]

    def improve(self, round_: Round, budget: Budget) -> Run:
        """A better run that has been proved by a replay, or else the same one."""
        task, run, effort, seed = round_
        lab, gauges = self.lab, Gauges(task.facts)
        route = self._survey(task.facts, run, task.destination.gains, budget)
        guide = Guide(lab.machine, gauges, route, task.destination)
        sweep = Sweep(lab, Draft(lab, self._power_on), route, guide, budget, Random(seed))
        swept = sweep.run(effort)
        if len(swept.inputs) > task.longest:
            swept = run
        lab.machine.restore(self._power_on)
        tidied = swept._replace(inputs=tidy(lab, swept.inputs, budget))
        for found in tidied, swept:
            if cost(found.inputs) < cost(run.inputs) and self._arrives(task, found):
                return found
        return run

    def _arrives(self, task: Task, run: Run) -> bool:
        lab, gauges, destination = self.lab, Gauges(task.facts), task.destination
        return (
            lab.fork(self._power_on, run.inputs[: run.gate])
            and destination.is_as_far(gauges.place(lab.machine))
            and lab.run(run.inputs[run.gate :])
            and destination.is_reached(lab.machine, gauges)
            and not (task.avoid and self._meets(task.avoid, run.inputs))
        )

    def _meets(self, avoid: str, inputs: bytes) -> bool:
        machine, holds, counts = self.lab.machine, parse(avoid), False
        machine.restore(self._power_on)
        for frame in range(len(inputs)):
            counts = counts or not holds(machine)
            if not self.lab.run(inputs[frame : frame + 1]) or (counts and holds(machine)):
                return True
        return False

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
