# C types for `observer.py`.

cimport cython
from libc.stdint cimport int64_t, uint8_t

from piglet.agent.explorer cimport screen
from piglet.agent.explorer cimport step as steps
from piglet.agent.explorer.kernels cimport Features

cdef int64_t CELLS, REGIONS, SCENES, HASH_MASK


@cython.final
cdef class Observer:
    cdef public object ram, restless, marks
    cdef readonly screen.Screen screen
    cdef readonly steps.Step step
    cdef Features _archive
    cdef bint _takes_places, _knows_variables
    cdef uint8_t[::1] _restless, _title
    cdef double _title_marks
    cdef object _machine, _copy_ram, _take_marks, _ram, _x, _y, _scene, _locked, _lives, _score

    cpdef void forget_marks(self)

    @cython.locals(of_title=int64_t, is_seen=bint)
    cpdef steps.Step observe(self, int buttons)

    cdef void _add_places(self, bint is_seen)

    @cython.locals(found=int64_t, index=Py_ssize_t, byte=int64_t)
    cpdef int64_t state(self, bint was_idle)


@cython.locals(mixed=int64_t)
cdef int64_t _mix(int64_t one, int64_t two, int64_t three)

cpdef int64_t scene_key(scene)
