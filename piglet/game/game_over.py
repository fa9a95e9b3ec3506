"""Finds a byte whose value tells that a game has been lost.

A reading of a run tells a game over too, but only afterwards and at the cost of experiments.
An episode of training needs a test that is as cheap as reading memory.
"""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.game.control import is_in_control
from piglet.game.events import breaks
from piglet.game.excursions import play_at_random
from piglet.game.facts import Fact
from piglet.game.lab import Lab
from piglet.game.pad import TAP_START
from piglet.game.reading import Reader, Reading
from piglet.game.tracker import SAMPLE_FRAMES, Tracker, frame_of
from piglet.gameboy.machine import Bytes

POLL_FRAMES = 8  # The condition that is found holds for long enough to be tested so seldom.

_GAMES, _GAME_FRAMES = 6, 5400
_ENOUGH_LOSSES, _FEWEST_LOSSES = 12, 3
_LOSSES_A_GAME = 3
_PLAY_POLL_FRAMES = 3  # Scratch memory takes a value for a frame or two, and must be seen to.
_MARGIN = 3 * SAMPLE_FRAMES  # A death may come so long before the reading places it.
_FIRST_FRAMES, _WAIT_FRAMES, _LASTING_POLLS = 16, 400, 3
_LEAST_HITS = 0.7  # A share of the game overs, since the reading takes some deaths for them.
_BY_LIVES = 0.8  # How sure a condition is that was found by changing the lives.
_ONE_BYTE = re.compile(r"\[\$([0-9A-F]{4})\]")

_Table = NDArray[np.bool_]  # A row for each byte of RAM, and a column for each value.


class _Loss(NamedTuple):
    """The frames of a break in play in which the player died."""

    start: int
    end: int
    is_game_over: bool


class _Evidence:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._lab = tracker, tracker.lab
        shape = len(self._lab.addresses), 256
        self.in_play: _Table = np.zeros(shape, np.bool_)
        self.values: _Table = np.zeros(shape, np.bool_)  # Those seen at any time.
        self.at_deaths, self.at_game_overs, self.delay = np.zeros((3, *shape), np.int32)
        self.deaths = self.game_overs = 0

    def note_play(self, reading: Reading) -> None:
        """Unbroken play counts, and so does the way through a door into the next scene."""
        doors = {door.frame for door in reading.doors}
        is_play = np.zeros(len(self._tracker.inputs) + 1, np.bool_)
        for gap in breaks(reading.visits, len(reading.samples)):
            if gap.entered and (not gap.between or frame_of(gap.between.start) in doors):
                is_play[frame_of(gap.last) : frame_of(gap.between.stop)] = True
        for event in reading.events:
            is_play[max(event.frame - _MARGIN, 0) : event.frame + SAMPLE_FRAMES] = False
        inputs, machine = self._tracker.inputs, self._tracker.visit(0)
        for frame in range(0, len(inputs) - _PLAY_POLL_FRAMES, _PLAY_POLL_FRAMES):
            if is_play[frame]:
                _mark(self.in_play, self._lab.ram())
            machine.run(inputs[frame : frame + _PLAY_POLL_FRAMES], rebuilding=True)

    def note_beginning(self, opening: bytes) -> None:
        """The first moments of play count too, and so does a pause."""
        self._tracker.follow(opening)
        for inputs in (bytes(_FIRST_FRAMES), TAP_START + bytes(_FIRST_FRAMES)):
            _mark(self.in_play, self._rows(len(opening), inputs))

    def note_loss(self, loss: _Loss) -> None:
        """At a game over the value must come whether she mashes the buttons or lets go of them."""
        inputs = self._tracker.inputs
        played = self._table(self._rows(loss.start, inputs[loss.start : loss.end]))
        self.values |= played
        if not loss.is_game_over:
            self.deaths += 1
            self.at_deaths += played
            return
        first = np.full(played.shape, -1, np.int32)
        for frames in range(SAMPLE_FRAMES, _MARGIN + 1, SAMPLE_FRAMES):
            rows = self._rows(loss.start, inputs[loss.start :][:frames] + bytes(_WAIT_FRAMES))
            for poll in reversed(range(len(rows) - _LASTING_POLLS + 1)):
                (same,) = (rows[poll : poll + _LASTING_POLLS] == rows[poll]).all(axis=0).nonzero()
                first[same, rows[poll, same]] = poll * POLL_FRAMES
        hit = played & (first >= 0)
        self.game_overs += 1
        self.at_game_overs += hit
        self.delay += first * hit

    def _rows(self, frame: int, inputs: bytes) -> Bytes:
        self._tracker.visit(frame)
        return np.array([self._lab.ram(), *_polls(self._lab, inputs)])

    def _table(self, rows: Bytes) -> _Table:
        table = np.zeros_like(self.in_play)
        _mark(table, rows)
        return table


