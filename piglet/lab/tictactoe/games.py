"""Plays many games at once, between players whose move in every position is known."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.lab.tictactoe import rules
from piglet.lab.tictactoe.programs import Moves

Numbers = NDArray[np.int32]

ROUNDS = 9  # A game that is still open after this many, as both players pass, is drawn.
_FACES = 2520  # Every count of legal moves divides it, so a throw picks among them evenly.
_AFTER = np.array(rules.AFTER, np.int32).ravel()
_COUNTS = np.array([len(moves) for moves in rules.LEGAL], np.int32)
_LEGAL = np.array([(moves * 9)[:9] for moves in rules.LEGAL], np.uint8).ravel()


class Fixtures(NamedTuple):
    """Games to play. The throws are fixed, so that all players meet the same luck."""

    rivals: Numbers  # Which rival plays each game.
    opens: NDArray[np.bool_]  # Whether the rival moves first.
    throws: Numbers  # For each game and round: which random move the rival makes, or -1 for none.

    def only(self, games: NDArray[np.intp] | slice) -> "Fixtures":
        return Fixtures(self.rivals[games], self.opens[games], self.throws[games])

    def joined(self, other: "Fixtures") -> "Fixtures":
        pairs: Iterable[Any] = zip(self, other, strict=True)
        return Fixtures._make(map(np.concatenate, pairs))


def fixtures(games: int, dice: np.random.Generator, rivals: int = 1, slips: float = 1) -> Fixtures:
    """Half as each side. `slips` is the share of the rivals' moves that are random."""
    throws = dice.integers(_FACES, size=(games, ROUNDS + 1), dtype=np.int32)
    throws[dice.random(throws.shape) >= slips] = -1
    drawn = dice.integers(rivals, size=games, dtype=np.int32)
    return Fixtures(drawn, np.arange(games) % 2 == 1, throws)


def each_its_own(games: int, dice: np.random.Generator, players: int) -> Fixtures:
    """Against random play, with other throws for each player."""
    throws = dice.integers(_FACES, size=(players, games, ROUNDS + 1), dtype=np.int32)
    return fixtures(games, dice)._replace(throws=throws)


class Results(NamedTuple):
    outcomes: Numbers  # For each player and game: 1, 0 or -1.
    faced: Numbers  # For each round, player and game: the player's position.


def play(players: Sequence[Moves], games: Fixtures, rivals: Sequence[Moves] = ()) -> Results:
    """Every player plays every game. Without rivals, every move of theirs must be a slip."""
    own, theirs = np.concatenate(players), np.concatenate(rivals or players[:1])
    own_starts = np.arange(len(players), dtype=np.int32)[:, None] * rules.POSITIONS
    their_starts = games.rivals * rules.POSITIONS

    def answer(at: Numbers, throws: Numbers) -> Numbers:
        slip = _LEGAL.take(at * 9 + throws % _COUNTS.take(at))
        return _AFTER.take(at * 10 + np.where(throws < 0, theirs.take(their_starts + at), slip))

    empty = np.full(len(games.opens), rules.START, np.int32)
    first, *rounds = np.moveaxis(games.throws, -1, 0)
    at = np.where(games.opens, answer(empty, first), empty)
    at, faced = np.broadcast_to(at, (len(players), len(empty))), []
    for throws in rounds:
        faced.append(at)
        at = answer(_AFTER.take(at * 10 + own.take(own_starts + at)), throws)
        if at.min() >= rules.LOST:
            break
    return Results(np.where(at >= rules.LOST, at - rules.DRAWN, 0), np.array(faced))


def legal_turns(players: Sequence[Moves], results: Results) -> NDArray[np.intp]:
    """How many moves each player made."""
    moves = np.array(players)[np.arange(len(players))[:, None], results.faced]
    counts: NDArray[np.intp] = (moves != rules.PASS).sum(axis=(0, 2))
    return counts


def legal_share(players: Sequence[Moves], results: Results) -> float:
    """Of all the turns that the players had."""
    return float(legal_turns(players, results).sum() / (results.faced < rules.LOST).sum())
