# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# cython: cdivision=True, auto_pickle=False
"""Frames, memory and snapshots straight from the C structures of PyBoy 2.8.1."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.object cimport Py_TYPE, PyObject
from libc.stdint cimport INT64_MAX, int16_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcmp, memcpy, memset

from pyboy.core.cartridge.base_mbc cimport BaseMBC
from pyboy.core.cpu cimport CPU
from pyboy.core.lcd cimport LCD
from pyboy.core.mb cimport Motherboard
from pyboy.core.serial cimport Serial
from pyboy.core.sound cimport NoiseChannel, Sound, SweepChannel, ToneChannel, WaveChannel
from pyboy.core.timer cimport Timer
from pyboy.pyboy cimport PyBoy

from piglet.gameboy.engine.native cimport *

cdef enum:
    MAX_REGISTERS = 128
    TAG_SIZE = 8

include "addresses.pxi"
include "board.pxi"
include "screen.pxi"
include "timer.pxi"
include "sound.pxi"
include "bus.pxi"
include "violations.pxi"
include "handover.pxi"
include "frame.pxi"
include "snapshot.pxi"
include "tracer.pxi"


cdef struct Header:  # Of a snapshot. The machine follows, and then the trace's history.
    char tag[TAG_SIZE]
    uint64_t history_sizes[HISTORY_PARTS]


@cython.final
cdef class Core:
    cdef object pyboy
    cdef Board board
    cdef Layout layout
    cdef readonly Tracer tracer
    cdef bytes tag
    cdef uint8_t[::1] view
    cdef uint16_t registers[MAX_REGISTERS]
    cdef int register_count
    cdef int shown_high_bank
    cdef bint tiles_are_stale

    def __init__(
        self, PyBoy pyboy, uint8_t[::1] view, registers, bytes tag, bint has_cartridge_ram
    ):
        if view.shape[0] != 0x10000 or len(registers) > MAX_REGISTERS or len(tag) != TAG_SIZE:
            raise ValueError("give a view of 64 KB, at most 128 registers, and a tag of 8 bytes")
        self.pyboy, self.view, self.tag = pyboy, view, tag
        self.board = Board(pyboy.mb, has_cartridge_ram)
        self.layout, self.tracer = Layout(self.board), Tracer(self.board)
        self.register_count = len(registers)
        for index, address in enumerate(registers):
            self.registers[index] = address
        self.shown_high_bank = -1

    def tick(self, uint8_t buttons, bint render, bint sound):
        """False if the game crashed."""
        if render:
            self.prepare_picture()
        self.tracer.allow_discoveries(True)
        with nogil:
            run_frame(self.board, buttons, render, sound, not sound)
        return not self.board.crashed

    cpdef void prepare_picture(self) noexcept:
        """Clears what PyBoy's renderer keeps from the last frame that it drew."""
        self.board.lcd.renderer.ly_window = -1
        if self.tiles_are_stale:
            self.board.lcd.renderer.clear_cache()
            self.tiles_are_stale = False

    def run(self, bytes inputs not None, bint discoveries):
        """Gives the number of frames before the one that crashed, or all."""
        cdef const uint8_t *buttons = <const uint8_t *>PyBytes_AS_STRING(inputs)
        cdef Py_ssize_t frames = len(inputs)
        self.tracer.allow_discoveries(discoveries)
        with nogil:
            frames = self.play(buttons, frames, False)
        return frames

    cdef Py_ssize_t play(self, const uint8_t *buttons, Py_ssize_t frames, bint render) noexcept nogil:
        cdef Py_ssize_t frame
        for frame in range(frames):
            run_frame(self.board, buttons[frame], render, False, True)
            if self.board.crashed:
                return frame
        return frames

    def run_sampling(self, bytes inputs not None, const uint16_t[::1] addresses not None):
        """As `run`, but it gives the bytes at these addresses after each whole frame."""
        cdef const uint8_t *buttons = <const uint8_t *>PyBytes_AS_STRING(inputs)
        cdef Py_ssize_t frame, index, width = addresses.shape[0]
        cdef bytes rows = PyBytes_FromStringAndSize(NULL, len(inputs) * width)
        cdef char *row = PyBytes_AS_STRING(rows)
        self.tracer.allow_discoveries(True)
        for frame in range(len(inputs)):
            run_frame(self.board, buttons[frame], False, False, True)
            if self.board.crashed:
                return rows[: frame * width]
            for index in range(width):
                row[frame * width + index] = self.byte_in_view(addresses[index])
        return rows

    cdef uint8_t byte_in_view(self, uint16_t address) noexcept:
        map_memory(self.board)
        cdef uint8_t *byte = writable_byte(&self.board.native, address)
        if byte:
            return byte[0]
        self.fill_view()
        return self.view[address]

    def run_part(self, uint8_t buttons, int64_t cycles, bint hurried):
        """Stops after the first instruction that ends so far into the frame. Restore afterwards.

        Gives the cycles that were run, and where the last instruction was unless `hurried`.
        """
        cdef int64_t start = self.board.cpu.cycles
        self.board.deadline = start + cycles
        run_frame(self.board, buttons, False, False, hurried)
        self.board.deadline = INT64_MAX
        return self.board.cpu.cycles - start, self.board.last_pc

    @property
    def rom_bank(self):
        return self.board.cartridge.rombank_selected

    def look(self):
        self.fill_view()

    cdef void fill_view(self) noexcept nogil:
        cdef uint8_t *view = &self.view[0]
        cdef int high = self.board.mb.cartridge.rombank_selected
        cdef int bank = work_bank(self.board), index

        if high != self.shown_high_bank:
            memcpy(view + 0x4000, &self.board.mb.cartridge.rombanks[high, 0], ROM_BANK)
            self.shown_high_bank = high
        memcpy(view + 0x8000, &self.board.mb.lcd.VRAM0[0], 0x2000)
        memcpy(view + 0xA000, &self.board.mb.cartridge.rambanks[0, 0], 0x2000)
        memcpy(view + 0xC000, &self.board.mb.ram.internal_ram0[0], 0x1000)
        memcpy(view + 0xD000, &self.board.mb.ram.internal_ram0[bank * 0x1000], 0x1000)
        memcpy(view + 0xE000, view + 0xC000, 0x1E00)
        if self.board.mb.oam_dma_active and self.board.cpu.cycles >= self.board.mb.oam_dma_start_cycle:
            memset(view + 0xFE00, 0xFF, 0xA0)
        else:
            memcpy(view + 0xFE00, &self.board.mb.lcd.OAM[0], 0xA0)
        for index in range(self.register_count):
            view[self.registers[index]] = self.board.mb.getitem_io_ports(self.registers[index])
        memcpy(view + 0xFF80, &self.board.mb.ram.internal_ram1[0], 0x7F)

    def copy_ram(self, uint8_t[::1] ram not None):
        cdef Motherboard mb = self.board.mb
        cdef Py_ssize_t work = 0x8000 if mb.cgb else 0x2000
        cdef Py_ssize_t cartridge = ram.shape[0] - work - 0x80
        if not 0 <= cartridge <= mb.cartridge.external_ram_count << 13:
            raise ValueError("the array does not fit this machine's RAM")
        memcpy(&ram[0], &mb.ram.internal_ram1[0], HIGH_RAM_BYTES)
        ram[HIGH_RAM_BYTES] = 0
        memcpy(&ram[0x80], &mb.ram.internal_ram0[0], work)
        memcpy(&ram[0] + 0x80 + work, &mb.cartridge.rambanks[0, 0], cartridge)

    def copy_picture(self, uint8_t[:, :, ::1] picture not None):
        """Leaves out the fourth byte of each of PyBoy's pixels."""
        cdef const uint32_t *pixels = &self.board.lcd.renderer._screenbuffer[0, 0]
        cdef uint8_t *colours = &picture[0, 0, 0]
        cdef int index
        if picture.shape[0] * picture.shape[1] * picture.shape[2] != 3 * PIXELS:
            raise ValueError("the array does not fit the screen")
        for index in range(PIXELS - 1):  # Four bytes are quicker, and the next covers the fourth.
            memcpy(colours + 3 * index, pixels + index, 4)
        memcpy(colours + 3 * (PIXELS - 1), pixels + PIXELS - 1, 3)

    def scroll(self, uint8_t line):
        cdef uint8_t *parameters = self.board.lcd._scanlineparameters[min(line, VISIBLE_LINES - 1)]
        return parameters[0], parameters[1]

    def snapshot(self):
        cdef Header header
        cdef size_t size = sizeof(Header) + self.layout.size
        cdef int index
        memcpy(header.tag, <char *>self.tag, TAG_SIZE)
        for index in range(HISTORY_PARTS):
            header.history_sizes[index] = self.tracer.history[index].size
            size += header.history_sizes[index]
        cdef bytes snapshot = PyBytes_FromStringAndSize(NULL, size)
        cdef char *cursor = PyBytes_AS_STRING(snapshot)
        memcpy(cursor, &header, sizeof(Header))
        clear_leftovers(self.board)
        self.layout.copy_out(cursor + sizeof(Header))
        cursor += sizeof(Header) + self.layout.size
        for part in self.tracer.history:
            if part.size:
                memcpy(cursor, part.start, part.size)
                cursor += part.size
        return snapshot

    def restore(self, bytes snapshot not None):
        """False, with nothing changed, if it is not of this ROM, model and build."""
        cdef const char *cursor = PyBytes_AS_STRING(snapshot)
        cdef size_t size = sizeof(Header) + self.layout.size
        cdef Header header
        cdef Region part
        cdef int index
        if <size_t>len(snapshot) < size or memcmp(cursor, <char *>self.tag, TAG_SIZE):
            return False
        memcpy(&header, cursor, sizeof(Header))
        for index in range(HISTORY_PARTS):
            size += min(header.history_sizes[index], <uint64_t>len(snapshot))
        if <size_t>len(snapshot) != size:
            return False
        self.layout.copy_in(cursor + sizeof(Header))
        cursor += sizeof(Header) + self.layout.size
        for index in range(HISTORY_PARTS):
            part = self.tracer.history[index]
            if part.size and part.size == header.history_sizes[index]:
                memcpy(part.start, cursor, part.size)
            elif part.size:
                memset(part.start, 0, part.size)
            cursor += header.history_sizes[index]
        memset(self.board.native.ends, 0, sizeof(self.board.native.ends))  # Of another past.
        self.tiles_are_stale = True
        return True

    def differences(self, Core other not None):
        """The parts of two machines that differ, each with the offset of its first such byte."""
        clear_leftovers(self.board)
        clear_leftovers(other.board)
        return self.layout.differences(other.layout)


cdef struct Job:
    PyObject *core
    const uint8_t *buttons
    Py_ssize_t frames


def run_together(list cores not None, list inputs not None, bint render):
    """`run` and `look` for each core. It gives up the GIL once, since taking it back is slow."""
    cdef Py_ssize_t index, count = len(cores)
    cdef bytearray room = bytearray(count * sizeof(Job))
    cdef Job *jobs = <Job *><char *>room
    cdef Core core
    cdef bytes buttons
    for index, (core, buttons) in enumerate(zip(cores, inputs, strict=True)):
        core.tracer.allow_discoveries(True)
        if render:
            core.prepare_picture()
        jobs[index] = Job(<PyObject *>core, <const uint8_t *>PyBytes_AS_STRING(buttons), len(buttons))
    with nogil:
        for index in range(count):
            jobs[index].frames = (<Core>jobs[index].core).play(
                jobs[index].buttons, jobs[index].frames, render
            )
            (<Core>jobs[index].core).fill_view()
    return [jobs[index].frames for index in range(count)]
