"""Works out a game's facts by experiment, a lesson at a time."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from piglet.game import studio, studio_early
from piglet.game.control import Response
from piglet.game.counters import find_counters
from piglet.game.death_code import find_death_code
from piglet.game.excursions import play_at_random
from piglet.game.facts import MOST_OTHER_POSITIONS, Fact, Facts, Position
from piglet.game.lab import Lab, hold
from piglet.game.pad import CONFIRM, wander
from piglet.game.position import find_position
from piglet.game.scene_variable import find_scene_variable
from piglet.game.score import find_score
from piglet.game.senses import Senses
from piglet.game.tracker import SAMPLE_FRAMES, Tracker, frame_of
from piglet.game.trials import TRIAL_FRAMES, Trial, try_buttons
from piglet.gameboy import Crash, Machine, Rom, has_fast_path
from piglet.gameboy.buttons import LEFT, RIGHT, UP
from piglet.gameboy.machine import BOOT_FRAMES, Bytes

_MOST_MOMENTS, _MOST_TRIALS = 120, 48
_SURVEY_FRAMES, _MOST_SURVEY_ROWS = 8, 3000
_OPENING_ROUNDS, _OPENING_WALK, _OPENING_COST = 12, 200, 8000  # The last two are in frames.
_EXCURSION_FRAMES = 1800
_MOST_SAMPLES_KEPT = 8000  # Each has a copy of the RAM.
# Shares of what is left of a lesson, for each part of it in turn.
_TRIALS_SHARE, _RUN_SHARE, _EXCURSIONS_SHARE, _SCORE_SHARE = 0.4, 0.3, 0.6, 0.5
_MOST_SCORE_FRAMES = 8000, 25_000  # On the run alone, and then on the excursions too.
_LONGEST_LESSON = 150_000  # Frames. More would find little, and would fill memory with samples.
_LONGEST_RUN = 216_000  # Frames: a game-hour.
_DETOURS = b"", hold(LEFT, 40), b"", hold(RIGHT, 40), b"", hold(LEFT, 40), b"", hold(UP, 40)
_FEWEST_ODD_SAMPLES = 30
_LEAST_ALLOWANCE, _USUAL_ALLOWANCE = 12_000, 100_000


def allowance(played: int) -> int:
    """The frames of experiments that a play of so many frames may have spent in all."""
    frames = min(max(played // 2, _LEAST_ALLOWANCE), _USUAL_ALLOWANCE + played // 40)
    return frames if has_fast_path() else frames // 10


def has_known_engine(rom: Rom) -> bool:
    return any(each.find_variables(rom.data) for each in (studio, studio_early))


def unchecked_scene(rom: Rom) -> Fact | None:
    """The scene as a known engine keeps it, for use until a study has checked it."""
    return studio.scene_fact(rom.data) or studio_early.scene_fact(rom.data)


class _Survey(NamedTuple):
    """A plain replay of a run."""

    moments: list[tuple[int, bytes]]  # Evenly spaced frames, with their snapshots.
    rows: Bytes  # The RAM at short steps.


class GameModel:
    """What is known of one game. Each `study` adds to `facts`, and none overrules a user's fact.

    It needs a machine of its own, standing at power-on, which it changes freely.
    """

    def __init__(
        self,
        machine: Machine,
        known: Facts | None = None,
        *,
        seed: int = 0,
        engine_readers: bool = True,
    ) -> None:
        self.facts = known or Facts()
        self.lab = Lab(machine)
        self._power_on = machine.snapshot()
        self._engine_readers = engine_readers
        self._rng = Random(seed)
        self._excursions: list[Tracker] = []
        self._deadline = 0

    def study(self, run: bytes, frames: int) -> None:
        """Learns from a run, and from about so many frames of experiments at moments along it."""
        # Each lesson replays the run, which for an agent that never backs up is the whole play.
        lab, run = self.lab, run[: _LONGEST_RUN if has_fast_path() else _LONGEST_RUN // 60]
        self._deadline = lab.frames + min(frames, _LONGEST_LESSON)
        survey = self._survey(run)
        trials = self._try(survey)
        # On a title, A stops the scenery as it stops a fall, so a y alone is not yet believed.
        if self._locate_player(trials, survey.rows, needs_x=True) and not self.facts.positions:
            # An endless runner has only a y, so even a short lesson takes the time to confirm it.
            self._deadline = max(self._deadline, lab.frames + 2 * _OPENING_COST * has_fast_path())
        if not self.facts.positions and self._share(1) > _OPENING_COST:
            # The run may never have left the menus, so she tries to get past them herself.
            rounds = (CONFIRM + wander(self._rng, _OPENING_WALK) for _ in range(_OPENING_ROUNDS))
            opening = self._survey(inputs := b"".join(rounds))
            lab.frames += len(inputs)
            trials += self._try(opening)
            self._locate_player(trials, np.concatenate([survey.rows, opening.rows]))
        followed = self._follow(run, survey)
        self._locate_other_player(followed)
        # A short lesson may end before the excursions, and the best run scores more than they do.
        self._seek_score([followed], _MOST_SCORE_FRAMES[0])
        self._wander(trials)
        trackers = [followed, *self._excursions]
        self._seek_score(trackers, _MOST_SCORE_FRAMES[1])
        senses = Senses(self.facts)
        self._learn(**find_counters(lab, senses, trackers, self._deadline))
        # A known engine runs the same code for every script, so its code tells nothing.
        if not (self.facts.lives or self.facts.death_code or self.facts.engine):
            self.facts = replace(self.facts, death_code=find_death_code(trackers))
        if self.facts.is_open("scene"):
            self.facts = replace(self.facts, scene=find_scene_variable(lab, trackers))

    def find_player(self, run: bytes, frames: int) -> None:
        """The first part of `study` alone, which is all that a known engine needs."""
        self._deadline = self.lab.frames + int(frames / _TRIALS_SHARE)
        survey = self._survey(run[:_LONGEST_RUN])
        self._locate_player(self._try(survey), survey.rows, needs_x=True)

    def _seek_score(self, trackers: Sequence[Tracker], most: int) -> None:
        if self.facts.is_open("score") and not _is_sure(self.facts.score):
            deadline = self.lab.frames + min(self._share(_SCORE_SHARE), most)
            self._learn(score=find_score(self.lab, trackers, deadline))

    def _share(self, share: float) -> int:
        return max(int(share * (self._deadline - self.lab.frames)), 0)

    def _learn(self, **found: Fact | None) -> None:
        """A new answer replaces an older experiment's, since it rests on more of the game."""
        for name, fact in found.items():
            if fact and self.facts.is_open(name):
                self.facts = replace(self.facts, **{name: fact})

    def _survey(self, run: bytes) -> _Survey:
        lab, machine = self.lab, self.lab.machine
        machine.restore(self._power_on)
        moments, rows = [(0, self._power_on)], [lab.ram()]
        steps = range(0, len(run), _SURVEY_FRAMES)
        gap = max(len(steps) // _MOST_MOMENTS, 2)
        for number, frame in enumerate(steps, 1):
            try:
                machine.run(run[frame : frame + _SURVEY_FRAMES], rebuilding=True)
            except Crash:
                break
            if len(steps) - number < _MOST_SURVEY_ROWS:
                rows.append(lab.ram())
            if number % gap == 0 and frame > BOOT_FRAMES:
                moments.append((min(frame + _SURVEY_FRAMES, len(run)), machine.snapshot()))
        return _Survey(moments, np.array(rows))

    def _try(self, survey: _Survey) -> list[Trial]:
        return self._try_at([snapshot for _, snapshot in survey.moments[1:]])

    def _try_at(self, snapshots: Sequence[bytes]) -> list[Trial]:
        """In an order that spreads the first few over the run, since it may stop early."""
        order = sorted(range(len(snapshots)), key=lambda at: at * 0.618 % 1)
        trials: dict[int, Trial] = {}
        lab = self.lab
        for turn, at in enumerate(order[: self._share(_TRIALS_SHARE) // TRIAL_FRAMES]):
            if len(trials) == _MOST_TRIALS:
                break
            # On a good run the camera never leaves the player, so some trials begin off its line.
            detour = _DETOURS[turn % len(_DETOURS)]
            trial = lab.fork(snapshots[at], detour) and try_buttons(lab, lab.machine.snapshot())
            if trial:
                trials[at] = trial
        return [trials[at] for at in sorted(trials)]

    def _locate_player(self, trials: Sequence[Trial], rows: Bytes, needs_x: bool = False) -> bool:
        """Gives whether an experiment found a position, believed or not."""
        before = self.facts.positions
        readings = (each.read_engine(self.lab, trials) for each in (studio, studio_early))
        if self._engine_readers and (read := next(filter(None, readings), None)):
            self.facts = replace(self.facts, engine=read.engine)
            self._learn(**read.named(), locked=read.locked)
        open_axes = [name for name in ("player_x", "player_y") if self.facts.is_open(name)]
        found = find_position(self.lab, trials, rows) if open_axes else None
        if (
            found
            and (found.x or not needs_x)
            and (len(open_axes) == 1 or _is_better(found, before))
        ):
            # Both are replaced, even by None, or they might be of two different figures.
            self.facts = replace(
                self.facts, **{name: getattr(found, name[-1]) for name in open_axes}
            )
        if self.facts.positions != before:  # Their samples were of another figure.
            self._excursions.clear()
        return found is not None

    def _locate_other_player(self, followed: Tracker) -> None:
        """Where the screen long answers the pad but the known figure does not, there is another."""
        odd = [at for at, each in enumerate(followed.samples) if each.response == Response.MENU]
        if (
            0 < len(self.facts.positions) <= MOST_OTHER_POSITIONS
            and len(odd) >= _FEWEST_ODD_SAMPLES
        ):
            chosen = odd[:: len(odd) // _FEWEST_ODD_SAMPLES]
            trials = self._try_at([followed.visit(frame_of(at)).snapshot() for at in chosen])
            found = find_position(self.lab, trials, np.array(followed.ram), steered=True)
            if found and not any(_is_same(found, each) for each in self.facts.positions):
                others = (*self.facts.other_positions, found)
                self.facts = replace(self.facts, other_positions=others)

    def _tracker(self, snapshot: bytes) -> Tracker:
        self.lab.machine.restore(snapshot)
        return Tracker(self.lab, self.facts, studied=True)

    def _follow(self, run: bytes, survey: _Survey) -> Tracker:
        """Samples the run, or as much of its end as the lesson can afford."""
        earliest = len(run) - min(self._share(_RUN_SHARE), _MOST_SAMPLES_KEPT * SAMPLE_FRAMES // 2)
        moments = survey.moments
        frame, snapshot = next((each for each in moments if each[0] >= earliest), moments[-1])
        tracker = self._tracker(snapshot)
        until = self.lab.frames + self._share(_RUN_SHARE)
        # Probes cost more in some games than in others, so it may have to stop short.
        for end in range(
            frame + _EXCURSION_FRAMES, len(run) + _EXCURSION_FRAMES, _EXCURSION_FRAMES
        ):
            tracker.follow(run[frame:end])
            if tracker.crash or self.lab.frames >= until:
                break
        return tracker

    def _wander(self, trials: Sequence[Trial]) -> None:
        """Plays at random from all over the run, which shows deaths and doors that it avoided."""
        lab, rng = self.lab, self._rng
        until = lab.frames + self._share(_EXCURSIONS_SHARE)
        turn = rng.random()
        while trials and lab.frames + _EXCURSION_FRAMES < until:
            turn = (turn + 0.618) % 1
            tracker = self._tracker(trials[int(turn * len(trials))].snapshot)
            play_at_random(tracker, rng, _EXCURSION_FRAMES)
            self._excursions.append(tracker)
        del self._excursions[: -_MOST_SAMPLES_KEPT * SAMPLE_FRAMES // 2 // _EXCURSION_FRAMES]


def _is_sure(fact: Fact | None) -> bool:
    return fact is not None and fact.confidence >= 0.9


def _is_same(one: Position, other: Position) -> bool:
    pairs = ((one.x, other.x), (one.y, other.y))
    return any(a and b and a.expression == b.expression for a, b in pairs)


def _is_better(found: Position, known: Sequence[Position]) -> bool:
    """A newer answer has seen more of the game, so it wins unless it is clearly less sure."""

    def sureness(position: Position) -> float:
        return sum(fact.confidence for fact in (position.x, position.y) if fact)

    return not known or sureness(found) >= sureness(known[0]) - 0.1
