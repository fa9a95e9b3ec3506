"""Breeds for a cartridge, a generation at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

import numpy as np

from piglet.brains.bred import decider
from piglet.brains.network import WiredNetwork, Wiring
from piglet.brains.policy import Genome, Policy, brain_facts
from piglet.brains.senses import LANGUAGE
from piglet.evolution.arena import Arena, Course, Episode
from piglet.evolution.breeding import Breeder, Species
from piglet.evolution.checkpoint import Checkpoint, Generation
from piglet.evolution.conditions import InMemory, NearPlayer
from piglet.evolution.fitness import Fitness
from piglet.evolution.networks import WiredNetworks
from piglet.evolution.plan import SELECTIONS
from piglet.evolution.rules import GameTrees
from piglet.evolution.scouting import Route, scout, spread, study_opening
from piglet.evolution.selection import Scored, ranked
from piglet.evolution.survey import survey
from piglet.evolution.tape import Glimpse, Tape
from piglet.evolution.workers import play_all
from piglet.game import Senses
from piglet.game.body import find_body
from piglet.game.starts import varied_starts
from piglet.game.surroundings import UNSEEN
from piglet.gameboy import Crash, Machine, Rom, addresses, power_on
from piglet.gameboy.buttons import MAX_OPENING, START, A
from piglet.replay.prefixes import Prefixes
from piglet.trees import Tree, number
from piglet.trees.simplify import simplify

_CASES = 4  # Starts in a generation. All play the first, and the best quarter play the rest.
_ELITES, _FINALISTS = 3, 4
_SURVEYED = 8  # Starts.
_MENU_TAPS = START, A
_GLIMPSES = 60
_FATAL_FRAMES = (-48, 8)  # Around an episode's last progress.
_NETWORK_INPUTS = 24
_IDLE: Tree = (number(0),)

Progress = Callable[[str, int, int], None]  # A stage, and how much of it is done. It may raise.


@dataclass(frozen=True)
class Report:
    """Mean scores. Those on unseen starts are of whole episodes."""

    policy: Policy
    trained: float
    unseen: float
    random: float  # The random brain, on the unseen starts.
    plot: Path | None = None  # The picture of its fitness, if one was written.


class Evolution:
    """Each generation depends on the checkpoint alone, which is why resuming changes nothing."""

    def __init__(
        self,
        rom: Rom,
        state: Checkpoint,
        executor: Executor | None = None,
        progress: Progress = lambda stage, done, total: None,
    ) -> None:
        self.state = state
        self.plan = plan = state.plan
        self._executor, self._progress = executor, progress
        self._frames = state.history[-1].frames if state.history else 0
        progress("letting the explorer search", 0, 2)
        game, known = (rom, state.beginning, plan), state.given_facts
        if state.opening is None or not (plan.goal or (state.route and state.route.fitness)):
            state.opening, state.route, state.facts = scout(*game, state.opening, known)
        elif state.facts is None:  # No search was needed, or the checkpoint is an older one.
            state.facts = study_opening(*game, state.opening, known)
        route, facts, rng = state.route or Route(), state.facts, self._rng("starts")
        with power_on(rom, state.beginning) as machine:
            progress("looking at the player", 1, 2)
            later = [route.inputs[:frame] for frame in route.starts[: plan.starts // 2]]
            count = plan.starts - len(later)
            early = varied_starts(
                machine, Senses(facts), state.opening, count + plan.unseen, rng, plan.goal
            )
            every = (*early[:count], *later, *early[count:])
            moments = _snapshots(machine, spread(every[: plan.starts], _SURVEYED))
            self.survey = survey(machine, state.opening, moments, rng)
            body = find_body(machine, facts, moments, rng)
        self.training, self.unseen = range(plan.starts), range(plan.starts, len(every))
        objective = plan.goal or route.fitness or Fitness()
        self.arena = Arena(
            Course(
                *(rom, state.beginning, every, objective, facts, body),
                *(plan.frames, plan.patience, plan.hold),
            )
        )

    def step(self) -> Generation:
        state, count = self.state, len(self.state.history) + 1
        rng, stage = self._rng(count), f"generation {count}"
        first, *rest = rng.sample(self.training, min(_CASES, len(self.training)))
        breeder = self._breeder(first)
        genomes = (
            breeder.next(state.parents, rng) if state.parents else breeder.first(rng, state.seeds)
        )

        heat = self.score(stage, genomes, [first])
        # One unlucky start must not cost the elites or the seeds their place.
        safe = _ELITES if state.parents else len(state.seeds)
        entrants = list(map(breeder.scored, genomes, heat))
        through = entrants[:safe] + ranked(entrants[safe:])[: max(len(genomes) // 4 - safe, 2)]
        final = self.score(f"{stage}, the best", [scored.genome for scored in through], rest)
        state.parents = ranked(
            [
                breeder.scored(scored.genome, (*scored.scores, *scores))
                for scored, scores in zip(through, final, strict=True)
            ]
        )
        leader, typical = state.parents[0], median(p.fitness for p in state.parents)
        state.history.append(Generation(leader.fitness, typical, leader.size, self._frames))
        return state.history[-1]

    def finish(self) -> Report:
        """Picks the champion on the training starts, and only then lets it see the others."""
        finalists = self.state.parents[:_FINALISTS]
        scores = self.score("choosing the champion", [f.genome for f in finalists], self.training)
        champion, *_ = ranked(
            [Scored(f.genome, tuple(s), f.size) for f, s in zip(finalists, scores, strict=True)]
        )
        genome = self._simplified(champion.genome)
        scores = self.score("testing", [genome, None], self.unseen, whole=True)
        unseen, random = map(fmean, scores)
        figures = {"trained": champion.fitness, "unseen": unseen, "random": random}
        return Report(self.policy(genome, figures), champion.fitness, unseen, random)

    def policy(self, genome: Genome, figures: dict[str, float]) -> Policy:
        plan, course = self.plan, self.arena.course
        objective, rom = course.objective, course.rom
        about: dict[str, str | int | float] = (
            {"goal": objective}
            if isinstance(objective, str)
            else {"fitness": objective.describe(course.facts)}
        )
        about |= {"seed": plan.seed, "population": plan.population, "frames": plan.frames}
        about |= {"generations": len(self.state.history)}
        about |= {name: round(value, 2) for name, value in figures.items()}
        opening = self.state.opening or b""
        if self.state.beginning.state is not None or len(opening) > MAX_OPENING:
            opening = b""
        return Policy(
            *(genome, rom.title, rom.sha256, plan.hold),
            about=about,
            opening=opening,
            menu=_MENU_TAPS,
            facts=brain_facts(course.facts),
            body=course.body,
        )

    def score(
        self,
        stage: str,
        genomes: Sequence[Genome | None],
        cases: Sequence[int],
        whole: bool = False,
    ) -> list[list[float]]:
        """Each genome's score on each of these starts. None stands for the random brain."""
        episodes = [Episode(genome, case, whole) for genome in genomes for case in cases]
        outcomes = play_all(
            self.arena, episodes, self._executor, lambda *share: self._progress(stage, *share)
        )
        self._frames += sum(outcome.frames for outcome in outcomes)
        scores = iter(outcome.score for outcome in outcomes)
        return [[next(scores) for _ in cases] for _ in genomes]

    def close(self) -> None:
        self.arena.close()

    def _rng(self, purpose: object) -> Random:
        return Random(f"{self.plan.seed} {purpose}")

    def _breeder(self, start: int) -> Breeder[Any]:
        usual, fatal = self._glimpses(start)
        species: Species[Any]
        if self.plan.kind == "tree":
            body = self.arena.course.body
            conditions = NearPlayer(usual) if body else InMemory(self.survey, usual)
            species = GameTrees(conditions, self.survey.buttons, usual, fatal)
        else:
            sensors = self.survey.sensors[:_NETWORK_INPUTS]
            species = WiredNetworks(Wiring(tuple((s.address, s.middle, s.spread) for s in sensors)))
        return Breeder(
            species,
            self.plan.population,
            SELECTIONS[self.plan.selection],
            elites=_ELITES,
            crossover=0.2,
            newcomers=0.1,
            fingerprint=lambda genome: bytes(starmap(decider(genome).decide, [*usual, *fatal])),
        )

    def _glimpses(self, start: int) -> tuple[list[Glimpse], list[Glimpse]]:
        """Moments throughout the leader's play, and around the end of its progress."""
        tape, parents = Tape(), self.state.parents
        outcome = self.arena.play(Episode(parents[0].genome if parents else _IDLE, start), tape)
        if not tape:
            return [(np.zeros(addresses.SIZE, np.uint8), UNSEEN)], []
        end = min(outcome.end_of_progress // self.plan.hold, len(tape)) or len(tape)
        early, late = (frames // self.plan.hold for frames in _FATAL_FRAMES)
        span = min(end + late + 1, len(tape))
        return tape.at(range(0, span, span // _GLIMPSES + 1)), tape.at(range(end + early, span))

    def _simplified(self, genome: Genome) -> Genome:
        """The smallest tree found that presses the same buttons on every training start."""
        if isinstance(genome, WiredNetwork):
            return genome
        plays = []
        for start in self.training:
            self._progress("simplifying", start, len(self.training))
            self.arena.play(Episode(genome, start), tape := Tape())
            plays.append((tape, list(starmap(decider(genome).decide, tape))))
        return simplify(
            LANGUAGE,
            genome,
            lambda tree: all(
                all(map(int.__eq__, starmap(decider(tree).decide, tape), presses))
                for tape, presses in plays
            ),
        )


def _snapshots(machine: Machine, starts: Sequence[bytes]) -> list[bytes]:
    """Of the starts that do not crash. The machine stands at power-on, and is left so."""
    prefixes, found = Prefixes(machine), []
    for start in starts:
        with suppress(Crash):
            found.append(prefixes.visit(start))
    prefixes.visit(b"")
    return found
