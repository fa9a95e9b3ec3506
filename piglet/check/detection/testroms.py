"""Verdicts of test ROMs, by Blargg's two channels and Mooneye's signature."""

import re
from typing import NamedTuple

from piglet.files import MIB
from piglet.gameboy import Crash, Machine, addresses

FIRST_SIGN_FRAMES = 300  # A ROM that shows no sign of being a test by then is a game.
LONGEST_TEST_FRAMES = 18_000  # Five minutes. Blargg's longest takes under one.
_SILENCE_FRAMES = 1800  # A game may write a log to the serial port.
_SETTLE_FRAMES = 30  # For the words that follow a verdict.

_SIGNATURE = b"\xde\xb0\x61"
_RUNNING = 0x80
# Not a log's "Failed to load" or "Passed the gate".
_LAST_WORD = re.compile(rb"\b(Passed|Failed)\b(?! +(?!all\b)[a-z])")
_MOONEYE = {bytes([3, 5, 8, 13, 21, 34]): True, b"\x42" * 6: False}
_MOONEYE_CODE = bytes.fromhex("06 03 0E 05 16 08 1E 0D 26 15 2E 22")  # Loads the passing values.
_LONGEST_TEXT = 8192


class Outcome(NamedTuple):
    passed: bool
    text: str
    frames: int
    notice: str | None = None


def run_test(machine: Machine, patience: int = FIRST_SIGN_FRAMES) -> Outcome | None:
    """Runs from power-on with no buttons, until the verdict. None means that it is no test."""
    channels = _Channels(machine)
    frame, deadline, steady, last = 0, patience, 0, None
    while frame < LONGEST_TEST_FRAMES and (frame < deadline or steady or channels.is_test()):
        frame += 1
        try:
            machine.tick(0, render=steady > 0)
        except Crash as crash:
            channels.listen()
            return channels.outcome(frame, f"it crashed before its verdict: {crash}")
        if channels.listen():
            deadline, steady = max(deadline, frame + _SILENCE_FRAMES), 0
        passed = channels.verdict()
        steady, last = steady + 1 if passed is not None and last in (None, passed) else 0, passed
        if steady >= _SETTLE_FRAMES:
            break
    return channels.outcome(frame, f"it gave no verdict in {frame:,} frames")


class _Channels:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._serial = bytearray()
        self._said: bool | None = None
        code = machine.rom.data
        # What the code could say tells a test that hangs from a game.
        self._could_sign = _MOONEYE_CODE in code
        self._could_say = b"Passed" in code and b"Failed" in code

    def listen(self) -> bool:
        """Whether text came over the serial port."""
        sent = self._machine.take_serial()
        if not sent:
            return False
        self._serial += sent
        del self._serial[:-MIB]
        words = _LAST_WORD.findall(self._serial[-_LONGEST_TEXT:])
        self._said = words[-1] == b"Passed" if words else None
        return any(map(_is_text, sent))

    def is_test(self) -> bool:
        speaks = self._could_say and bool(self._serial)
        return self._could_sign or speaks or self._report() is not None

    def verdict(self) -> bool | None:
        if (report := self._report()) is not None:
            return None if report[0] == _RUNNING else report[0] == 0
        return self._said if self._said is not None else self._signed()

    def outcome(self, frames: int, otherwise: str) -> Outcome | None:
        passed = self.verdict()
        if passed is None and not self.is_test():
            return None
        return Outcome(bool(passed), self._text(), frames, otherwise if passed is None else None)

    def _report(self) -> memoryview | None:
        report = self._machine.memory.data[addresses.CARTRIDGE_RAM]
        return report if report[1:4] == _SIGNATURE else None

    def _signed(self) -> bool | None:
        _, bc, de, hl, _, _ = self._machine.registers()
        in_registers = _MOONEYE.get((bc << 32 | de << 16 | hl).to_bytes(6))
        sent = _MOONEYE.get(bytes(self._serial)) if len(self._serial) == 6 else None
        return sent if in_registers is None else in_registers

    def _text(self) -> str:
        if (report := self._report()) is not None:
            text = bytes(report[4:]).partition(b"\0")[0]
        elif self._said is None and (self._could_sign or self._signed() is not None):
            text = self._screen_text()
        else:
            text = bytes(self._serial[-_LONGEST_TEXT:])
        lines = text.decode(errors="replace").replace("\r\n", "\n").split("\n")
        return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")

    def _screen_text(self) -> bytes:
        """Mooneye's font has each letter at its ASCII code."""
        rows = self._machine.memory[0x9800:0x9C00].reshape(32, 32)[:18, :20].tolist()
        return b"\n".join(bytes(tile if _is_text(tile) else 0x20 for tile in row) for row in rows)


def _is_text(byte: int) -> bool:
    return 0x20 <= byte < 0x7F
