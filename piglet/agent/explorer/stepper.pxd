# C types for `stepper.py`.

cimport cython
from libc.stdint cimport int64_t

from piglet.agent.explorer.filing cimport Filer
from piglet.agent.explorer.observer cimport Observer


@cython.final
cdef class Rollout:
    cdef public int64_t start, node, longest, least_steps, stage, pairing, steps, idle
    cdef public int64_t new_places, needed
    cdef public double patience, paid, discovered
    cdef public bint skips_text, died

    cdef void advance(self, int64_t node, Filer news)

    @cython.locals(spent=bint)
    cpdef bint is_spent(self)


@cython.final
cdef class Stepper:
    cdef Observer _observer
    cdef Filer _filer
    cdef bint _is_guided
    cdef public Rollout rollout
    cdef public int64_t rollouts, frames, began, extra_key
    cdef public double gathered
    cdef readonly bint is_locked

    cpdef bint count(self, int64_t frames, double interest)

    @cython.locals(played=int64_t, node=int64_t)
    cpdef void end_step(self, history)
