# C types for `watcher.py`.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint64_t


@cython.final
cdef class Watcher:
    cdef const uint8_t[::1] _now
    cdef const uint64_t[::1] _now_words, _before_words
    cdef const int32_t[::1] _bounds
    cdef uint8_t[::1] _before, _seen

    cpdef int count_changes(self)
    cpdef int count_new_values(self)

    @cython.locals(
        now="const uint64_t[::1]", before="const uint64_t[::1]", count=int, region=int, start=int,
        stop=int, word=int, low=uint64_t,
    )
    cdef int _compare(self, bint only_new) noexcept

    @cython.locals(count=int, at=int, value=uint8_t, place=int, bit=uint8_t)
    cdef int _count(self, int start, int stop, bint only_new) noexcept
