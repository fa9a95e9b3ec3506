# C types for `step.py`.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

cdef int64_t UNKNOWN, VALUES, MOST_MARKS


@cython.final
cdef class Step:
    cdef readonly int64_t[::1] keys, features, changed
    cdef readonly uint8_t[::1] before, after
    cdef uint64_t[::1] _words_before, _words_after
    cdef readonly Py_ssize_t count, changes, first_byte, last_byte, cell_at, scene_at
    cdef readonly int64_t cell, scene
    cdef public int64_t x, y, lives, score
    cdef public bint takes_values, shows_title

    @cython.locals(index=Py_ssize_t)
    cpdef void end(self)

    cpdef void rebase(self)

    cpdef int64_t add(self, int64_t key)

    cpdef void add_cell(self, int64_t key)

    cpdef void add_scene(self, int64_t key)

    @cython.locals(index=Py_ssize_t, of_title=int64_t)
    cpdef int64_t add_marks(self, const uint32_t[::1] marks, uint8_t[::1] common, uint8_t[::1] title)

    @cython.locals(
        before=uint64_t[::1], after=uint64_t[::1], first=Py_ssize_t, last=Py_ssize_t, at=Py_ssize_t,
        differs=uint64_t, byte=Py_ssize_t, index=Py_ssize_t, key=int64_t,
    )
    cpdef void compare(self, uint8_t[::1] common)

    @cython.locals(value=uint64_t, digit=int)
    cpdef uint64_t number(self, int64_t byte, int64_t side, int width)


@cython.final
cdef class Tallies:
    cdef public int32_t[:, ::1] tallies
    cdef public double[::1] trust
    cdef public uint8_t[::1] seen
    cdef public int64_t steps, clock


@cython.locals(bit=int)
cdef bint has_bit(uint8_t[::1] bits, int64_t at)


cdef int RISES, QUICK_RISES, COUNTS, CARRIES_UP, CARRIES_DOWN, FALLS, RESETS, QUICK_RESETS
cdef int ROSE_AT, FLOOR, HIGHEST_COUNT, VARIETY, MOST_COUNTED
cdef double LEAST_TRUST


@cython.locals(index=Py_ssize_t, byte=int64_t, old=int, new=int, recent=bint, clock=int64_t)
cpdef list classify_changes(Tallies variables, Step step)


@cython.locals(rise=int)
cdef bint _takes_carry(const uint8_t[::1] before, const uint8_t[::1] after, int64_t byte, int side)
