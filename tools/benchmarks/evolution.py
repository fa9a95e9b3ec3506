"""Does evolution learn? Champions against random play and button patterns, on unseen starts.

    python tools/benchmarks/evolution.py DATABASE --time 10m

DATABASE is a clone of gbdev/database. Each trial prints a line of JSON, and medians follow.
"""

import argparse
import json
import tempfile
import time
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean, median
from typing import Any

from piglet.bench.games import read_games
from piglet.brains.policy import read_policy
from piglet.brains.senses import LANGUAGE
from piglet.cli.options import parse_time
from piglet.evolution import run, workers
from piglet.evolution.evolution import Evolution
from piglet.evolution.plan import Plan
from piglet.evolution.rules import call, leaf
from piglet.gameboy import Rom, load_rom
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP, A, B
from piglet.trees import Tree, write_tree

# Pixels travelled, while wState says that the game is being played.
DISTANCE = "([$C0A8] * 2600 + word($C0AD)) * ([$C0A7] == 3)"
RHYTHMS = ((2, 1), (4, 2), (6, 3), (6, 5), (8, 6), (10, 5), (12, 8), (16, 4), (16, 12), (24, 12))


def game(slug: str, database: Path | None) -> tuple[Rom, str]:
    if slug == "truffle-trot":
        return load_rom(slug), DISTANCE
    (found,) = [entry for entry in read_games() if entry.slug == slug]
    return found.load_rom(database), found.as_goal()


def patterns() -> list[Tree]:
    """Every constant press, and many that alternate between two presses."""
    pads = map(sum, product((NONE, UP, DOWN), (NONE, LEFT, RIGHT), (NONE, A), (NONE, B)))
    bases = (NONE, UP, DOWN, LEFT, RIGHT, LEFT | B, RIGHT | B)
    pairs = [(base | tap, base) for base in bases for tap in (A, B) if not base & tap]
    pairs += [(UP, NONE), (DOWN, NONE), (A, B), (A, DOWN), (UP, DOWN), (LEFT, RIGHT)]
    pairs += [(LEFT | A, RIGHT | A), (LEFT | B, RIGHT | B), (UP | A, B), (UP | A, LEFT | B)]
    return [leaf("press", pad) for pad in pads] + [
        call("if", call("<", leaf("clock", period), held), leaf("press", on), leaf("press", off))
        for (on, off), (period, held) in product(pairs, RHYTHMS)
    ]


def best_patterns(exam: Evolution) -> list[Tree]:
    """Knock-out rounds on the training starts leave three."""
    left = patterns()
    for starts, kept in ((1, 32), (5, 3)):
        means = map(fmean, exam.score("patterns", left, exam.training[:starts]))
        left = [tree for _, tree in sorted(zip(means, left, strict=True), reverse=True)[:kept]]
    return left


def trial(
    slug: str,
    seed: int,
    options: argparse.Namespace,
    executor: Executor | None,
    rivals: list[Tree],
) -> dict[str, Any]:
    rom, goal = game(slug, options.database)
    sizes = {name: getattr(options, name) for name in SIZES}
    plan = Plan(kind=options.kind, goal=goal, seed=seed, **sizes)
    seeds = [read_policy(name) for name in options.seed_from]
    state = run.begin(rom, replace(plan, goal=None) if options.no_goal else plan, seeds)
    started = time.monotonic()
    report = run.evolve(
        *(rom, state, options.out / f"{slug}-{seed}.json"),
        overwrite=True,
        generations=options.generations,
        seconds=None if options.generations else parse_time(options.time),
        executor=executor,
    )
    result: dict[str, Any] = {"game": slug, "seed": seed, "generations": len(state.history)}
    result |= {"frames": state.history[-1].frames, "seconds": round(time.monotonic() - started)}

    # Whatever it was bred for, the champion is examined on the game's own measure.
    with closing(Evolution(rom, run.begin(rom, plan), executor)) as exam:
        if options.no_goal:
            scores = exam.score("", [report.policy.genome, None], exam.unseen, whole=True)
            result["champion"], result["random"] = map(fmean, scores)
        else:
            result["champion"], result["random"] = report.unseen, report.random
        if not options.no_patterns:
            rivals[:] = rivals or best_patterns(exam)
            # Taking the best of three after seeing the unseen starts favours the patterns.
            means = map(fmean, exam.score("", rivals, exam.unseen, whole=True))
            result["pattern"], best = max(zip(means, rivals, strict=True))
            result["best pattern"] = write_tree(LANGUAGE, best, 200)
    return result


SIZES = ("population", "frames", "patience", "starts", "unseen")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, nargs="?")
    parser.add_argument("--games", default="truffle-trot,rex-runner-gb,tobutobugirl")
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--time", default="10m", help="for each trial")
    parser.add_argument("--generations", type=int, help="in place of --time, and repeatable")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--kind", default="tree")
    parser.add_argument("--no-goal", action="store_true", help="breed for interest alone")
    parser.add_argument("--no-patterns", action="store_true")
    parser.add_argument("--from", dest="seed_from", action="append", default=[], metavar="POLICY")
    parser.add_argument("--out", type=Path, help="a folder in which to keep the policies")
    for name in SIZES:
        parser.add_argument(f"--{name}", type=int, default=getattr(Plan, name))
    options = parser.parse_args()

    medians = []
    with tempfile.TemporaryDirectory() as scratch, workers.processes(options.workers) as executor:
        options.out = options.out or Path(scratch)
        for slug in options.games.split(","):
            rivals: list[Tree] = []
            results = []
            for seed in options.seeds.split(","):
                results.append(trial(slug, int(seed), options, executor, rivals))
                print(json.dumps(results[-1]), flush=True)
            keys = [key for key in ("champion", "random", "pattern", "frames") if key in results[0]]
            cells = [f"{key} {median(result[key] for result in results):,.1f}" for key in keys]
            medians.append(f"{slug}: {', '.join(cells)}")
    print("\n".join(medians))


if __name__ == "__main__":
    main()
