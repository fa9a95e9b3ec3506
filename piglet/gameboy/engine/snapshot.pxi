# The machine as plain data: the fields of PyBoy's structures that are not pointers or caches.

cdef enum:
    MAX_REGIONS = 48


cdef struct Region:
    char *start
    size_t size


@cython.final
cdef class Layout:
    """Where a machine's state lies in memory, in the order of a snapshot."""

    cdef Region regions[MAX_REGIONS]
    cdef int count
    cdef size_t size
    cdef list names
    cdef char padding[8]

    def __init__(self, Board b not None):
        cdef Motherboard mb = b.mb
        cdef CPU cpu = b.cpu
        cdef LCD lcd = b.lcd
        self.names = []
        # PyBoy's objects keep their fields in the order of their .pxd files.
        self.add("work RAM", &mb.ram.internal_ram0[0], mb.ram.internal_ram0.shape[0])
        self.add("cartridge RAM", &b.cartridge.rambanks[0, 0], b.cartridge.external_ram_count << 13)
        self.add("video RAM", lcd.VRAM0, sizeof(lcd.VRAM0))
        self.add("sprites", lcd.OAM, sizeof(lcd.OAM))
        self.add_between("high RAM", mb.ram.non_io_internal_ram0, &mb.ram.cgb)
        self.add_between("processor", &cpu.interrupt_master_enable, &cpu.bail)
        self.add_between("processor", &cpu.interrupt_enable_delay, &cpu.PC + 1)
        self.add_between("board", &mb.bootrom_enabled, &mb.oam_dma_start_cycle + 1)
        self.add_between("board", &mb.key0, &mb.cgb_mode + 1)
        self.add_between("screen", &lcd.SCY, &lcd.clock_target + 1)
        self.add_between("screen", lcd._scanlineparameters, &lcd.speed_shift + 1)
        self.add("screen", &lcd.renderer.cgb, sizeof(lcd.renderer.cgb))
        self.add("screen", &lcd.renderer.wy_activated_frame, sizeof(bint))
        self.add_objects("screen", lcd._LCDC, lcd._STAT, lcd.BGP, lcd.OBP0, lcd.OBP1)
        self.add_objects("timer", b.timer)
        self.add_objects("serial port", b.serial)
        self.add_objects("joypad", mb.interaction)
        self.add_sound(b.sound)
        self.add_cartridge(b.cartridge)
        if mb.cgb:
            self.add("video RAM", lcd.VRAM1, sizeof(lcd.VRAM1))
            self.add_objects("colour", mb.hdma, lcd.vbk, lcd.bcps, lcd.ocps)
            self.add_between("colour", lcd.bcpd.palette_mem, lcd.bcpd.palette_mem_rgb + 32)
            self.add_between("colour", lcd.ocpd.palette_mem, lcd.ocpd.palette_mem_rgb + 32)
        # The Super Game Boy is left out because it acts only when its border is asked for.
        self.add(None, &b.native.interrupts, sizeof(Interrupts))
        self.add(None, self.padding, (8 - self.size % 8) % 8)  # Differences are of whole words.

    cdef void add_sound(self, Sound sound) except *:
        self.add_between("sound", &sound.cycles, &sound.NR50 + 1)
        self.add_between("sound", &sound.noise_left, &sound.sweep_right + 1)
        self.add_objects(
            "sound", sound.sweepchannel, sound.tonechannel, sound.wavechannel, sound.noisechannel
        )

    cdef void add_cartridge(self, BaseMBC cartridge) except *:
        self.add_between("mapper", &cartridge.memorymodel, end_of(cartridge))
        if cartridge.rtc_enabled:  # Without the host's time.
            self.add("clock", &cartridge.rtc.latch_enabled, sizeof(bint))
            self.add_between("clock", &cartridge.rtc.timelock, &cartridge.rtc.last_cycles + 1)

    def add_objects(self, name, *parts):
        """Objects whose only pointer is the first field, to their methods."""
        for part in parts:
            self.add_between(name, <void **>(<PyObject *>part + 1) + 1, end_of(part))

    cdef void add_between(self, str name, void *start, void *end) except *:
        self.add(name, start, <char *>end - <char *>start)

    cdef void add(self, str name, void *start, size_t size) except *:
        self.regions[self.count] = Region(<char *>start, size)
        self.names.append(name)
        self.count += 1
        self.size += size

    cdef void copy_out(self, char *cursor) noexcept nogil:
        cdef int index
        for index in range(self.count):
            memcpy(cursor, self.regions[index].start, self.regions[index].size)
            cursor += self.regions[index].size

    cdef void copy_in(self, const char *cursor) noexcept nogil:
        cdef int index
        for index in range(self.count):
            memcpy(self.regions[index].start, cursor, self.regions[index].size)
            cursor += self.regions[index].size

    cdef list differences(self, Layout other):
        """The first byte that differs in each of PyBoy's regions."""
        cdef int index
        cdef size_t offset
        cdef Region ours, theirs
        found = []
        for index in range(min(self.count, other.count)):
            ours, theirs = self.regions[index], other.regions[index]
            if self.names[index] and memcmp(ours.start, theirs.start, min(ours.size, theirs.size)):
                offset = 0
                while ours.start[offset] == theirs.start[offset]:
                    offset += 1
                found.append((self.names[index], offset))
        return found


