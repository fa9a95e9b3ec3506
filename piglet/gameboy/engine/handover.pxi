# Instructions that PyBoy runs: all of a frame that is heard, and the odd ones of others.

cdef enum:
    BREAKPOINT = 0xDB  # PyBoy's, though as illegal as the others.
    COUNTDOWN_TURN = 16  # Cycles of `dec r` and a taken `jr nz`.


cdef struct Instruction:
    unsigned opcode
    Registers before
    Operand operand
    bint plain  # It lies in plain memory and touches no other, so no device can notice it.


cdef inline unsigned peek(Board b, unsigned address) noexcept nogil:
    """A byte of code, without the effects of reading it. Code in a register reads as NOP."""
    cdef uint8_t *byte = readable_byte(&b.native, address & 0xFFFF)
    if byte:
        return byte[0]
    if VIDEO_RAM <= address < CARTRIDGE_RAM:
        byte = &b.lcd.VRAM1[0] if b.mb.cgb and b.lcd.vbk.active_bank else &b.lcd.VRAM0[0]
        return byte[address - VIDEO_RAM]
    if CARTRIDGE_RAM <= address < WORK_RAM:
        return b.cartridge.getitem(address)
    return peek(b, address - 0x2000) if WORK_RAM <= address < OAM else 0


cdef inline void decode(Board b, Instruction *next) noexcept nogil:
    cdef unsigned pc = b.cpu.PC, index, address
    cdef Window window = b.native.windows[pc >> PAGE_BITS & 15]
    read_registers(b, &next.before)
    next.opcode = peek(b, pc)
    next.operand = operand_of(next.opcode, peek(b, pc + 1) | peek(b, pc + 2) << 8, &next.before)
    next.plain = pc - window.first < window.count and next.opcode != STOP
    for index in range(next.operand.bytes):
        address = (next.operand.address + index) & 0xFFFF
        next.plain &= (
            writable_byte(&b.native, address) if next.operand.writes
            else readable_byte(&b.native, address)
        ) != NULL


cdef inline void trace_operand(Board b, const Instruction *next) noexcept nogil:
    cdef unsigned index, address
    for index in range(next.operand.bytes):
        address = (next.operand.address + index) & 0xFFFF
        if next.operand.reads:
            watch_access(b, next.before.pc, address, False, 0)
        if next.operand.writes:
            watch_access(b, next.before.pc, address, True, value_written(b, next))


cdef inline unsigned value_written(Board b, const Instruction *next) noexcept nogil:
    """Right in its top bit, for the ways in which games write to LCDC."""
    cdef unsigned immediate = peek(b, next.before.pc + 1)
    cdef const Registers *r = &next.before
    cdef unsigned[8] sources = [r.bc >> 8, r.bc, r.de >> 8, r.de, r.hl >> 8, r.hl, immediate, r.a]
    if next.operand.reads:
        return 0 if next.opcode == 0xCB and immediate == 0xBE else 0x80  # `res 7, [hl]`
    return sources[next.opcode & 7] if next.opcode >> 3 == 0xE or next.opcode == 0x36 else r.a


cdef inline void trace_flow(Board b, const Instruction *last) noexcept nogil:
    cdef BranchKind kind = branch_kind(last.opcode)
    if kind == NO_BRANCH:
        return
    if is_taken(last.opcode, last.before.f):
        trace_branch(&b.native, kind, last.before.pc, b.cpu.PC, b.cpu.SP)
    else:
        trace_arrival(&b.native, b.cpu.PC)


cdef inline void step_on_pyboy(Board b) noexcept nogil:
    cdef int64_t began = b.cpu.cycles
    cdef bint enabling = b.cpu.interrupt_enable_delay
    b.last_pc = b.cpu.PC
    b.cpu.fetch_and_execute()
    log_end(&b.native, b.cpu.cycles)
    if b.cpu.cycles == began:
        # An illegal opcode takes no time, so PyBoy runs it for ever, unless an interrupt waits.
        b.mb.breakpoint_singlestep = False
        b.crashed = b.stopped = not enabling and not (b.cpu.bail and will_interrupt(b))
    b.stopped |= b.cpu.cycles >= b.deadline


cdef inline bint will_interrupt(Board b) noexcept nogil:
    cdef uint8_t waiting = b.cpu.interrupts_flag_register & b.cpu.interrupts_enabled_register
    return b.cpu.interrupt_master_enable and waiting & 0x1F


cdef bint hand_over(Board b, int64_t target, bint may_return) noexcept nogil:
    """Runs PyBoy's slice towards its target. True if it left the rest to the interpreter.

    Once an instruction has reached a device, PyBoy must finish the slice: the one after EI cannot
    end it, whatever it writes, so the target may be out of date.
    """
    cdef Instruction instruction
    if b.mb.bootrom_enabled or not (may_return or b.native.marked or b.native.watching):
        finish_untraced(b, target)
        return False
    while b.cpu.cycles < target:
        map_memory(b)
        decode(b, &instruction)
        if not (instruction.plain and dma_is_plain(b)):
            catch_up_to_slice(b, b.cpu.cycles)
            may_return = False
        trace_operand(b, &instruction)
        step_on_pyboy(b)
        trace_flow(b, &instruction)
        if b.cpu.bail or b.stopped:
            break
        if may_return and b.cpu.cycles < target:
            if can_interpret(b):
                return True
            skip_countdown(b, &instruction, min(target, b.deadline))
    return False


cdef inline void finish_untraced(Board b, int64_t target) noexcept nogil:
    cdef bint booting = b.mb.bootrom_enabled
    catch_up_to_slice(b, b.cpu.cycles)
    while b.cpu.cycles < target and not (b.cpu.bail or b.stopped):
        step_on_pyboy(b)
    if booting and not b.mb.bootrom_enabled:
        map_memory(b)
        trace_arrival(&b.native, b.cpu.PC)


cdef inline bint can_interpret(Board b) noexcept nogil:
    return not (
        b.mb.bootrom_enabled or b.mb.oam_dma_active or b.cpu.interrupt_enable_delay or b.cpu.halted
    )


cdef inline bint dma_is_plain(Board b) noexcept nogil:
    return not b.mb.oam_dma_active or readable_byte(&b.native, b.mb.oam_dma_source << 8) != NULL


cdef inline void skip_countdown(Board b, const Instruction *last, int64_t target) noexcept nogil:
    """Games wait for a transfer of sprites in `dec a` (or b), `jr nz`. Its last turn is left."""
    cdef unsigned opcode = peek(b, b.cpu.PC)
    cdef int16_t *counter = &b.cpu.A if opcode == 0x3D else &b.cpu.B
    cdef int64_t turns = min(counter[0] - 1, (target - b.cpu.cycles - 1) // COUNTDOWN_TURN)
    if last.opcode != 0x20 or last.before.pc != <unsigned>b.cpu.PC + 1:
        return
    if (opcode == 0x3D or opcode == 0x05) and turns > 0:
        counter[0] -= turns
        b.cpu.F = b.cpu.F & 0x10 | (0x60 if counter[0] & 15 == 15 else 0x40)
        b.cpu.cycles += turns * COUNTDOWN_TURN
        log_end(&b.native, b.cpu.cycles)
