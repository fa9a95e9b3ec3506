"""The listener that notes what a session holds beside the inputs: interest, checksums, crashes."""

from array import array

import numpy as np

from piglet.agent import Play
from piglet.agent.listener import StepListener
from piglet.gameboy import Crash
from piglet.session import payloads

_CHECKSUM_FRAMES = 60
_LARGEST_INTEREST = float(np.finfo(np.float16).max)


class Log(StepListener):
    def __init__(self, frames: int = 0, jumps: int = 0) -> None:
        """It begins after this many frames and jumps."""
        self._frames, self._jumps = frames, jumps
        self._interest = array("d")
        self._checksums: list[tuple[int, int]] = []
        self._crashes: list[tuple[int, int, int]] = []
        self._checked = frames  # The last moment that has a checksum, or can have none.

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self._interest.append(interest)
        if len(self._interest) % _CHECKSUM_FRAMES == 0:
            self._check(play)

    def on_frames(self, play: Play, frames: int, interest: float) -> None:
        if frames:
            self._interest.frombytes(bytes(self._interest.itemsize * frames))
            self._interest[-1] = interest
            if len(self._interest) % _CHECKSUM_FRAMES < frames:
                self._check(play)

    def on_crash(self, play: Play, crash: Crash) -> None:
        self._checked = len(play.timeline)
        self._interest.append(0.0)
        self._crashes.append((self._checked, crash.opcode, crash.address))

    def on_jump(self, play: Play, moment: int) -> None:
        self._check(play)

    def include(self, play: Play, stretch: payloads.Stretch) -> None:
        """Notes frames that were played elsewhere, and have just been added to the timeline."""
        self._interest.frombytes(stretch.interest.astype(float).tobytes())
        self._checksums += stretch.checksums.tolist()
        self._crashes += stretch.crashes.tolist()
        self._checked = len(play.timeline)

    def take(self, play: Play, seconds: float = 0.0) -> payloads.Stretch:
        """All that was noted since the last call."""
        frames = self._frames + len(self._interest)
        interest = np.nan_to_num(self._interest).clip(-_LARGEST_INTEREST, _LARGEST_INTEREST)
        stretch = payloads.Stretch(
            bytes(play.timeline.buttons[self._frames : frames]),
            interest.astype(np.float16),
            np.array(list(play.timeline.jumps(self._jumps)), payloads.JUMP),
            np.array(self._checksums, payloads.CHECKSUM),
            np.array(self._crashes, payloads.CRASH),
            min(play.best, frames),
            seconds,
        )
        self._frames, self._jumps = frames, play.timeline.jump_count
        self._interest, self._checksums, self._crashes = array("d"), [], []
        return stretch

    def _check(self, play: Play) -> None:
        moment = play.timeline.now
        if moment > self._checked:
            self._checksums.append((moment, play.machine.checksum()))
            self._checked = moment
