"""Replays runs, and notes what a map needs: the scenery, the player's way, doors and deaths."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise, takewhile
from typing import NamedTuple

from piglet.game import SAMPLE_FRAMES, Door, Event, Reader, frame_of
from piglet.game.events import BY_RESPAWN, History
from piglet.game.menus import scene_visits
from piglet.game.scenery import Atlas, is_plain
from piglet.game.screen import Sprite, read_scroll, read_sprites, sprite_height
from piglet.game.senses import Point, distance
from piglet.game.tracker import Sample
from piglet.game.visits import Visit, find_visits
from piglet.gameboy import Machine
from piglet.maps.photos import Photo, Tileset
from piglet.replay.keyframes import shared_frames

FIX_FRAMES = 4
_FIXES = SAMPLE_FRAMES // FIX_FRAMES  # To a sample.
_CONTEXT = 4  # Samples of play before a fork that are read again with the branch.
_MARGIN = 8  # Samples before and after a visit in which the player may already or still be there.
_CUT = 48  # Pixels from one fix to the next. A camera that moves further has been set afresh.
_NEAR_BITS = 4  # Cameras that differ only in these low bits show much the same.
_PHOTOS_OF_A_VIEW = frozenset({0, 1, 2, 4, 7, 11, 16, 24, 40})  # Which of its samples get one.


class Fix(NamedTuple):
    """Where the camera and the player were on one frame."""

    camera: Point  # The scroll, added up since power-on so that it does not wrap at 256.
    places: Sequence[Point]  # One for each of `Facts.positions`.


class Sighting(NamedTuple):
    """The sprites of a frame of play, among which is the player."""

    fix: Fix
    sprites: list[Sprite]
    sprite_height: int


@dataclass(eq=False)
class Stay:
    """A visit to a scene, with every branch of the search that began during it.

    It ends early if the camera leaps, so its photos are known to fit each other.
    """

    scene: int  # The engine's number for the scene, or the atlas's.
    figure: int  # Which of `Facts.positions` is the player's here.
    photos: list[Photo] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    views: Counter[Point] = field(default_factory=Counter)


class Walk(NamedTuple):
    """The player's way through one stay, on one run."""

    stay: Stay
    fixes: list[Fix]
    play: range  # Of the fixes. Those before and after may be from another scene.
    frames: range  # Of that play, on its run.
    is_best: bool


class Passage(NamedTuple):
    left: Walk
    entered: Walk


class Death(NamedTuple):
    walk: Walk
    fix: int  # The last at which the player had control.
    is_doubtful: bool  # All that shows it is that she was put back.


class _Text(NamedTuple):
    blocks: tuple[int, ...]  # Of ROM.
    shown: int | None  # The scene on the screen, if an engine tells it. It may be a cutscene's.
    played: int | None  # The scene that was played last.


