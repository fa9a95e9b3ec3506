"""Frees the portable machine's endless frames: PyBoy spins on an illegal opcode."""

import threading
import time
import weakref
from typing import Protocol

ILLEGAL_OPCODES = frozenset({0xD3, 0xDB, 0xDD, 0xE3, 0xE4, 0xEB, 0xEC, 0xED, 0xF4, 0xFC, 0xFD})

_POLL_SECONDS = 0.008
# In processor time, since a slow or suspended host is no crash.
_SUSPECT_SECONDS = 0.006
_HOPELESS_SECONDS = 3.0


class Watched(Protocol):
    def _position(self) -> tuple[int, int] | None:
        """Which frame is running and its program counter, or None between frames."""

    def _rescue(self, hopeless: bool) -> None:
        """End the frame if it stands on an illegal opcode, or anyway if `hopeless`."""


def watch(machine: Watched) -> threading.Event:
    """Watches until the returned event is set or the machine is collected."""
    stop = threading.Event()
    arguments = (weakref.ref(machine), stop)
    threading.Thread(target=_patrol, args=arguments, name="watchdog", daemon=True).start()
    return stop


def _patrol(reference: "weakref.ref[Watched]", stop: threading.Event) -> None:
    last, since, polls = None, 0.0, 0
    while not stop.wait(_POLL_SECONDS):
        machine = reference()
        if machine is None:
            return
        position = machine._position()
        if position is None or position != last:
            last, since, polls = position, time.process_time(), 0
        else:
            polls += 1
            spent = time.process_time() - since
            if polls >= 2 and spent > _SUSPECT_SECONDS:
                machine._rescue(min(spent, polls * _POLL_SECONDS) > _HOPELESS_SECONDS)
        del machine
