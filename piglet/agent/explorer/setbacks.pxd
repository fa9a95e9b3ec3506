# C types for `setbacks.py`.

cimport cython
from libc.stdint cimport int64_t, uint64_t

from piglet.agent.explorer.kernels cimport Features, Nodes
from piglet.agent.explorer.step cimport Step

cdef int64_t WARP, ARRIVAL_STEPS, FEWEST_SOURCES, OPENING_STEPS


@cython.final
cdef class Setbacks:
    cdef Nodes _tree
    cdef Features _archive
    cdef bint _minds_deaths

    @cython.locals(lives=int64_t, lost_life=bint, is_over=bint, moved=int64_t, arrival=int64_t)
    cdef bint follow(self, Step step, int64_t node)

    @cython.locals(steps=int64_t)
    cdef bint _may_be_title(self, Step step)

    @cython.locals(bit=uint64_t, sources=uint64_t, entered=int64_t, left=int64_t, stood=int64_t)
    cdef bint _respawns(self, int64_t node, int64_t source, int64_t cell)

    @cython.locals(first=int64_t)
    cdef int64_t _last_stay(self, int64_t node, int64_t cell)

    cdef void _rebase(self, int64_t node, int64_t basis)


@cython.locals(gap=int64_t)
cdef int64_t _gap(int64_t one, int64_t other)
