"""Plays the explorer's rollouts a step at a time, with no Python between two frames.

It is compiled, and `executor.pxd` gives it C types. The loop in `loop.py` does the same work a
frame at a time, for those who must see every frame, and both give the same timeline.
"""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from piglet.agent.explorer.step import STEP
from piglet.gameboy import Crash

if TYPE_CHECKING:
    from piglet.agent.loop import Play


class Pad:
    """The press that is being held, and the inputs that are to follow it in place of a brain's."""

    def __init__(self) -> None:
        self.buttons = self.held_for = 0
        self.script = bytearray()


def play_steps(
    play: "Play", search: Any, last: int, deadline: float, watchers: list[Callable[..., None]]
) -> None:
    """Returns once the timeline has `last` frames, or when the next frame needs the other loop."""
    machine, history, pad, stepper = play.machine, play.history, play.pad, search.stepper
    run, record, score = play.run_frames, play.timeline.kept.extend, play.agent.interest.score
    choose, every, played = play.agent.brain.choose, play.agent.scoring_frames, len(play.timeline)
    is_dead_end = play.is_dead_end
    while played < last and not (play.is_stopping or history.wants_picture):
        if time.perf_counter() >= deadline:
            play.stop()
            return
        frames, done = min(STEP - stepper.frames, last - played), 0
        try:
            while done < frames:
                if pad.held_for <= 0 and pad.script:
                    inputs = bytes(pad.script[: frames - done])
                    del pad.script[: frames - done]
                else:
                    if pad.held_for <= 0:
                        pad.buttons, pad.held_for, _ = choose(machine)
                    inputs = _BUTTONS[pad.buttons] * min(pad.held_for, frames - done)
                    pad.held_for -= len(inputs)
                run(inputs)
                record(inputs)
                done += len(inputs)
        except Crash as crash:
            record(inputs[: crash.frames + 1])
            for watch in watchers:
                watch(play, done + crash.frames, 0.0)
            played += done + crash.frames + 1
            play.survive(crash)
            continue
        is_due = (played + frames) // every > played // every
        interest = score(machine) if is_due else 0.0
        played += frames
        for watch in watchers:
            watch(play, frames, interest)
        if is_dead_end is not None and is_dead_end(machine):
            verdict = search.escape(history)
        else:
            verdict = search.review_frames(history, frames, interest)
        if verdict is not None:
            play.obey(verdict)


_BUTTONS = [bytes([buttons]) for buttons in range(256)]
