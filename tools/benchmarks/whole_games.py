"""Does a champion play whole games from power-on, and start again after a game over?

    python tools/benchmarks/whole_games.py DATABASE --games shock-lobster,rex-runner-gb

It breeds a weak champion, which loses soon, and plays it with no backtracking: from power-on, and
after delays that it has not seen. A game counts when the benchmark's measure rises from nothing
to a tenth of the champion's score in training, or with no goal a tenth of the game's unit. "Bare"
is the same program without its opening and taps, and with the pulse that it was bred with.
"""

import argparse
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from piglet.agent import Agent, Listener, Play
from piglet.bench.games import BUNDLED_GAMES, Game, read_games
from piglet.brains.bred import PolicyBrain
from piglet.brains.policy import Policy
from piglet.evolution import run
from piglet.evolution.evolution import Evolution
from piglet.evolution.plan import Plan
from piglet.gameboy import Rom, power_on
from piglet.settings import Settings

_DELAYS = (0, 131, 517)
_FRAMES = 10_800


class Scorer(Listener):
    def __init__(self, game: Game, enough: float) -> None:
        self.games = self.best = 0
        self._game, self._enough = game, enough
        self._low: int | None = None
        self._counted = False

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        if play.frames % 8 or (value := self._game.value(play.machine.memory.data)) is None:
            return
        self._low = value if self._low is None else min(self._low, value)
        self.best = max(self.best, value - self._low)
        is_up = value - self._low >= self._enough
        self.games += is_up and not self._counted
        self._counted = is_up


def whole_games(game: Game, rom: Rom, policy: Policy, delay: int, enough: float) -> str:
    agent, scorer = Agent(Settings(agent="random")), Scorer(game, enough)
    agent.brain = PolicyBrain(agent.settings, agent.rng, policy)
    with power_on(rom) as machine:
        play = Play(machine, agent, [scorer])
        play.lead_in(bytes(delay))
        play.run(_FRAMES)
    return f"{scorer.games} games, best {scorer.best}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Play champions from power-on.")
    parser.add_argument("database", type=Path, help="a clone of gbdev/database")
    parser.add_argument("--games", default="shock-lobster,rex-runner-gb,tobutobugirl")
    parser.add_argument("--no-goal", action="store_true")
    options = parser.parse_args()
    games = {game.slug: game for game in (*read_games(), *read_games(BUNDLED_GAMES))}
    for game in (games[slug] for slug in options.games.split(",")):
        rom, goal = game.load_rom(options.database), None if options.no_goal else game.as_goal()
        plan = Plan(goal=goal, population=16, frames=1200, starts=4, unseen=4)
        with closing(Evolution(rom, run.begin(rom, plan))) as evolution:
            for _ in range(3):
                evolution.step()
            report = evolution.finish()
            bare = replace(report.policy, opening=b"", menu=(), pulse=evolution.survey.pulse)
        print(f"{game.slug}: {report.trained:.0f} in training, taps {report.policy.menu}")
        enough = game.unit / 10 if options.no_goal else max(report.trained / 10, 1)
        for name, policy in (("whole", report.policy), ("bare", bare)):
            results = [whole_games(game, rom, policy, delay, enough) for delay in _DELAYS]
            print(f"  {name}: {'; '.join(results)}", flush=True)


if __name__ == "__main__":
    main()
