"""Trains the learners, and then sets all seven brains the same games."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from piglet.brains import Brain
from piglet.brains.network import WiredNetwork
from piglet.brains.policy import Policy, encode_policy, read_policy
from piglet.brains.senses import LANGUAGE
from piglet.files import kinds
from piglet.files.output import Output
from piglet.gameboy import power_on
from piglet.lab.report import Progress, Report, Table, quiet
from piglet.lab.snake import breeding, dqn, picture
from piglet.lab.snake.cartridge import EXAM_SEEDS, ROM, SENSE_NAMES, SENSES
from piglet.lab.snake.exam import Exam, Result
from piglet.lab.snake.planners import AStar, Cycle, Shortcuts
from piglet.lab.snake.rules import COLUMNS, MOST_APPLES, ROWS
from piglet.trees import write_tree

LEARNERS = ("dqn", "network", "tree")

_PLANNERS: dict[str, type[Brain]] = {"cycle": Cycle, "shortcuts": Shortcuts, "a_star": AStar}
# Each brain's name in the table, and what it sees.
_BRAINS = {
    "cycle": ("Hamiltonian cycle", "the board"),
    "shortcuts": ("Cycle with shortcuts", "the board"),
    "a_star": ("A* to the apple", "the board"),
    "network": ("Bred network", "ten senses"),
    "dqn": ("Deep Q-network", "ten senses"),
    "tree": ("Evolved tree", "ten senses"),
    "explorer": ("Explorer", "raw memory"),
}


@dataclass(frozen=True)
class Plan:
    games: int = 20
    explorer_frames: int = 15_000  # In each game, undone ones included.
    train: tuple[str, ...] = ("network", "tree")  # The other learners play as shipped.
    save: Path | None = None  # A folder for the policies that are trained.
    network: breeding.Budget = breeding.Budget(population=120, generations=30)  # noqa: RUF009
    tree: breeding.Budget = breeding.Budget(population=200, generations=20)  # noqa: RUF009
    dqn_steps: int = dqn.STEPS
    overwrite: bool = False  # Whether to replace the policies in `save`.


def policy_path(folder: Path, learner: str) -> Path:
    return folder / f"{ROM.path.stem}-{learner}.json"


def run(seed: int, plan: Plan, progress: Progress = quiet) -> Report:
    policies = _policies(seed, plan, progress)
    games = sorted(Random(f"snake games {seed}").sample(EXAM_SEEDS, plan.games))
    players: dict[str, type[Brain] | Policy] = {**_PLANNERS, **policies}
    results: dict[str, list[Result]] = {brain: [] for brain in _BRAINS}
    with power_on(ROM) as machine:
        exam = Exam(machine, games)
        for brain, played in results.items():
            player = players.get(brain)
            for result in exam.play(player) if player else exam.explore(plan.explorer_frames):
                played.append(result)
                progress(f"playing: {_BRAINS[brain][0]}", len(played), plan.games)
    return _report(plan, games, results, policies["tree"])


def _policies(seed: int, plan: Plan, progress: Progress) -> dict[str, Policy]:
    with ExitStack() as exits:
        outputs = {
            learner: exits.enter_context(
                Output(policy_path(plan.save, learner), kinds.POLICY, overwrite=plan.overwrite)
            )
            for learner in plan.train
            if plan.save is not None
        }
        policies = {}
        for learner in LEARNERS:
            policies[learner] = _policy(learner, seed, plan, progress)
            if learner in outputs:
                outputs[learner].write(encode_policy(policies[learner]))
        return policies


def _policy(learner: str, seed: int, plan: Plan, progress: Progress) -> Policy:
    if learner not in plan.train:
        return read_policy(policy_path(ROM.path.parent, learner))
    trainers: dict[str, Callable[[], Policy]] = {
        "dqn": lambda: dqn.train_dqn(seed, plan.dqn_steps, progress),
        "network": lambda: breeding.breed_network(seed, plan.network, progress),
        "tree": lambda: breeding.breed_tree(seed, plan.tree, progress),
    }
    return trainers[learner]()


def _report(plan: Plan, games: list[int], results: dict[str, list[Result]], tree: Policy) -> Report:
    brains = {brain: _summary(played) for brain, played in results.items()}
    for learner in LEARNERS:
        brains[learner]["shipped"] = learner not in plan.train
    share = brains["shortcuts"]["mean_moves"] / brains["cycle"]["mean_moves"]
    table = Table(
        ("Brain", "Sees", "Mean apples", "Fewest", "Most", "Filled", "Mean moves"),
        [_row(*_BRAINS[brain], figures) for brain, figures in brains.items()],
    )
    program = _program(tree)
    notes = (
        f"Each played the same {plan.games} games, which no learner had seen. "
        f"{MOST_APPLES} apples fill the board.\n"
        f"Shortcuts took {share:.1%} of the cycle's moves.\n"
        f"The explorer is told nothing of Snake, but has {plan.explorer_frames:,} frames a game "
        "and may go back;\nher row is the best of her tries."
    )
    title = f"Snake on {COLUMNS} by {ROWS}"
    return Report(
        title,
        [table, notes, f"The evolved tree, in which a turns right and b turns left:\n{program}"],
        {
            "games": games,
            "brains": brains,
            "shortcut_share": share,
            "explorer_frames": plan.explorer_frames,
            "program": program,
        },
        picture.draw(title, {_BRAINS[brain][0]: played for brain, played in results.items()}),
    )


def _summary(played: Sequence[Result]) -> dict[str, Any]:
    return {
        "mean_apples": fmean(game.apples for game in played),
        "mean_moves": fmean(game.moves for game in played),
        "filled": sum(game.ending == "filled" for game in played),
        "endings": dict(Counter(game.ending for game in played)),
        "apples": [game.apples for game in played],
        "moves": [game.moves for game in played],
    }


def _row(name: str, sees: str, figures: dict[str, Any]) -> tuple[str, ...]:
    apples = figures["apples"]
    return (
        f"{name} (shipped)" if figures.get("shipped") else name,
        sees,
        f"{figures['mean_apples']:.1f}",
        str(min(apples)),
        str(max(apples)),
        f"{figures['filled']}/{len(apples)}",
        f"{figures['mean_moves']:,.0f}",
    )


def _program(tree: Policy) -> str:
    """With the senses' names in place of their addresses."""
    assert not isinstance(tree.genome, WiredNetwork)
    text = write_tree(LANGUAGE, tree.genome)
    for name, address in zip(SENSE_NAMES, SENSES, strict=True):
        text = text.replace(f"(byte ${address:04X})", name)
    return text
