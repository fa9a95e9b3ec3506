# The frame loop. PyBoy runs the processor in slices, from one event of any device to the next, and
# ticks every device after each. A hurried frame merges the slices whose ends no game can notice.

cdef enum:
    APPROACH = 16  # Cycles in which a sleeping processor falls into step with PyBoy's.
    JOYPAD_INTERRUPT = 0x10


cdef void run_frame(Board b, int buttons, bint render, bint sound, bint hurried) noexcept nogil:
    press(b, buttons)
    b.lcd.frame_done = False
    b.lcd.disable_renderer = not render
    b.sound.disable_sampling = not sound
    b.sound.audiobuffer_head = 0
    b.hurried, b.regular = hurried, frame_begins_regularly(b.lcd)
    b.stopped = b.crashed = False
    while not (b.lcd.frame_done or b.stopped):
        run_slice(b)
    catch_up_clocks(b, b.cpu.cycles)
    catch_up_sound(b.sound, b.cpu.cycles)


cdef inline void press(Board b, int buttons) noexcept nogil:
    # The hardware's order is right, left, up, down and A, B, Select, Start; 0 is pressed.
    cdef uint8_t pad = 15 ^ ((buttons >> 3 & 1) | (buttons >> 1 & 2) | (buttons << 2 & 12))
    cdef uint8_t keys = 15 ^ (
        (buttons >> 7 & 1) | (buttons >> 5 & 2) | (buttons >> 3 & 4) | (buttons >> 1 & 8)
    )
    if (b.mb.interaction.directional & ~pad) | (b.mb.interaction.standard & ~keys):
        b.cpu.interrupts_flag_register |= JOYPAD_INTERRUPT
    b.mb.interaction.directional, b.mb.interaction.standard = pad, keys


cdef inline void run_slice(Board b) noexcept nogil:
    cdef int64_t start = b.cpu.cycles, target
    cdef bint undisturbed
    b.cut_at, b.cut_within, b.merging = start, start, False
    log_end(&b.native, start)
    if copies_in_hblank(b) and not b.cpu.halted and is_in_hblank(b.lcd):
        catch_up_to_slice(b, start)
        b.cpu.cycles += b.mb.hdma.tick(b.mb)
    else:
        target = slice_target(b, start)
        undisturbed = take_interrupt(b)
        if b.cpu.halted:
            b.cpu.cycles = waking_time(b, target)
        else:
            run_instructions(b, target, b.hurried and undisturbed and screen_is_sane(b.lcd))
    end_slice(b, start)


cdef inline bint copies_in_hblank(Board b) noexcept nogil:
    return b.mb.cgb_mode and b.mb.hdma.transfer_active


cdef inline bint is_in_hblank(LCD lcd) noexcept nogil:
    return lcd._LCDC.lcd_enable and lcd._STAT._mode & 3 == HBLANK


cdef inline bint screen_is_sane(LCD lcd) noexcept nogil:
    """Code in video memory can make PyBoy tick it backwards, which wraps its clock."""
    return lcd.clock <= 2 * LONGEST_FRAME


cdef inline int64_t slice_target(Board b, int64_t start) noexcept nogil:
    cdef int64_t target = min(screen_due(b.lcd), clocks_due(b), start + b.sound._cycles_to_interrupt)
    if copies_in_hblank(b):
        target = min(target, start + b.lcd.cycles_to_mode0())
    return max(target, start + SHORTEST_SLICE)


cdef inline bint take_interrupt(Board b) noexcept nogil:
    """Has PyBoy begin its slice. False if the return address may have landed on a device."""
    cdef int64_t start = b.cpu.cycles
    cdef unsigned low = (b.cpu.SP - 2) & 0xFFFF, high = (b.cpu.SP - 1) & 0xFFFF
    cdef unsigned source = (b.cpu.PC + (b.cpu.halted and not b.cpu.halted_during_ei)) & 0xFFFF
    cdef bint plain = True
    if will_interrupt(b):
        map_memory(b)
        plain = writable_byte(&b.native, low) and writable_byte(&b.native, high) and dma_is_plain(b)
        if not plain:
            catch_up_to_slice(b, start)
    b.cpu.tick(0)
    if b.cpu.cycles != start:
        log_end(&b.native, b.cpu.cycles)
        trace_write(&b.native, source, low)
        trace_write(&b.native, source, high)
        trace_branch(&b.native, INTERRUPT, source, b.cpu.PC, b.cpu.SP)
    return plain


