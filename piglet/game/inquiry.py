"""Experiments that settle whether a screen was a title that can be walked on, or an ending."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from random import Random

from piglet.game.aftermath import has_stopped
from piglet.game.control import Response, probe
from piglet.game.events import Break
from piglet.game.pad import CONFIRM, TAP_A, TAP_START, wander
from piglet.game.scenery import Atlas, Features, details, is_cut, is_plain
from piglet.game.screen import View, read_view
from piglet.game.text import LOST, WON
from piglet.game.tracker import SAMPLE_FRAMES, Sample, Tracker, frame_of
from piglet.game.visits import Visit

_FADE = bytes(60)
_TITLE_ROUNDS = 10
_ALIKE = 0.6  # The share of a screen that must have been seen before, for it not to be new.
_SETTLED = 2  # Samples for which a new screen must stay, so that it is no step of a fade.
_AFTERMATH_FRAMES, _RANDOM_FRAMES = 7200, 4800
_MOST_MENU_SAMPLES = 12  # More than this are a battle, a shop or a quiz.

BY_WORDS, BY_AFTERMATH = 0.95, 0.7


class Inquiry:
    """Asks about the tracker's run. Answers are kept, since a run is read again as it grows."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._answers: dict[tuple[object, ...], float] = {}

    def titles(self, visits: Sequence[Visit]) -> Iterator[int]:
        """Scenes from which Start leads to play somewhere else. In a level it pauses, at most.

        Only the first scene is tried, and those that were on the screen before it.
        """
        samples, firsts = self._tracker.samples, {each.scene: each for each in reversed(visits)}
        beginning = _atlas_of(each.view for each in samples[: visits[0].play[0] if visits else 0])
        for visit in firsts.values():
            is_early = visit is visits[0] or _has_seen(beginning, samples[visit.play[0]].view)
            if is_early and self._ask(self._start_leaves, visit.play[len(visit.play) // 2]):
                yield visit.scene

    def ending(
        self, gap: Break, visits: Sequence[Visit], text: Sequence[tuple[int, str]]
    ) -> tuple[int, float] | None:
        """The sample at which this break shows the game's ending, if it does, and how sure that is.

        An ending is a screen that the run had never shown, after which there is no new play. So is
        a game over, but random buttons soon reach that.
        """
        samples = self._tracker.samples
        during = gap.between
        screen = _new_screen(samples, during)
        said = [words for at, words in text if frame_of(gap.last) < at <= frame_of(during.stop)]
        if screen is None or any(map(LOST.search, said)):
            return None
        before = [visit for visit in visits if visit.play[0] <= gap.last]
        sure = self._ask(lambda at: self._leads_nowhere(at, before[0]), screen, "aftermath")
        if sure and any(map(WON.search, said)):
            sure = BY_WORDS
        elif sure == BY_AFTERMATH:
            entries = list({visit.scene: visit.play[0] for visit in reversed(before)}.values())
            if len(entries) < 2 or self._ask(lambda at: self._is_common(at, entries[:2]), screen):
                return None
        return (screen, sure) if sure else None

    def _ask(self, question: Callable[[int], float], sample: int, name: str = "") -> float:
        run = zlib.crc32(self._tracker.inputs[: frame_of(sample)])
        key = name or question.__name__, sample, run
        if key not in self._answers:
            self._answers[key] = question(sample)
        return self._answers[key]

    def _start_leaves(self, sample: int) -> bool:
        tracker, lab = self._tracker, self._tracker.lab
        snapshot, here = tracker.visit(frame_of(sample)).snapshot(), tracker.samples[sample].view

        def is_away(inputs: bytes) -> bool:
            return lab.fork(snapshot, inputs) and is_cut(here, read_view(lab.machine))

        if not is_away(bytes(2) + TAP_START + _FADE) or is_away(bytes(2 + len(TAP_START)) + _FADE):
            return False
        lab.fork(snapshot, bytes(2) + TAP_START + _FADE)
        for _ in range(_TITLE_ROUNDS):
            view, moment = read_view(lab.machine), lab.machine.snapshot()
            if probe(lab, tracker.senses, moment, patient=True).response == Response.PLAYER:
                return is_cut(here, view)
            if not lab.fork(moment, TAP_START + _FADE + 2 * TAP_A + _FADE):
                break
        return False

    def _leads_nowhere(self, screen: int, first: Visit) -> float:
        """Whether the game stops or starts again, whatever is pressed. 0 if play goes on."""
        tracker, rng = self._tracker, Random(0)
        beginning = _atlas_of(sample.view for sample in tracker.samples[: first.play[0]])
        opening = _atlas_of(tracker.samples[at].view for at in first.play)
        tracker.visit(frame_of(screen))
        trial = Tracker(tracker.lab, tracker.senses.facts)
        is_over = saw_title = False
        while not is_over and trial.frames < _AFTERMATH_FRAMES and not trial.crash:
            read = len(trial.samples)
            trial.follow(trial.inputs + CONFIRM + wander(rng, 2 * SAMPLE_FRAMES))
            tracker.lab.frames += trial.frames - read * SAMPLE_FRAMES
            for sample in trial.samples[read:]:
                is_play = sample.response == Response.PLAYER and not is_plain(sample.view.shown)
                if is_play and _has_seen(opening, sample.view):
                    is_over = True
                    break
                # A title may offer a choice of levels, so the trial goes on to see where it leads.
                if _has_seen(beginning, sample.view):
                    saw_title = True
                elif is_play:
                    return 0
            if sum(each.response == Response.MENU for each in trial.samples) > _MOST_MENU_SAMPLES:
                break
            is_over |= has_stopped(trial.samples)
        said = [words for _, words in trial.script.shown(each.text for each in trial.samples)]
        if any(map(WON.search, said)):
            return BY_WORDS
        return BY_AFTERMATH * ((is_over or saw_title) and not any(map(LOST.search, said)))

    def _is_common(self, screen: int, entries: list[int]) -> bool:
        """Whether random play from the entrances of the last scenes comes to the same screen."""
        wanted = _shown(self._tracker.samples[screen].view)
        views = (view for entry in entries for view in self._random_play(entry))
        return any(wanted.share_in(_shown(view)) >= _ALIKE for view in views)

    def _random_play(self, sample: int) -> Iterator[View]:
        lab, inputs = self._tracker.lab, wander(Random(0), _RANDOM_FRAMES)
        self._tracker.visit(frame_of(sample))
        for at in range(0, len(inputs), SAMPLE_FRAMES):
            if not lab.run(inputs[at : at + SAMPLE_FRAMES]):
                return
            yield read_view(lab.machine)


def _shown(view: View) -> Features:
    return details(view.shown)


def _atlas_of(views: Iterator[View]) -> Atlas:
    """One entry for them all, as they were shown and as they lie on the tile map."""
    atlas, unique = Atlas(), {id(view): view for view in views}.values()
    atlas.add(None, (each for view in unique for each in _both_ways(view)))
    return atlas


def _both_ways(view: View) -> list[Features]:
    if is_plain(view.shown):
        return []
    return [details(view.shown, view.scroll), *([_shown(view)] if any(view.scroll) else [])]


def _has_seen(atlas: Atlas, view: View) -> bool:
    return atlas.match(_both_ways(view), _ALIKE) is not None


def _new_screen(samples: Sequence[Sample], during: range) -> int | None:
    """The first sample of a break at which a screen that was never shown before has settled."""
    earlier = _atlas_of(sample.view for sample in samples[: during.start])
    for at in during[_SETTLED:]:
        view = samples[at].view
        if is_plain(view.shown) or _has_seen(earlier, view):
            continue
        if all(_shown(view).share_in(_shown(s.view)) > _ALIKE for s in samples[at - _SETTLED : at]):
            return at
    return None
