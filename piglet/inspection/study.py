"""Finds a game's facts from its ROM alone, and keeps them in Piglet's data folder."""

import hashlib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from piglet.agent import Agent, Play
from piglet.errors import PigletError
from piglet.files import MIB, kinds, read_bytes
from piglet.files.output import Output
from piglet.game import Facts, GameModel, Reader
from piglet.game.game_over import find_game_over
from piglet.game.model import allowance
from piglet.game.openings import find_opening
from piglet.gameboy import Machine, Rom, Start, fetched, has_fast_path, power_on
from piglet.settings import Settings

SEARCH_FRAMES, EXPERIMENT_FRAMES = 150_000, 150_000
_MOST_FRAMES = 64_000  # The rest of a longer run is left unread.
_SLOWER = 10  # With no compiled engine, the search is cut to a tenth.


class Study(NamedTuple):
    """All that the facts depend on. `given` has the user's facts, which overrule hers."""

    rom: Rom
    start: Start
    lead_in: bytes
    settings: Settings
    given: Facts

    def find(self, search_frames: int) -> tuple[Facts, bytes, int]:
        """Gives the facts, the run that they were found on, and the frames of experiments."""
        settings = self.settings
        with power_on(self.rom, self.start) as machine:
            play = Play(machine, Agent(settings))
            play.lead_in(self.lead_in)
            play.run(search_frames)
            run = play.timeline.inputs(play.best)[: len(self.lead_in) + _MOST_FRAMES]
        with power_on(self.rom, self.start) as machine:
            blank = machine.snapshot()
            model = GameModel(
                machine, self.given, seed=settings.seed, engine_readers=settings.engine_readers
            )
            model.study(run, min(max(search_frames, allowance(0)), EXPERIMENT_FRAMES))
            machine.restore(blank)
            facts, frames = find_episode(machine, model.facts, run, settings.seed)
        return facts, run, model.lab.frames + frames

    def run(self) -> tuple[Facts, bytes, int]:
        """As `find` after a search of the usual length, and keeps the facts."""
        facts, run, frames = self.find(SEARCH_FRAMES // (1 if has_fast_path() else _SLOWER))
        # Without a data folder, the game is only studied again.
        with (
            suppress(PigletError, OSError, RuntimeError),
            Output(self._path, kinds.MANIFEST) as file,
        ):
            file.write(msgspec.json.encode(facts))
        return facts, run, frames

    def facts(self) -> Facts:
        """Those that the same study found before, or else new ones."""
        with suppress(PigletError, OSError, RuntimeError, msgspec.DecodeError):
            return msgspec.json.decode(read_bytes(self._path, 8 * MIB, "a study"), type=Facts)
        return self.run()[0]

    @property
    def _path(self) -> Path:
        build = version("piglet-gb"), has_fast_path(), self.rom.mends
        digest = hashlib.sha256(repr((*build, *self[1:])).encode()).hexdigest()
        return fetched.shelf_folder().with_name("facts") / f"{self.rom.sha256}-{digest[:16]}.json"


def find_episode(machine: Machine, facts: Facts, run: bytes, seed: int) -> tuple[Facts, int]:
    """Adds the opening and the game over, and gives the frames of experiments too.

    The machine must stand at power-on.
    """
    reader = Reader(machine, facts)
    if facts.opening is None:
        facts = replace(facts, opening=find_opening(reader, run))
    # Losing some games takes many minutes of play, which is too slow without the compiled engine.
    if facts.opening is not None and facts.is_open("game_over") and machine.fast_path:
        facts = replace(facts, game_over=find_game_over(reader, run, facts.opening, Random(seed)))
    return facts, reader.tracker.lab.frames
