"""The policy file: versioned JSON that holds an evolved program or network, and only data."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from piglet.brains.network import Network, WiredNetwork, Wiring, weight_count
from piglet.brains.senses import LANGUAGE, read_buttons, write_buttons
from piglet.errors import PigletError
from piglet.files import MIB, decode_text, read_text, replacing
from piglet.gameboy import addresses
from piglet.gameboy.rom import BUNDLED
from piglet.trees import Tree, read_tree, write_tree

FORMAT, VERSION = "piglet-policy", 1
MAX_BYTES = 8 * MIB
MAX_WEIGHTS = 250_000
MAX_LAYERS = 8
MAX_HOLD = 600

_MAX_PULSE = 256
_LARGEST_WEIGHT = 1e6

Genome = Tree | WiredNetwork


@dataclass(frozen=True)
class Policy:
    genome: Genome
    title: str = ""  # Of the game that it was made for.
    sha256: str = ""
    hold: int = 4  # Frames between decisions.
    pulse: tuple[int, ...] = ()  # Bytes that keep changing in play, and rest in menus.
    about: Mapping[str, str | int | float] = field(default_factory=dict)  # How it was made.

    @property
    def kind(self) -> str:
        return "network" if isinstance(self.genome, WiredNetwork) else "tree"

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "kind": self.kind,
            "rom": {"title": self.title, "sha256": self.sha256},
            "about": dict(self.about),
            "hold": self.hold,
            "pulse": list(self.pulse),
            **encode_genome(self.genome),
        }


def write_policy(policy: Policy, path: Path) -> None:
    lines = [
        f"  {json.dumps(key)}: "
        + json.dumps(value, indent=2 if key in ("about", "program") else None).replace("\n", "\n  ")
        for key, value in policy.as_json().items()
    ]
    with replacing(path) as scratch:
        scratch.write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())


def bundled_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(BUNDLED.glob("*.json"))}


def locate(name: str | Path) -> Path:
    """The file of that name, or else the bundled policy."""
    path = Path(name)
    bundled = bundled_policies().get(str(name).removesuffix(".json"))
    return bundled if bundled and not path.is_file() else path


def is_policy(name: str | Path) -> bool:
    """Whether the name or the first bytes suggest a policy."""
    try:
        path = locate(name)
        if path.suffix.lower() == ".json":
            return True
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return decode_text(file.read(64)).lstrip().startswith("{")
    except (OSError, ValueError):
        return False


def read_policy(name: str | Path) -> Policy:
    path = locate(name)
    with reading(path, FORMAT, VERSION, MAX_BYTES, "a policy") as values:
        rom, about = entry(values, "rom", dict), entry(values, "about", dict)
        if not all(type(value) in (str, int, float) for value in about.values()):
            raise ValueError("about may hold only text and numbers")
        if not re.fullmatch(r"([0-9a-f]{64})?", entry(rom, "sha256", str)):
            raise ValueError("sha256 must be 64 hexadecimal digits")
        if len(entry(values, "pulse", list)) > _MAX_PULSE:
            raise ValueError(f"pulse has over {_MAX_PULSE} addresses")
        policy = Policy(
            decode_genome(values),
            entry(rom, "title", str)[:80],
            rom["sha256"],
            whole(entry(values, "hold", int), 1, MAX_HOLD, "hold"),
            tuple(_address(address) for address in values["pulse"]),
            about,
        )
        if entry(values, "kind", str) != policy.kind:
            raise ValueError(f"kind must be {policy.kind}, to match what it holds")
        return policy


@contextmanager
def reading(path: Path, form: str, version: int, limit: int, kind: str) -> Iterator[dict[str, Any]]:
    """The object in one of our JSON files. A `ValueError` in the block is blamed on the file."""
    text = read_text(path, limit, kind)
    try:
        values = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError as error:
        raise PigletError(f"{path} is nested too deeply for {kind}") from error
    except ValueError as error:
        raise PigletError(f"{path} is not JSON, so not {kind}: {error}") from error
    if not isinstance(values, dict) or values.get("format") != form:
        raise PigletError(f'{path} is not {kind}: it lacks "format": "{form}"')
    try:
        if entry(values, "version", int) != version:
            raise ValueError(f"it has version {values['version']}, and this Piglet reads {version}")
        yield values
    except ValueError as error:
        raise PigletError(f"{path}: {error}") from error


_KINDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}


def entry(values: Any, key: str, kind: type) -> Any:
    if not isinstance(values, dict) or type(values.get(key)) is not kind:
        raise ValueError(f"{key} must be {_KINDS[kind]}")
    return values[key]


def whole(value: object, low: int, high: int, name: str) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}")
    return value


def encode_genome(genome: Genome) -> dict[str, Any]:
    if not isinstance(genome, WiredNetwork):
        return {"program": write_tree(LANGUAGE, genome).split("\n")}
    return {
        "inputs": [list(source) for source in genome.wiring.inputs],
        "hidden": list(genome.network.sizes[1:-1]),
        "moves": [write_buttons(move) for move in genome.wiring.moves],
        "weights": list(genome.network.weights),
    }


def decode_genome(values: Any) -> Genome:
    if isinstance(values, dict) and "weights" in values:
        return _decode_network(values)
    lines = values.get("program") if isinstance(values, dict) else None
    lines = lines if isinstance(lines, list) else [lines]
    if not all(isinstance(line, str) for line in lines):
        raise ValueError("program must be text, or a list of its lines")
    return read_tree(LANGUAGE, "\n".join(lines))


def _decode_network(values: dict[str, Any]) -> WiredNetwork:
    inputs, hidden, moves, weights = (
        entry(values, key, list) for key in ("inputs", "hidden", "moves", "weights")
    )
    if len(hidden) >= MAX_LAYERS or len(weights) > MAX_WEIGHTS:
        raise ValueError(f"a network has at most {MAX_LAYERS} layers and {MAX_WEIGHTS:,} weights")
    sizes = [whole(n, 1, MAX_WEIGHTS, "a layer's size") for n in (len(inputs), *hidden, len(moves))]
    if len(weights) != weight_count(sizes):
        raise ValueError(f"its layers need {weight_count(sizes):,} weights, not {len(weights):,}")
    if not all(type(row) is list and len(row) == 3 for row in inputs):
        raise ValueError("each input must be an address, a middle and a spread")
    sources = tuple((_address(at), _real(middle), _real(spread)) for at, middle, spread in inputs)
    if any(spread < 1 / _LARGEST_WEIGHT for _, _, spread in sources):
        raise ValueError("an input's spread must be above 0")
    try:
        buttons = tuple(read_buttons(str(move)) for move in moves)
    except ValueError as error:
        raise ValueError(f"each move must be {error}") from error
    return WiredNetwork(Wiring(sources, buttons), Network(tuple(sizes), tuple(map(_real, weights))))


def _address(value: object) -> int:
    return whole(value, 0, addresses.SIZE - 1, "an address")


def _real(value: Any) -> float:
    if type(value) not in (int, float) or abs(value) > _LARGEST_WEIGHT:
        raise ValueError("a network holds only numbers, of a million at most")
    return float(value)


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return value
