"""What a part of an agent has learned, as named arrays, so that a session can carry it."""

from collections import deque
from collections.abc import Mapping
from functools import reduce
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

Knowledge = dict[str, NDArray[Any]]

VERSION_KEY = "#version"  # No attribute can have this name.
# What `recall` raises on arrays that are of another version, or are nonsense.
MISFIT = (KeyError, ValueError, IndexError, TypeError, OverflowError)


class Field(NamedTuple):
    """One value in a learner's schema. The attribute may be renamed freely; the name may not."""

    name: str
    attribute: str  # With dots, it is of an inner object, such as one of a compiled class.


def stored(**attributes: str) -> tuple[Field | str, ...]:
    """A schema for `Learner.learned`, from each stored name and the attribute that holds it."""
    return tuple(Field(name, attribute) for name, attribute in attributes.items())


class Learner:
    """Something whose state a resumed session brings back.

    `learned` is its schema: fields, or attributes that are stored under their own names. Each
    holds a number, a NumPy array, a list or deque of numbers, or another learner, and keeps the
    type and shape that `__init__` gave it. Raise `learned_version` when the schema or the meaning
    of a value changes: older knowledge is then set aside, and the part learns again.
    """

    learned: ClassVar[tuple[Field | str, ...]] = ()
    learned_version: ClassVar[int] = 1

    def knowledge(self) -> Knowledge:
        arrays = {VERSION_KEY: np.asarray(self.learned_version)}
        for entry in self.learned:
            name, attribute = (entry, entry) if isinstance(entry, str) else entry
            if isinstance(entry, Field) and name in self.learned:
                name = f"_{name}"  # A user's subclass has an attribute of that name.
            value = attrgetter(attribute)(self)
            if isinstance(value, Learner):
                arrays |= nested(name, value.knowledge())
            else:
                arrays[name] = np.asarray(value)
        return arrays

    def recall(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        """The reverse of `knowledge`. After one of the `MISFIT` errors, discard the learner."""
        version = int(arrays.get(VERSION_KEY, 1))
        if version != self.learned_version:
            raise ValueError(f"version {version} was stored, not {self.learned_version}")
        present = {key.partition(".")[0] for key in arrays}
        for entry in self.learned:
            name, attribute = (entry, entry) if isinstance(entry, str) else entry
            if isinstance(entry, Field) and f"_{name}" in present:
                name = f"_{name}"  # As Piglet 0.1 spelled it.
            fresh = attrgetter(attribute)(self)
            if isinstance(fresh, Learner):
                fresh.recall(section(name, arrays))
            else:
                *owners, last = attribute.split(".")
                setattr(reduce(getattr, owners, self), last, _like(fresh, arrays[name], name))


def nested(name: str, arrays: Mapping[str, NDArray[Any]]) -> Knowledge:
    """An inner learner's knowledge, as it is named within the outer one's."""
    return {f"{name}.{key}": array for key, array in arrays.items()}


def section(name: str, arrays: Mapping[str, NDArray[Any]]) -> Knowledge:
    """The reverse of `nested`."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}


def _like(fresh: Any, array: NDArray[Any], name: str) -> Any:
    if isinstance(fresh, np.ndarray):
        # An array that starts empty grows; any other keeps its shape, which kernels rely on.
        fits = array.shape == fresh.shape if fresh.size else array.ndim == fresh.ndim
        if fits and array.dtype == fresh.dtype:
            return array.copy()
    elif isinstance(fresh, deque | list):
        if array.ndim == 1:
            items = array.tolist()
            return deque(items, fresh.maxlen) if isinstance(fresh, deque) else items
    elif array.ndim == 0:
        if type(fresh) is int and array.dtype.kind == "f" and not array.item().is_integer():
            return array.item()  # It began as a whole number, but is one no longer.
        return type(fresh)(array.item())
    raise ValueError(f"{name} has the wrong shape")
