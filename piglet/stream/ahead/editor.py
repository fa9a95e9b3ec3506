"""Makes a run of the search fit to be shown: cleans it, reads its story, and maps it."""

from collections.abc import Callable
from dataclasses import replace

from piglet.agent import Play
from piglet.agent.explorer.search import Search
from piglet.game import Facts
from piglet.gameboy import Start
from piglet.maps.drafting import draft
from piglet.maps.survey import Survey
from piglet.maps.tour import attempts, sights_in_tree, tour
from piglet.milestones import Chronicle
from piglet.shortening import shorten_run
from piglet.stream.ahead.commentary import commentary
from piglet.stream.ahead.edition import Edition
from piglet.stream.ahead.minimap import Sheets
from piglet.verdicts.judging import foothold

# The frames that cleaning a run may take: some, and more for each frame of the run.
_CLEANING_FRAMES, _CLEANING_SHARE, _MOST_CLEANING = 60_000, 30, 1_500_000
_FEWEST_MAPPED, _MOST_MAPPED = 6000, 30_000  # Frames of other attempts, for one map.
_FRAMES_AT_A_TIME = 6000  # Read between two looks at whether the work is still wanted.


class UnwantedError(Exception):
    """The turn ended while an edition was being made."""


class Editor:
    def __init__(self, chronicle: Chronicle, start: Start, is_unwanted: Callable[[], bool]) -> None:
        self._chronicle, self._start, self._is_unwanted = chronicle, start, is_unwanted
        self._survey: Survey | None = None  # Of the latest edition, if that has a map.

    def clean(self, play: Play, facts: Facts, run: bytes) -> bytes:
        settings = play.agent.settings
        return shorten_run(
            play.machine.rom,
            self._start,
            facts,
            run,
            frames=min(_CLEANING_FRAMES + _CLEANING_SHARE * len(run), _MOST_CLEANING),
            seed=settings.seed + play.frames,
            goal=settings.goal,
            avoid=settings.avoid,
            is_finished=False,
            is_stopping=self._is_unwanted,
        ).inputs

    def read(self, facts: Facts, run: bytes, ending: int | None = None) -> Edition:
        """An edition with no map yet. `ending` is the frame on which the run finishes the game."""
        chronicle, self._survey = self._chronicle, None
        chronicle.use(facts)
        while not chronicle.read(run, _FRAMES_AT_A_TIME):
            self._go_on()
        chronicle.ending = ending
        story, reading = chronicle.story(), chronicle.reading()
        # Viewers are told of an ending only once the search is sure of it.
        sure = [each for each in story.milestones if each.kind != "ending" or ending]
        story = replace(story, milestones=tuple(sure))
        return Edition(
            run=run,
            story=story,
            pictures={each: chronicle.thumbnail(each) for each in sure},
            remarks=commentary(reading, story, ending),
            dialogue=reading.text,
            foothold=foothold(reading, story),
            ending=ending,
        )

    def with_map(self, edition: Edition, play: Play, shows_attempts: bool = True) -> Edition:
        """It must be the latest that was read. Each call adds some of the search's attempts."""
        self._go_on()
        if self._survey is None:
            self._survey = Survey(self._chronicle.reader)
            self._survey.follow(edition.run, is_best=True)
        for run in _other_runs(play, len(edition.run)) if shows_attempts else ():
            self._go_on()
            self._survey.follow(run)
        return replace(edition, sheets=Sheets(draft(self._survey, {})))

    def _go_on(self) -> None:
        if self._is_unwanted():
            raise UnwantedError


def _other_runs(play: Play, length: int) -> list[bytes]:
    """In order, since a survey reads again only what a run does not share with the one before."""
    search, timeline = play.agent.backtracker, play.timeline
    assert isinstance(search, Search)
    sights = [*sights_in_tree(search.feedback.tree), attempts(timeline)]
    frames = min(max(2 * length, _FEWEST_MAPPED), _MOST_MAPPED)
    leader = search.feedback.tree.moment.item(search.feedback.leader)
    return sorted(map(timeline.inputs, (leader, *tour(timeline, sights, [leader], frames))))
