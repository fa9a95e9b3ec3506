# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Compiled twins of what `plain_kernels.py` describes."""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcmp, memcpy

import numpy as np

cdef enum:
    BLOCK = 128  # Most blocks are unchanged, and memcmp passes over them at once.
    WORD = 8


cdef class Watcher:
    cdef const uint8_t[::1] now
    cdef uint8_t[::1] before
    cdef const int32_t[:, ::1] regions
    cdef uint8_t[:, ::1] seen

    def __init__(self, memory, regions, seen=None):
        if regions.min() < 0 or regions.max() > len(memory):
            raise ValueError("a region lies outside the memory")
        if seen is not None and seen.shape != (len(memory), 32):
            raise ValueError("`seen` needs 256 bits for each address")
        self.now, self.before, self.regions, self.seen = memory, np.array(memory), regions, seen

    def count_changes(self):
        return self.compare(False)

    def count_new_values(self):
        if self.seen is None:
            raise ValueError("`seen` was not given")
        return self.compare(True)

    cdef int compare(self, bint only_new) noexcept:
        cdef const uint8_t *now = &self.now[0]
        cdef uint8_t *before = &self.before[0]
        cdef Py_ssize_t region, start, stop, index, length
        cdef int count = 0
        for region in range(self.regions.shape[0]):
            start, stop = self.regions[region, 0], self.regions[region, 1]
            while start < stop:
                length = min(<Py_ssize_t>BLOCK, stop - start)
                if memcmp(now + start, before + start, length):
                    if only_new:
                        count += self.new_values(start, start + length)
                    else:
                        for index in range(start, start + length):
                            count += now[index] != before[index]
                    memcpy(before + start, now + start, length)
                start += BLOCK
        return count

    cdef int new_values(self, Py_ssize_t start, Py_ssize_t stop) noexcept:
        cdef const uint8_t *now = &self.now[0]
        cdef const uint8_t *before = &self.before[0]
        cdef uint8_t *seen = &self.seen[0, 0]
        cdef Py_ssize_t index, place
        cdef uint8_t bit
        cdef int count = 0
        while start < stop:
            if start + WORD > stop or memcmp(now + start, before + start, WORD):
                for index in range(start, min(start + WORD, stop)):
                    if now[index] != before[index]:
                        place, bit = 32 * index + (now[index] >> 3), 1 << (now[index] & 7)
                        count += not seen[place] & bit
                        seen[place] |= bit
            start += WORD
        return count
