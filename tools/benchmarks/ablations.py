"""What each of the explorer's ideas adds: her index with that one idea switched off.

python tools/benchmarks/ablations.py DATABASE [--games FILE] [--only A,B] [--without A,B]
    [--frames N] [--seed S]

DATABASE is a clone of gbdev/database.
"""

import argparse
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

from piglet.agent import agents
from piglet.agent.explorer.chapters import Chapters
from piglet.agent.explorer.counters import Counters, Tally
from piglet.agent.explorer.display import Display
from piglet.agent.explorer.levels import Levels
from piglet.agent.explorer.lives import Lives
from piglet.agent.explorer.omens import Omens
from piglet.agent.explorer.peril import Peril
from piglet.agent.explorer.position import Position
from piglet.agent.explorer.pulse import Pulse
from piglet.bench import trials
from piglet.bench.games import STANDARD_GAMES, read_games
from piglet.brains.bandit import Bandit
from piglet.processes import every_core, pool
from piglet.settings import Settings


def always(value: object) -> Callable[..., object]:
    return lambda *_: value


SWITCHES: dict[str, Callable[[], AbstractContextManager[Any]]] = {
    "nothing": nullcontext,
    "pulse": lambda: patch.object(Pulse, "relearn", always(None)),
    "counters": lambda: patch.object(Counters, "judge", always(Tally())),
    "display": lambda: patch.object(Display, "watch", always(None)),
    "repricing": lambda: patch.object(Chapters, "reprice", always(None)),
    "position": lambda: patch.object(Position, "relearn", always(None)),
    "omens": lambda: patch.object(Omens, "read", always(False)),
    "peril": lambda: patch.object(Peril, "wants_trial", always(False)),
    "levels": lambda: patch.object(Levels, "watch", always(False)),
    "lives": lambda: patch.object(Lives, "watch", always(False)),
    "climbing": lambda: patch(
        "piglet.agent.explorer.archive.Bandit", lambda _, **rest: Bandit([0, 1], **rest)
    ),
    "loops": lambda: patch.object(Chapters, "cut_loop", always(None)),
    "grit": lambda: patch.object(Chapters, "grit", 0.0),
    "discount": lambda: patch("piglet.agent.explorer.chapter._EASY_DISCOUNT", 0),
    "sticky": lambda: patch.dict(
        agents.AGENTS, explorer=agents.AGENTS["explorer"]._replace(brain="random")
    ),
}


def run_without(idea: str, trial: trials.Trial) -> trials.Result:
    with SWITCHES[idea]():
        return trials.run_trial(trial)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--frames", type=int, default=trials.STANDARD_FRAMES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--games", type=Path, default=STANDARD_GAMES)
    parser.add_argument("--only")
    parser.add_argument("--without", default=",".join(SWITCHES))
    options = parser.parse_args()
    games = read_games(options.games)
    games = [g for g in games if not options.only or g.slug in options.only.split(",")]
    settings = Settings(seed=options.seed)
    plan = [trials.Trial(g, g.load_rom(options.database), settings, options.frames) for g in games]
    print("without    index", *(game.slug for game in games))
    with pool(every_core()) as executor:
        for idea in options.without.split(","):
            results = list(executor.map(run_without, [idea] * len(plan), plan))
            rows = trials.summarise(games, results, settings.agent)
            scores = (f"{row.best_run:.0f}" for row in rows)
            print(f"{idea:10} {trials.index(rows):5.2f}", *scores, flush=True)


if __name__ == "__main__":
    main()
