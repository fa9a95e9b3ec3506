"""Says what each break in play was: a pause, a door, a death, a game over or a new start."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from piglet.game.facts import Facts
from piglet.game.scenery import is_cut, is_plain
from piglet.game.senses import Point, distance
from piglet.game.tracker import Sample, frame_of
from piglet.game.visits import Visit

Kind = Literal["death", "game_over", "new_start", "ending"]

# How sure an event is, by its evidence.
BY_COUNTER, BY_CODE, BY_RESTART, BY_RESPAWN = 0.95, 0.85, 0.8, 0.7
_NEAR = 24  # Pixels.
_SHORTEST_RESTART, _LONGEST_DEATH = 3, 12  # Samples with no control.
_SAME_DEATH = 3  # Samples.
_FEWEST_RETURNS = 3
_WRAPPED = 224


class Event(NamedTuple):
    frame: int
    kind: Kind
    confidence: float
    scene: int  # The one in which it happened, or which was played last.
    place: Point | None


class Door(NamedTuple):
    """A passage from one scene to another."""

    frame: int
    scene: int
    exit: Point | None
    to_scene: int
    entry: Point | None


class Break(NamedTuple):
    """What lies between two samples of play, or after the last."""

    last: int  # The sample of play before it.
    between: range  # The samples with no control. It is empty in unbroken play.
    left: Visit
    entered: Visit | None  # The same as `left` if she stayed, and None if play never went on.

    @property
    def span(self) -> range:
        """The samples after the last one of play, up to and with the next."""
        return range(self.between.start, self.between.stop + (self.entered is not None))


def breaks(visits: Sequence[Visit], samples: int) -> Iterator[Break]:
    """One for every two samples of play in a row, since a life can be lost with no pause at all."""
    play = [(at, visit) for visit in visits for at in visit.play]
    for (last, left), (resumed, entered) in zip(play, [*play[1:], (samples, None)], strict=False):
        yield Break(last, range(last + 1, resumed), left, entered)


class History:
    """The events and the doors of a run, found by going through its breaks in order."""

    def __init__(
        self,
        samples: Sequence[Sample],
        visits: Sequence[Visit],
        titles: set[int],
        facts: Facts,
        scenes: int,
    ) -> None:
        """`titles` has the samples that show a screen from before the game began, and
        `scenes` is how many the game is known to have.
        """
        self.events: list[Event] = []
        self.doors: list[Door] = []
        # Breaks that leave the newest scenes for no further play, with no counted death.
        self.possible_endings: list[Break] = []
        self._samples, self._visits, self._titles = samples, visits, titles
        self._knows_deaths = facts.lives is not None or facts.death_code is not None
        self._trodden: dict[int, set[Point]] = {}  # Where she has stood in each scene.
        self._died_at = -_LONGEST_DEATH - 1  # The last sample of play before the latest death.
        opening = samples[: visits[0].play[0] + 1] if visits else ()
        self._preloads_words = any(each.says_lost for each in opening)
        gaps = list(breaks(visits, len(samples)))
        # For each place in which she has waited for play to go on, where she had been before.
        self._departures: dict[Point, list[Point]] = {}
        for wait in filter(None, map(self._wait, gaps)):
            self._departures.setdefault(wait[1], []).append(wait[0])
        # A game of one screen that keeps leaving it, unasked, is ending and starting again.
        cutaways = {gap.last for gap in gaps if scenes == 1 and self._is_cutaway(gap)}
        self._cutaways = cutaways if len(cutaways) >= _FEWEST_RETURNS else set()
        for gap in gaps:
            self._judge(gap)

    def end(self, gap: Break, screen: int, confidence: float) -> None:
        """Marks a break as the ending. Its return to the title was then no game over."""
        frames = range(frame_of(gap.between.start), frame_of(gap.between.stop))
        self.events = [event for event in self.events if event.frame not in frames]
        self._add("ending", screen, confidence, gap)
        self.events.sort(key=lambda event: event.frame)

    def _add(self, kind: Kind, sample: int, confidence: float, gap: Break) -> None:
        place = self._samples[gap.last].place
        self.events.append(Event(frame_of(sample), kind, confidence, gap.left.scene, place))

    def _judge(self, gap: Break) -> None:
        samples, (_, between, left, entered) = self._samples, gap
        before = samples[gap.last]
        trodden = self._trodden.setdefault(left.scene, set())
        trodden.update(place for place in (left.entry, before.place) if place)
        restarts, counted = self._is_new_start(gap), self._is_counted_death(gap)
        is_told = self._is_told_lost(gap)
        restarts |= (
            is_told and entered is not None and entered.scene == self._visits[0].scene != left.scene
        )
        was_chosen = bool(between) and samples[between[0]].opened_menu
        if counted:
            death = BY_COUNTER
        elif self._began_dying(gap) or is_told:
            death = BY_CODE
        elif was_chosen:
            death = 0.0
        else:
            death = BY_RESTART if restarts else BY_RESPAWN * self._is_respawn(gap)
        if not (counted or was_chosen or is_told) and self._may_end(gap, restarts):
            self.possible_endings.append(gap)
        if death:
            # The code runs before play stops and the game starts again, and all are of one death.
            wait = _LONGEST_DEATH if death == BY_RESTART and self._knows_deaths else _SAME_DEATH
            if counted or self._died_at < gap.last - wait:
                self._add("death", between.start, death, gap)
                self._died_at = gap.last
            ran_out = entered is None and before.lives and not samples[-1].lives
            if restarts or ran_out or (is_told and entered is None):
                self._add("game_over", self._next_screen(gap), BY_RESTART, gap)
        if entered is None:
            return
        if restarts:
            frame = frame_of(between.stop)
            self.events.append(Event(frame, "new_start", BY_RESTART, entered.scene, entered.entry))
        elif entered.scene != left.scene and not death:
            frame = frame_of(between.start)
            self.doors.append(Door(frame, left.scene, before.place, entered.scene, entered.entry))

    def _may_end(self, gap: Break, restarts: bool) -> bool:
        if len(gap.between) < _SHORTEST_RESTART or gap.entered is None:
            return len(gap.between) >= _SHORTEST_RESTART
        is_newest = gap.left.scene >= max(self._trodden) - 1 and gap.entered.scene in self._trodden
        return is_newest and (restarts or not self._titles.isdisjoint(gap.between))

    def _next_screen(self, gap: Break) -> int:
        """The sample at which a screen after the scene has settled, or else the break's first."""
        scene, soon = self._samples[gap.last].view, gap.between[1:_LONGEST_DEATH]
        views = ((at, self._samples[at - 1].view, self._samples[at].view) for at in soon)
        settled = (at for at, old, new in views if old is new and not is_plain(new.shown))
        cuts = (at for at in settled if is_cut(scene, self._samples[at].view))
        return next(cuts, gap.between.start)

    def _is_counted_death(self, gap: Break) -> bool:
        """The counters are trusted only up to their first change, since menus reuse memory."""
        before, later = self._samples[gap.last], [self._samples[at] for at in gap.span]
        if before.lives is not None:
            lives = next((each.lives for each in later if each.lives != before.lives), None)
            return lives is not None and (before.lives - lives) % 256 == 1
        health = next((each.health for each in later if each.health != before.health), None)
        # A wound may take more than was left, and a byte then wraps.
        return bool(before.health) and health is not None and not 0 < health < _WRAPPED

    def _is_told_lost(self, gap: Break) -> bool:
        """A game that reads such words as it loads a level has not shown them."""
        if len(gap.between) < _SHORTEST_RESTART or self._preloads_words:
            return False
        is_onward = gap.entered is not None and gap.entered.scene not in self._trodden
        return not is_onward and any(self._samples[at].says_lost for at in gap.between)

    def _began_dying(self, gap: Break) -> bool:
        """The code is trusted only soon after play, since an attract mode runs it too."""
        span = (self._samples[at] for at in gap.span[:_LONGEST_DEATH])
        before = self._samples[gap.last]
        return before.lives is None and not before.dying and any(each.dying for each in span)

    def _is_new_start(self, gap: Break) -> bool:
        """By the lives if they are known, and else by the score, or by the title and the start."""
        if gap.entered is None:
            return False
        before, after = self._samples[gap.last], self._samples[gap.between.stop]
        start, is_long = self._visits[0], len(gap.between) >= _SHORTEST_RESTART
        if before.lives is not None and after.lives is not None:
            lowest = min(self._samples[at].lives or 0 for at in (gap.last, *gap.between))
            is_refilled = lowest < after.lives == self._samples[start.play[0]].lives
            return (
                is_long and is_refilled and before.lives <= 1 and gap.entered.scene in self._trodden
            )
        if 4 * (after.score or 0) < (before.score or 0):
            return True
        if gap.last in self._cutaways and not after.score:
            return True
        is_at_start = gap.entered.scene == start.scene and _is_near(gap.entered.entry, start.entry)
        return is_long and is_at_start and not self._titles.isdisjoint(gap.between)

    def _is_cutaway(self, gap: Break) -> bool:
        """Whether another screen came up by itself before play went on."""
        if gap.entered is None or len(gap.between) < _SHORTEST_RESTART:
            return False
        scene, between = self._samples[gap.last].view, (self._samples[at] for at in gap.between)
        was_chosen = self._samples[gap.between[0]].opened_menu
        return not was_chosen and any(is_cut(scene, each.view) for each in between)

    def _wait(self, gap: Break) -> tuple[Point, Point] | None:
        """Where she lost control, and where she was then put to wait, if that is elsewhere."""
        if gap.entered is None or len(gap.between) < 2:
            return None
        lost, put, resumed = (self._samples[at].place for at in (gap.last, *gap.span[-2:]))
        return (lost, put) if lost and put and lost != put and _is_near(put, resumed) else None

    def _is_respawn(self, gap: Break) -> bool:
        """Whether she was put back where she had been in the same scene, with no reward."""
        before, entered = self._samples[gap.last], gap.entered
        if self._knows_deaths or not (entered and entered.entry):
            return False
        waits = [self._samples[at] for at in gap.between]
        is_rewarded = bool(waits) and (waits[-1].score or 0) > (waits[0].score or 0)
        if entered.scene != gap.left.scene or is_rewarded:
            return False
        # Deaths lead from all over to one place, even if this one was near it.
        departures = self._departures[wait[1]] if (wait := self._wait(gap)) else []
        if len(departures) >= _FEWEST_RETURNS and np.ptp(departures, axis=0).max() > _NEAR:
            return True
        # A door, a menu or a guard who turns her back leaves her where she was.
        if entered is gap.left or _is_near(entered.entry, before.place):
            return False
        # With no pause it may be a screen that wraps, unless she is back at the very entrance.
        places = self._trodden[entered.scene] if waits else {gap.left.entry}
        return any(_is_near(entered.entry, place) for place in places)


def _is_near(one: Point | None, other: Point | None) -> bool:
    return one is None or other is None or distance(one, other) <= _NEAR
