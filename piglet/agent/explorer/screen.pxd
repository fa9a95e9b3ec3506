# C types for `screen.py`.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef int SPRITES, LCDC, FIRST_MAP, SECOND_MAP


@cython.final
cdef class Screen:
    cdef const uint8_t[::1] _memory
    cdef int64_t[:, ::1] _tracks
    cdef readonly int x, y, line

    @cython.locals(
        best=int64_t, record=int64_t, slot=int, x=int, y=int, credit=int64_t, across=int, down=int,
        along=int,
    )
    cpdef bint find_player(self, int scroll_x, int scroll_y, int pad_x, int pad_y)

    @cython.locals(tiles=int, found=uint64_t, down=int, across=int, tile=uint8_t)
    cpdef uint64_t hash_patch(self, int column, int row, int size, int margin)

    @cython.locals(found=uint64_t, slot=int, x=int, y=int, tile=uint64_t)
    cpdef uint64_t hash_layout(self, int scroll_x, int scroll_y)
