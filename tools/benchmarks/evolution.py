"""Does evolution learn to play? Champions against random play and button patterns, from power-on.

    python tools/benchmarks/evolution.py DATABASE --time 10m

DATABASE is a clone of gbdev/database. Champions are bred with no goal, and examined on the game's
own measure. Each trial prints a line of JSON on standard error, and a table of medians follows.
With `--out`, the same command goes on from the trials that are already there.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

from piglet.bench.games import Game, find_games
from piglet.bench.measure import Scorer
from piglet.brains.bred import brain_for
from piglet.brains.mashing import MashingBrain
from piglet.brains.policy import Policy
from piglet.brains.senses import LANGUAGE
from piglet.cli.options import parse_time
from piglet.evolution import run, workers
from piglet.evolution.checkpoint import MAX_GENERATIONS
from piglet.evolution.evolution import Evolution
from piglet.evolution.plan import Plan
from piglet.gameboy import Crash, Rom, power_on
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, UP, A, B
from piglet.settings import Settings
from piglet.trees import Tree, write_tree
from piglet.trees.building import call, leaf

GAMES = (
    *("brickster", "genesis", "rex-runner-gb", "wrecking-balloon", "super-ninja", "wyrmhole"),
    *("pretty-princess-castle-escape", "alien-invasion", "mateusdigital_el-jamon-volador"),
    "jet-set-willy-v2-beta-2",
)
DELAYS = (131, 257, 389)  # Frames at power-on. After one, a policy cannot play its opening.
RHYTHMS = ((2, 1), (4, 2), (6, 3), (6, 5), (8, 6), (10, 5), (12, 8), (16, 4), (16, 12), (24, 12))
SIZES = ("population", "frames", "patience", "starts", "unseen", "search")
TIMES_RANDOM = 3  # To pass.

_ROW = "{:33}{:>9}{:>10}{:>9}{:>9}{:>14}{:>8}  {}"
_HEADINGS = ("champion", "no delay", "random", "pattern", "times random", "passes", "seeds")


def examine(
    game: Game, rom: Rom, policy: Policy | None, leads: Sequence[bytes], frames: int
) -> float:
    """The mean score of plays from power-on that begin with these inputs. None plays at random."""
    scores = []
    for seed, lead in enumerate(leads):
        parts = Settings(), Random(seed)
        brain = brain_for(policy)(*parts, policy) if policy else MashingBrain(*parts)
        with power_on(rom) as machine, suppress(Crash):
            scorer, inputs = Scorer(game), list(reversed(lead))
            for _ in range(frames):
                if not inputs:
                    press = brain.choose(machine)
                    inputs = [press.buttons] * press.frames
                machine.tick(inputs.pop())
                scorer.frame(scorer.read(machine))
        scores.append(scorer.score)
    return round(fmean(scores), 1)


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


def rivals(
    game: Game, rom: Rom, plan: Plan, frames: int, executor: Executor | None
) -> dict[str, Any]:
    """The patterns are favoured: the game's measure picks them, and they are led into play."""
    with closing(
        Evolution(rom, run.begin(rom, replace(plan, goal=game.as_goal())), executor)
    ) as heats:
        left = patterns()
        for starts, count in ((1, 16), (4, 2)):
            means = map(fmean, heats.score("patterns", left, heats.training[:starts]))
            left = [tree for _, tree in sorted(zip(means, left, strict=True), reverse=True)[:count]]
        leads = [heats.arena.course.starts[start] for start in heats.unseen[: len(DELAYS)]]
        score, best = max(
            (examine(game, rom, heats.policy(tree, {}), leads, frames), tree) for tree in left
        )
    random = examine(game, rom, None, [bytes(delay) for delay in DELAYS * 2], frames)
    return {"random": random, "pattern": score, "best pattern": write_tree(LANGUAGE, best, 200)}


