# Catches the sound up without looping once a period. Each channel is moved on in closed form to
# its last step but one, and PyBoy's own tick does the rest.

cdef enum:
    LONG_PERIOD = 32767
    SHORT_PERIOD = 127
    SHORT_FEED = 0x4040
    SWEEPS_A_FRAME = 6  # At most, even in a long one.
    MEMORY_STEPS = 8  # After so many, the noise register's short mode has forgotten its top bits.


cdef struct NoiseCycle:  # The values that the noise register runs through.
    uint16_t values[LONG_PERIOD]
    uint16_t places[LONG_PERIOD + 1]


cdef NoiseCycle long_noise, short_noise


cdef inline int64_t shift_noise(int64_t value, int64_t feed) noexcept nogil:
    return value >> 1 | feed if (value ^ value >> 1) & 1 else value >> 1 & ~feed


cdef void tabulate_noise(NoiseCycle *cycle, int period, int feed) noexcept nogil:
    cdef int64_t value = 1
    cdef int place
    for place in range(-MEMORY_STEPS, period):
        if place >= 0:
            cycle.values[place], cycle.places[value & period] = value, place
        value = shift_noise(value, feed)


tabulate_noise(&long_noise, LONG_PERIOD, 0x4000)
tabulate_noise(&short_noise, SHORT_PERIOD, SHORT_FEED)


cdef inline void advance_noise(NoiseChannel noise, uint32_t steps) noexcept nogil:
    cdef bint short_mode = noise.lfsrfeed == SHORT_FEED
    cdef NoiseCycle *cycle = &short_noise if short_mode else &long_noise
    cdef uint32_t period = SHORT_PERIOD if short_mode else LONG_PERIOD
    cdef uint32_t bits = noise.shiftregister & period
    if steps < MEMORY_STEPS:
        for _ in range(steps):
            noise.shiftregister = shift_noise(noise.shiftregister, noise.lfsrfeed)
    else:
        noise.shiftregister = cycle.values[(cycle.places[bits] + steps) % period] if bits else 0


cdef inline uint32_t skip_periods(int64_t *timer, int64_t period, int64_t span) noexcept nogil:
    """Puts off a countdown by all of its steps in the span but the last, and counts them."""
    cdef uint32_t steps = 0
    if span - timer[0] >= period:
        steps = <uint32_t>(span - timer[0]) // <uint32_t>period
        timer[0] += steps * period
    return steps


cdef inline void skip_tone(ToneChannel tone, int64_t span) noexcept nogil:
    tone.waveframe = (tone.waveframe + skip_periods(&tone.periodtimer, tone.period, span)) & 7


cdef inline void skip_wave(WaveChannel wave, int64_t span) noexcept nogil:
    cdef uint32_t steps = skip_periods(&wave.periodtimer, wave.period, span)
    if steps:
        wave.waveframe = (steps if wave.restart_pending else wave.waveframe + steps) & 31
        wave.restart_pending = False


cdef inline void skip_noise(NoiseChannel noise, int64_t span) noexcept nogil:
    cdef int64_t before = noise.counter, bit = 1 << noise.clkpow, after
    if not noise.cgb:
        advance_noise(noise, skip_periods(&noise.periodtimer, noise.period, span))
    elif noise.counter_running and noise.counter_countdown > 0:
        # A Game Boy Color shifts whenever one bit of a 14-bit counter rises.
        after = before + skip_periods(
            &noise.counter_countdown, noise.DIVTABLE[noise.clkdiv] >> 1, span
        )
        noise.counter = after & 0x3FFF
        if noise.enable and bit <= 0x3FFF:
            advance_noise(
                noise, ((after + bit) >> noise.clkpow + 1) - ((before + bit) >> noise.clkpow + 1)
            )


cdef inline void skip_samples(Sound sound, int64_t span) noexcept nogil:
    """PyBoy adds up the samples' times even when it takes none, and rounds each sum."""
    cdef uint64_t first = <uint64_t>sound.cycles_target, last = sound.cycles + span
    cdef double step = (sound.cycles_target + sound.cycles_per_sample) - sound.cycles_target
    if first < last and first ^ last < first:  # Between two powers of 2, all round alike.
        sound.cycles_target += step * max(<int64_t>((last - first) / step) - 1, 0)


cdef inline bint sequencer_matters(Sound sound) noexcept nogil:
    """Whether its next step may change a channel's period, or stop the channel."""
    return (
        (sound.sweepchannel.enable and (sound.sweepchannel.length_enable or is_sweeping(sound)))
        or (sound.tonechannel.enable and sound.tonechannel.length_enable)
        or (sound.wavechannel.enable and sound.wavechannel.length_enable)
        or (sound.noisechannel.enable and sound.noisechannel.length_enable)
    )


cdef inline bint is_sweeping(Sound sound) noexcept nogil:
    return sound.sweepchannel.sweepenable and sound.sweepchannel.sweep_pace


cdef inline bint may_check_late(SweepChannel sweep) noexcept nogil:
    """Whether the sweep may, within a frame, check for overflow a moment after its step."""
    cdef int64_t period = sweep.shadow
    if sweep.sweepchecktimer or sweep.sweepcalctimer:
        return True
    if not (sweep.sweepenable and sweep.sweep_pace) or sweep.sweep_direction:
        return False
    if not sweep.sweep_magnitude:
        return period >= 0x400
    for _ in range(SWEEPS_A_FRAME):
        period += period >> sweep.sweep_magnitude
        if period == 0x7FF:
            return True
    return False


cdef inline bint sound_needs_each_slice(Sound sound) noexcept nogil:
    # PyBoy ends a slice after as many cycles as the sound has run in all, which is soon at first.
    if sound._cycles_to_interrupt < 2 * LONGEST_FRAME:
        return True
    # On a Game Boy Color such a check stops the channel's phase where the slice ends.
    return sound.cgb and sound.sweepchannel.enable and may_check_late(sound.sweepchannel)


cdef inline bint sound_rounds(Sound sound, int64_t cycles) noexcept nogil:
    """Whether PyBoy loses a cycle of such a slice, as it halves it for double speed and noise."""
    return sound.cgb and cycles & ((2 << sound.speed_shift) - 1)


cdef void catch_up_sound(Sound sound, int64_t cycle) noexcept nogil:
    cdef int64_t span, to_sequencer, end, odd
    while <int64_t>sound.last_cycles < cycle:
        span, end = (cycle - <int64_t>sound.last_cycles) >> sound.speed_shift, cycle
        to_sequencer = <int64_t>sound.cycles_target_512Hz - <int64_t>sound.cycles
        if sound.disable_sampling and to_sequencer > 0:
            # A step at an odd cycle cuts PyBoy's slice into two odd parts, and it rounds both.
            odd = sound.cgb and to_sequencer & 1
            if to_sequencer < span and (odd or sequencer_matters(sound)):
                span = to_sequencer
                end = sound.last_cycles + (span + odd << sound.speed_shift)
            skip_channels(sound, span)
            skip_samples(sound, span)
        sound.tick(end)


cdef inline void skip_channels(Sound sound, int64_t span) noexcept nogil:
    if not sound.poweron:
        return
    if sound.sweepchannel.enable or not sound.cgb:
        skip_tone(sound.sweepchannel, span)
    if sound.tonechannel.enable or not sound.cgb:
        skip_tone(sound.tonechannel, span)
    if sound.wavechannel.enable:
        skip_wave(sound.wavechannel, span)
    skip_noise(sound.noisechannel, span)
