"""The machine on the compiled engine."""

from collections.abc import Sequence
from typing import Self

from piglet.gameboy import addresses
from piglet.gameboy.engine._core import Core, run_together
from piglet.gameboy.machine import Bytes, Crash, Machine, Start
from piglet.gameboy.rom import Rom
from piglet.gameboy.trace import Trace


class FastMachine(Machine):
    fast_path = True

    def __init__(self, rom: Rom, start: Start) -> None:
        super().__init__(rom, start)
        self._core = Core(
            self._pyboy, self._writable, addresses.SAFE_REGISTERS, self._tag, rom.has_ram
        )

    def trace(
        self,
        *,
        coverage: bool = False,
        calls: bool = False,
        branches: bool = False,
        writers: bool = False,
        violations: bool = False,
    ) -> Trace:
        self._core.tracer.start(coverage, calls, branches, writers, violations)
        return Trace(self._core.tracer, self.rom)

    def copy_ram(self, into: memoryview) -> None:
        self._core.copy_ram(into)

    def copy_picture(self, into: Bytes) -> None:
        self._core.copy_picture(into)

    def scroll(self, line: int) -> tuple[int, int]:
        return self._core.scroll(line)

    def rom_bank(self) -> int:
        return self._core.rom_bank

    def snapshot(self) -> bytes:
        return self._core.snapshot()

    def _restore(self, snapshot: bytes) -> None:
        if not self._core.restore(snapshot):
            raise ValueError("the snapshot is from another machine")

    def _run_frame(self, buttons: int, render: bool, sound: bool) -> None:
        if not self._core.tick(buttons, render, sound):
            raise self._crash(0)

    def _run(self, inputs: bytes, rebuilding: bool) -> None:
        frames = self._core.run(inputs, not rebuilding)
        if frames < len(inputs):
            raise self._crash(frames)

    @classmethod
    def run_together(
        cls, machines: Sequence[Self], inputs: list[bytes], render: bool = False
    ) -> dict[int, Crash]:
        for machine in machines:
            machine._stale = False  # The engine fills each view as it goes.
            if render:
                machine._blank_screen()
        done = run_together([machine._core for machine in machines], inputs, render)
        return {
            index: machines[index]._crash(frames)
            for index, frames in enumerate(done)
            if frames < len(inputs[index])
        }

    def run_sampling(self, inputs: bytes, addresses: memoryview, rows: bytearray) -> None:
        self._stale = True
        rows += (sampled := self._core.run_sampling(inputs, addresses))
        if len(sampled) < len(inputs) * len(addresses):
            raise self._crash(len(sampled) // len(addresses))

    def _crash(self, frames: int) -> Crash:
        address = self._pyboy.register_file.PC
        return Crash(self._pyboy.memory[address], address, frames)

    def _look(self) -> None:
        self._core.look()
