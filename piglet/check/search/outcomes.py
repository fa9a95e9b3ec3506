"""What one search of a game found, and what several found together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from piglet.check.search.findings import Findings, Sighting
from piglet.check.search.monitor import Diagnostic
from piglet.gameboy.machine import Bytes


class Entry(NamedTuple):
    """A fault in a scene that was entered on a changed machine."""

    scene: str
    state: bytes  # Of that machine, as a state file. The sighting's inputs begin there.
    sighting: Sighting


class Visits(NamedTuple):
    """What was done on changed machines."""

    coverage: Bytes | None
    scenes: set[int]
    entries: list[Entry]


class Conclusion(NamedTuple):
    """How far a search got."""

    is_going: bool  # Whether it was still finding new things.
    frame: int  # On the best run: the ending, or the place beyond which it did not get.
    scene: str | None
    picture: bytes  # Of that frame. It and the map are PNG files.
    map: bytes | None


@dataclass
class Outcome:
    """It is plain data, since it may come from another machine."""

    frames: int
    sightings: list[Sighting]
    overflowing: set[str]  # Kinds of which some faults were left out.
    diagnostics: list[Diagnostic]
    reached: dict[str, bytes]
    always_true: set[str]  # Rules that were never seen false, and so were never tested.
    reproduced: set[str]  # Names of a baseline's findings.
    runs: list[bytes]  # For the next check to go on from.
    ended_early: bool
    screens: list[tuple[int, bytes]]
    discoveries: list[tuple[int, float]]
    blocks: dict[int, int]  # Of code, each with the frames played before it ran.
    coverage: Bytes | None  # A row of bits for the ROM's bytes that ran, and one for those read.
    scenes: set[int] = field(default_factory=set)  # Of a GB Studio game, that play reached.
    visits: Visits = field(default_factory=lambda: Visits(None, set(), []))
    ending: bytes | None = None  # A run that finishes the game.
    conclusion: Conclusion | None = None


def merge(outcomes: Sequence[Outcome]) -> Outcome:
    """They ran side by side, so what one saw after some frames took as many of each."""
    if len(outcomes) == 1:
        return outcomes[0]
    frames = sum(outcome.frames for outcome in outcomes)

    def in_all(own: int) -> int:
        return sum(min(own, outcome.frames) for outcome in outcomes)

    findings = Findings({}, {})
    for seen in sorted((s for one in outcomes for s in one.sightings), key=lambda s: s.found_after):
        findings.note(seen.fault, seen.inputs.__bytes__, in_all(seen.found_after))
    diagnostics: dict[object, Diagnostic] = {}
    for new in sorted(
        (d for one in outcomes for d in one.diagnostics), key=lambda d: d.found_after
    ):
        diagnostics.setdefault(
            (new.words, new.code), new._replace(found_after=in_all(new.found_after))
        )
    goals = sorted(
        (goal for one in outcomes for goal in one.reached.items()), key=lambda g: -len(g[1])
    )
    blocks = sorted(
        (block for one in outcomes for block in one.blocks.items()), key=lambda b: -b[1]
    )
    best = max(outcomes, key=lambda outcome: len(outcome.blocks))
    finished = (one for one in outcomes if one.ending)
    furthest = min(finished, key=lambda one: len(one.ending or b""), default=best)
    return Outcome(
        frames=frames,
        sightings=findings.sightings,
        overflowing=findings.overflowing.union(*(outcome.overflowing for outcome in outcomes)),
        diagnostics=list(diagnostics.values()),
        reached=dict(goals),  # The last of each stays: the shortest run, and the earliest block.
        always_true=set.intersection(*(outcome.always_true for outcome in outcomes)),
        reproduced={name for outcome in outcomes for name in outcome.reproduced},
        runs=best.runs,
        ended_early=any(outcome.ended_early for outcome in outcomes),
        screens=[(in_all(at), picture) for at, picture in best.screens],
        discoveries=[(in_all(at), interest) for at, interest in best.discoveries],
        blocks={block: in_all(at) for block, at in dict(blocks).items()},
        coverage=_union(one.coverage for one in outcomes),
        scenes={scene for one in outcomes for scene in one.scenes},
        visits=Visits(
            _union(one.visits.coverage for one in outcomes),
            {scene for one in outcomes for scene in one.visits.scenes},
            [entry for one in outcomes for entry in one.visits.entries],
        ),
        ending=furthest.ending,
        conclusion=furthest.conclusion,
    )


def _union(coverages: Iterable[Bytes | None]) -> Bytes | None:
    known = [bits for bits in coverages if bits is not None]
    return np.bitwise_or.reduce(known) if known else None


def curve(outcome: Outcome) -> list[tuple[int, int]]:
    """Frames played, and the blocks of code run by then."""
    points = [(0, 0)]
    for frames, same in groupby(sorted(outcome.blocks.values())):
        points.append((frames, points[-1][1] + len(list(same))))
    return [*points, (outcome.frames, len(outcome.blocks))]
