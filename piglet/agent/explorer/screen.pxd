# C types for `screen.py`.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef int SPRITES, LCDC, FIRST_MAP, SECOND_MAP, LOW_LINE, LEFT, RIGHT, UP, DOWN


@cython.final
cdef class Screen:
    cdef public object tracks
    cdef public int scroll_x, scroll_y
    cdef readonly bint has_scrolled
    cdef object _look, _scroll
    cdef const uint8_t[::1] _memory
    cdef int64_t[:, ::1] _tracks
    cdef int _x, _y

    @cython.locals(slot=int)
    cpdef void restored(self)

    @cython.locals(
        scroll_x=int, scroll_y=int, pad_x=int, pad_y=int, best=int64_t, record=int64_t, slot=int,
        x=int, y=int, credit=int64_t, across=int, down=int, along=int,
    )
    cpdef bint find_player(self, int buttons)

    @cython.locals(slot=int, top=int, left=int, across=int, down=int)
    cpdef bint has_sprite(self, int x, int y)

    cpdef uint64_t cell(self)

    cpdef uint64_t region(self)

    @cython.locals(scroll_x=int, scroll_y=int)
    cdef uint64_t _hash_square(self, int size, int margin)

    @cython.locals(tiles=int, found=uint64_t, down=int, across=int, tile=uint8_t)
    cdef uint64_t _hash_patch(self, int column, int row, int size, int margin)
