# C types for `kernels.py`. Bounds are checked, since the arrays may come from a session file.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


@cython.locals(word=Py_ssize_t, byte=int, now=uint64_t, differing=uint64_t)
cpdef int64_t list_values(
    const uint64_t[::1] before, const uint64_t[::1] after, int64_t first_key, int64_t[::1] keys,
    int64_t count,
)


@cython.locals(mask=int64_t, index=Py_ssize_t, key=int64_t, slot=int64_t)
cpdef int64_t look_up(
    const int64_t[::1] keys, int32_t[::1] slots, int64_t[::1] known, int64_t count,
    int64_t[::1] features,
)


@cython.locals(count=int, index=Py_ssize_t, landmark=int)
cpdef int gain_landmarks(
    const int64_t[::1] features, const int32_t[::1] landmark_of, uint8_t[::1] on_run,
    int64_t[::1] gained,
)


@cython.locals(outcome=int, index=Py_ssize_t, feature=int64_t, rival=int64_t, gain=double)
cpdef int offer(
    const int64_t[::1] features, int64_t node, int64_t rollout, int64_t[::1] elite,
    int64_t[::1] shortest, int64_t[::1] visits, int64_t[::1] recent_visits,
    int64_t[::1] last_rollout, const uint8_t[::1] is_detail, const double[::1] progress,
    const int64_t[::1] depth, double step_cost, double margin,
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


@cython.locals(node=Py_ssize_t)
cpdef void flag_ancestors(const int64_t[::1] parent, uint8_t[::1] flags)


@cython.locals(index=int64_t)
cpdef void flag_landmarks(
    int64_t node, const int64_t[::1] parent, const int64_t[::1] ends, const int64_t[::1] gains,
    uint8_t[::1] flags,
)


@cython.locals(
    player=int, best=int64_t, record=int64_t, slot=int, x=int, y=int, credit=int64_t, across=int,
    down=int, agreement=int,
)
cpdef int find_player(
    const uint8_t[::1] sprites, int64_t[:, ::1] tracks, int scroll_x, int scroll_y, int pad_x,
    int pad_y,
)


@cython.locals(found=uint64_t, down=int, across=int)
cpdef uint64_t hash_patch(const uint8_t[::1] tiles, int column, int row, int size, int margin)


@cython.locals(found=uint64_t, slot=int, x=int, y=int, tile=uint64_t)
cpdef uint64_t hash_layout(
    const uint8_t[::1] tiles, const uint8_t[::1] sprites, int scroll_x, int scroll_y
)


cdef int RISES, QUICK_RISES, COUNTS, CARRIES_UP, CARRIES_DOWN, FALLS, RESETS, QUICK_RESETS
cdef int ROSE_AT, FLOOR, HIGHEST_COUNT, MOST_COUNTED
cdef double LEAST_TRUST


@cython.locals(index=Py_ssize_t, byte=int64_t, old=int, new=int, recent=bint)
cpdef list classify_changes(
    const int64_t[::1] values, int64_t first_key, const uint8_t[::1] before,
    const uint8_t[::1] after, int64_t step, int32_t[:, ::1] tallies, const double[::1] trust,
)


@cython.locals(rise=int)
cdef bint _takes_carry(const uint8_t[::1] before, const uint8_t[::1] after, int64_t byte, int side)
