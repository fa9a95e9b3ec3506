# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""Compiled twins of the functions in `kernels.py`, where each is described."""

from libc.stdint cimport uint8_t
from libc.string cimport memcmp, memcpy

cdef enum:
    BLOCK = 128  # Most blocks are unchanged, and memcmp passes over them at once.


def count_changes(const uint8_t[::1] now, uint8_t[::1] before):
    cdef Py_ssize_t size = min(now.shape[0], before.shape[0]), start = 0, index, length
    cdef int changes = 0
    while start < size:
        length = min(<Py_ssize_t>BLOCK, size - start)
        if memcmp(&now[start], &before[start], length):
            for index in range(start, start + length):
                changes += now[index] != before[index]
            memcpy(&before[start], &now[start], length)
        start += BLOCK
    return changes
