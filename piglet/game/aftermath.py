"""Plays on from a moment as a person would through an ending, to see what comes of it."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Literal, NamedTuple

from piglet.game.control import Response
from piglet.game.facts import Facts
from piglet.game.lab import Lab
from piglet.game.pad import TAP_A, TAP_START
from piglet.game.scenery import is_cut, is_plain
from piglet.game.tracker import SAMPLE_FRAMES, Sample, Tracker
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP

Outcome = Literal["stops", "starts again", "goes on"]

_WAIT = bytes(3 * SAMPLE_FRAMES)  # Before each press, so that every screen is seen to settle.
_PRESSES = *(_WAIT + TAP_A,) * 7, _WAIT + TAP_START
# Each of these moves a cursor first, if there is one.
_CHOICES = tuple(
    bytes([way] * 4) + press[4:]
    for way, press in zip((RIGHT, DOWN, LEFT, UP) * 2, _PRESSES, strict=True)
)
_LONGEST = 20_000  # Frames. Credits may roll for minutes.
_STILL_SAMPLES = 60  # A game that shows one screen for so long, whatever is pressed, has stopped.
_PLAY_SAMPLES = 3  # Control may come back for a moment between two scripts.
_MENU_SAMPLES = 24  # More than this are a battle, a shop or a puzzle.


class Aftermath(NamedTuple):
    outcome: Outcome
    inputs: bytes
    samples: Sequence[Sample]  # Up to the new start or the play, if it came to either.
    text: list[tuple[int, str]]  # Each line, with the sample that first showed it.

    @property
    def lines(self) -> set[str]:
        return {words for _, words in self.text}


def watch_aftermath(
    lab: Lab, facts: Facts, is_opening: Callable[[Sample], bool], *, chooses: bool = False
) -> Aftermath:
    """From where the machine stands. `is_opening` tells the logos and the title.

    If it `chooses`, it presses the directions too, and so takes other items of any menu.
    """
    trial, presses = Tracker(lab, facts), cycle(_CHOICES if chooses else _PRESSES)
    samples = trial.samples

    def ended(outcome: Outcome, count: int) -> Aftermath:
        text = trial.script.shown(sample.text for sample in samples[:count])
        return Aftermath(outcome, trial.inputs, samples[:count], text)

    while trial.frames < _LONGEST and not trial.crash:
        read = len(samples)
        trial.follow(trial.inputs + next(presses))
        lab.frames += trial.frames - read * SAMPLE_FRAMES
        for at in range(read, len(samples)):
            if is_opening(samples[at]):
                return ended("starts again", at)
        last = samples[-_PLAY_SAMPLES:]
        if all(s.response == Response.PLAYER and not is_plain(s.view.shown) for s in last):
            break
        if sum(each.response == Response.MENU for each in samples[-120:]) > _MENU_SAMPLES:
            break
        if has_stopped(samples):
            return ended("stops", len(samples))
    return ended("goes on", len(samples))


def has_stopped(samples: Sequence[Sample]) -> bool:
    """Whether the latest samples all show one screen, which the pad does not change."""
    last = samples[-_STILL_SAMPLES:]
    return len(last) == _STILL_SAMPLES and not any(
        each.response or each.text or each.scene != last[0].scene or is_cut(last[0].view, each.view)
        for each in last
    )
