"""What a session says of the play that began it, and the agent that this names."""

from collections.abc import Container
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TypeVar

from piglet.agent import Agent, Backtracker, Interest, Play
from piglet.agent.agents import BACKTRACKERS, INTERESTS
from piglet.agent.roles import BACKTRACKER, INTEREST
from piglet.brains import Brain
from piglet.brains.registry import BRAINS
from piglet.brains.role import BRAIN
from piglet.errors import PigletError
from piglet.gameboy import Start
from piglet.gameboy.emulator import PYBOY_VERSION
from piglet.learner import Learner
from piglet.plugins import Role
from piglet.session import payloads
from piglet.settings import Settings

_Part = TypeVar("_Part", bound=Learner)


def describe(play: Play, start: Start) -> payloads.Header:
    rom = play.machine.rom
    return payloads.Header(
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


def same_agent(
    header: payloads.Header,
    brain: str | type[Brain] | None,
    interest: str | type[Interest] | None = None,
    backtracker: str | type[Backtracker] | None = None,
) -> Agent:
    """The parts that played, whichever ones the agent's name stands for today."""
    try:
        settings = Settings().updated(header.settings)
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
