"""What a session says of the play that began it, and the agent that this names."""

from dataclasses import asdict
from datetime import UTC, datetime

from piglet.agent import Agent, Play
from piglet.brains import Brain
from piglet.brains.registry import BRAINS
from piglet.errors import PigletError
from piglet.gameboy import Start
from piglet.gameboy.emulator import PYBOY_VERSION
from piglet.session import payloads
from piglet.settings import Settings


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


def same_agent(header: payloads.Header, brain: str | type[Brain] | None) -> Agent:
    """The parts that played, whichever ones the agent's name stands for today."""
    interest, played_by, backtrack = header.parts
    try:
        settings = Settings().updated(
            header.settings | {"interest": interest, "backtrack": backtrack}
        )
    except PigletError as error:
        raise PigletError(f"the session may be from a newer Piglet: {error}") from error
    if played_by in BRAINS:
        if brain not in (None, played_by):
            raise PigletError(f"the session was played by the brain {played_by}, which it keeps")
        return Agent(settings.updated({"brain": played_by}))
    # The name in the file is never loaded: sessions get shared.
    if brain is None:
        raise PigletError(f"the session was played by the brain {played_by}; give it with --brain")
    if isinstance(brain, str):
        return Agent(settings.updated({"brain": brain}))
    return Agent(settings, brain)