def trial(
    game: Game, rom: Rom, plan: Plan, options: argparse.Namespace, executor: Executor | None
) -> dict[str, Any]:
    state, began = run.begin(rom, plan), time.process_time()
    clock = time.monotonic if executor else time.process_time  # Which a busy machine cannot cut.
    deadline = clock() + parse_time(options.time)
    report = run.evolve(
        *(rom, state, options.out / f"{game.slug}-{plan.seed}.json"),
        overwrite=True,  # A trial that was cut short has left its files.
        generations=options.generations or MAX_GENERATIONS,
        stopping=lambda: not options.generations and clock() >= deadline,
        executor=executor,
    )
    return {
        "seed": plan.seed,
        "generations": len(state.history),
        "frames": state.history[-1].frames,
        "own seconds": round(time.process_time() - began),  # Without the workers'.
        "champion": examine(game, rom, report.policy, [*map(bytes, DELAYS)], options.exam),
        "undelayed": examine(game, rom, report.policy, [b""], options.exam),
    }


def kept(path: Path, setup: str, measure: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Measures only if the file holds no result of this setup."""
    known = json.loads(path.read_text()) if path.exists() else {}
    if setup not in known:
        known[setup] = measure()
        path.write_text(json.dumps(known, indent=1))
    result: dict[str, Any] = known[setup]
    print(json.dumps({"game": path.stem} | result), file=sys.stderr, flush=True)
    return result


def row(name: str, trials: Sequence[dict[str, Any]], random: float, pattern: float) -> str:
    scores = [trial["champion"] for trial in trials]
    champion = median(scores)
    passes = champion >= TIMES_RANDOM * random and champion > 0
    figures = (champion, median(trial["undelayed"] for trial in trials), random, pattern)
    return _ROW.format(
        name,
        *(f"{figure:,g}" for figure in figures),
        f"{champion / random:.1f}" if random else "",
        "yes" if passes else "no",
        "; ".join(f"{score:,g}" for score in scores),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--games", default=",".join(GAMES))
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--time", default="10m", help="a trial's; with one worker, processor time")
    parser.add_argument("--generations", type=int, help="in place of --time, and repeatable")
    parser.add_argument("--exam", type=int, default=5400, help="frames from power-on")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--kind", default="tree")
    parser.add_argument("--goal", action="store_true", help="breed for the game's measure")
    parser.add_argument("--out", type=Path, help="a folder in which to keep policies and results")
    for name in SIZES:
        parser.add_argument(f"--{name}", type=int, default=getattr(Plan, name))
    options = parser.parse_args()

    seconds = None if options.generations else parse_time(options.time)
    validation = find_games("validation")
    games = {game.slug: game for game in (*find_games("tuning"), *validation)}
    table = [_ROW.format("", *_HEADINGS)]
    with tempfile.TemporaryDirectory() as scratch, workers.processes(options.workers) as executor:
        options.out = options.out or Path(scratch)
        options.out.mkdir(parents=True, exist_ok=True)
        for game in [games[slug] for slug in options.games.split(",")]:
            rom, sizes = game.load_rom(options.database), {n: getattr(options, n) for n in SIZES}
            plan = Plan(kind=options.kind, goal=game.as_goal() if options.goal else None, **sizes)
            path, trials = options.out / f"{game.slug}.results", []
            exam, length = options.exam, options.generations or (options.time, options.workers)
            found = kept(path, f"{plan} {exam}", partial(rivals, game, rom, plan, exam, executor))
            for seed in options.seeds.split(","):
                seeded = replace(plan, seed=int(seed)).for_time(seconds)
                breed = partial(trial, game, rom, seeded, options, executor)
                trials.append(kept(path, f"{seeded} {exam} {length}", breed))
            name = game.slug + " *" * (game in validation)
            table.append(row(name, trials, found["random"], found["pattern"]))
    print(*table, "* A validation game.", sep="\n")


if __name__ == "__main__":
    main()
