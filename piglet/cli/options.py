"""Options that several commands share, and how they become values."""

import inspect
import re
import secrets
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast

from typer import Argument, Option

from piglet.agent.agents import AGENTS, BACKTRACKERS, INTERESTS
from piglet.brains.policy import is_policy, read_policy
from piglet.brains.registry import BRAINS
from piglet.cli.terminal import tell
from piglet.errors import PigletError
from piglet.gameboy import Model, Rom, bundled, has_fast_path, load_rom
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.session.reader import Session, open_session
from piglet.settings import Settings, read_settings
from piglet.workers.processes import MAX_WORKERS

RomArgument = Annotated[
    str | None,
    Argument(
        metavar="[ROM]",
        help="A ROM, a zip or gzip of one, or a fetched game's slug. Default: the bundled game.",
    ),
]
SessionArgument = Annotated[Path, Argument(metavar="SESSION", help="A recorded session.")]
RomOption = Annotated[
    str | None, Option("--rom", metavar="FILE", help="The session's ROM, if it has moved.")
]
AsPlayed = Annotated[
    bool, Option("--as-played", help="Every attempt and rewind, in place of the best run.")
]
Run = Annotated[
    int | None,
    Option("--run", metavar="N", help="An earlier best run, by its number in piglet info."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object on standard output.")]
AgentName = Annotated[
    str | None, Option("--agent", metavar="NAME", help=f"{', '.join(AGENTS)}. Default: explorer.")
]
BrainName = Annotated[
    str | None,
    Option(
        "--brain",
        metavar="NAME",
        help=f"Swap the brain: {', '.join(BRAINS)}, POLICY.json or FILE.py:CLASS; "
        "see piglet brains.",
    ),
]
InterestName = Annotated[
    str | None,
    Option(
        "--interest",
        metavar="NAME",
        help=f"Swap the interest: {', '.join(INTERESTS)} or FILE.py:CLASS.",
    ),
]
BacktrackName = Annotated[
    str | None,
    Option(
        "--backtrack",
        metavar="NAME",
        help=f"Swap the backtracker: {', '.join(BACKTRACKERS)} or FILE.py:CLASS.",
    ),
]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Default: a new one each time.")]
Goal = Annotated[
    str | None, Option("--goal", metavar="EXPR", help="A number to raise, such as 'word(wScore)'.")
]
Avoid = Annotated[
    str | None, Option("--avoid", metavar="EXPR", help="A condition to back away from.")
]
Symbols = Annotated[
    Path | None,
    Option("--symbols", metavar="FILE", help="A .sym, .noi or .map. Default: beside the ROM."),
]
FactsFile = Annotated[
    Path | None,
    Option(
        "--facts",
        metavar="FILE",
        help="Facts of the game, from piglet inspect. Default: NAME.facts.toml beside the ROM.",
    ),
]
Memory = Annotated[
    str | None,
    Option(
        "--memory",
        metavar="SIZE",
        help="For all workers together. Default: 1GB, or 512MB for each worker of a play.",
    ),
]
Workers = Annotated[
    int | None,
    Option("--workers", min=1, max=MAX_WORKERS, metavar="N", help="Default: every core."),
]
SettingsFile = Annotated[
    Path | None, Option("--settings", metavar="FILE", help="Settings from a TOML file.")
]
Assignments = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="A setting, or a part's own, as in brain.depth=8; may be repeated.",
    ),
]
ModelName = Annotated[
    str | None, Option("--model", metavar="dmg|cgb", help="Override the ROM's header.")
]
Time = Annotated[
    str | None, Option("--time", metavar="TIME", help="Real time to play: 90, 45s, 10m or 1h30m.")
]


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    """The options that say how to play, in `play` and `stream`."""

    agent: AgentName = None
    seed: Seed = None
    model: ModelName = None
    goal: Goal = None
    avoid: Avoid = None
    symbols: Symbols = None
    facts: FactsFile = None
    brain: BrainName = None
    interest: InterestName = None
    backtrack: BacktrackName = None
    memory: Memory = None
    settings_file: SettingsFile = None
    assignments: Assignments = None

    def settings(self, **defaults: object) -> Settings:
        return gather_settings(self.settings_file, self.assignments, self._flags(), **defaults)

    def given(self) -> list[str]:
        """The flags that were used, of those that would change a recorded play."""
        others = {
            "model": self.model,
            "settings": self.settings_file,
            "set": self.assignments or None,
        }
        return [f"--{key}" for key, value in (others | self._flags()).items() if value is not None]

    def _flags(self) -> dict[str, object]:
        keys = ("agent", "seed", "goal", "avoid", "brain", "interest", "backtrack", "memory")
        return {key: getattr(self, key) for key in keys}


