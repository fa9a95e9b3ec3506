# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Frames, memory and snapshots straight from the C structures of PyBoy 2.8.1."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.object cimport Py_TYPE, PyObject
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcmp, memcpy, memset

from pyboy.core.mb cimport Motherboard
from pyboy.pyboy cimport PyBoy

import os

cdef enum:
    MAX_REGIONS = 40
    MAX_REGISTERS = 128
    JOYPAD_INTERRUPT = 0x10
    TAG_SIZE = 8


cdef class Core:
    cdef object pyboy
    cdef Motherboard mb
    cdef uint8_t[::1] view
    cdef uint16_t registers[MAX_REGISTERS]
    cdef int register_count
    cdef int shown_high_bank
    # A snapshot is a tag that names this machine, then these stretches of memory.
    cdef bytes tag
    cdef char *starts[MAX_REGIONS]
    cdef size_t sizes[MAX_REGIONS]
    cdef int region_count
    cdef Py_ssize_t snapshot_size

    def __init__(self, PyBoy pyboy, uint8_t[::1] view, registers):
        cdef Motherboard mb = pyboy.mb
        if view.shape[0] != 0x10000 or len(registers) > MAX_REGISTERS:
            raise ValueError("the view must be 64 KB, with at most 128 registers")
        self.pyboy, self.mb, self.view = pyboy, mb, view
        self.register_count = len(registers)
        for index, address in enumerate(registers):
            self.registers[index] = address
        self.shown_high_bank = -1
        self.tag = os.urandom(TAG_SIZE)
        self.snapshot_size = TAG_SIZE

        # PyBoy never replaces these objects, so the pointers inside them stay valid. The Super
        # Game Boy is left out because it acts only when its border is asked for.
        parts = [
            mb, mb.cpu, mb.timer, mb.serial, mb.interaction, mb.ram, mb.cartridge,
            mb.lcd, mb.lcd._LCDC, mb.lcd._STAT, mb.lcd.BGP, mb.lcd.OBP0, mb.lcd.OBP1,
            mb.lcd.renderer, mb.sound, mb.sound.sweepchannel, mb.sound.tonechannel,
            mb.sound.wavechannel, mb.sound.noisechannel,
        ]
        if mb.cgb:
            parts += [mb.hdma, mb.lcd.vbk, mb.lcd.bcps, mb.lcd.bcpd, mb.lcd.ocps, mb.lcd.ocpd]
        if mb.cartridge.rtc_enabled:
            parts.append(mb.cartridge.rtc)
        for part in parts:
            self.add_region(
                <char *><PyObject *>part + sizeof(PyObject),
                Py_TYPE(part).tp_basicsize - sizeof(PyObject),
            )
        self.add_region(<char *>&mb.ram.internal_ram0[0], mb.ram.internal_ram0.shape[0])
        banks = mb.cartridge.external_ram_count
        self.add_region(<char *>&mb.cartridge.rambanks[0, 0], banks * 0x2000)

    cdef void add_region(self, char *start, size_t size) noexcept:
        self.starts[self.region_count] = start
        self.sizes[self.region_count] = size
        self.region_count += 1
        self.snapshot_size += size

    def run_frame(self, int buttons, bint render, bint sound):
        cdef Motherboard mb = self.mb
        # The hardware's order is right, left, up, down and A, B, Select, Start; 0 is pressed.
        cdef uint8_t pad = 15 ^ ((buttons >> 3 & 1) | (buttons >> 1 & 2) | (buttons << 2 & 12))
        cdef uint8_t keys = 15 ^ (
            (buttons >> 7 & 1) | (buttons >> 5 & 2) | (buttons >> 3 & 4) | (buttons >> 1 & 8)
        )
        if (mb.interaction.directional & ~pad) | (mb.interaction.standard & ~keys):
            mb.cpu.interrupts_flag_register |= JOYPAD_INTERRUPT
        mb.interaction.directional = pad
        mb.interaction.standard = keys

        mb.lcd.frame_done = False
        mb.lcd.disable_renderer = not render
        mb.lcd.renderer.ly_window = -1  # Only rendered frames reset it.
        mb.sound.disable_sampling = not sound
        mb.sound.audiobuffer_head = 0
        with nogil:
            # Opcode DB is PyBoy's breakpoint. Spin on it as PyBoy does, like any illegal opcode.
            while mb.tick():
                mb.breakpoint_singlestep = False

    def end_frame(self):
        self.mb.lcd.frame_done = True
        self.mb.cpu.bail = True

    def look(self):
        cdef Motherboard mb = self.mb
        cdef uint8_t *view = &self.view[0]
        cdef int high = mb.cartridge.rombank_selected
        cdef int work_bank = mb.wram_select if mb.cgb and mb.wram_select else 1
        cdef int index

        if high != self.shown_high_bank:
            memcpy(view + 0x4000, &mb.cartridge.rombanks[high, 0], 0x4000)
            self.shown_high_bank = high
        memcpy(view + 0x8000, &mb.lcd.VRAM0[0], 0x2000)
        memcpy(view + 0xA000, &mb.cartridge.rambanks[0, 0], 0x2000)
        memcpy(view + 0xC000, &mb.ram.internal_ram0[0], 0x1000)
        memcpy(view + 0xD000, &mb.ram.internal_ram0[work_bank * 0x1000], 0x1000)
        memcpy(view + 0xE000, view + 0xC000, 0x1E00)
        if mb.oam_dma_active and mb.cpu.cycles >= mb.oam_dma_start_cycle:
            memset(view + 0xFE00, 0xFF, 0xA0)
        else:
            memcpy(view + 0xFE00, &mb.lcd.OAM[0], 0xA0)
        for index in range(self.register_count):
            view[self.registers[index]] = mb.getitem_io_ports(self.registers[index])
        memcpy(view + 0xFF80, &mb.ram.internal_ram1[0], 0x7F)

    def snapshot(self):
        cdef bytes snapshot = PyBytes_FromStringAndSize(NULL, self.snapshot_size)
        cdef char *cursor = PyBytes_AS_STRING(snapshot)
        cdef int index
        memcpy(cursor, <char *>self.tag, TAG_SIZE)
        cursor += TAG_SIZE
        for index in range(self.region_count):
            memcpy(cursor, self.starts[index], self.sizes[index])
            cursor += self.sizes[index]
        return snapshot

    def restore(self, bytes snapshot not None):
        cdef char *cursor = PyBytes_AS_STRING(snapshot)
        cdef int index
        if len(snapshot) != self.snapshot_size or memcmp(cursor, <char *>self.tag, TAG_SIZE):
            raise ValueError("the snapshot is from another machine")
        cursor += TAG_SIZE
        for index in range(self.region_count):
            memcpy(self.starts[index], cursor, self.sizes[index])
            cursor += self.sizes[index]
        self.mb.lcd.renderer.clear_cache()
