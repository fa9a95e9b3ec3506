# C types for `paths.py`.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t


@cython.final
cdef class Edges:
    cdef public int64_t count, room
    cdef public int64_t[::1] key
    cdef public int32_t[::1] to, cost, tries
    cdef public uint8_t[::1] is_live, tried


@cython.locals(at=int64_t)
cpdef void flag_tried(Edges edges, int64_t edge, int64_t state)


cdef int64_t _tried_at(Edges edges, int64_t edge, int64_t state)


@cython.locals(
    came_by=int32_t[::1], queue=int32_t[::1], steps=int32_t[::1], head=int, tail=int, best=int,
    least=int64_t, tile=int, way=int, edge=int, cost=int64_t, at=int64_t, to=int,
)
cpdef list find_path(Edges edges, int start, int64_t state, int again, int turn)
