"""The Game Boy as the rest of Piglet sees it. `fast` and `portable` implement it."""

import hashlib
import weakref
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy import addresses, emulator
from piglet.gameboy.clock import Clock, clock_in, read_clock, set_clock
from piglet.gameboy.rom import Rom
from piglet.gameboy.trace import Trace

FRAME_RATE = 4_194_304 / 70_224
SAMPLE_RATE = 48_000
WIDTH, HEIGHT = 160, 144
BOOT_FRAMES = 64  # PyBoy's boot ROM hands over to the cartridge during the next one.
_UNINTERRUPTED_FRAMES = 1024  # Between these, Python can act on Ctrl-C.

Model = Literal["dmg", "cgb"]
Bytes = NDArray[np.uint8]

# What PyBoy shows while the screen is off, by model and by colour 0 of the palette, as ABGR.
_BLANK = {
    "dmg": (0xFFFFFFFF, 0xFF999999, 0xFF555555, 0xFF000000),
    "cgb": (0xFFFFFFFF, 0xFF31FF7B, 0xFFC56300, 0xFF000000),
}


@dataclass(frozen=True)
class Start:
    """What is true before the first frame, besides the ROM."""

    model: Model | None = None  # None follows the header.
    save: bytes | None = None  # Battery-backed RAM. If it is whole, a clock may follow it.
    state: bytes | None = None  # A PyBoy state file.
    notices: tuple[str, ...] = field(default=(), compare=False)  # What was odd in those files.


class Registers(NamedTuple):
    af: int
    bc: int
    de: int
    hl: int
    sp: int
    pc: int

    def __str__(self) -> str:
        return " ".join(f"{name.upper()}={value:04X}" for name, value in self._asdict().items())


class Crash(Exception):
    """The game ran an illegal opcode. The machine is unusable until a snapshot is restored."""

    def __init__(self, opcode: int, address: int, frames: int = 0) -> None:
        super().__init__(opcode, address, frames)
        self.opcode = opcode
        self.address = address
        self.frames = frames  # Of a `Machine.run`, that were whole before it.

    def __str__(self) -> str:
        return f"illegal opcode {self.opcode:02X} at {self.address:04X}"