def find_game_over(reader: Reader, run: bytes, opening: bytes, rng: Random) -> Fact | None:
    """Loses some games at random after the opening. The good `run` shows what later play is."""
    tracker = reader.tracker
    evidence, last_lives = _Evidence(tracker), Counter[int | None]()

    def note(reading: Reading) -> None:
        evidence.note_play(reading)
        for loss in _losses(reading, len(opening)):
            evidence.note_loss(loss)
            if not loss.is_game_over and last_lives.total() < _FEWEST_LOSSES:
                last_lives[_lives_at_the_end(tracker, loss)] += 1

    note(reader.read(run))
    evidence.note_beginning(opening)
    for game in range(_GAMES):
        seems_safe = game > 1 and not (evidence.deaths or evidence.game_overs)
        if seems_safe or evidence.game_overs >= _ENOUGH_LOSSES:
            break
        tracker.follow(opening)
        play_at_random(tracker, rng, len(opening) + _GAME_FRAMES)
        note(reader.reading())
    if evidence.game_overs >= _FEWEST_LOSSES and (found := _choose(evidence, tracker)):
        return found
    lives, agreed = tracker.senses.facts.lives, len(last_lives) == 1 and None not in last_lives
    if lives and agreed:
        return Fact(f"{lives.expression} == {next(iter(last_lives))}", _BY_LIVES, "experiment")
    return None


def _lives_at_the_end(tracker: Tracker, death: _Loss) -> int | None:
    """Makes a death the last. Some games end at no lives, and others have one more to lose then."""
    lives, lab, senses = tracker.senses.facts.lives, tracker.lab, tracker.senses
    if not (byte := lives and _ONE_BYTE.fullmatch(lives.expression)):
        return None
    snapshot, inputs = (
        tracker.visit(death.start).snapshot(),
        tracker.inputs[death.start : death.end],
    )
    for left, last in ((1, 0), (0, 255)):
        lab.fork(snapshot, b"", {int(byte[1], 16): left})
        polls = _polls(lab, inputs + bytes(_WAIT_FRAMES))
        controls = [
            is_in_control(lab.machine, senses) for _ in polls if senses.lives(lab.machine) == last
        ]
        if controls and not any(controls[_LASTING_POLLS:]):
            return last
    return None


def _losses(reading: Reading, begun: int) -> Iterator[_Loss]:
    game_overs = 0
    for gap in breaks(reading.visits, len(reading.samples)):
        start, end = frame_of(gap.last), frame_of(gap.between.stop)
        kinds = {event.kind for event in reading.events if start < event.frame <= end}
        if start >= begun and kinds & {"death", "game_over"} and game_overs < _LOSSES_A_GAME:
            game_overs += "game_over" in kinds
            first = max(start + SAMPLE_FRAMES - _MARGIN, begun)
            yield _Loss(first, end + SAMPLE_FRAMES, "game_over" in kinds)


def _choose(evidence: _Evidence, tracker: Tracker) -> Fact | None:
    hits, lives = evidence.at_game_overs, tracker.senses.facts.lives
    allowed = ~evidence.in_play & (hits >= _LEAST_HITS * evidence.game_overs)
    if lives:  # Otherwise a death that was not read as a game over may have been one.
        allowed &= 4 * evidence.at_deaths <= evidence.deaths
    columns, values = allowed.nonzero()
    if not len(columns):
        return None
    hits = hits[allowed]
    mistakes = 2 * (evidence.game_overs - hits) + evidence.at_deaths[allowed]
    # A byte that holds the game's state takes few values, and changes soon after the loss.
    variety = (evidence.in_play | evidence.values)[columns].sum(axis=1)
    doubt = np.log2(variety) + evidence.delay[allowed] / hits / 60
    texts = [f"[${address:04X}]" for address in tracker.lab.addresses[columns]]
    is_other = np.array([not lives or text != lives.expression for text in texts])
    best = np.lexsort((doubt, is_other, mistakes))[0]
    right = hits[best] / (evidence.game_overs + evidence.at_deaths[allowed][best])
    return Fact(f"{texts[best]} == {values[best]}", round(0.9 * float(right), 2), "experiment")


def _polls(lab: Lab, inputs: bytes) -> Iterator[Bytes]:
    for frame in range(0, len(inputs), POLL_FRAMES):
        if not lab.run(inputs[frame : frame + POLL_FRAMES]):
            return
        yield lab.ram()


def _mark(table: _Table, rows: Bytes) -> None:
    table.ravel()[np.arange(0, table.size, 256) + rows] = True