class Survey:
    """Reads the best run, and then any other runs of the same search.

    Of each run it reads only the part that differs from the one before, so runs that share a
    beginning should follow each other.
    """

    def __init__(self, reader: Reader) -> None:
        """If the reader has just read the best run, that work is not done again."""
        self.facts, self.tileset = reader.tracker.senses.facts, Tileset()
        self.walks: list[Walk] = []
        self.passages: list[Passage] = []
        self.deaths: list[Death] = []
        self.frames = 0  # That were read, on all runs.
        self._reader, self._atlas = reader, Atlas()
        self._tracker = self._reader.tracker
        self._menus: set[int] = set()  # Scenes that turned out to be titles or menus.
        self._text: list[_Text] = []
        # These describe the latest run.
        self._fixes: list[Fix] = []
        self._stays: list[Stay | None] = []  # One for each sample, or None out of play.

    def follow(self, inputs: bytes, *, is_best: bool = False) -> None:
        """The best run must be the first."""
        tracker = self._tracker
        # An attempt ends as soon as the agent sees a death, which may be between two samples.
        inputs += bytes(-len(inputs) % SAMPLE_FRAMES)
        fork = min(shared_frames(inputs, tracker.inputs) // SAMPLE_FRAMES, len(self._stays))
        tracker.follow(inputs)
        del self._fixes[fork * _FIXES :], self._stays[fork:]
        self.frames += tracker.frames - fork * SAMPLE_FRAMES
        first = min((at for at, _ in islice(self._play_before(fork), _CONTEXT)), default=0)
        visits, doors, events = self._read_best() if is_best else self._read_branch(first)
        self._replay(fork, {first + at: visit for visit in visits for at in visit.play})
        walks = list(self._walks(first, fork, is_best))
        self.walks += [walk for walk in walks if walk.frames.stop > fork * SAMPLE_FRAMES]
        self._note(walks, doors, events, first * SAMPLE_FRAMES, fork * SAMPLE_FRAMES)
        self._note_text(fork)

    def whereabouts(self) -> tuple[Stay, Fix] | None:
        """Where the player was last in control on the latest run."""
        play = self._play_before(len(self._stays))
        return next(((stay, self._fixes[_fix_of(at)]) for at, stay in play), None)

    def text(self) -> Iterator[tuple[int | None, str]]:
        """Each line that was shown, with its scene. Before any play that is None."""
        scenes = {walk.stay.scene for walk in self.walks}
        for at, words in self._tracker.script.shown(each.blocks for each in self._text):
            _, shown, played = self._text[at]
            yield shown if shown in scenes else played, words

    def _play_before(self, sample: int) -> Iterator[tuple[int, Stay]]:
        """Each earlier sample of play with its stay, latest first."""
        return ((at, stay) for at in reversed(range(sample)) if (stay := self._stays[at]))

    def _read_best(self) -> tuple[list[Visit], list[Door], list[Event]]:
        """The model's own reading, with its scenes numbered as they will be on other runs."""
        reading = self._reader.reading()
        played = {visit.play[0] for visit in reading.visits}
        visits = find_visits(reading.samples, self._atlas)
        self._menus = {visit.scene for visit in visits if visit.play[0] not in played}
        return [each for each in visits if each.play[0] in played], reading.doors, reading.events

    def _read_branch(self, first: int) -> tuple[list[Visit], list[Door], list[Event]]:
        """Reads the samples from `first` on as if they were a run, which is far quicker."""
        samples, known = self._tracker.samples[first:], {walk.stay.scene for walk in self.walks}
        visits = scene_visits(samples, self._atlas)
        for left, entered in pairwise(visits):
            if entered.scene not in known and samples[left.play[-1] + 1].opened_menu:
                self._menus.add(entered.scene)
        visits = [visit for visit in visits if visit.scene not in self._menus]
        history = History(samples, visits, set(), self.facts, len(known))
        return visits, history.doors, history.events

    def _replay(self, fork: int, visits: Mapping[int, Visit]) -> None:
        """Takes fixes and photos from the sample `fork` on. `visits` is by sample of play."""
        tracker = self._tracker
        machine = tracker.visit(fork * SAMPLE_FRAMES)
        last = max((at for at in visits if at < fork), default=None)
        for at in range(fork, len(tracker.samples)):
            for frame in range(at * SAMPLE_FRAMES, frame_of(at) - FIX_FRAMES, FIX_FRAMES):
                machine.run(tracker.inputs[frame : frame + FIX_FRAMES], rebuilding=True)
                self._take_fix(machine)
            inputs = tracker.inputs[frame_of(at) - FIX_FRAMES : frame_of(at)]
            stay = None
            if at in visits:
                if last is not None and visits[last] is visits[at] and self._is_steady(last):
                    stay = self._stays[last]
                stay, last = stay or Stay(visits[at].scene, tracker.samples[at].figure), at
                self._look(machine, inputs, stay, tracker.samples[at])
            else:
                machine.run(inputs, rebuilding=True)
                self._take_fix(machine)
            self._stays.append(stay)

    def _is_steady(self, sample: int) -> bool:
        """Whether the camera has moved smoothly since then."""
        fixes = pairwise(self._fixes[_fix_of(sample) - 1 :])
        return all(distance(old.camera, new.camera) <= _CUT for old, new in fixes)

    def _look(self, machine: Machine, inputs: bytes, stay: Stay, sample: Sample) -> None:
        """Plays these inputs, and notes what their last frame shows."""
        x, y = self._fixes[-1].camera
        view = x >> _NEAR_BITS, y >> _NEAR_BITS
        is_due = stay.views[view] in _PHOTOS_OF_A_VIEW and not is_plain(sample.view.shown)
        stay.views[view] += 1
        machine.run(inputs[:-1], rebuilding=True)
        # The table of sprites is filled at the end of a frame, for the next one.
        sprites = read_sprites(machine)
        picture = machine.picture_without_sprites(inputs[-1]) if is_due else None
        machine.tick(inputs[-1], render=is_due)
        fix = self._take_fix(machine)
        if picture is not None:
            photo = self.tileset.photo(
                machine, picture, sample.view, fix.camera, len(stay.sightings)
            )
            stay.photos += [photo] if photo.contrast else []
        stay.sightings.append(Sighting(fix, sprites, sprite_height(machine.view())))

    def _take_fix(self, machine: Machine) -> Fix:
        across, down = read_scroll(machine)
        x, y = self._fixes[-1].camera if self._fixes else (0, 0)
        camera = x + (across - x + 128) % 256 - 128, y + (down - y + 128) % 256 - 128
        self._fixes.append(Fix(camera, self._tracker.senses.places(machine)))
        return self._fixes[-1]

    def _walks(self, first: int, fork: int, is_best: bool) -> Iterator[Walk]:
        """From the sample `first` on. Of the play before `fork` each has only its last sample."""
        played = [at for at in range(first, len(self._stays)) if self._stays[at]]
        groups = [(stay, list(same)) for stay, same in groupby(played, self._stays.__getitem__)]
        ends = [0, *(play[-1] for _, play in groups)]
        starts = [*(play[0] for _, play in groups[1:]), len(self._stays)]
        for (stay, play), previous, following in zip(groups, ends, starts, strict=False):
            assert stay
            began, ended = min(max(play[0], fork - 1), play[-1]), play[-1]
            start = _fix_of(max(began - _MARGIN, previous) if began >= fork else began)
            fixes = self._fixes[start : _fix_of(min(ended + _MARGIN, following)) + 1]
            inner = range(_fix_of(began) - start, _fix_of(ended) - start + 1)
            yield Walk(stay, fixes, inner, range(frame_of(began), frame_of(ended) + 1), is_best)

    def _note(
        self, walks: list[Walk], doors: list[Door], events: list[Event], origin: int, fork: int
    ) -> None:
        """Keeps what happened after the frame `fork`. Doors and events count from `origin`."""
        starts = [walk.frames.start for walk in walks]
        # Each is dated one sample after the last one of play.
        for frame in (origin + door.frame for door in doors):
            after = max(bisect_left(starts, frame), 1)
            if after < len(walks) and walks[after].frames.start > fork:
                self.passages.append(
                    Passage(*map(_settled, (walks[after - 1 :: -1], walks[after:])))
                )
        for event in events:
            if event.kind == "death" and (frame := origin + event.frame) > fork:
                walk = walks[max(bisect_left(starts, frame) - 1, 0)]
                played = max(frame - SAMPLE_FRAMES - walk.frames.start, 0) // FIX_FRAMES
                is_doubtful = event.confidence <= BY_RESPAWN and not walk.is_best
                self.deaths.append(Death(walk, walk.play.start + played, is_doubtful))

    def _note_text(self, fork: int) -> None:
        played = next((stay.scene for _, stay in self._play_before(fork)), None)
        for stay, sample in zip(self._stays[fork:], self._tracker.samples[fork:], strict=True):
            played = stay.scene if stay else played
            if sample.text:
                self._text.append(_Text(sample.text, sample.scene, played))


def _settled(walks: Sequence[Walk]) -> Walk:
    """The first of these, unless it only caught its scene loading, with the camera still astray."""
    same = takewhile(lambda walk: walk.stay.scene == walks[0].stay.scene, walks)
    return next((walk for walk in same if len(walk.stay.sightings) > 1), walks[0])


def _fix_of(sample: int) -> int:
    """The fix that was taken on the same frame."""
    return frame_of(sample) // FIX_FRAMES - 1
