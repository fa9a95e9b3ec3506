# C types for `bandit.py`.

cimport cython


@cython.locals(option=Py_ssize_t, prior=double, got=double, cost=double, gain=double)
cpdef list weigh(list priors, list paid, list spent, double mean, double floor)


@cython.locals(left=double, option=Py_ssize_t, weight=double)
cpdef Py_ssize_t draw(rng, list weights)


@cython.locals(option=Py_ssize_t, value=double)
cpdef void scale(list values, double factor)
