# C types for `snapshots.py`.

cimport cython

cdef Py_ssize_t _NEW_PARENT_BYTES, _LONGEST_CHAIN, _BOOKKEEPING_BYTES


@cython.final
@cython.no_gc
cdef class _Entry:
    cdef readonly bytes data
    cdef readonly Py_ssize_t length, depth, users
    cdef readonly _Entry parent

    cpdef list chain(self)


@cython.final
cdef class SnapshotCache:
    cdef readonly Py_ssize_t size
    cdef object _entries
    cdef _Entry _parent, _base
    cdef bytes _parent_whole

    @cython.locals(entry=_Entry)
    cpdef void put(self, key, bytes snapshot)

    cpdef void drop(self, key)

    @cython.locals(parent=_Entry, change=bytes)
    cdef _Entry _encode(self, bytes snapshot)

    cdef void _follow(self, _Entry parent, bytes whole)

    cdef void _use(self, _Entry entry)

    cdef void _release(self, _Entry entry)


cdef bint _is_parent(_Entry entry)
