"""Watches the explorer's search for a run that finishes the game."""

from contextlib import ExitStack
from functools import cached_property
from typing import Self

from piglet.agent import Listener, Play
from piglet.agent.explorer.search import Search
from piglet.game.lab import Lab
from piglet.gameboy import Start, has_fast_path, power_on
from piglet.milestones.chronicle import CODA_FRAMES, Chronicle
from piglet.replay.history import History
from piglet.verdicts.scene_endings import SceneEndings

# A new place looks like a last one until she has had time to get past it.
_SETTLING_FRAMES, _LONG_SETTLING_FRAMES = 40_000, 300_000
_LEAST_GAP, _GAP_SHARE = 20_000, 0.03  # Between two looks, in frames and of the frames played.
# The frames of experiments that it may have spent, at first and for each frame played.
_FIRST_ALLOWANCE, _ALLOWANCE_SHARE = 60_000, 0.04
_CACHE_MEGABYTES = 16


class Lookout(Listener):
    """Looks at fixed counts of frames, so that one seed gives one ending.

    It does not change what she plays. Use it in a `with` block, since it has machines of its own.
    """

    def __init__(
        self, play: Play, start: Start | None = None, *, stops: bool = False, always: bool = False
    ) -> None:
        """If it `stops`, the play ends when an ending is found. `always` looks despite a goal."""
        self._always = always
        self.route: bytes | None = None  # The inputs from power-on to the ending's screen.
        self._play, self._start, self._stops = play, start, stops
        self._held = ExitStack()
        self._due = play.frames + _LEAST_GAP
        self._examined: set[int] = set()
        self.experiment_frames = 0

    @cached_property
    def _lab(self) -> Lab:
        return Lab(self._held.enter_context(power_on(self._play.machine.rom, self._start)))

    @cached_property
    def _chronicle(self) -> Chronicle:
        return self._held.enter_context(Chronicle(self._play.machine.rom, self._start))

    @cached_property
    def _scenes(self) -> SceneEndings:
        history = History(self._lab.machine, self._play.timeline, _CACHE_MEGABYTES)
        search = self._play.agent.backtracker
        assert isinstance(search, Search)
        return SceneEndings(search, history, self._lab)

    def on_rest(self, play: Play) -> None:
        # A look can take a second, for which a window must not freeze.
        if play.frames >= self._due and not (play.is_stopping or play.is_piloted):
            self._due = play.frames + max(_LEAST_GAP, int(_GAP_SHARE * play.frames))
            if self.experiment_frames <= _FIRST_ALLOWANCE + _ALLOWANCE_SHARE * play.frames:
                self.look()
            if self.route and self._stops:
                play.stop()

    def look(self, *, is_last: bool = False) -> None:
        """Sets `route`, if it finds an ending.

        The last look does not wait for one to settle. If it finds that the search took some other
        screen for the ending, the run to that screen stops being the best.
        """
        play, search = self._play, self._play.agent.backtracker
        if self.route or play.ending or not isinstance(search, Search):
            return
        # A user's goal says which run is best, whether or not that is the one that ends the game.
        if search.feedback.guided and not self._always:
            return
        settled, long_settled = (
            len(play.timeline) - wait * (not is_last)
            for wait in (_SETTLING_FRAMES, _LONG_SETTLING_FRAMES)
        )
        if search.feedback.tree.shown[: search.feedback.tree.count].any():
            before = self._lab.frames
            self.route = self._scenes.find(settled, long_settled)
            self.experiment_frames += self._lab.frames - before
        elif search.ending and has_fast_path():
            if is_last:  # She may know more of the game by now.
                self._examined.clear()
            self._read_last_screen(search, settled)
            search.trusts_ending = bool(self.route) or not is_last

    def _read_last_screen(self, search: Search, settled: int) -> None:
        """Asks the model about the search's likeliest ending, once for each new landmark."""
        landmark = search.feedback.newest_landmark(search.ending)
        if landmark in self._examined or search.feedback.landmarks.found_at[landmark] > settled:
            return
        self._examined.add(landmark)
        chronicle, moment = self._chronicle, search.feedback.tree.moment.item(search.ending)
        run, before = self._play.timeline.inputs(moment), chronicle.experiment_frames
        chronicle.use(search.lessons.known.facts)
        chronicle.read(run)
        for event in chronicle.reading().events:
            if event.kind == "ending":
                self.route = (run + bytes(CODA_FRAMES))[: event.frame]
        self.experiment_frames += chronicle.experiment_frames - before

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()
