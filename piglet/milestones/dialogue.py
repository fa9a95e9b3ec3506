"""Finds the pages of dialogue on a run, and how much longer each must be shown to be read.

No letter is recognised. A page is a set of tiles that grows and is then wiped, and it is taken for
text if the game was seen to read words from its ROM for it, or if it was typed into a box.
A box is the Game Boy's window, where that lies over the lower part of the screen.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from piglet.game.lab import Lab, hold
from piglet.game.screen import TILE, fingerprint, read_view, read_window
from piglet.game.text import script_of
from piglet.gameboy import FRAME_RATE, Crash, Machine
from piglet.gameboy.buttons import LEFT, RIGHT
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.gameboy.trace import DATA_MARK_BYTES

_LETTERS_A_SECOND = 17  # The usual pace of subtitles.
_GLANCE_FRAMES = 30  # To find the text, and to see that it is complete.
_LONGEST_READING = 300  # Frames.
_VIDEO_RAM = slice(0x8800, 0xA000)  # Without the patterns that are most often the sprites'.
_WIPED_TILES = 4  # A cursor or a counter changes fewer patterns at once.
_WIPE_FRAMES = 2  # Between two steps of one wipe.
_MOST_REPEATS = 8  # A tile that is shown more often is a space or a border.
_FEWEST_LETTERS = 8
_STEERING_FRAMES = 16
_TYPED_STEPS = 8  # Frames in which a box gained a pattern or two.
_PRELOAD_FRAMES = 40  # A game may read its words so long before it begins to show them.
_BOX_DELAY_FRAMES = 120  # Or so long, if a scene must fade in before its box opens.


_Reads = dict[int, tuple[int, ...]]  # The blocks of text in ROM that were read, by frame.


class Page(NamedTuple):
    frames: range  # In which it was typed and shown, counted as the inputs' indices are.
    complete: int  # One of them that shows all of it.
    hold: int  # The frames that a reader needs besides.
    is_repeat: bool


@dataclass
class _Sheet:
    """The tiles on the screen since they were last wiped."""

    start: int
    is_box: bool
    patterns: Counter[int]  # When there were most.
    grown: int  # The frame on which they came to be so.
    last: int | None = None  # The last frame on which they were, once that is past.
    typed: int = 0

    def as_page(self, frames: range, letters: int, is_repeat: bool) -> Page:
        last = frames[-1] if self.last is None else self.last
        reading = min(round(letters / _LETTERS_A_SECOND * FRAME_RATE), _LONGEST_READING)
        lacking = max(reading - (last - frames.start), self.grown - last) + _GLANCE_FRAMES
        return Page(frames, (self.grown + last + 1) // 2, max(lacking, 0), is_repeat)


def find_pages(machine: Machine, inputs: bytes, first: int = 0) -> list[Page]:
    """Those from the `first` frame on. The machine stands before the inputs, and plays them."""
    reads: _Reads = {}
    pages, seen, shown = [], set[frozenset[int]](), set[int]()
    before = set[int]()
    lab, start, played = Lab(machine), machine.snapshot(), 0
    sheets = list(_sheets(machine, inputs, first, reads))
    # Words that are read just before a box is up are for that, whatever the scenery does.
    for_boxes = {
        frame
        for sheet, stop in sheets
        if sheet.is_box
        for frame in range(sheet.start - _BOX_DELAY_FRAMES, stop)
    }
    for sheet, stop in sheets:
        letters = sum(count for count in sheet.patterns.values() if count <= _MOST_REPEATS)
        # Scenery has been up for long before any words come, so its age says nothing.
        since = sheet.start if sheet.is_box else max(sheet.start, sheet.grown - _LONGEST_READING)
        read_at = [at for at in range(since - _PRELOAD_FRAMES, sheet.grown + 1) if at in reads]
        if not sheet.is_box:
            read_at = [at for at in read_at if at not in for_boxes]
            # A game may go on reading a line that it has shown, into the next screen.
            blocks = {block for at in read_at for block in reads[at]} - shown
            shown |= blocks
            since = max([since, *read_at[:1]])
            letters = min(letters, len(blocks) * DATA_MARK_BYTES)
        elif not read_at and sheet.typed < _TYPED_STEPS:
            continue
        # As a box slides away, its upper lines are left for a moment.
        is_rest = sheet.grown == sheet.start and sheet.patterns.keys() <= before
        before = set(sheet.patterns)
        if is_rest or letters < _FEWEST_LETTERS:
            continue
        page = sheet.as_page(range(since, stop), letters, frozenset(sheet.patterns) in seen)
        if not sheet.is_box:  # Words that stand beside the play are no reason to stop it.
            lab.fork(start, inputs[played : page.complete])
            start, played = machine.snapshot(), page.complete
            if _is_steered(lab, start):
                continue
        pages.append(page)
        seen.add(frozenset(sheet.patterns))
    return pages


def _is_steered(lab: Lab, snapshot: bytes) -> bool:
    left, right = (
        lab.fork(snapshot, hold(way, _STEERING_FRAMES)) and fingerprint(lab.machine).places
        for way in (LEFT, RIGHT)
    )
    return left != right


def _sheets(
    machine: Machine, inputs: bytes, first: int, reads: _Reads
) -> Iterator[tuple[_Sheet, int]]:
    """Each with the frame on which it was wiped. It fills in `reads`."""
    sheet = None
    for frame, is_box, patterns in _changes(machine, inputs, first, reads):
        # What is left part of the way through a wipe is no page.
        if sheet is None or (
            frame - sheet.start <= _WIPE_FRAMES
            and _ink(patterns) < _ink(sheet.patterns)
            and not sheet.typed
        ):
            sheet = _Sheet(frame, is_box, patterns, frame)
        elif sheet.is_box != is_box or len(sheet.patterns.keys() - patterns) >= _WIPED_TILES:
            yield sheet, frame
            sheet = _Sheet(frame, is_box, patterns, frame)
        elif _ink(patterns) > _ink(sheet.patterns):
            sheet.typed += 0 < len(patterns) - len(sheet.patterns) <= 2
            sheet.patterns, sheet.grown, sheet.last = patterns, frame, None
        elif _ink(patterns) < _ink(sheet.patterns) - 1 and sheet.last is None:
            sheet.last = frame - 1
    if sheet:
        yield sheet, len(inputs)


def _ink(patterns: Counter[int]) -> int:
    """The tiles that are not of the commonest pattern."""
    return patterns.total() - max(patterns.values())


def _changes(
    machine: Machine, inputs: bytes, first: int, reads: _Reads
) -> Iterator[tuple[int, bool, Counter[int]]]:
    """At each frame that changes the tiles, whether a box is up, and the patterns in it or else
    on the screen.
    """
    script, before = script_of(machine.rom.data), None
    with suppress(Crash):
        machine.run(inputs[:first])
        trace = machine.trace(coverage=True)
        for frame in range(first, len(inputs)):
            machine.run(inputs[frame : frame + 1])
            if trace and len(marks := np.asarray(trace.take_marks(), np.int64)):
                blocks = marks[marks >= trace.first_data_mark] - trace.first_data_mark
                if text := script.text_among(blocks):
                    reads[frame] = text
            left, top = read_window(machine)
            now = left // TILE, top // TILE, bytes(machine.view()[_VIDEO_RAM])
            if now != before:
                before, view = now, read_view(machine)
                # A window of two rows or fewer is a status bar, or a box that is sliding in.
                is_up = top < HEIGHT - 2 * TILE and left < WIDTH - 2 * TILE
                tiles = view.shown[top // TILE :, left // TILE :] if is_up else view.background
                # One at the very top may be a status bar too, which an interrupt cuts short.
                yield frame, is_up and top > 0, Counter(tiles.ravel().tolist())
