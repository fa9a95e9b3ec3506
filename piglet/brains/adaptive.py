"""Lists of commands that mutate the more, the worse they are judged."""

from dataclasses import dataclass
from enum import IntEnum
from random import Random

from piglet.brains.brain import Brain, Press
from piglet.gameboy import Machine
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, SELECT, START, UP, A, B
from piglet.learner import Learner, stored
from piglet.settings import Settings


class Judgement(IntEnum):
    NEGATIVE = -1
    NEUTRAL = 0
    POSITIVE = 1


@dataclass
class Strategy:
    commands: list[int]  # Indices into a vocabulary that only the caller knows.
    last: Judgement | None = None

    def command(self, turn: int) -> int:
        return self.commands[turn % len(self.commands)]


class Strategies(Learner):
    """A pool of command lists and the rules by which they change. It knows nothing of games."""

    learned = stored(packed="_packed")

    def __init__(self, count: int, vocabulary: int, rng: Random, longest: int = 12) -> None:
        self._vocabulary, self._rng, self._longest = vocabulary, rng, longest
        self.members = [self._fresh() for _ in range(count)]
        self._parent: list[int] = []  # The last list to earn an offspring, until it has one.

    def judge(self, index: int, judgement: Judgement) -> str:
        """Changes a member by its last two judgements, and names what was done."""
        member = self.members[index]
        recent = {judgement} if member.last is None else {judgement, member.last}
        if member.last == judgement == Judgement.NEGATIVE:
            self.members[index] = self._successor()
            return "replaced"
        member.last = judgement
        commands = member.commands
        if len(commands) > self._longest:
            self._shrink(commands)
            return "shrunk"
        if Judgement.NEGATIVE in recent:
            if len(commands) > 1 and self._rng.random() < 0.5:
                self._shrink(commands)
            else:
                self._add(commands, self._rng.randint(2, 4))
            return "major"
        if Judgement.NEUTRAL in recent:
            self._add(commands, self._rng.randint(0, 1))
            return "minor"
        self._parent = list(commands)
        return "unchanged"

    def _fresh(self) -> Strategy:
        commands: list[int] = []
        self._add(commands, self._rng.randint(1, 4))
        return Strategy(commands)

    def _successor(self) -> Strategy:
        if not self._parent or self._rng.random() < 0.5:
            return self._fresh()
        child, self._parent = Strategy(self._parent), []
        return child

    def _add(self, commands: list[int], count: int) -> None:
        for _ in range(count):
            place = self._rng.choice((0, len(commands)))
            commands.insert(place, self._rng.randrange(self._vocabulary))

    def _shrink(self, commands: list[int]) -> None:
        length = self._rng.randint(1, min(len(commands) - 1, self._longest))
        start = self._rng.randint(0, len(commands) - length)
        commands[:] = commands[start : start + length]

    @property
    def _packed(self) -> list[int]:
        """Each list as its last judgement (2 for none), its length and its commands."""
        return [
            number
            for member in (*self.members, Strategy(self._parent))
            for last in [2 if member.last is None else int(member.last)]
            for number in (last, len(member.commands), *member.commands)
        ]

    @_packed.setter
    def _packed(self, numbers: list[int]) -> None:
        lists = []
        for _ in range(len(self.members) + 1):
            last, length, *rest = map(int, numbers)
            commands, numbers = [n % self._vocabulary for n in rest[:length]], rest[length:]
            lists.append(Strategy(commands, None if last == 2 else Judgement(last)))
        if not all(member.commands for member in lists[:-1]):
            raise ValueError("a list of commands is empty")
        self.members, self._parent = lists[:-1], lists[-1].commands


def opposite(buttons: int) -> int:
    """Up for down, left for right, A for B, and the other way round."""
    low = buttons & (UP | LEFT | B)
    return low << 1 | (buttons & (DOWN | RIGHT | A)) >> 1


_SIMPLE = (NONE, UP, DOWN, LEFT, RIGHT, A, B, START, SELECT, LEFT | A, RIGHT | A, UP | A, DOWN | A)
# The reactive commands follow the simple ones.
_BEST, _OPPOSITE_OF_BEST, _AGAIN, _OPPOSITE_OF_LAST = range(len(_SIMPLE), len(_SIMPLE) + 4)
_POOL = 6
ROUNDS = 16  # In a set.
_ROUND_FRAMES = 8
_MARGIN = 0.1  # How far a set must lie from the usual interest to be other than neutral.
_FORGETTING = 0.2


class AdaptiveBrain(Brain):
    """Lists of simple and reactive commands, which mutate by how interesting they were.

    For another game's commands, override `vocabulary`, `obey` and `judge`.
    """

    learned = stored(
        pool="_pool",
        playing="_playing",
        round="_round",
        usual="_usual",
        in_set="_in_set",
        in_round="_in_round",
        last="_last",
        best="_best",
        leader="_leader",
        lead="_lead",
    )

    vocabulary = _OPPOSITE_OF_LAST + 1  # How many commands there are.

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self._pool = Strategies(_POOL, self.vocabulary, rng)
        self._playing = self._round = 0
        self._usual = self._in_set = self._in_round = self._lead = 0.0
        self._last = NONE
        self._best = self._leader = NONE  # The most interesting press of the last set, and this.

    @property
    def commands(self) -> list[int]:
        """The list in play."""
        return self._pool.members[self._playing % _POOL].commands

    def learn(self, buttons: int, interest: float) -> None:
        self._in_round += interest

    def choose(self, machine: Machine) -> Press:
        return Press(self.next_round(), _ROUND_FRAMES)

    def next_round(self) -> int:
        """The buttons for one round."""
        if self._in_round > self._lead:
            self._leader, self._lead = self._last, self._in_round
        self._in_set += self._in_round
        self._in_round = 0.0
        if self._round >= ROUNDS:
            self._end_set()
        command = self._pool.members[self._playing % _POOL].command(self._round)
        self._round += 1
        self._last = self.obey(command)
        return self._last

    def obey(self, command: int) -> int:
        if command < len(_SIMPLE):
            return _SIMPLE[command]
        buttons = self._best if command in (_BEST, _OPPOSITE_OF_BEST) else self._last
        return buttons if command in (_BEST, _AGAIN) else opposite(buttons)

    def judge(self, interest: float) -> Judgement:
        """Of a whole set."""
        margin = _MARGIN * abs(self._usual)
        if interest <= 0 or interest < self._usual - margin:
            return Judgement.NEGATIVE
        return Judgement.POSITIVE if interest > self._usual + margin else Judgement.NEUTRAL

    def _end_set(self) -> None:
        judgement = self.judge(self._in_set)
        self._pool.judge(self._playing % _POOL, judgement)
        self._playing += judgement != Judgement.POSITIVE  # A winner stays on.
        self._usual += _FORGETTING * (self._in_set - self._usual)
        self._best = self._leader
        self._round, self._in_set, self._lead = 0, 0.0, 0.0
