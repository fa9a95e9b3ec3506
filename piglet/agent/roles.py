"""What is asked of other people's interests and backtrackers."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from piglet.agent.backtracker import Backtracker, Status, Verdict
from piglet.agent.interests import Interest
from piglet.files.schema import plain
from piglet.gameboy import Machine
from piglet.plugins import Role, WrongAnswer
from piglet.replay.history import History

_LARGEST_SCORE = 1e30  # A session stores each in 32 bits.


def _score(score: Any, machine: Machine) -> float:
    if isinstance(score, Real | np.bool_) and abs(score) < _LARGEST_SCORE:  # type: ignore[operator]
        return float(score)
    raise WrongAnswer(f"scored {score!r:.60}", "return one finite number from score")


def _review(verdict: Any, history: History, interest: float) -> Verdict | None:
    return None if verdict is None else _verdict(verdict, history)


def _escape(answer: Any, history: History) -> Verdict:
    verdict = _verdict(answer, history)
    if verdict.moment == history.timeline.now:
        raise WrongAnswer("stayed at a dead end", "return an earlier moment from escape")
    return verdict


def _verdict(verdict: Any, history: History) -> Verdict:
    if not isinstance(verdict, Verdict):
        raise WrongAnswer(f"answered {verdict!r:.60}", "return Verdict(moment) to go back")
    moment, paid, waiting, patient, inputs = map(plain, verdict)
    if not (isinstance(moment, int) and history.origin <= moment <= len(history.timeline)):
        raise WrongAnswer(
            f"chose the moment {moment!r:.60}", "give one from history.keep(), or history.origin"
        )
    if not (
        isinstance(paid, int | float) and 0 <= paid <= 1 and isinstance(inputs, bytes | bytearray)
    ):
        raise WrongAnswer(
            f"answered {verdict!r:.80}", "give `paid` from 0 to 1, and `inputs` as bytes"
        )
    return Verdict(int(moment), float(paid), bool(waiting), bool(patient), bytes(inputs))


def _best(moment: Any) -> int:
    if not isinstance(plain(moment), int):
        raise WrongAnswer(f"named {moment!r:.60} as its best", "return a moment from best")
    return int(moment)


def _held(moments: Any) -> list[int] | None:
    if moments is None:
        return None
    listed: list[Any] = list(map(plain, moments)) if isinstance(moments, Iterable) else [None]
    if not all(isinstance(each, int) and 0 <= each < 1 << 63 for each in listed):
        raise WrongAnswer(f"holds {moments!r:.60}", "return a list from held_moments")
    return listed


def _status(status: Any) -> Status:
    if not isinstance(status, Status):
        raise WrongAnswer("gave a wrong status", "return super().status()._replace(doing=TEXT)")
    return status


def _findings(lines: Any) -> list[str]:
    if not isinstance(lines, list | tuple):
        raise WrongAnswer("gave wrong findings", "return a list of sentences")
    return list(map(str, lines))


INTEREST: Role[Interest] = Role(
    "interest",
    "interest",
    Interest,  # type: ignore[type-abstract]
    {"score": _score, "rebase": None},
)
BACKTRACKER: Role[Backtracker] = Role(
    "backtracker",
    "backtrack",
    Backtracker,
    {
        **dict.fromkeys(("attach", "begin", "relearn", "land", "inherit", "surpasses", "holds")),
        "review": _review,
        "escape": _escape,
        "best": _best,
        "held_moments": _held,
        "status": _status,
        "findings": _findings,
    },
)
