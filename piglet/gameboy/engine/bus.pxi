# The interpreter's reads and writes of anything but plain memory. PyBoy does each of them, once
# the device that it concerns has been caught up.

cdef enum:
    WRITE_TO_END = 8  # Cycles from any write of one byte to its instruction's end.


cdef unsigned read_device(void *board, const Access *access) noexcept nogil:
    return read_bus(<Board>board, access)


cdef void write_device(void *board, const Access *access) noexcept nogil:
    write_bus(<Board>board, access)


cdef inline unsigned read_bus(Board b, const Access *access) noexcept nogil:
    cdef unsigned address = access.address, value
    cdef int64_t cycle = access.began + access.delay + access.look_ahead
    # Games poll these, and PyBoy need not be asked until they may have changed.
    if address == JOYPAD:
        trace_read(&b.native, access.pc, address)
        return b.native.joypad[0]
    if address == LY and cycle < steady_until(b, LY):
        value = b.lcd.LY
    elif address == STAT and cycle < steady_until(b, STAT):
        value = b.lcd._STAT.value
    else:
        prepare(b, access, False)
        value = b.mb.getitem(address)
        b.cpu.memory_access_offset = 0
    b.native.steady_until = min(b.native.steady_until, steady_until(b, address))
    return value


cdef inline int64_t steady_until(Board b, unsigned address) noexcept nogil:
    """Until when another read would give the same, if the slice lasts."""
    if address == LY:
        return cycle_of_line(b.lcd, b.lcd.LY + 1) if b.merging else screen_due(b.lcd)
    if address == STAT:
        # The first read after switching on hides the mode, so it is no guide to the second.
        return 0 if b.lcd.stat_mode_override or b.lcd.first_frame else screen_due(b.lcd)
    return INT64_MAX if address == REQUESTED or address == ENABLED else 0


cdef inline void write_bus(Board b, const Access *access) noexcept nogil:
    cdef unsigned address = access.address
    prepare(b, access, True)
    b.mb.setitem(address, access.value)
    b.cpu.memory_access_offset = 0
    map_memory(b)
    if address != JOYPAD:  # The interpreter compares that for itself.
        b.native.steady_until = 0
    if not b.cpu.bail:
        return
    # PyBoy ends its slice here. That makes no difference unless an event may have moved.
    if b.merging and moves_no_event(b, address):
        b.cpu.bail = False
        b.cut_at = b.cpu.cycles + WRITE_TO_END
    else:
        b.native.limit = 0


cdef inline bint moves_no_event(Board b, unsigned address) noexcept nogil:
    if NR10 <= address < LCDC:
        return not sound_needs_each_slice(b.sound)
    return address < VIDEO_RAM or address == JOYPAD


cdef inline void prepare(Board b, const Access *access, bint writing) noexcept nogil:
    """Makes the device behind an address what it would be in PyBoy's loop."""
    cdef unsigned address = access.address
    cdef int64_t cycle = access.began + access.delay
    cdef bint video = VIDEO_RAM <= address < CARTRIDGE_RAM or OAM <= address < UNUSABLE
    if b.native.watching:
        if video or address == LCDC:  # No other violation depends on where the screen is.
            catch_up_screen(b, access.began, access.began)
        b.cpu.cycles = access.began
        watch_access(b, access.pc, address, writing, access.value)
    if address < VIDEO_RAM:
        pass
    elif LCDC <= address <= WX:
        prepare_screen(b, access.began, cycle if writing else cycle + access.look_ahead)
    elif video and access.look_ahead:  # Only then does PyBoy ask whether the screen locks it.
        prepare_screen(b, access.began, cycle + access.look_ahead)
    elif OAM <= address < UNUSABLE:  # Sprites lengthen the drawing of their lines.
        catch_up_screen(b, access.began, access.began)
    elif writing and (address == REQUESTED or address == ENABLED):
        catch_up_screen(b, access.began, access.began)
    elif DIV <= address <= TAC:
        catch_up_timer(b, cycle)
        if writing and address == DIV:  # The sound's sequencer counts on it.
            catch_up_sound(b.sound, cycle)
    elif NR10 <= address < NR52 or (PCM12 <= address <= PCM34 and b.mb.cgb and not writing):
        catch_up_sound(b.sound, cycle)
    elif NR52 <= address < LCDC or address == HDMA_START:  # That may copy from any device.
        catch_up_to_slice(b, access.began)
    b.cpu.cycles, b.cpu.memory_access_offset = cycle, access.look_ahead


cdef inline void prepare_screen(Board b, int64_t began, int64_t cycle) noexcept nogil:
    catch_up_screen(b, began, cycle)
    if screen_due(b.lcd) <= cycle:  # PyBoy is about to meet the event, and will end its slice.
        b.cut_within = cycle


cdef void catch_up_to_slice(Board b, int64_t end) noexcept nogil:
    """Puts every device where PyBoy has it after an instruction: at the start of its slice.

    Switching the sound on reads DIV as it was then, and wave RAM is open to a DMG only if the
    channel has stepped since.
    """
    catch_up_screen(b, end, end)
    catch_up_clocks(b, slice_start(b))
    catch_up_sound(b.sound, slice_start(b))
