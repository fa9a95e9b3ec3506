# C types for `filing.py`.

cimport cython
from libc.stdint cimport int64_t

from piglet.agent.explorer cimport kernels
from piglet.agent.explorer cimport setbacks
from piglet.agent.explorer cimport step as steps

cdef int64_t CELLS, REGIONS, VALUES, SPARE_KEYS


cdef class Tally:
    cdef public int64_t byte, side, width, incumbent, elite, rises, falls
    cdef public double incumbent_value, record, value
    cdef public bint is_climbed, rose, set_record

    @cython.final
    cdef bint watch(self, double value, int64_t node)


@cython.final
cdef class Filer:
    cdef object _feedback
    cdef dict _node_at
    cdef kernels.Nodes _tree
    cdef kernels.Gains _gains
    cdef kernels.Features _archive
    cdef kernels.Worths _landmarks
    cdef int64_t _burst
    cdef setbacks.Setbacks _setbacks
    cdef double _step_cost, _margin
    cdef public steps.Tallies variables
    cdef public list tallies
    cdef readonly double discovered
    cdef readonly bint is_needed, new_code, new_place, overtook, died

    @cython.locals(
        keys=int64_t, is_full=bint, node=int64_t, known=int64_t, has_gained=bint, standing=int,
        tally=Tally, value=double,
    )
    cpdef int64_t file(
        self, steps.Step step, int64_t parent, int64_t moment, double reward, int64_t rollout
    )

    @cython.locals(has_landmark=bint, marks=int64_t, feature=int64_t, key=int64_t)
    cdef bint _notice(self, int64_t first)
