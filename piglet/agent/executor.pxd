# C types for `executor.py`.

cimport cython

cdef list _BUTTONS


@cython.final
cdef class Pad:
    cdef public long buttons, held_for
    cdef public bytearray script


@cython.locals(pad=Pad, every=Py_ssize_t, played=Py_ssize_t, frames=long, done=long, inputs=bytes)
cpdef void play_steps(play, search, Py_ssize_t last, double deadline, list watchers)