def with_play_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer, which has no groups, the fields of `PlayOptions` in place of `how`."""
    shared = inspect.signature(PlayOptions).parameters
    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, own in inspect.signature(command).parameters.items()
        for each in (shared.values() if name == "how" else [own])
    ]

    @wraps(command)
    def expanded(**values: Any) -> None:
        how = PlayOptions(**{name: values.pop(name) for name in shared})
        command(how=how, **values)

    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in parameters}
    return expanded


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def gather_settings(
    file: Path | None,
    assignments: Sequence[str] | None,
    flags: Mapping[str, object],
    **defaults: object,
) -> Settings:
    """Flags win over `--set`, which wins over the file."""
    settings = Settings(seed=new_seed()).updated(defaults)
    settings = settings.updated(read_settings(file) if file else {})
    settings = settings.updated(dict(map(assignment, assignments or ())))
    return settings.updated({key: value for key, value in flags.items() if value is not None})


def assignment(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise PigletError(f"--set needs KEY=VALUE, not {text!r}")
    key, value = key.strip(), value.strip()
    if key in ("goal", "avoid"):
        return key, value
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key, value


def parse_model(name: str | None) -> Model | None:
    if name is not None and name.lower() not in ("dmg", "cgb"):
        raise PigletError(f"--model must be dmg or cgb, not {name!r}")
    return cast(Model, name.lower()) if name else None


def parse_time(text: str) -> float:
    number = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
    pattern = rf"(?a)(?:{number}d)?(?:{number}h)?(?:{number}m(?:in)?)?(?:{number}s?)?"
    match = re.fullmatch(pattern, text.lower().replace(" ", ""))
    parts = match.groups("0") if match else ()
    seconds = sum(float(n) * unit for n, unit in zip(parts, (86400, 3600, 60, 1), strict=False))
    if seconds <= 0:
        raise PigletError(f"a time looks like 90, 45s, 10m or 1h30m, not {text!r}")
    return seconds


def open_rom(source: str | None, made_for: str = "") -> Rom:
    """Loads a file, a bundled game or a fetched one, and says what was mended.

    `made_for` is the hash in a policy or checkpoint. It chooses among a bundled game's builds.
    """
    rom = load_rom(DEFAULT_GAME if source is None else source)
    if made_for and (build := bundled.earlier_build(rom.source, made_for)):
        tell(f"using {build}, the earlier build that this was bred on")
        rom = load_rom(build)
    if rom.mends:
        tell(f"{source}: {' and '.join(rom.mends)}, in memory only")
    return rom


def bred_on(settings: Settings) -> str:
    """The hash of the ROM that the brain was made for, if it is a policy."""
    brain = settings.brain
    return read_policy(brain).sha256 if brain and brain not in BRAINS and is_policy(brain) else ""


def read_session(path: Path) -> Session:
    """Opens it, and says if it is damaged."""
    session = open_session(path)
    for notice in session.notices:
        tell(notice)
    return session


def warn_if_slow() -> None:
    if not has_fast_path():
        tell(
            "the compiled fast path is not in use, so play is much slower; install a C compiler "
            "and Python's headers, then reinstall with pip's --force-reinstall --no-cache-dir"
        )
