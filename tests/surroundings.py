"""A clock that races and a disk that fills, for tests of what is written and when."""

import resource
import time
from contextlib import contextmanager

import pytest


@contextmanager
def racing_clock(speed=1e9):
    """At the default speed, whatever is done at intervals is done at every chance."""
    real = time.monotonic
    began = real()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: began + (real() - began) * speed)
        yield


@contextmanager
def files_limited_to(size):
    """A write is cut short at this size and the next one fails, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