class Machine(ABC):
    """A deterministic Game Boy: looking, rendering, sampling and detours never change the game."""

    fast_path: ClassVar[bool]

    def __init__(self, rom: Rom, start: Start) -> None:
        self.rom = rom
        self.model: Model = start.model or ("cgb" if rom.colour else "dmg")
        self._pyboy = emulator.start_emulator(rom, self.model == "cgb", start.save)
        # Left to its own destructor, PyBoy prints errors when Python exits.
        weakref.finalize(self, self._pyboy.stop, save=False)
        if rom.has_clock and (clock := clock_in(start.save or b"", rom.ram_size)):
            set_clock(self._pyboy, clock)
        if start.state is not None:
            emulator.load_foreign_state(self._pyboy, rom, start.state)
        self._writable = np.zeros(addresses.SIZE, np.uint8)
        self._writable.data[addresses.FIXED_ROM] = rom.data[addresses.FIXED_ROM]
        self._memory = self._writable.view()
        self._memory.flags.writeable = False
        self._view = self._memory.data
        self._checked = self._memory[addresses.WORK_RAM], self._memory[addresses.HIGH_RAM]
        self._screen: Bytes = self._pyboy.screen.ndarray
        self._parts = self.ram_layout
        self._ram_size = sum(len(part) for _, part in self._parts)
        self._stale = True
        # Begins each snapshot, so that one of another kind of machine is refused.
        kind = f"{rom.sha256} {rom.mends} {self.model} {self.fast_path}"
        self._tag = hashlib.sha256(kind.encode()).digest()[:8]

    def tick(self, buttons: int, render: bool = False, sound: bool = False) -> None:
        """Runs one frame with these buttons held. Raises `Crash` if the game does."""
        if render:
            self._blank_screen()
        self._stale = True
        self._run_frame(buttons, render, sound)

    def _blank_screen(self) -> None:
        """The frame that turns the screen on draws nothing, and must not show an older one."""
        shade = self._pyboy.memory[addresses.BACKGROUND_PALETTE] & 3
        self._screen.view(np.uint32).fill(_BLANK[self.model][shade])

    def run(self, inputs: bytes | bytearray, *, rebuilding: bool = False) -> None:
        """Runs a frame for each byte of buttons, unseen and unheard. Raises `Crash` as `tick` does.

        Frames that are `rebuilding` a known moment add no coverage or violations to the trace.
        """
        self._stale = True
        if len(inputs) <= _UNINTERRUPTED_FRAMES:
            self._run(bytes(inputs), rebuilding)
            return
        for first in range(0, len(inputs), _UNINTERRUPTED_FRAMES):
            try:
                self._run(bytes(inputs[first : first + _UNINTERRUPTED_FRAMES]), rebuilding)
            except Crash as crash:
                raise Crash(crash.opcode, crash.address, first + crash.frames) from None

    @classmethod
    def run_together(
        cls, machines: Sequence[Self], inputs: list[bytes], render: bool = False
    ) -> dict[int, Crash]:
        """Runs each machine on its own inputs, and gives the crashes by the machine's index.

        Threads that each call it for their own machines run side by side. To `render`, give each
        machine one frame.
        """
        crashes = {}
        for index, (machine, buttons) in enumerate(zip(machines, inputs, strict=True)):
            try:
                if render:
                    machine.tick(buttons[0], render)
                else:
                    machine.run(buttons)
            except Crash as crash:
                crashes[index] = crash
        return crashes

    def run_sampling(self, inputs: bytes, addresses: memoryview, rows: bytearray) -> None:
        """As `run`, and after each frame it adds to `rows` the bytes at these 16-bit addresses."""
        for frames, buttons in enumerate(inputs):
            try:
                self.tick(buttons)
            except Crash as crash:
                raise Crash(crash.opcode, crash.address, frames) from None
            rows.extend(map(self.view().__getitem__, addresses))

    def trace(
        self,
        *,
        coverage: bool = False,
        calls: bool = False,
        branches: bool = False,
        writers: bool = False,
        violations: bool = False,
    ) -> Trace | None:
        """Switches on these parts of the trace, from now on. Without a compiler there is none."""
        return None

    @property
    def memory(self) -> Bytes:
        """The 64 KB view. It is one read-only array, refreshed here: copy what you keep."""
        self.look()
        return self._memory

    def view(self) -> memoryview:
        """The same bytes as `memory`, in the form from which a few are quickest to read."""
        if self._stale:
            self.look()
        return self._view

    def look(self) -> None:
        """Refreshes the array that `memory` gives."""
        if self._stale:
            self._look()
            self._stale = False

    def read_bank(self, bank: int, address: int) -> int:
        """A byte of a bank that the cartridge or the model has, whether it is in view or not."""
        return int(self._pyboy.memory[bank, address])

    def poke(self, address: int, value: int, bank: int = 0) -> None:
        """Changes a byte of work RAM, high RAM or cartridge RAM. Bank 0 is what `memory` shows.

        This is for experiments. No inputs lead to a changed machine, so it must never become part
        of a recorded run: restore a snapshot from before the change.
        """
        if bank and not any(bank == ours and address in part for ours, part in self._parts):
            raise ValueError(f"this machine has no RAM at {bank:02X}:{address:04X}")
        if 0xC000 <= address < 0xE000 or 0xFF80 <= address < 0xFFFF:
            self._pyboy.memory[(bank, address) if bank and self.model == "cgb" else address] = value
        elif 0xA000 <= address < 0xC000 and self.rom.has_ram:
            self._pyboy.memory[bank, address] = value  # This works while the game has it locked.
        else:
            raise ValueError(f"this machine has no RAM at {address:04X}")
        self._stale = True

    @property
    def ram_layout(self) -> list[tuple[int, range]]:
        """The bank and the addresses of each part of `ram`."""
        work = [(bank, range(0xD000, 0xE000)) for bank in range(1, 8 if self.model == "cgb" else 2)]
        saved = self.rom.ram_size // 0x2000 * self.rom.has_ram
        cartridge = [(bank, range(0xA000, 0xC000)) for bank in range(saved)]
        return [(0, range(0xFF80, 0x10000)), (0, range(0xC000, 0xD000)), *work, *cartridge]

    def ram(self) -> Bytes:
        """A copy of high RAM, and of every bank of work RAM and cartridge RAM, end to end."""
        ram = np.empty(self._ram_size, np.uint8)
        self.copy_ram(ram.data)
        return ram

    def copy_ram(self, into: memoryview) -> None:
        """As `ram`, with no new array."""
        memory, parts = self._pyboy.memory, self._parts
        found = [*memory[addresses.HIGH_RAM], 0]  # The last address is no RAM, but rounds it off.
        for bank, part in parts[1:]:  # PyBoy refuses a slice that reaches a bank's end.
            if self.model == "dmg" and part.start >= addresses.WORK_RAM.start:  # It has no banks.
                found += memory[part.start : part.stop]
            else:
                found += [*memory[bank, part.start : part[-1]], memory[bank, part[-1]]]
        memoryview(into)[:] = bytes(found)

    def scroll(self, line: int) -> tuple[int, int]:
        """SCX and SCY as they were on a line of the last frame. Games change them between lines."""
        x, y, *_ = self._pyboy.screen.tilemap_position_list[line]
        return x, y

    def picture(self) -> Bytes:
        """The last rendered frame, as 144 rows of 160 RGB pixels."""
        picture = np.empty((HEIGHT, WIDTH, 3), np.uint8)
        self.copy_picture(picture)
        return picture

    def copy_picture(self, into: Bytes) -> None:
        """As `picture`, with no new array."""
        into[:] = self._screen[:, :, :3]

    def picture_without_sprites(self, buttons: int) -> Bytes:
        """What the next frame would show if it had no sprites. The game stays where it was."""
        snapshot, memory = self.snapshot(), self._pyboy.memory
        # A frame begins after the blank in which games fill the table, so it stays empty.
        memory[addresses.SPRITES] = 0
        with suppress(Crash):  # A game that reads the table may trip over the change.
            self.tick(buttons, render=True)
        picture = self.picture()
        self.restore(snapshot)
        return picture

    def sound(self) -> NDArray[np.int8]:
        """The last frame's stereo samples at 48 kHz, if it was run with `sound`."""
        return np.array(self._pyboy.sound.ndarray)

    def checksum(self) -> int:
        """CRC-32 of work RAM and high RAM."""
        self.look()
        work, high = self._checked
        return zlib.crc32(high.data, zlib.crc32(work.data))

    def pointers(self) -> tuple[int, int]:
        """The program counter and the stack pointer, quickly enough for every frame."""
        file = self._pyboy.register_file
        return file.PC, file.SP

    def registers(self) -> Registers:
        """After a `Crash`, they are as the illegal opcode found them."""
        file = self._pyboy.register_file
        pairs = file.A << 8 | file.F, file.B << 8 | file.C, file.D << 8 | file.E
        return Registers(*pairs, file.HL, file.SP, file.PC)

    def rom_bank(self) -> int:
        """The bank at 4000. PyBoy hides the number, so of identical banks this names the first."""
        mapped, size = self.memory[addresses.BANKED_ROM].tobytes(), addresses.BANKED_ROM.start
        banks = range(1, len(self.rom.data) // size)
        return next((bank for bank in banks if self.rom.data.startswith(mapped, bank * size)), 0)

    def clock(self) -> Clock:
        """The time on the cartridge's clock, which it must have."""
        snapshot = self.snapshot()
        clock = read_clock(self._pyboy)
        self.restore(snapshot)
        return clock

    def take_serial(self) -> bytes:
        """What was sent since the last call. PyBoy keeps under 1 KB, so call it every frame."""
        return str(self._pyboy._serial()).encode("latin-1")

    def state_file(self) -> bytes:
        """The machine in PyBoy's own format."""
        return emulator.save_state(self._pyboy)

    @abstractmethod
    def snapshot(self) -> bytes:
        """All but the picture, for any machine of this ROM, model and build of Piglet.

        It is a cache that is restored unchecked, so never read one from a file.
        """

    def restore(self, snapshot: bytes) -> None:
        self._restore(snapshot)
        self._stale = True

    def close(self) -> None:
        self._pyboy.stop(save=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _run_frame(self, buttons: int, render: bool, sound: bool) -> None: ...

    @abstractmethod
    def _run(self, inputs: bytes, rebuilding: bool) -> None: ...

    @abstractmethod
    def _look(self) -> None:
        """Fills `_writable`."""

    @abstractmethod
    def _restore(self, snapshot: bytes) -> None: ...
