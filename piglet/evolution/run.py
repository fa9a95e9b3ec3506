"""What `piglet evolve` does, as functions."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path

from piglet.brains.policy import Policy, encode_policy
from piglet.errors import PigletError
from piglet.evolution.checkpoint import (
    MAX_GENERATIONS,
    Checkpoint,
    Generation,
    checkpoint_path,
    encode_checkpoint,
    read_checkpoint,
)
from piglet.evolution.evolution import Evolution, Progress, Report
from piglet.evolution.pictures import fitness_plot
from piglet.evolution.plan import Plan
from piglet.files import kinds
from piglet.files.output import Output
from piglet.gameboy import Rom, Start, bundled
from piglet.pictures.style import encode_png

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
    state = _read_saved(out)
    if state.sha256 != rom.sha256:
        wanted = bundled.name_of(state.sha256) or "the same one"
        raise PigletError(
            f"{checkpoint_path(out)} was bred on another ROM than {rom.title}; name {wanted}"
        )
    return state


def bred_on(out: Path) -> str:
    """The hash of the ROM that `saved` needs."""
    return _read_saved(out).sha256


def _read_saved(out: Path) -> Checkpoint:
    path = checkpoint_path(out)
    if not path.exists():
        raise PigletError(f"there is nothing to resume: {path} does not exist")
    return read_checkpoint(path)


def plot_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}.fitness.png")


def evolve(
    rom: Rom,
    state: Checkpoint,
    out: Path,
    *,
    overwrite: bool = True,
    generations: int | None = None,
    seconds: float | None = None,
    executor: Executor | None = None,
    progress: Progress = lambda stage, done, total: None,
    on_generation: Callable[[Sequence[Generation]], None] = lambda history: None,
    stopping: Callable[[], bool] = lambda: False,
) -> Report:
    """Breeds until there are that many generations in all, time runs out, or `stopping` says so.

    The generation in hand is finished first. Each one is saved, with its leader as the policy.
    With `overwrite=False`, as in the command, it refuses to replace another evolution's files.
    """
    started = time.monotonic()
    if generations or seconds:
        # A checkpoint with any other number could not be read back.
        state.generations = min(max(generations, 1), MAX_GENERATIONS) if generations else None
    else:
        state.generations = state.generations or len(state.history) + DEFAULT_GENERATIONS

    def done() -> bool:
        late = seconds is not None and time.monotonic() - started >= seconds
        return late or stopping() or len(state.history) >= (state.generations or MAX_GENERATIONS)

    with ExitStack() as exits:
        resume = state.path is not None and state.path == checkpoint_path(out).resolve()
        # The checkpoint first, since its refusal is the one that offers --resume.
        checkpoint = exits.enter_context(
            Output(checkpoint_path(out), kinds.CHECKPOINT, overwrite=overwrite, resume=resume)
        )
        policy = exits.enter_context(
            Output(out, kinds.POLICY, overwrite=overwrite or resume, inputs=[rom.path])
        )
        plot = exits.enter_context(Output(plot_path(out), kinds.PICTURE))

        def publish(leader: Policy) -> None:
            policy.write(encode_policy(leader))
            plot.write(encode_png(fitness_plot(rom.title, state.history)))

        # This is the last step that can refuse an input, so nothing is written before it.
        evolution = exits.enter_context(closing(Evolution(rom, state, executor, progress)))
        checkpoint.write(encode_checkpoint(state))
        state.path = checkpoint.target
        while not (state.history and done()):
            evolution.step()
            checkpoint.write(encode_checkpoint(state))
            publish(evolution.policy(state.parents[0].genome, {}))
            on_generation(state.history)
        report = evolution.finish()
        publish(report.policy)
    return report