cdef inline bint can_merge(Board b) noexcept nogil:
    """A line is drawn from video memory as it is at that moment, so drawing needs each slice."""
    return (
        b.hurried and b.lcd.disable_renderer and lines_are_quiet(b) and screen_is_sane(b.lcd)
        and not (b.mb.oam_dma_active or copies_in_hblank(b) or sound_needs_each_slice(b.sound))
    )


cdef inline int64_t waking_time(Board b, int64_t target) noexcept nogil:
    """A halted PyBoy lands on each event, but overshoots one that is under four cycles away."""
    cdef int64_t now = b.cpu.cycles, screen, clocks
    if not can_merge(b) or sound_rounds(b.sound, screen_due(b.lcd) - now):
        return target
    screen, clocks = next_screen_interrupt(b.lcd), clocks_due(b)
    if min(screen, clocks) < now + 2 * APPROACH:
        return target
    if clocks < screen and sound_rounds(b.sound, clocks - now):  # Then its slice must stay whole.
        return target
    b.merging = True
    return screen if screen <= clocks else now + ((clocks - APPROACH - now) & ~3)


cdef inline void run_instructions(Board b, int64_t target, bint may_interpret) noexcept nogil:
    while True:
        if may_interpret and can_interpret(b):
            if run_interpreter(b, target) or b.stopped:
                return
            if b.merging:
                catch_up_screen(b, b.cpu.cycles, b.cpu.cycles)
                target = slice_target(b, b.cpu.cycles)
                b.merging = False
        if not hand_over(b, target, may_interpret):
            return


cdef inline bint run_interpreter(Board b, int64_t target) noexcept nogil:
    """False if it stopped at an instruction that PyBoy must run."""
    cdef Cpu *native = &b.native
    cdef bint finished
    b.merging = can_merge(b)
    if b.merging:
        target = max(target, min(next_screen_interrupt(b.lcd), clocks_due(b)))
    map_memory(b)
    read_registers(b, &native.registers)
    native.now, native.limit = b.cpu.cycles, min(target, max(b.deadline, b.cpu.cycles + 1))
    finished = interpret(native)
    write_registers(b, &native.registers)
    b.stopped = native.now >= b.deadline and native.now > b.cpu.cycles
    b.cpu.cycles = native.now
    return finished


cdef inline void copy_sprites(Board b) noexcept nogil:
    """PyBoy reads each byte through its whole bus, which work RAM does not need."""
    cdef int64_t done = b.mb.oam_dma_index
    cdef int64_t due = min(<int64_t>sizeof(b.lcd.OAM), (b.cpu.cycles - b.mb.oam_dma_start_cycle) // 4)
    cdef unsigned source = b.mb.oam_dma_source << 8
    if done < due and WORK_RAM <= source < ECHO_RAM:
        map_memory(b)
        memcpy(&b.lcd.OAM[done], readable_byte(&b.native, source + done), due - done)
        b.mb.oam_dma_index = due
    b.mb.sync_oam_dma(0)


cdef inline void end_slice(Board b, int64_t start) noexcept nogil:
    cdef int64_t now = b.cpu.cycles
    if b.mb.oam_dma_active:
        if not dma_is_plain(b):
            catch_up_to_slice(b, start)
        copy_sprites(b)
    if sound_rounds(b.sound, now - start):
        catch_up_sound(b.sound, start)
        b.sound.tick(now)
    elif not b.hurried or sound_needs_each_slice(b.sound):
        catch_up_sound(b.sound, now)
    if not b.merging or b.cpu.bail or clocks_due(b) <= now:
        catch_up_clocks(b, now)
    catch_up_screen(b, now, now)
    if b.lcd._LCDC.lcd_enable or not b.hurried or not end_blank_frame(b.lcd, now):
        tick_screen(b, now)
