"""Reading JSON and TOML files against a msgspec schema, with one line for what is wrong."""

import json
import math
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from piglet.errors import PigletError
from piglet.files import MIB, explained, read_text

_T = TypeVar("_T")

_EXACT = 2**53  # Beyond this a float may not be the whole number that was meant.

# Our keys have few dots, and tomllib needs memory by the square of a key's parts.
_MAX_KEY_PARTS = 16
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_KEY_PART}[ \t]*+){{{_MAX_KEY_PARTS}}}")

_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "bytes": "Base64 text",
}


class _Versioned(msgspec.Struct):
    version: int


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


def convert(value: object, schema: type[_T], name: str = "", *, strict: bool = True) -> _T:
    """Raises a `ValueError` that names the key, in a user's words. `name` is the value's own."""
    try:
        with suppress(msgspec.ValidationError):  # A value that fits keeps its floats.
            return msgspec.convert(value, schema, strict=strict)
        return msgspec.convert(plain(value), schema, strict=strict)
    except RecursionError as error:
        raise ValueError(f"{name or 'it'} is nested too deeply") from error
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        place = (name + place.removesuffix("`")).lstrip(".")
        problem = re.sub(r"`([\w |]+)`", _in_words, problem)
        if problem.startswith("Expected"):
            problem = problem.replace("Expected", "must be", 1).replace(", got", ", not")
            raise ValueError(f"{place or 'it'} {problem}") from error
        problem = f"{problem[0].lower()}{problem[1:200]}"
        raise ValueError(f"{place}: {problem}" if place else problem) from error


def checked(name: str, value: object, schema: Any) -> Any:
    """A function's argument in the schema's own type, or an error that names it."""
    try:
        return convert(value, schema, name)
    except ValueError as error:
        raise PigletError(str(error)) from error


def check_fields(instance: Any, skip: Collection[str] = ()) -> None:
    """For a dataclass's `__post_init__`: one by one, since converting the whole would recurse."""
    for spec in fields(instance):
        if spec.name not in skip:
            value = checked(spec.name, getattr(instance, spec.name), spec.type)
            object.__setattr__(instance, spec.name, value)


def _in_words(quoted: re.Match[str]) -> str:
    return " or ".join(_WORDS.get(name, name) for name in quoted[1].split(" | "))


def read_json(path: Path, limit: int, kind: str) -> Any:
    """Parsed by the standard library, whose errors give the line."""
    text = read_text(path, limit, kind)
    try:
        return json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError as error:
        raise PigletError(f"{path} is nested too deeply for {kind}") from error
    except ValueError as error:
        raise PigletError(f"{path} is not JSON, so not {kind}: {error}") from error


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    with explained(path, "read"):
        if path.is_file() and not path.stat().st_size:
            return {}
    text = read_text(path, MIB, kind)
    if _DEEP_KEY.search(text):
        raise PigletError(f"{path}: a key has over {_MAX_KEY_PARTS} parts, too many for {kind}")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise PigletError(f"{path}: {error}") from error
    except ValueError as error:  # Python refuses to read it.
        raise PigletError(f"{path}: a number has too many digits for {kind}") from error
    except RecursionError as error:
        raise PigletError(f"{path}: nested too deeply for {kind}") from error


@contextmanager
def reading(path: Path, form: str, version: int, limit: int, kind: str) -> Iterator[dict[str, Any]]:
    """The object in one of our JSON files. A `ValueError` in the block is blamed on the file."""
    values = read_json(path, limit, kind)
    if not isinstance(values, dict) or values.get("format") != form:
        raise PigletError(f'{path} is not {kind}: it lacks "format": "{form}"')
    try:
        if not 1 <= (found := convert(values, _Versioned).version) <= version:
            raise ValueError(f"it has version {found}, and this Piglet reads up to {version}")
        yield values
    except ValueError as error:
        raise PigletError(f"{path}: {error}") from error


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return value
