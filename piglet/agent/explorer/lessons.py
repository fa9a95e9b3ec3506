"""Has the model of the game study the search's best run now and then, and keeps what it finds."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from piglet.agent.explorer.keys import CELLS
from piglet.game import Facts, GameModel
from piglet.game.model import has_known_engine
from piglet.game.title import find_title_data
from piglet.gameboy import Start, power_on
from piglet.learner import Knowledge, Learner, stored
from piglet.replay.history import History
from piglet.settings import Settings

# These count steps. The first lessons are short, and seek only the title and the player. The second
# is for a coordinate's high byte, which shows only once she has gone far.
_SHORT_LESSONS, _FIRST_FULL_LESSON = (1500, 14_000), 36_000
_GROWTH, _LONGEST_WAIT = 6, 1 << 20
_SHORT_FRAMES, _FULL_FRAMES = 4000, 40_000


class Known(Struct, frozen=True):
    """All that the search takes from the model."""

    facts: Facts = Facts()
    title_data: tuple[Annotated[int, Meta(ge=0, lt=CELLS)], ...] = ()  # As coverage marks.


class Lessons(Learner):
    """They come at fixed counts of steps, so that one seed gives one play."""

    learned = stored(due="_due", frames="frames")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.known = Known()
        self.frames = 0  # Spent on experiments.
        self.is_paused = False
        self.is_taught = False  # Whether another worker studies for this one.
        self._due = _SHORT_LESSONS[0]

    def is_due(self, steps: int) -> bool:
        return (
            steps >= self._due and self._settings.lessons and not (self.is_paused or self.is_taught)
        )

    def study(self, history: History, best: int, steps: int) -> Known:
        """Experiments run on a machine of their own, so the play never sees a changed one."""
        rom, settings = history.machine.rom, self._settings
        facts, title_data = self.known.facts, self.known.title_data
        is_first, is_full = self._due == _SHORT_LESSONS[0], steps >= _FIRST_FULL_LESSON
        later = min(_GROWTH * steps, steps + _LONGEST_WAIT)
        self._due = next(
            (due for due in (*_SHORT_LESSONS, _FIRST_FULL_LESSON) if due > steps), later
        )
        if settings.engine_readers and has_known_engine(rom):
            is_done, is_full = bool(facts.locked and facts.scene), False
        else:
            is_done = bool(is_full and facts.positions and facts.score)
        if (is_done and not is_first) or not history.machine.fast_path:
            return self.known
        with power_on(rom, Start(history.machine.model)) as machine:
            machine.restore(history.power_on)
            seed, readers = settings.seed + steps, settings.engine_readers
            model = GameModel(machine, facts, seed=seed, engine_readers=readers)
            if is_first:
                title_data = tuple(find_title_data(model.lab).tolist())
            if is_full:
                model.study(history.timeline.inputs(best), _FULL_FRAMES)
            elif not is_done:
                model.find_player(history.timeline.inputs(best), _SHORT_FRAMES)
        self.frames += model.lab.frames
        return Known(model.facts, title_data)

    def knowledge(self) -> Knowledge:
        encoded = np.frombuffer(msgspec.json.encode(self.known), np.uint8)
        return super().knowledge() | {"known": encoded}

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        super().recall(arrays)
        self.known = msgspec.json.decode(arrays["known"].tobytes(), type=Known)
