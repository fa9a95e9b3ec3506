"""What `piglet evolve` does, as functions."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from pathlib import Path

from piglet.brains.policy import Policy, write_policy
from piglet.errors import PigletError
from piglet.evolution.checkpoint import (
    MAX_GENERATIONS,
    Checkpoint,
    Generation,
    checkpoint_path,
    read_checkpoint,
    write_checkpoint,
)
from piglet.evolution.evolution import Evolution, Progress, Report
from piglet.evolution.pictures import fitness_plot
from piglet.evolution.plan import Plan
from piglet.gameboy import Rom, Start
from piglet.pictures.style import save_png

DEFAULT_GENERATIONS = 20


def begin(
    rom: Rom,
    plan: Plan,
    seeds: Sequence[Policy] = (),
    beginning: Start | None = None,
    opening: bytes | None = None,
) -> Checkpoint:
    """A new evolution. Without an opening, the explorer will look for one."""
    for seed in seeds:
        if seed.kind != plan.kind:
            raise PigletError(f"a {seed.kind} cannot seed {plan.kind}s; give --kind {seed.kind}")
    return Checkpoint(plan, rom.sha256, beginning or Start(), opening, [s.genome for s in seeds])


def saved(rom: Rom, out: Path) -> Checkpoint:
    """The evolution that was writing this policy."""
    path = checkpoint_path(out)
    if not path.exists():
        raise PigletError(f"there is nothing to resume: {path} does not exist")
    state = read_checkpoint(path)
    if state.sha256 != rom.sha256:
        raise PigletError(f"{path} was bred on another ROM than {rom.title}; name the same one")
    return state


def plot_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}.fitness.png")


def evolve(
    rom: Rom,
    state: Checkpoint,
    out: Path,
    *,
    generations: int | None = None,
    seconds: float | None = None,
    executor: Executor | None = None,
    progress: Progress = lambda stage, done, total: None,
    on_generation: Callable[[Sequence[Generation]], None] = lambda history: None,
    stopping: Callable[[], bool] = lambda: False,
) -> Report:
    """Breeds until there are that many generations in all, time runs out, or `stopping` says so.

    The generation in hand is finished first. Each one is saved, with its leader as the policy.
    """
    started = time.monotonic()
    if generations or seconds:
        state.generations = generations
    else:
        state.generations = state.generations or len(state.history) + DEFAULT_GENERATIONS
    write_checkpoint(state, checkpoint_path(out))  # Also finds an unwritable folder at once.

    def done() -> bool:
        late = seconds is not None and time.monotonic() - started >= seconds
        return late or stopping() or len(state.history) >= (state.generations or MAX_GENERATIONS)

    with closing(Evolution(rom, state, executor, progress)) as evolution:
        while not (state.history and done()):
            evolution.step()
            write_checkpoint(state, checkpoint_path(out))
            write_policy(evolution.policy(state.parents[0].genome, {}), out)
            save_png(fitness_plot(rom.title, state.history), plot_path(out))
            on_generation(state.history)
        report = evolution.finish()
    write_policy(report.policy, out)
    save_png(fitness_plot(rom.title, state.history), plot_path(out))
    return report
