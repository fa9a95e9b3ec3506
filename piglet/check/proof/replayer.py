"""Answers whether some inputs, played from power-on, show a fault."""

from collections.abc import Mapping

from piglet.check.detection.driver import Driver
from piglet.check.detection.faults import Fault
from piglet.check.detection.probes import PROBED_KINDS, probe
from piglet.gameboy import Machine
from piglet.goals import Expression
from piglet.replay.keyframes import shared_frames

_GRACE_FRAMES = 60  # An edit may delay the fault a little.
_BOOKMARKS = 256
_CLOSEST_BOOKMARKS = 32


class Replayer:
    """It keeps bookmarks along the last inputs that did, since the next will begin alike."""

    def __init__(self, machine: Machine, wanted: Fault, never: Mapping[str, Expression]) -> None:
        """The machine must stand at power-on."""
        self.driver = Driver(machine, {rule: never[rule] for rule in never if rule in wanted.marks})
        self.fault = wanted  # As it was last seen.
        self._wanted = wanted
        self._inputs = b""
        self._bookmarks = [self.driver.bookmark()]

    def attempt(self, inputs: bytes, quick: bool = True) -> bytes | None:
        """The inputs up to the fault, or None if it does not come."""
        driver, probed = self.driver, self._wanted.kind in PROBED_KINDS
        shared = min(shared_frames(inputs, self._inputs), len(inputs) - 1)
        bookmarks = [mark for mark in self._bookmarks if mark.frame <= max(shared, 0)]
        driver.go_to(bookmarks[-1])
        spacing = max(len(inputs) // _BOOKMARKS, _CLOSEST_BOOKMARKS)
        inputs += bytes(0 if probed else _GRACE_FRAMES)
        for buttons in inputs[driver.frame :]:
            if driver.frame >= bookmarks[-1].frame + spacing:
                bookmarks.append(driver.bookmark())
            fault = driver.step(buttons)
            if fault and fault.same_as(self._wanted):
                inputs = inputs[: driver.frame]
                break
            if fault and fault.fatal:
                return None
        else:
            seen = probe(driver, self._wanted.kind, quick) if probed and driver.booted else None
            # A quick probe is easily fooled, so it must also stand in the same code.
            if seen is None or (quick and not seen.fault.same_as(self._wanted)):
                return None
            fault, inputs = seen.fault, inputs + bytes(seen.wait)
        self.fault, self._inputs, self._bookmarks = fault, inputs, bookmarks
        return inputs
