"""Numbers as programs and editors give them, turned into Python's own."""

from typing import Any

import numpy as np

from piglet.errors import PigletError
from piglet.files.schema import convert

_EXACT = 2**53  # Beyond this a float may not be the whole number that was meant.


def plain(value: Any) -> Any:
    """The value with NumPy's numbers and arrays as Python's, and with whole floats as integers.

    NumPy's integers overflow in arithmetic, and many writers of JSON spell 1 as 1.0.
    """
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer() and abs(value) <= _EXACT:
        return int(value)
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if type(value) is dict:
        return {key: plain(inner) for key, inner in value.items()}
    return value


def checked(name: str, value: object, schema: Any) -> Any:
    """A function's argument in the schema's own type, or an error that names it."""
    try:
        return convert(plain(value), schema, name)
    except ValueError as error:
        raise PigletError(str(error)) from error
