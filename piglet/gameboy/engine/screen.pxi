# Lets the screen's clock fall behind, and catches it up to where PyBoy would have had it.

cdef enum:
    LINE = 456  # In the screen's clocks, which double speed does not change.
    VISIBLE_LINES = 144
    LINES = 154
    PIXELS = 160 * VISIBLE_LINES
    LONGEST_FRAME = 2 * LINE * LINES  # In cycles.
    SHORTEST_SLICE = 4
    MODE_INTERRUPTS = 0x28  # The bits of STAT that can interrupt within a line.
    LINE_INTERRUPT = 0x40
    SCREEN_INTERRUPT = 0x02
    HBLANK = 0
    VBLANK = 1
    SEARCHING = 2
    DRAWING = 3
    # Values of PyBoy's `stat_transition`. A DMG counts a line four clocks before that line begins.
    NO_TRANSITION = 0
    BEFORE_COUNTING = 1
    AFTER_COUNTING = 2


cdef inline bint frame_begins_regularly(LCD lcd) noexcept nogil:
    return (
        lcd.LY == 0 and lcd._STAT._mode == SEARCHING and lcd.next_stat_mode == DRAWING
        and lcd.stat_transition == NO_TRANSITION and lcd.clock < lcd.clock_target == 80
    )


cdef inline bint lines_are_regular(Board b) noexcept nogil:
    """Whether line n begins at clock 456 n. The first frame after switching on is shorter."""
    return b.regular and b.lcd._LCDC.lcd_enable and not (b.lcd.first_frame or b.lcd.reset)


cdef inline bint lines_are_quiet(Board b) noexcept nogil:
    """Whether they cannot interrupt, or only make a request that is masked and already made."""
    return lines_are_regular(b) and (
        not b.lcd._STAT.value & MODE_INTERRUPTS
        or b.cpu.interrupts_flag_register & ~b.cpu.interrupts_enabled_register & SCREEN_INTERRUPT
    )


cdef inline int64_t screen_due(LCD lcd) noexcept nogil:
    """The cycle of its next event."""
    return <int64_t>lcd.last_cycles + min(lcd._cycles_to_interrupt, lcd._cycles_to_frame)


cdef inline bint counts_early(LCD lcd, int line) noexcept nogil:
    return line < VISIBLE_LINES and not (lcd.cgb or lcd._downgraded_to_dmg)


cdef inline int64_t clock_of_line(LCD lcd, int line) noexcept nogil:
    """When LY becomes this."""
    return line * LINE - 4 * counts_early(lcd, line)


cdef inline int64_t cycle_of_line(LCD lcd, int line) noexcept nogil:
    cdef int64_t clocks = clock_of_line(lcd, line) - <int64_t>lcd.clock
    return <int64_t>lcd.last_cycles + clocks * (1 << lcd.speed_shift)


cdef inline int64_t next_screen_interrupt(LCD lcd) noexcept nogil:
    """The next cycle at which quiet lines can interrupt, or end the frame."""
    cdef int line = VISIBLE_LINES if lcd.LY < VISIBLE_LINES else LINES
    if lcd._STAT.value & LINE_INTERRUPT and lcd.LY < lcd.LYC < line:
        line = lcd.LYC
    return cycle_of_line(lcd, line)


cdef inline void tick_screen(Board b, int64_t cycle) noexcept nogil:
    cdef uint8_t raised = b.lcd.tick(cycle)
    b.cpu.interrupts_flag_register |= raised


cdef inline void catch_up_screen(Board b, int64_t end, int64_t horizon) noexcept nogil:
    """To an instruction's end. The caller ticks it again by `horizon`, if that is later."""
    if not b.merging or screen_due(b.lcd) > horizon:
        return
    if lines_are_quiet(b):
        skip_lines(b.lcd, horizon)
    # PyBoy handles one event a tick, so the second of two close ones comes an instruction late.
    while screen_due(b.lcd) <= end and <int64_t>b.lcd.last_cycles < end:
        b.cut_at = max(b.cut_at, tick_next_event(b))


cdef inline int64_t tick_next_event(Board b) noexcept nogil:
    cdef int64_t due = screen_due(b.lcd), last = b.lcd.last_cycles
    cdef int64_t cycle = first_end_from(&b.native, due if due > last else last + SHORTEST_SLICE)
    tick_screen(b, cycle)
    return cycle


cdef void skip_lines(LCD lcd, int64_t cycle) noexcept nogil:
    """Goes to the last phase of the line before the one that holds this cycle."""
    cdef uint32_t clock = lcd.clock + ((cycle - lcd.last_cycles) >> lcd.speed_shift)
    cdef int line = (clock + 4 * counts_early(lcd, (clock + 4) // LINE)) // LINE - 1
    cdef bint drawn = lcd._STAT._mode <= VBLANK and lcd.stat_transition != AFTER_COUNTING
    cdef int first = lcd.LY + drawn
    if line + 1 == VISIBLE_LINES and lcd._STAT.value & MODE_INTERRUPTS:
        line -= 1  # A Game Boy Color has one more event at the end of that line.
    if line < first:
        return
    if line < VISIBLE_LINES:
        note_lines(lcd, first, line)
        lcd._STAT.set_mode(HBLANK)
        lcd.next_stat_mode = SEARCHING if line + 1 < VISIBLE_LINES else VBLANK
        lcd.stat_transition = BEFORE_COUNTING if counts_early(lcd, line + 1) else NO_TRANSITION
    lcd.LY = line
    lcd._STAT.update_LYC(lcd.LYC, line)
    lcd.clock_target = clock_of_line(lcd, line + 1)
    lcd._cycles_to_interrupt = (lcd.clock_target - lcd.clock) << lcd.speed_shift


cdef inline void note_lines(LCD lcd, int first, int last) noexcept nogil:
    """What PyBoy keeps of the lines that it passes, which its state files hold."""
    cdef uint8_t[5] parameters = [lcd.SCX, lcd.SCY, lcd.WX, lcd.WY, lcd._LCDC.tiledata_select]
    cdef int line
    for line in range(first, last + 1):
        memcpy(lcd._scanlineparameters[line], parameters, sizeof(parameters))
    # The window's line is compared as a line begins, which may be over for the present one.
    if first + (lcd._STAT._mode >= SEARCHING) <= lcd.WY <= last:
        lcd.renderer.wy_activated_frame = True


cdef inline bint end_blank_frame(LCD lcd, int64_t cycle) noexcept nogil:
    """PyBoy's tick of a screen that is off, if it ends the frame. Its own blanks pixel by pixel."""
    cdef uint64_t clock = lcd.clock + ((cycle - lcd.last_cycles) >> lcd.speed_shift)
    cdef uint32_t *pixels = &lcd.renderer._screenbuffer[0, 0]
    cdef uint32_t blank = lcd.BGP.lookup[0]
    cdef int index
    if clock < lcd.clock_target or <uint64_t>cycle == lcd.last_cycles:
        return False
    lcd.last_cycles, lcd.clock, lcd.clock_target = cycle, clock % (LINE * LINES), LINE * LINES
    lcd._cycles_to_interrupt = (lcd.clock_target - lcd.clock) << lcd.speed_shift
    lcd._cycles_to_frame = lcd._cycles_to_interrupt
    lcd.frame_done = True
    for index in range(PIXELS):
        pixels[index] = blank
    memset(&lcd.renderer._screenbuffer_attributes[0, 0], 0, PIXELS)
    return True
