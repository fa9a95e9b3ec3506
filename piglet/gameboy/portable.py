"""The machine on PyBoy's public API, for installations that had no C compiler."""

from piglet.gameboy import addresses, emulator, watchdog
from piglet.gameboy.buttons import NAMES
from piglet.gameboy.clock import LATCH_BYTES, read_latches, write_latches
from piglet.gameboy.machine import Crash, Machine, Registers, Start
from piglet.gameboy.rom import Rom
from piglet.gameboy.state import has_colour_screen, with_plain_screen

_SPIN = [0x18, 0xFE]  # JR -2
_SPIN_ADDRESS = 0xFF80


class PortableMachine(Machine):
    fast_path = False

    def __init__(self, rom: Rom, start: Start) -> None:
        super().__init__(rom, start)
        self._clock_behind = self._ticking = False
        self._ticks = 0
        self._crash: Crash | None = None
        self._registers_at_crash: Registers | None = None
        self._stop_watching = watchdog.watch(self)

    def registers(self) -> Registers:
        return self._registers_at_crash or super().registers()

    def close(self) -> None:
        self._stop_watching.set()
        super().close()

    def snapshot(self) -> bytes:
        if not self.rom.has_clock:
            return self._tag + self.state_file()
        if self._clock_behind:  # A second sync in one cycle would add the host's time.
            emulator.sync_clock(self._pyboy)
        snapshot = self._tag + self.state_file() + read_latches(self._pyboy)
        self._restore(snapshot)  # Reading the latches disturbs the cartridge.
        return snapshot

    def _restore(self, snapshot: bytes) -> None:
        if not snapshot.startswith(self._tag):
            raise ValueError("the snapshot is from another machine")
        state = snapshot[len(self._tag) :]
        if self.rom.has_clock:
            state, latches = state[:-LATCH_BYTES], state[-LATCH_BYTES:]
            write_latches(self._pyboy, latches)
        # PyBoy cannot undo the boot ROM's switch to the plain screen. Only the logo's colours tell.
        booting = not self.rom.colour and has_colour_screen(state)
        if booting and not has_colour_screen(self.state_file()):
            state = with_plain_screen(state)
        emulator.load_state(self._pyboy, self.rom, state)
        if self.rom.is_mbc1:
            emulator.map_low_bank(self._pyboy)
        self._clock_behind = False
        self._registers_at_crash = None

    def _run(self, inputs: bytes, rebuilding: bool) -> None:
        for frames, buttons in enumerate(inputs):
            try:
                self._run_frame(buttons, False, False)
            except Crash as crash:
                raise Crash(crash.opcode, crash.address, frames) from None

    def _run_frame(self, buttons: int, render: bool, sound: bool) -> None:
        # All eight every time, since a restore changes which are held.
        for bit, name in enumerate(NAMES):
            if buttons >> bit & 1:
                self._pyboy.button_press(name)
            else:
                self._pyboy.button_release(name)
        self._ticks += 1
        self._registers_at_crash = None
        self._clock_behind = self._ticking = True
        try:
            # Always rendered: only rendering resets the window's line counter.
            self._pyboy.tick(1, True, sound)
        finally:
            self._ticking = False
        if self._crash is not None:
            crash, self._crash = self._crash, None
            raise crash

    def _look(self) -> None:
        memory, view = self._pyboy.memory, self._writable.data
        for region in (addresses.BANKED_ROM, addresses.WORK_RAM, addresses.HIGH_RAM):
            view[region] = bytes(memory[region])
        for region in (addresses.VIDEO_RAM, addresses.CARTRIDGE_RAM):
            last = region.stop - 1  # PyBoy refuses a slice that reaches a bank's end.
            view[region] = bytes([*memory[0, region.start : last], memory[0, last]])
        view[addresses.ECHO_RAM] = view[0xC000:0xDE00]
        # Reading the sprite byte that HL points at would hurry a transfer along.
        registers = self._pyboy.register_file
        pointer, registers.HL = registers.HL, 0
        view[addresses.SPRITES] = bytes(memory[addresses.SPRITES])
        registers.HL = pointer
        for address in addresses.SAFE_REGISTERS:
            view[address] = memory[address]

    def _position(self) -> tuple[int, int] | None:
        return (self._ticks, self._pyboy.register_file.PC) if self._ticking else None

    def _rescue(self, hopeless: bool) -> None:
        address = self._pyboy.register_file.PC
        opcode = self._pyboy.memory[address]
        if self._ticking and (hopeless or opcode in watchdog.ILLEGAL_OPCODES):
            self._registers_at_crash = self.registers()
            self._crash = self._crash or Crash(opcode, address)
            # This damages high RAM, but a crashed frame is a dead end anyway.
            self._pyboy.memory[_SPIN_ADDRESS : _SPIN_ADDRESS + len(_SPIN)] = _SPIN
            self._pyboy.register_file.PC = _SPIN_ADDRESS
