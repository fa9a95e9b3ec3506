# The timer and the serial port, which need a tick only when they are due or read.

cdef enum:
    TIMER_INTERRUPT = 0x04
    SERIAL_INTERRUPT = 0x08
    RELOAD_CYCLES = 8


cdef inline int64_t timer_due(Timer timer) noexcept nogil:
    return <int64_t>timer.last_cycles + timer._cycles_to_interrupt


cdef inline int64_t clocks_due(Board b) noexcept nogil:
    return min(timer_due(b.timer), <int64_t>b.serial.last_cycles + b.serial._cycles_to_interrupt)


cdef inline void tick_timer(Board b, int64_t cycle) noexcept nogil:
    if cycle > <int64_t>b.timer.last_cycles and b.timer.tick(cycle):
        b.cpu.interrupts_flag_register |= TIMER_INTERRUPT


cdef void catch_up_timer(Board b, int64_t cycle) noexcept nogil:
    # PyBoy steps through every cycle of a span that holds a reload or an overflow.
    if b.timer.tima_reload_state:
        tick_timer(b, min(cycle, <int64_t>b.timer.last_cycles + RELOAD_CYCLES))
    if timer_due(b.timer) <= cycle:
        tick_timer(b, timer_due(b.timer) - 1)
    tick_timer(b, cycle)


cdef inline void catch_up_clocks(Board b, int64_t cycle) noexcept nogil:
    if cycle > <int64_t>b.serial.last_cycles and b.serial.tick(cycle):
        b.cpu.interrupts_flag_register |= SERIAL_INTERRUPT
    catch_up_timer(b, cycle)
