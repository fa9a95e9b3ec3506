"""What `piglet evolve` does, as functions."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from piglet import goals
from piglet.brains.policy import Policy
from piglet.errors import PigletError
from piglet.evolution.checkpoint import (
    MAX_GENERATIONS,
    Checkpoint,
    Generation,
    checkpoint_path,
    read_checkpoint,
)
from piglet.evolution.evolution import Evolution, Progress, Report
from piglet.evolution.outputs import Outputs
from piglet.evolution.plan import Plan
from piglet.files.schema import checked
from piglet.game import Facts, facts_for
from piglet.gameboy import Model, Rom, Start, bundled
from piglet.inspection import Names
from piglet.session.beginning import read_beginning

DEFAULT_GENERATIONS = 20

Generations = Annotated[int, Meta(ge=1, le=MAX_GENERATIONS)] | None
Seconds = Annotated[float, Meta(gt=0)] | None


def begin(
    rom: Rom,
    plan: Plan,
    seeds: Sequence[Policy] = (),
    beginning: Start | None = None,
    opening: bytes | None = None,
    facts: Facts | None = None,
) -> Checkpoint:
    """A new evolution. Without an opening, the explorer will look for one.

    Without facts, it takes those of the file beside the ROM, if there is one.
    """
    for seed in seeds:
        if seed.kind != plan.kind:
            raise PigletError(f"a {seed.kind} cannot seed {plan.kind}s; give --kind {seed.kind}")
    genomes, given = [seed.genome for seed in seeds], facts or facts_for(rom)
    return Checkpoint(plan, rom.sha256, beginning or Start(), opening, genomes, given_facts=given)


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a user gave to `piglet evolve` or `piglet.evolve`, for a new run or a resumed one."""

    plan: Mapping[str, Any]  # Some fields of a `Plan`. The goal may still hold names.
    seeds: Sequence[Policy] = ()
    start: Path | None = None
    save: Path | None = None
    model: Model | None = None
    symbols: Path | None = None
    facts: Path | None = None


def begun(rom: Rom, asked: Request, seconds: float | None) -> Checkpoint:
    """A new evolution, which may take so long."""
    fields = dict(asked.plan)
    goal = fields.pop("goal", None)
    plan = Plan(**fields).for_time(seconds)
    beginning, inputs = read_beginning(rom, asked.model, asked.start, asked.save)
    names = Names(rom, symbols=asked.symbols, facts=asked.facts, start=beginning, lead_in=inputs)
    opening = inputs if asked.start else None
    state = begin(rom, plan, asked.seeds, beginning, opening, names.facts)
    # The goal comes last, since a name in it may take an inspection, and a refusal should not wait.
    if goal is not None:
        state.plan = replace(plan, goal=names.parse(goal).text)
        # The study must leave these names their meaning, or the goal would differ on resuming.
        named = {
            name: structs.replace(fact, source="user")
            for name, fact in names.facts.named().items()
            if fact and name in goals.names_in(goal)
        }
        state.given_facts = structs.replace(names.facts, **named)
    return state


def saved(rom: Rom, out: str | Path) -> Checkpoint:
    """The evolution that was writing this policy."""
    state = _read_saved(Path(out))
    _check_rom(rom, state, str(checkpoint_path(Path(out))))
    return state


def resumed(rom: Rom, out: Path, asked: Request) -> Checkpoint:
    """The saved evolution. What began it may be given again, but anything different is refused.

    Its scores were earned from its own start, so they would mean nothing from another.
    """
    state = saved(rom, out)
    own, plan, start, save = state.beginning, dict(asked.plan), asked.start, asked.save
    names = Names(rom, symbols=asked.symbols, facts=asked.facts, start=own)
    # An older checkpoint has no facts, so its study begins from any beside the ROM.
    state.given_facts = names.facts
    names.facts = state.facts or names.facts
    if plan.get("goal") is not None:
        plan["goal"] = names.parse(plan["goal"]).text
    own_model: Model = own.model or ("cgb" if rom.colour else "dmg")
    settings = vars(state.plan) | {"model": own_model}
    for name, value in {**plan, "model": asked.model or own_model}.items():
        if value != settings[name]:
            raise PigletError(f"{name} cannot change on resuming: the run has {settings[name]}")
    given, inputs = read_beginning(rom, own_model, start, save)
    for name, changed in (
        ("start", start and (given.state, inputs) != (own.state, state.opening)),
        ("save", save and given.save != own.save),
        ("facts", asked.facts and _contradict(state.given_facts, state.facts or Facts())),
        ("--from", asked.seeds and [seed.genome for seed in asked.seeds] != state.seeds),
    ):
        if changed:
            raise PigletError(
                f"{name} cannot change on resuming; leave it out to keep the run's own, "
                f"or begin a new run with --from {out}"
            )
    return state


def _contradict(given: Facts, own: Facts) -> bool:
    """Only the expressions count, since a file may repeat what the run found by experiment."""

    def expressions(facts: Facts) -> list[str | None]:
        others = [axis for each in facts.other_positions for axis in (each.x, each.y)]
        every = (*facts.named().values(), facts.locked, *others)
        return [fact.expression if fact else None for fact in every]

    return expressions(own.corrected(given)) != expressions(own)


def bred_on(out: Path) -> str:
    """The hash of the ROM that `saved` needs."""
    return _read_saved(out).sha256


def _read_saved(out: Path) -> Checkpoint:
    path = checkpoint_path(out)
    if not path.exists():
        raise PigletError(f"there is nothing to resume: {path} does not exist")
    return read_checkpoint(path)


def _check_rom(rom: Rom, state: Checkpoint, name: str) -> None:
    if state.sha256 != rom.sha256:
        wanted = bundled.name_of(state.sha256) or "the same one"
        raise PigletError(f"{name} was bred on another ROM than {rom.title}; name {wanted}")


def evolve(
    rom: Rom,
    state: Checkpoint,
    out: str | Path,
    *,
    overwrite: bool = False,
    generations: int | None = None,
    seconds: float | None = None,
    executor: Executor | None = None,
    progress: Progress = lambda stage, done, total: None,
    on_generation: Callable[[Sequence[Generation]], None] = lambda history: None,
    stopping: Callable[[], bool] = lambda: False,
) -> Report:
    """Breeds until there are that many generations in all, time runs out, or `stopping` says so.

    The generation in hand is finished first, and each one is saved. Another evolution's files, and
    a policy that was edited, are replaced only with `overwrite`.
    """
    started = time.monotonic()
    _check_rom(rom, state, "the evolution")
    generations = checked("generations", generations, Generations)
    seconds = checked("seconds", seconds, Seconds)
    if generations or seconds:
        state.generations = generations
    else:
        state.generations = state.generations or len(state.history) + DEFAULT_GENERATIONS

    def done() -> bool:
        late = seconds is not None and time.monotonic() - started >= seconds
        return late or stopping() or len(state.history) >= (state.generations or MAX_GENERATIONS)

    with ExitStack() as exits:
        outputs = Outputs(rom, state, Path(out), overwrite, exits)
        # This is the last step that can refuse an input, so nothing is written before it.
        evolution = exits.enter_context(closing(Evolution(rom, state, executor, progress)))
        outputs.save()
        while not (state.history and done()):
            evolution.step()
            outputs.save_leader(evolution.policy(state.parents[0].genome, {}))
            on_generation(state.history)
        report = evolution.finish()
        outputs.save_champion(report.policy)
    return replace(report, plot=outputs.plot)
