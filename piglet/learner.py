"""What a part of an agent has learned, as plain arrays, so that a session can carry it."""

from collections import deque
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

Knowledge = dict[str, NDArray[Any]]


class Learner:
    """Names in `learned` the attributes that a resumed session brings back.

    Each is a number, a NumPy array, a list or deque of numbers, or another learner.
    """

    learned: ClassVar[tuple[str, ...]] = ()

    def knowledge(self) -> Knowledge:
        arrays: Knowledge = {}
        for name in self.learned:
            value = getattr(self, name)
            if isinstance(value, Learner):
                arrays |= {f"{name}.{key}": array for key, array in value.knowledge().items()}
            else:
                arrays[name] = np.asarray(value)
        return arrays

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """The reverse of `knowledge`. Raises `KeyError` or `ValueError` if it does not fit."""
        for name in self.learned:
            fresh = getattr(self, name)
            if isinstance(fresh, Learner):
                prefix = f"{name}."
                fresh.recall(
                    {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
                )
            else:
                setattr(self, name, _like(fresh, arrays[name], name))


def _like(fresh: Any, stored: NDArray[Any], name: str) -> Any:
    if isinstance(fresh, np.ndarray):
        # An array that starts empty grows; any other keeps its shape, which kernels rely on.
        fits = stored.shape == fresh.shape if fresh.size else stored.ndim == fresh.ndim
        if fits and stored.dtype == fresh.dtype:
            return stored.copy()
    elif isinstance(fresh, deque | list):
        if stored.ndim == 1:
            items = stored.tolist()
            return deque(items, fresh.maxlen) if isinstance(fresh, deque) else items
    elif stored.ndim == 0:
        if type(fresh) is int and stored.dtype.kind == "f" and not stored.item().is_integer():
            return stored.item()  # It began as a whole number, but is one no longer.
        return type(fresh)(stored.item())
    raise ValueError(f"{name} has the wrong shape")
