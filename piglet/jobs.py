"""What `piglet bench`, `piglet check` and `piglet evolve` do, as one function each."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from piglet import check
from piglet.bench.games import BUNDLED_GAMES, find_games
from piglet.bench.summary import Summary, summarise
from piglet.bench.trials import STANDARD_FRAMES, Failure, Trial, run_trials
from piglet.check.plan import DEFAULT_FRAMES
from piglet.errors import PigletError
from piglet.evolution import run
from piglet.evolution.evolution import Report
from piglet.evolution.plan import Plan
from piglet.evolution.workers import processes
from piglet.files import noting_inputs
from piglet.files.schema import checked
from piglet.gameboy import Model, Rom, load_rom
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.settings import Settings, unknown

# These refuse what the commands' own options would, before any work is done.
_Workers = Annotated[int, Meta(ge=1)] | None
_Frames = Annotated[int, Meta(ge=1)]
_Seeds = Annotated[list[int], Meta(min_length=1)]


def benchmark(
    settings: Settings | None = None,
    *,
    database: str | Path | None = None,
    games: str | Path | None = None,
    seeds: Sequence[int] = (0, 1, 2),
    frames: int = STANDARD_FRAMES,
    workers: int = 1,
) -> Summary:
    """Plays each game of a set or a games file with each seed. A trial that fails raises."""
    workers, frames = checked("workers", workers, _Workers), checked("frames", frames, _Frames)
    seeds = checked("seeds", list(seeds) if isinstance(seeds, range) else seeds, _Seeds)
    if not isinstance(settings, Settings | None):
        raise PigletError('a benchmark takes settings, such as piglet.Settings(agent="random")')
    chosen = find_games(str(games or ("standard" if database else BUNDLED_GAMES)))
    trials = [
        Trial(game, rom, (settings or Settings()).updated({"seed": seed}), frames)
        for game in chosen
        for rom in [game.load_rom(Path(database) if database else None)]
        for seed in dict.fromkeys(seeds)
    ]
    results = []
    with closing(run_trials(trials, workers)) as outcomes:
        for trial, outcome in outcomes:
            if isinstance(outcome, Failure):
                raise PigletError(f"{trial.game.slug}, seed {trial.settings.seed}: {outcome.cause}")
            results.append(outcome)
    return summarise(chosen, sorted(results, key=lambda result: seeds.index(result.seed)))


def check_rom(
    rom: str | Path,
    *,
    frames: int | None = None,
    seconds: float | None = None,
    never: str | Sequence[str] = (),
    reach: str | Sequence[str] = (),
    seed: int = 0,
    out: str | Path = "piglet-check",
    symbols: str | Path | None = None,
    facts: str | Path | None = None,
    model: Model | None = None,
) -> check.Result:
    """Play-tests one ROM until either limit. Each fault's files go into the folder `out`."""
    plan = check.Plan(
        frames=DEFAULT_FRAMES if frames is None and seconds is None else frames,
        seconds=seconds,
        settings=Settings(seed=seed),
        never=(never,) if isinstance(never, str) else tuple(never),
        reach=(reach,) if isinstance(reach, str) else tuple(reach),
        symbols=_path(symbols),
        facts=_path(facts),
        model=model,
    )
    result = check.check(rom, plan, Path(out))
    if result.verdict == "error":
        raise PigletError(result.text)
    return result


@noting_inputs()
def evolve(
    rom: str | Path | Rom = DEFAULT_GAME,
    out: str | Path = "policy.json",
    *,
    generations: int | None = None,
    seconds: float | None = None,
    overwrite: bool = False,
    resume: bool = False,
    start: str | Path | None = None,
    save: str | Path | None = None,
    symbols: str | Path | None = None,
    facts: str | Path | None = None,
    model: Model | None = None,
    workers: int = 1,
    **plan: Any,
) -> Report:
    """Breeds a policy, and writes it to `out`. Other keywords are the fields of a `Plan`."""
    workers, seconds = (
        checked("workers", workers, _Workers),
        checked("seconds", seconds, run.Seconds),
    )
    model = checked("model", model, Model | None)
    known = [spec.name for spec in fields(Plan)]
    for name in plan.keys() - known:
        raise unknown("argument", name, known)
    rom = rom if isinstance(rom, Rom) else load_rom(rom)
    asked = run.Request(
        plan=plan,
        start=_path(start),
        save=_path(save),
        model=model,
        symbols=_path(symbols),
        facts=_path(facts),
    )
    state = run.resumed(rom, Path(out), asked) if resume else run.begun(rom, asked, seconds)
    with processes(workers) as executor:
        return run.evolve(
            *(rom, state, Path(out)),
            overwrite=overwrite,
            generations=generations,
            seconds=seconds,
            executor=executor,
        )


def _path(name: str | Path | None) -> Path | None:
    return None if name is None else Path(name)
