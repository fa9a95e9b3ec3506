# Accesses that PyBoy lets pass, but that a real Game Boy ignores or answers with rubbish.

cdef enum:
    LONGEST_ACCESS = 16  # Cycles from an instruction's start to its last access of data.


cdef void watch_access(
    Board b, unsigned pc, unsigned address, bint writing, unsigned value
) noexcept nogil:
    """Traces an access that is about to be made, with the screen at its instruction's start."""
    cdef ViolationKind kind
    if writing:
        trace_write(&b.native, pc, address)
    else:
        trace_read(&b.native, pc, address)
    if b.trace.violations and violates(b, address, writing, value, &kind):
        note_violation(&b.native, kind, pc, address)


cdef inline bint violates(
    Board b, unsigned address, bint writing, unsigned value, ViolationKind *kind
) noexcept nogil:
    if is_taken_by_dma(b, address):
        kind[0] = BUS_BUSY
    elif is_locked(b, address):
        kind[0] = VIDEO_LOCKED
    elif writing and UNUSABLE <= address < JOYPAD:
        kind[0] = UNUSABLE_WRITE
    elif CARTRIDGE_RAM <= address < WORK_RAM and not (
        b.has_cartridge_ram and b.cartridge.rambank_enabled
    ):
        kind[0] = CARTRIDGE_RAM_OFF if writing else CARTRIDGE_RAM_READ
    elif writing and address == LCDC and not value & 0x80 and not b.mb.cgb and is_mid_picture(b):
        kind[0] = SCREEN_OFF_EARLY
    else:
        return False
    return True


cdef inline bint is_mid_picture(Board b) noexcept nogil:
    return b.lcd._LCDC.lcd_enable and b.lcd.LY + 1 < VISIBLE_LINES


cdef inline bint is_locked(Board b, unsigned address) noexcept nogil:
    """Only if the lock outlasts the instruction, since PyBoy's timing within one is rough."""
    cdef bint sprites = OAM <= address < UNUSABLE
    if not b.lcd._LCDC.lcd_enable or not (sprites or VIDEO_RAM <= address < CARTRIDGE_RAM):
        return False
    if b.lcd._STAT._mode == DRAWING:
        return screen_due(b.lcd) > b.cpu.cycles + LONGEST_ACCESS
    return sprites and b.lcd._STAT._mode == SEARCHING


cdef inline bint is_taken_by_dma(Board b, unsigned address) noexcept nogil:
    """A transfer of sprites holds their memory, and the bus that it reads from."""
    cdef int64_t elapsed = b.cpu.cycles - b.mb.oam_dma_start_cycle
    if not b.mb.oam_dma_active or not 0 <= elapsed < 4 * 0xA0 - LONGEST_ACCESS:
        return False
    if address >= OAM:
        return address < UNUSABLE
    return bus_of(b, address) == bus_of(b, b.mb.oam_dma_source << 8)


cdef inline unsigned bus_of(Board b, unsigned address) noexcept nogil:
    if VIDEO_RAM <= address < CARTRIDGE_RAM:
        return VIDEO_RAM
    return WORK_RAM if b.mb.cgb and address >= WORK_RAM else 0
