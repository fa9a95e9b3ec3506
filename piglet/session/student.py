"""Lets the model of the game learn from a play as it goes, and keeps its facts in the session."""

from typing import Self

from piglet.agent import Listener, Play
from piglet.agent.explorer.search import Search
from piglet.brains.bred import SensingBrain
from piglet.game import Facts, GameModel
from piglet.game.model import allowance
from piglet.gameboy import power_on
from piglet.session.recording import Recording

# These count frames played. Each lesson comes sixteen times as late as the one before it, unless
# that would be more than the longest wait after it.
_FIRST_LESSON, _LONGEST_WAIT = 16_384, 2_097_152
_SHORTEST_LESSON = 10_000  # Frames of experiments. Fewer would only repeat what is known.
_POLICY_STUDY = 200_000  # A policy's facts are worth those of a play of so many frames.


class Student(Listener):
    """Studies the best run at fixed counts of frames, so that one seed gives one model.

    Use it in a `with` block, since it has a machine of its own.
    """

    def __init__(
        self, recording: Recording, given: Facts | None = None, *, keeps_facts: bool = True
    ) -> None:
        """`given` has facts that take the place of the session's own."""
        play, stored = recording.play, recording.facts
        settings = play.agent.settings
        self._recording, self._keeps_facts = recording, keeps_facts
        if given and isinstance(search := play.agent.backtracker, Search):
            search.correct(given)
        self._machine = power_on(play.machine.rom, recording.start)
        brought = _facts_of_policy(play)
        known = (stored or brought or Facts()).corrected(given or Facts())
        self._model = GameModel(
            self._machine, known, seed=settings.seed, engine_readers=settings.engine_readers
        )
        self._has_studied = bool(stored or brought)
        # A policy's facts come from a long study, which a short lesson must not overrule.
        self._spent_before = max(
            allowance(play.frames) if stored else 0, allowance(_POLICY_STUDY) if brought else 0
        )
        self._due = _next_lesson(play.frames if stored else 0)

    @property
    def facts(self) -> Facts:
        return self._model.facts

    @property
    def experiment_frames(self) -> int:
        return self._model.lab.frames

    def on_rest(self, play: Play) -> None:
        # A lesson takes a second or two, for which a window must not freeze under a person's hands.
        if play.frames >= self._due and not (play.is_piloted or play.is_stopping):
            self.study()
            self._due = _next_lesson(play.frames)

    def study(self) -> None:
        """Spends what the frames played so far allow. Call it once more when the play is over."""
        play = self._recording.play
        frames = allowance(play.frames) - self._spent_before - self.experiment_frames
        if frames >= _SHORTEST_LESSON or not self._has_studied:
            self._model.study(play.timeline.inputs(play.best), frames)
            self._has_studied = True
        if self._keeps_facts:
            self._recording.keep_facts(self.facts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._machine.close()


def _facts_of_policy(play: Play) -> Facts | None:
    brain = play.agent.brain
    if isinstance(brain, SensingBrain) and brain.policy.sha256 == play.machine.rom.sha256:
        return brain.policy.facts
    return None


def _next_lesson(played: int) -> int:
    due = _FIRST_LESSON
    while due <= played:
        due = min(16 * due, due + _LONGEST_WAIT)
    return due
