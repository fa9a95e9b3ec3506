# PyBoy's parts, and the little that the engine keeps beside them while a frame runs.


@cython.final
cdef class Board:
    cdef Motherboard mb
    cdef CPU cpu
    cdef LCD lcd
    cdef Timer timer
    cdef Serial serial
    cdef Sound sound
    cdef BaseMBC cartridge
    cdef Cpu native
    cdef Trace trace
    cdef bint has_cartridge_ram
    cdef int64_t mapped  # The banks that the page tables show.

    cdef bint hurried  # Nobody sees or hears this frame.
    cdef bint regular  # It began with the screen on the usual grid of lines.
    cdef bint merging  # The interpreter is running through the ends of PyBoy's slices.
    cdef int64_t cut_at  # PyBoy's present slice began here,
    cdef int64_t cut_within  # or if this is later, at the end of the instruction that it lies in.
    cdef int64_t deadline  # To stop in the middle of a frame, when looking for a difference.
    cdef bint stopped, crashed
    cdef unsigned last_pc  # Of the last instruction that PyBoy ran.

    def __init__(self, Motherboard mb not None, bint has_cartridge_ram):
        self.mb, self.cpu, self.lcd, self.timer = mb, mb.cpu, mb.lcd, mb.timer
        self.serial, self.sound, self.cartridge = mb.serial, mb.sound, mb.cartridge
        self.has_cartridge_ram = has_cartridge_ram
        self.mapped = -1
        self.deadline = INT64_MAX
        self.native.high_ram = &mb.ram.internal_ram1[0]
        self.native.windows[0xF] = window_on(self.native.high_ram, HIGH_RAM, HIGH_RAM_BYTES)
        map_bank(&self.native, WORK_RAM, PAGE_BYTES, &mb.ram.internal_ram0[0], 0)
        map_bank(&self.native, ECHO_RAM, PAGE_BYTES, &mb.ram.internal_ram0[0], 0)
        # The marks of code in RAM follow those of the ROM.
        self.native.rom_offsets[2] = (mb.cartridge.external_rom_count - 2) * ROM_BANK
        self.native.rom_offsets[3] = self.native.rom_offsets[2]
        self.native.interrupts_on = <int *>&mb.cpu.interrupt_master_enable
        self.native.halted = <int *>&mb.cpu.halted
        self.native.requested = &mb.cpu.interrupts_flag_register
        self.native.enabled = &mb.cpu.interrupts_enabled_register
        self.native.joypad = &mb.ram.io_ports[0]
        self.native.devices = <void *>self
        self.native.read_device = read_device
        self.native.write_device = write_device
        self.native.trace = &self.trace


cdef inline int64_t slice_start(Board b) noexcept nogil:
    # The log of ends is short, so it must not be asked about an old one.
    return first_end_from(&b.native, b.cut_within) if b.cut_within > b.cut_at else b.cut_at


cdef inline unsigned work_bank(Board b) noexcept nogil:
    return b.mb.wram_select if b.mb.cgb and b.mb.wram_select else 1


cdef inline void map_memory(Board b) noexcept nogil:
    """Points the interpreter's pages at the banks that are in view."""
    cdef int64_t low = b.cartridge.rombank_selected_low, high = b.cartridge.rombank_selected
    cdef int64_t work = work_bank(b)
    cdef int64_t mapped = low << 32 | high << 16 | work
    cdef int64_t changed = mapped ^ b.mapped
    cdef uint8_t *rom
    if not changed:
        return
    b.mapped, rom = mapped, &b.cartridge.rombanks[0, 0]
    if changed >> 32:
        map_bank(&b.native, 0x0000, ROM_BANK, rom + low * ROM_BANK, low)
        b.native.rom_offsets[0] = low * ROM_BANK
    if changed >> 16 & 0xFFFF:
        map_bank(&b.native, 0x4000, ROM_BANK, rom + high * ROM_BANK, high)
        b.native.rom_offsets[1] = (high - 1) * ROM_BANK
    if changed & 0xFFFF:
        map_bank(&b.native, 0xD000, PAGE_BYTES, &b.mb.ram.internal_ram0[work * PAGE_BYTES], work)
        b.native.banks[0xF] = work  # Its echo.


cdef inline void map_bank(
    Cpu *native, unsigned address, unsigned size, uint8_t *memory, unsigned bank
) noexcept nogil:
    cdef unsigned index, page
    for index in range(size // PAGE_BYTES):
        page = address // PAGE_BYTES + index
        native.readable[page], native.banks[page] = memory + index * PAGE_BYTES, bank
        native.writable[page] = native.readable[page] if address >= WORK_RAM else NULL
        native.windows[page] = window_on(memory, address, size)


cdef inline Window window_on(uint8_t *memory, unsigned address, unsigned size) noexcept nogil:
    cdef Window window
    # An instruction in the last two bytes may reach past the end, so it is left to PyBoy.
    window.bytes, window.first, window.count = memory, address, size - 2
    return window


cdef inline void read_registers(Board b, Registers *r) noexcept nogil:
    r.a, r.f, r.bc, r.de = b.cpu.A, b.cpu.F, b.cpu.B << 8 | b.cpu.C, b.cpu.D << 8 | b.cpu.E
    r.hl, r.sp, r.pc = b.cpu.HL, b.cpu.SP, b.cpu.PC


cdef inline void write_registers(Board b, const Registers *r) noexcept nogil:
    b.cpu.A, b.cpu.F, b.cpu.B, b.cpu.C = r.a, r.f, r.bc >> 8, r.bc & 0xFF
    b.cpu.D, b.cpu.E, b.cpu.HL, b.cpu.SP, b.cpu.PC = r.de >> 8, r.de & 0xFF, r.hl, r.sp, r.pc
