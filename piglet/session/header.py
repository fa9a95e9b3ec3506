"""What a session says of the play that began it, and the agent that this names."""

from collections.abc import Callable, Container
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

from piglet.agent import Agent, Backtracker, Interest, Play
from piglet.agent.agents import BACKTRACKERS, INTERESTS
from piglet.agent.roles import BACKTRACKER, INTEREST
from piglet.brains import Brain
from piglet.brains.registry import BRAINS
from piglet.brains.role import BRAIN
from piglet.errors import PigletError
from piglet.gameboy import Rom, Start
from piglet.gameboy.emulator import PYBOY_VERSION
from piglet.learner import Learner
from piglet.parameters import PARTS, checked
from piglet.plugins import Role
from piglet.session import payloads, places
from piglet.settings import Settings, without_retired

_Part = TypeVar("_Part", bound=Learner)


def describe(play: Play, start: Start) -> payloads.Header:
    rom = play.machine.rom
    header = payloads.Header(
        rom_sha256=rom.sha256,
        rom_title=rom.title,
        rom_source=rom.source,
        rom_mends=list(rom.mends),
        rom_model="cgb" if rom.colour else "dmg",
        model=play.machine.model,
        pyboy=PYBOY_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        parts=list(play.agent.recipe),
        settings=asdict(play.agent.settings),
        origin=play.origin,
        has_state=start.state is not None,
        has_save=start.save is not None,
    )
    return without_folders(header, rom)


def without_folders(header: payloads.Header, rom: Rom) -> payloads.Header:
    """The header with no folder of the user's in it. `places` notes them on this machine."""
    places.remember_rom(rom)
    source = header.rom_source
    if source == rom.source:
        source = places.rom_name(rom)
    elif places.is_absolute(source):  # An earlier release stored it, and the ROM has moved.
        source = places.file_name(source)
    settings = _with_parameters(header.settings, places.without_folder)
    settings |= {key: _part_name(settings[key]) for key in PARTS if settings.get(key)}
    parts = [_part_name(part) for part in header.parts]
    return replace(header, rom_source=source, parts=parts, settings=settings)


def _part_name(part: str) -> str:
    name = places.file_name(part)
    # A file that has no extension must not be taken for one of our own parts.
    return name if name == part or "." in name else f"./{name}"


def _with_parameters(
    settings: dict[str, Any], change: Callable[[object], object]
) -> dict[str, Any]:
    if not (parameters := checked(settings.get("parameters", ()))):
        return dict(settings)
    return settings | {"parameters": [[key, change(value)] for key, value in parameters]}


def same_agent(
    header: payloads.Header,
    brain: str | type[Brain] | None,
    interest: str | type[Interest] | None = None,
    backtracker: str | type[Backtracker] | None = None,
) -> Agent:
    """The parts that played, whichever ones the agent's name stands for today."""
    try:
        stored = _with_parameters(header.settings, places.with_folder)
        settings = Settings().updated(without_retired(stored))
    except PigletError as error:
        raise PigletError(f"the session may be from a newer Piglet: {error}") from error
    names: dict[str, str | None] = {}

    def same(
        role: Role[_Part], ours: Container[str], played_by: str, given: str | type[_Part] | None
    ) -> type[_Part] | None:
        said = f"the session was played by the {role.noun} {played_by}"
        if played_by in ours:
            if given not in (None, played_by):
                raise PigletError(f"{said}, which it keeps")
            given = played_by
        elif given is None:  # The name in the file is never loaded: sessions get shared.
            raise PigletError(f"{said}; give it with --{role.key}")
        names[role.key] = given if isinstance(given, str) else None
        return None if isinstance(given, str) else given

    classes = (
        same(BRAIN, BRAINS, header.parts[1], brain),
        same(INTEREST, INTERESTS, header.parts[0], interest),
        same(BACKTRACKER, BACKTRACKERS, header.parts[2], backtracker),
    )
    return Agent(settings.updated(names), *classes)
