"""The machine on compiled access to PyBoy's insides."""

from piglet.gameboy import addresses
from piglet.gameboy._core import Core
from piglet.gameboy.machine import Machine, Start
from piglet.gameboy.rom import Rom


class FastMachine(Machine):
    fast_path = True

    def __init__(self, rom: Rom, start: Start) -> None:
        super().__init__(rom, start)
        self._core = Core(self._pyboy, self._writable, addresses.SAFE_REGISTERS)

    def snapshot(self) -> bytes:
        return self._core.snapshot()

    def _restore(self, snapshot: bytes) -> None:
        self._core.restore(snapshot)

    def _run_frame(self, buttons: int, render: bool, sound: bool) -> None:
        self._core.run_frame(buttons, render, sound)

    def _look(self) -> None:
        self._core.look()

    def _end_frame(self) -> None:
        self._core.end_frame()
