"""The text that a game showed: the runs of plain words in its ROM that it was seen to read."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy.trace import DATA_MARK_BYTES

_RUN = re.compile(rb"[ -~\n\r]{7,2000}")
# A table of pointers may end in a byte that reads as a letter. Its last two high bytes are alike.
_POINTERS_END = re.compile(rb"[^ -~]([ -~])[^\0]\1")
_WORD = re.compile(r"(?i)(?=[a-z']*[aeiouy])[a-z']+|\d+")
_ONE_WORD = re.compile(r"(?i)(?!.*[^aeiouy\W]{4}|.*(\w)\1\1)(?-i:[A-Z]([a-z']+|[A-Z']+))[.!?:]*")
_NOT_PROSE = re.compile(r"(?i)[^aeiouy\W\d]{6}|([a-z]{2})\1\1|(?-i:[a-z][A-Z][a-z]?[A-Z])")
_LEAST_PROSE = 0.8  # The share of a line that is words, spaces and stops.
_VOWELS = 0.2, 0.7  # The least and the most, as a share of the letters.
_MOST_COUNTING = 0.25  # The share of the characters that are one more than the one before.
_LEAST_LETTERS = 4  # Different ones.
_LEAST_READ = 0.7  # The share of a line. The player may leave before the rest is printed.
_SHORT_LINE = 24
_HEADER_END = 0x150  # The boot ROM reads the title, and never shows it.

# What games say. Only a whole line counts as "the end", since people speak of the end of a road.
FAREWELL = re.compile(
    r"(?i)^\W*(the end|fin|to be continued|end of (the )?(demo|game))\W*$"
    r"|thank(s| you) (so much |very much )?for playing|gracias por jugar|merci d'avoir jou"
    r"|obrigad[oa] por jogar|danke f\S+ spielen|grazie (per|di) aver giocato"
    r"|you (have )?(beat|beaten|completed|finished) the game"
)
WON = re.compile(FAREWELL.pattern + r"|^\W*you (win|won)\b")
LOST = re.compile(r"(?i)game ?over|you (have )?(died|lose|lost)\W*$|you are dead")


class Line(NamedTuple):
    words: str
    blocks: range  # The blocks of ROM that it fills most of, as the trace numbers them.


class Script:
    """All the lines of one ROM."""

    def __init__(self, data: bytes) -> None:
        self.lines = list(_lines(data))
        # A long line may only speak of a game over, as a warning does.
        self._losses = [
            each
            for each in self.lines
            if len(each.words) <= _SHORT_LINE and LOST.search(each.words)
        ]
        self._is_text = np.zeros(len(data) // DATA_MARK_BYTES + 1, np.bool_)
        for line in self.lines:
            self._is_text[line.blocks.start : line.blocks.stop] = True

    def text_among(self, blocks: NDArray[np.int64]) -> tuple[int, ...]:
        return tuple(blocks[self._is_text[blocks]].tolist())

    def says_lost(self, blocks: tuple[int, ...]) -> bool:
        return bool(blocks) and any(set(line.blocks) <= set(blocks) for line in self._losses)

    def shown(self, reads: Iterable[tuple[int, ...]]) -> list[tuple[int, str]]:
        """Given the blocks read at each step, each line with the step that first showed it."""
        first: dict[int, int] = {}
        for step, blocks in enumerate(reads):
            for block in blocks:
                first.setdefault(block, step)
        found = []
        for line in self.lines if first else ():
            steps = sorted(first[block] for block in line.blocks if block in first)
            if len(steps) >= _LEAST_READ * len(line.blocks):
                found.append((steps[len(steps) // 2], line.words))
        return sorted(found, key=lambda pair: pair[0])


@lru_cache(maxsize=2)
def script_of(data: bytes) -> Script:
    return Script(data)


def _lines(data: bytes) -> Iterator[Line]:
    for run in _RUN.finditer(data, _HEADER_END):
        has_stray = _POINTERS_END.match(data, run.start() - 3)
        words = " ".join(run[0][bool(has_stray) :].decode("ascii").split())
        if _is_prose(words):
            # A block at either end is shared with a neighbour, so it counts if it is mostly ours.
            first, last = (run.start() + 3) // DATA_MARK_BYTES, (run.end() - 4) // DATA_MARK_BYTES
            yield Line(words, range(first, max(last, first) + 1))


def _is_prose(words: str) -> bool:
    """Pictures and tile maps can read as ASCII too, but their letters do not fall as words' do."""
    letters = [letter for letter in words.lower() if letter.isalpha()]
    if len(set(letters)) < _LEAST_LETTERS or _NOT_PROSE.search(words):
        return False
    vowels = sum(map(letters.count, "aeiouy")) / len(letters)
    counting = sum(ord(b) - ord(a) == 1 for a, b in pairwise(words)) / len(words)
    if not _VOWELS[0] <= vowels <= _VOWELS[1] or counting > _MOST_COUNTING:
        return False
    if " " not in words:
        return bool(_ONE_WORD.fullmatch(words))
    prose = sum(map(len, _WORD.findall(words))) + sum(map(words.count, " .,!?:-"))
    return prose >= _LEAST_PROSE * len(words)
