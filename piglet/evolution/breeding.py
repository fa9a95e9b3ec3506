"""One generation from the last, for any species. Scoring is left to the caller."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Generic, Protocol

from piglet.evolution.selection import G, Scored, Selection, ranked, tournament

_ATTEMPTS = 10


class Species(Protocol[G]):
    def spawn(self, rng: Random) -> G: ...

    def cross(self, mother: G, father: G, rng: Random) -> G: ...

    def mutate(self, parent: G, rng: Random) -> G: ...

    def size(self, genome: G, /) -> int: ...


@dataclass(frozen=True)
class Breeder(Generic[G]):
    """Keeps nothing between generations, so that a run can be resumed from its scores alone."""

    species: Species[G]
    population: int
    selection: Selection = tournament(5)  # noqa: RUF009
    elites: int = 2  # They pass unchanged, and come first.
    crossover: float = 0.5  # The shares of children that are crossed, and that are new.
    newcomers: float = 0.0  # The rest are mutants.
    # Children that look alike by this are bred again, since scoring one teaches nothing new.
    fingerprint: Callable[[G], Hashable] = lambda genome: genome

    def first(self, rng: Random, seeds: Sequence[G] = ()) -> list[G]:
        """Random genomes. Any seeds come first, and up to half of the rest descend from them."""

        def child() -> G:
            if seeds and rng.random() < 0.5:
                return self.species.mutate(rng.choice(seeds), rng)
            return self.species.spawn(rng)

        return self._filled(list(seeds[: self.population]), child)

    def next(self, parents: Sequence[Scored[G]], rng: Random) -> list[G]:
        select = self.selection(parents)

        def child() -> G:
            way = rng.random()
            if way < self.newcomers:
                return self.species.spawn(rng)
            mother = parents[select(rng)].genome
            if way < self.newcomers + self.crossover:
                return self.species.cross(mother, parents[select(rng)].genome, rng)
            return self.species.mutate(mother, rng)

        return self._filled([scored.genome for scored in ranked(parents)[: self.elites]], child)

    def scored(self, genome: G, scores: Sequence[float]) -> Scored[G]:
        return Scored(genome, tuple(scores), self.species.size(genome))

    def _filled(self, genomes: list[G], child: Callable[[], G]) -> list[G]:
        seen = set(map(self.fingerprint, genomes))
        while len(genomes) < self.population:
            for _ in range(_ATTEMPTS):
                genome = child()
                if (mark := self.fingerprint(genome)) not in seen:
                    break
            seen.add(mark)
            genomes.append(genome)
        return genomes
