"""What a policy costs, what more workers gain, and whether a policy helps the explorer.

python tools/benchmarks/evolution_costs.py program [POLICY] [--game SLUG --database CLONE]
python tools/benchmarks/evolution_costs.py workers --generations 10
python tools/benchmarks/evolution_costs.py explorer [POLICY] --frames 432000
"""

import argparse
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

from piglet.agent import Agent, Listener, Play
from piglet.bench.games import find_games
from piglet.brains.bred import brain_for
from piglet.brains.policy import read_policy
from piglet.evolution import run, workers
from piglet.evolution.plan import Plan
from piglet.gameboy import Rom, load_rom, power_on
from piglet.goals import parse
from piglet.settings import Settings

# Pixels travelled, while wState says that the game is being played.
DISTANCE = "([$C0A8] * 2600 + word($C0AD)) * ([$C0A7] == 3)"


def game(slug: str, database: Path | None) -> tuple[Rom, str]:
    if slug == "truffle-trot":
        return load_rom(slug), DISTANCE
    (found,) = [entry for entry in find_games("tuning") if entry.slug == slug]
    return found.load_rom(database), found.as_goal()


def program(rom: Rom, goal: str, options: argparse.Namespace) -> None:
    """Processor time in the brain, with its look at memory, against that in the emulator."""
    policy = read_policy(options.policy)
    brain = brain_for(policy)(Settings(), Random(0), policy)
    thinking = emulating = 0.0
    frames = 0
    with power_on(rom) as machine:
        while frames < options.frames:
            began = time.thread_time()
            press = brain.choose(machine)
            chosen = time.thread_time()
            for _ in range(press.frames):
                machine.tick(press.buttons)
            emulating += time.thread_time() - chosen
            thinking += chosen - began
            frames += press.frames
    print(f"the policy takes {thinking / emulating:.1%} of the emulator's time")


def speed_up(rom: Rom, goal: str, options: argparse.Namespace) -> None:
    """Needs two idle cores."""
    seconds, policies = [], set()
    for count in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            out, began = Path(folder, "policy.json"), time.monotonic()
            with workers.processes(count) as executor:
                state = run.begin(rom, Plan(goal=goal, population=options.population))
                run.evolve(rom, state, out, generations=options.generations, executor=executor)
            seconds.append(time.monotonic() - began)
            policies.add(out.read_bytes())
    one, two = seconds
    print(f"one worker {one:.0f} s, two {two:.0f} s: {one / two:.2f} times as fast")
    print(f"the policies are {'identical' if len(policies) == 1 else 'DIFFERENT'}")


class Furthest(Listener):
    def __init__(self, goal: str) -> None:
        self._goal = parse(goal)
        self._last = self.value = 0

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        now = self._goal(play.machine)
        self.value, self._last = max(self.value, min(now, self._last)), now


def explorer(rom: Rom, goal: str, options: argparse.Namespace) -> None:
    """The explorer never sees the measure."""
    for brain in (None, options.policy):
        reached = []
        for seed in range(3):
            furthest = Furthest(goal)
            with power_on(rom) as machine:
                Play(machine, Agent(Settings(brain=brain, seed=seed)), [furthest]).run(
                    options.frames
                )
            reached.append(furthest.value)
        print(f"{brain or 'her own brain'}: median {median(reached):,}, of {reached}")


def main() -> None:
    measures = {"program": program, "workers": speed_up, "explorer": explorer}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("policy", nargs="?", default="truffle-trot-champion")
    parser.add_argument("--game", default="truffle-trot")
    parser.add_argument("--database", type=Path, help="a clone of gbdev/database")
    parser.add_argument("--frames", type=int, default=30_000)
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--population", type=int, default=Plan.population)
    options = parser.parse_args()
    measures[options.measure](*game(options.game, options.database), options)


if __name__ == "__main__":
    main()
