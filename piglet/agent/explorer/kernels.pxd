# C types for `kernels.py`. Bounds are checked, since the arrays may come from a session file.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

cdef int64_t LAYOUTS, VALUES


@cython.final
cdef class Step:
    cdef readonly int64_t[::1] keys, features
    cdef readonly uint8_t[::1] before, after
    cdef uint64_t[::1] _words_before, _words_after
    cdef readonly Py_ssize_t count, first_value, last_value
    cdef public int64_t cell, layout

    @cython.locals(index=Py_ssize_t, byte=int64_t)
    cpdef void end(self)

    cpdef int64_t add(self, int64_t key)

    @cython.locals(index=Py_ssize_t)
    cpdef void add_marks(self, const uint32_t[::1] marks)

    @cython.locals(word=Py_ssize_t, byte=Py_ssize_t, before=uint64_t[::1], after=uint64_t[::1])
    cpdef void add_values(self)

    @cython.locals(value=uint64_t, digit=int)
    cpdef uint64_t number(self, int64_t byte, int64_t side, int width)


@cython.final
cdef class Features:
    cdef public int64_t[::1] key, elite, shortest, visits, recent_visits, last_rollout
    cdef public int32_t[::1] landmark, slots


@cython.final
cdef class Nodes:
    cdef public int64_t[::1] moment, parent, depth, chosen, gains_end, scene, cell, distance
    cdef public double[::1] progress, reward
    cdef public uint8_t[::1] has_player


@cython.final
cdef class Worths:
    cdef public int64_t[::1] key, byte, scene, gains
    cdef public uint64_t[::1] sites
    cdef public double[::1] full_worth, worth
    cdef public uint8_t[::1] on_run


@cython.final
cdef class Tallies:
    cdef public int32_t[:, ::1] tallies
    cdef public double[::1] trust


@cython.locals(mask=int64_t, slot=int64_t)
cdef int64_t _slot(Features archive, int64_t key)


@cython.locals(feature=int64_t)
cpdef void index_features(Features archive, int64_t count)


@cython.locals(index=Py_ssize_t, slot=int64_t)
cpdef int64_t find_features(
    Features archive, const int64_t[::1] keys, int64_t[::1] rows, Py_ssize_t size, int64_t count,
    int64_t node,
)


cpdef void add_node(
    Nodes tree, int64_t node, int64_t parent, int64_t moment, double reward, int64_t cell
)


@cython.locals(site=uint64_t, index=Py_ssize_t, landmark=int)
cpdef list gain_landmarks(Worths landmarks, Features archive, Step step, Nodes tree, int64_t node)


@cython.locals(
    outcome=int, depth=int64_t, progress=double, index=Py_ssize_t, feature=int64_t, rival=int64_t,
    gain=double,
)
cpdef int offer(
    Features archive, Step step, Nodes tree, int64_t node, int64_t rollout, double step_cost,
    double margin,
)


@cython.locals(feature=Py_ssize_t, node=int64_t, tries=double, weight=double)
cpdef void weigh_elites(
    const int64_t[::1] elite, const int64_t[::1] visits, const double[::1] prior,
    const int64_t[::1] chosen, double[::1] weights,
)


@cython.locals(node=Py_ssize_t)
cpdef void add_up(const int64_t[::1] parent, double[::1] amounts, Py_ssize_t first)


@cython.locals(node=Py_ssize_t)
cpdef void measure_heights(const int64_t[::1] parent, int64_t[::1] heights)


@cython.locals(node=Py_ssize_t, slot=int64_t)
cpdef void tally_places(
    const int64_t[::1] place, const int64_t[::1] moment, const int64_t[::1] chosen,
    int64_t[::1] first, int64_t[::1] starts,
)


@cython.locals(mask=int64_t, node=Py_ssize_t, slot=int64_t)
cpdef void measure_distances(Nodes tree, Py_ssize_t count, int64_t[::1] nearest, int64_t rise)


cpdef int64_t common_ancestor(Nodes tree, int64_t one, int64_t other)


@cython.locals(node=Py_ssize_t)
cpdef void flag_ancestors(const int64_t[::1] parent, uint8_t[::1] flags)


@cython.locals(index=int64_t)
cpdef void flag_landmarks(Nodes tree, int64_t node, const int64_t[::1] gains, uint8_t[::1] flags)


cdef int RISES, QUICK_RISES, COUNTS, CARRIES_UP, CARRIES_DOWN, FALLS, RESETS, QUICK_RESETS
cdef int ROSE_AT, FLOOR, HIGHEST_COUNT, MOST_COUNTED
cdef double LEAST_TRUST


@cython.locals(index=Py_ssize_t, byte=int64_t, old=int, new=int, recent=bint)
cpdef list classify_changes(Tallies variables, Step step, int64_t clock)


@cython.locals(rise=int)
cdef bint _takes_carry(const uint8_t[::1] before, const uint8_t[::1] after, int64_t byte, int side)