cdef inline void *end_of(object part) noexcept:
    return <char *><PyObject *>part + Py_TYPE(part).tp_basicsize


cdef inline void clear_leftovers(Board b) noexcept nogil:
    """Fields that PyBoy sets before it reads them again, so that equal machines are equal bytes."""
    b.sound.wavechannel.wave_access = False
    if b.lcd._STAT._mode != DRAWING:
        b.lcd.mode3_adjustment = 0


cdef enum:
    WORD = 8
    BLOCK = 256  # Most blocks are unchanged, and memcmp passes over them at once.


def difference(bytes snapshot not None, bytes parent not None):
    """The compiled twin of the function in `snapshots.py`."""
    cdef const char *ours = snapshot
    cdef const char *theirs = parent
    cdef Py_ssize_t length = len(snapshot), words = (length + WORD - 1) // WORD
    cdef Py_ssize_t count = 0, block = 0, end, at, index
    cdef Py_ssize_t width = 2 if words <= 1 << 16 else 4
    cdef char *out
    if len(parent) != length:
        raise ValueError("the snapshots differ in length")
    cdef uint32_t *places = <uint32_t *>malloc((words + 1) * sizeof(uint32_t))
    if not places:
        raise MemoryError
    try:
        while block < length:
            at, end = block, min(block + BLOCK, length)
            if memcmp(ours + at, theirs + at, end - at):
                while at < end:
                    places[count] = at // WORD
                    count += word_at(ours, at, length) != word_at(theirs, at, length)
                    at += WORD
            block = end
        change = PyBytes_FromStringAndSize(NULL, count * (WORD + width))
        out = PyBytes_AS_STRING(change)
        for index in range(count):
            (<uint64_t *>out)[index] = word_at(ours, places[index] * WORD, length)
            if width == 2:
                (<uint16_t *>(out + count * WORD))[index] = places[index]
            else:
                (<uint32_t *>(out + count * WORD))[index] = places[index]
        return change
    finally:
        free(places)


def patch(bytes parent not None, *changes):
    """The compiled twin of the function in `snapshots.py`."""
    cdef Py_ssize_t length = len(parent), count, index, at
    cdef Py_ssize_t width = 2 if (length + WORD - 1) // WORD <= 1 << 16 else 4
    cdef bytes change, snapshot = PyBytes_FromStringAndSize(NULL, length)
    cdef char *out = PyBytes_AS_STRING(snapshot)
    cdef const char *words
    memcpy(out, PyBytes_AS_STRING(parent), length)
    for change in changes:
        words, count = change, len(change) // (WORD + width)
        for index in range(count):
            if width == 2:
                at = WORD * <Py_ssize_t>(<uint16_t *>(words + count * WORD))[index]
            else:
                at = WORD * <Py_ssize_t>(<uint32_t *>(words + count * WORD))[index]
            if at + WORD <= length:
                memcpy(out + at, words + index * WORD, WORD)
            elif at < length:
                memcpy(out + at, words + index * WORD, length - at)
    return snapshot


cdef inline uint64_t word_at(const char *data, Py_ssize_t at, Py_ssize_t length) noexcept:
    """The last one is padded with zeros."""
    cdef uint64_t word = 0
    if at + WORD <= length:
        memcpy(&word, data + at, WORD)
    else:
        memcpy(&word, data + at, length - at)
    return word
