"""Runs the engine beside stock PyBoy, and names the first instruction at which they differ."""

from bisect import bisect_left
from typing import NamedTuple, Self

from piglet.gameboy.buttons import NAMES
from piglet.gameboy.fast import FastMachine
from piglet.gameboy.machine import Crash, Registers, Start
from piglet.gameboy.rom import Rom

_LONGEST_FRAME = 1 << 19  # In cycles, with room to spare.
_HOST_TIME_BYTES = 8 + 17 + 8  # A state file's clock begins and ends with the host's time.


class Difference(NamedTuple):
    frame: int  # From 1.
    parts: str
    instruction: str

    def __str__(self) -> str:
        return f"frame {self.frame:,}: {self.parts}; {self.instruction}"


class _Moment(NamedTuple):
    cycles: int
    registers: Registers
    checksum: int


class _Stock(FastMachine):
    """Frames are run by PyBoy's public `tick`. The engine only reads and restores its state."""

    def _run_frame(self, buttons: int, render: bool, sound: bool) -> None:
        for bit, name in enumerate(NAMES):
            (self._pyboy.button_press if buttons >> bit & 1 else self._pyboy.button_release)(name)
        self._core.prepare_picture()
        self._pyboy.tick(1, render, sound)


class SideBySide:
    """Two machines that take the same buttons. Use it in a `with` block."""

    def __init__(self, rom: Rom, start: Start | None = None) -> None:
        self.engine = FastMachine(rom, start or Start())
        self.stock: FastMachine = _Stock(rom, start or Start())
        self.frames = 0

    def tick(self, buttons: int, seen: bool = False, heard: bool = False) -> Difference | None:
        """Compares the whole state after a frame, with its picture and its sound if asked.

        The engine goes first, and raises `Crash` for a frame that PyBoy would never end.
        """
        before = self.stock.snapshot()
        self.frames += 1
        try:
            self.engine.tick(buttons, seen, heard)
        except Crash:
            self.engine.restore(before)
            if instruction := self._first_instruction(buttons):
                return Difference(self.frames, "the engine crashed", instruction)
            raise
        self.stock.tick(buttons, seen, heard)
        differing = self.engine._core.differences(self.stock._core)
        parts = [f"{name} at byte {offset:,}" for name, offset in differing]
        if seen and self.engine.picture().tobytes() != self.stock.picture().tobytes():
            parts.append("the picture")
        if heard and self.engine.sound().tobytes() != self.stock.sound().tobytes():
            parts.append("the samples")
        if not parts:
            return None
        self.restore(before)
        instruction = self._first_instruction(buttons) or "no instruction's result differs"
        return Difference(self.frames, ", ".join(parts), instruction)

    def restore(self, snapshot: bytes) -> None:
        self.engine.restore(snapshot)
        self.stock.restore(snapshot)

    def state_files_agree(self) -> bool:
        """A check by PyBoy's own list of its fields, which is too slow for every frame."""
        ours, theirs = self.engine.state_file(), self.stock.state_file()
        pairs = enumerate(zip(ours, theirs, strict=True))
        differing = [at for at, (our, their) in pairs if our != their]
        if self.engine.rom.has_clock and differing:
            return differing[-1] - differing[0] < _HOST_TIME_BYTES
        return not differing

    def _first_instruction(self, buttons: int) -> str | None:
        """Bisects the next frame. Stock PyBoy cannot stop within one, so its instructions are run
        as for a frame with sound."""
        before = self.stock.snapshot()

        def after(machine: FastMachine, cycles: int) -> tuple[_Moment, int]:
            machine.restore(before)
            spent, address = machine._core.run_part(buttons, cycles, machine is self.engine)
            return _Moment(spent, machine.registers(), machine.checksum()), address

        def differs(cycles: int) -> bool:
            return after(self.engine, cycles)[0] != after(self.stock, cycles)[0]

        cycles = bisect_left(range(_LONGEST_FRAME), True, lo=1, key=differs)
        if cycles == _LONGEST_FRAME:
            return None
        ours, (theirs, address) = after(self.engine, cycles)[0], after(self.stock, cycles)
        code = self.stock.memory[address : address + 3].tobytes().hex(" ").upper()
        return (
            f"after the instruction at {address:04X} ({code}), PyBoy has {_spell(theirs)}, "
            f"and the engine {_spell(ours)}"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.close()
        self.stock.close()


def _spell(moment: _Moment) -> str:
    return f"{moment.registers} RAM={moment.checksum:08X} at cycle {moment.cycles:,}"
