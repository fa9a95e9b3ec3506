# C types for `kernels.py`. Bounds are checked, since the arrays may come from a session file.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from piglet.agent.explorer.step cimport Step

cdef int64_t CELLS, VALUES, COMMON_VISITS


cdef class Rows:
    cdef public int64_t count, room


@cython.final
cdef class Features(Rows):
    cdef public int64_t[::1] key, elite, shortest, visits, recent_visits, last_rollout
    cdef public int32_t[::1] landmark, slots
    cdef public uint64_t[::1] sources
    cdef public uint8_t[::1] common


@cython.final
cdef class Nodes(Rows):
    cdef public int64_t[::1] moment, parent, basis, depth, chosen, gains_end, burst, cell
    cdef public int32_t[::1] scene, shown, x, y, lives, entry_x, entry_y
    cdef public double[::1] progress, needed, reward
    cdef public uint8_t[::1] has_player, has_warped


@cython.final
cdef class Gains(Rows):
    cdef public int64_t[::1] landmark


@cython.final
cdef class Worths(Rows):
    cdef public int64_t[::1] key, byte, burst, gains, found_at
    cdef public uint64_t[::1] sites
    cdef public double[::1] full_worth, worth
    cdef public uint8_t[::1] on_run


@cython.locals(key=int64_t, is_plain=bint)
cpdef void flag_if_common(Features archive, int64_t feature)


@cython.locals(index=Py_ssize_t)
cpdef void flag_common(Features archive, const int64_t[::1] features)


@cython.locals(mask=int64_t, slot=int64_t)
cdef int64_t _slot(Features archive, int64_t key)


@cython.locals(feature=int64_t)
cpdef void index_features(Features archive)


@cython.locals(index=Py_ssize_t, slot=int64_t)
cpdef void find_features(
    Features archive, const int64_t[::1] keys, int64_t[::1] rows, Py_ssize_t size, int64_t node
)


@cython.locals(node=int64_t)
cpdef int64_t add_node(Nodes tree, int64_t parent, int64_t moment, double reward, int64_t cell)


@cython.locals(before=int64_t, site=uint64_t, index=Py_ssize_t, landmark=int, has_gained=bint)
cpdef bint gain_landmarks(
    Worths landmarks, Features archive, Step step, Nodes tree, Gains gains, int64_t node
)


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


@cython.locals(mask=int64_t, node=Py_ssize_t, slot=int64_t, basis=int64_t, has_moved=bint)
cpdef void measure_needs(Nodes tree, double[::1] nearest, double[::1] level, double rise)


cpdef int64_t common_ancestor(Nodes tree, int64_t one, int64_t other)


@cython.locals(node=Py_ssize_t)
cpdef void flag_ancestors(const int64_t[::1] parent, uint8_t[::1] flags)


@cython.locals(index=int64_t)
cpdef void flag_landmarks(Nodes tree, int64_t node, const int64_t[::1] gains, uint8_t[::1] flags)
