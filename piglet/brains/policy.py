"""The policy file: versioned JSON that holds an evolved program or network, and only data."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, to_builtins

from piglet.brains.network import Network, WiredNetwork, Wiring, weight_count
from piglet.brains.senses import LANGUAGE
from piglet.files import MIB, decode_text
from piglet.files.schema import convert, reading
from piglet.game import Fact, Facts
from piglet.game.body import Body
from piglet.gameboy import addresses
from piglet.gameboy.bundled import FOLDER
from piglet.gameboy.buttons import read_buttons, read_opening, write_buttons, write_opening
from piglet.trees import Tree, read_tree, write_tree

FORMAT, VERSION = "piglet-policy", 2  # A policy with no facts is still written as version 1.
MAX_BYTES = 8 * MIB
MAX_WEIGHTS = 250_000
MAX_LAYERS = 8
MAX_HOLD = 600

_MAX_PULSE = _MAX_INVARIANTS = _MAX_TAPS = 256
_LARGEST_WEIGHT = 1e6
_SURE = 0.9  # The file does not say how sure its facts are, but a champion played by them.
_UNFOLDED = ("about", "facts", "program")  # The keys that are written on several lines.

Genome = Tree | WiredNetwork
Hold = Annotated[int, Meta(ge=1, le=MAX_HOLD)]
Address = Annotated[int, Meta(ge=0, lt=addresses.SIZE)]
Invariants = tuple[tuple[Address, Annotated[int, Meta(ge=0, le=255)]], ...]

_FactName = Literal["player_x", "player_y", "scene", "score", "locked"]
_Real = Annotated[float, Meta(ge=-_LARGEST_WEIGHT, le=_LARGEST_WEIGHT)]
_Spread = Annotated[float, Meta(ge=1 / _LARGEST_WEIGHT, le=_LARGEST_WEIGHT)]


class _StoredRom(Struct):
    title: str
    sha256: Annotated[str, Meta(pattern=r"^([0-9a-f]{64})?\Z")]


class _StoredPolicy(Struct):
    """The keys of a `_StoredTree` or a `_StoredNetwork` lie beside these."""

    kind: str
    rom: _StoredRom
    about: dict[str, str | int | float]
    hold: Hold
    pulse: Annotated[tuple[Address, ...], Meta(max_length=_MAX_PULSE)] = ()
    facts: dict[_FactName, str] | None = None
    body: Body | None = None
    opening: tuple[tuple[str, int], ...] = ()
    menu: Annotated[tuple[str, ...], Meta(max_length=_MAX_TAPS)] = ()
    invariants: Annotated[Invariants, Meta(max_length=_MAX_INVARIANTS)] = ()


class _StoredTree(Struct):
    program: str | list[str]


class _StoredNetwork(Struct):
    inputs: Annotated[tuple[tuple[Address, _Real, _Spread], ...], Meta(min_length=1)]
    hidden: Annotated[
        list[Annotated[int, Meta(ge=1, le=MAX_WEIGHTS)]], Meta(max_length=MAX_LAYERS - 1)
    ]
    moves: Annotated[list[str], Meta(min_length=1)]
    weights: Annotated[tuple[_Real, ...], Meta(max_length=MAX_WEIGHTS)]


@dataclass(frozen=True)
class Policy:
    genome: Genome
    title: str = ""  # Of the game that it was made for.
    sha256: str = ""
    hold: int = 4  # Frames between decisions.
    pulse: tuple[int, ...] = ()  # Bytes that keep changing in play, and rest in menus.
    about: Mapping[str, str | int | float] = field(default_factory=dict)  # How it was made.
    opening: bytes = b""  # The buttons of each frame from power-on to play.
    menu: tuple[int, ...] = ()  # Buttons to tap in turn in menus.
    invariants: Invariants = ()  # Addresses, and the values that they hold in play.
    # With facts, the model of the game tells play from menus, in place of the pulse and invariants.
    facts: Facts | None = None
    body: Body | None = None

    @property
    def expressions(self) -> dict[str, str]:
        """The expression of each fact that its brain reads."""
        return _expressions(self.facts)

    @property
    def kind(self) -> str:
        return "network" if isinstance(self.genome, WiredNetwork) else "tree"

    def as_json(self) -> dict[str, Any]:
        opening = list(map(list, write_opening(self.opening)))
        return {
            "format": FORMAT,
            "version": VERSION if self.facts else 1,
            "kind": self.kind,
            "rom": {"title": self.title, "sha256": self.sha256},
            "about": dict(self.about),
            "hold": self.hold,
            **({"facts": self.expressions} if self.facts else {"pulse": list(self.pulse)}),
            **({"body": to_builtins(self.body)} if self.body else {}),
            **({"invariants": list(map(list, self.invariants))} if self.invariants else {}),
            **({"menu": list(map(write_buttons, self.menu))} if self.menu else {}),
            **encode_genome(self.genome),
            **({"opening": opening} if opening else {}),
        }


def encode_policy(policy: Policy) -> bytes:
    lines = [
        f"  {json.dumps(key)}: "
        + json.dumps(value, indent=2 if key in _UNFOLDED else None).replace("\n", "\n  ")
        for key, value in policy.as_json().items()
    ]
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def bundled_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.json"))}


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
        stored = convert(values, _StoredPolicy)
        policy = Policy(
            decode_genome(values),
            stored.rom.title[:80],
            stored.rom.sha256,
            stored.hold,
            stored.pulse,
            stored.about,
            read_opening(stored.opening),
            _presses(stored.menu, "press of the menu"),
            stored.invariants,
            None if stored.facts is None else _facts(stored.facts),
            stored.body,
        )
        if stored.kind != policy.kind:
            raise ValueError(f"kind must be {policy.kind}, to match what it holds")
        return policy


def encode_genome(genome: Genome) -> dict[str, Any]:
    if not isinstance(genome, WiredNetwork):
        return {"program": write_tree(LANGUAGE, genome).split("\n")}
    return {
        "inputs": [list(source) for source in genome.wiring.inputs],
        "hidden": list(genome.network.sizes[1:-1]),
        "moves": [write_buttons(move) for move in genome.wiring.moves],
        "weights": list(genome.network.weights),
    }


def decode_genome(values: Mapping[str, Any]) -> Genome:
    if "weights" in values:
        return _network(convert(values, _StoredNetwork))
    program = convert(values, _StoredTree).program
    return read_tree(LANGUAGE, program if isinstance(program, str) else "\n".join(program))


def _network(stored: _StoredNetwork) -> WiredNetwork:
    sizes = (len(stored.inputs), *stored.hidden, len(stored.moves))
    if len(stored.weights) != (needed := weight_count(sizes)):
        raise ValueError(f"its layers need {needed:,} weights, not {len(stored.weights):,}")
    wiring = Wiring(stored.inputs, _presses(stored.moves, "move"))
    return WiredNetwork(wiring, Network(sizes, stored.weights))


def brain_facts(facts: Facts) -> Facts:
    """All that a policy's file keeps of a game's facts."""
    return _facts(_expressions(facts))


def _expressions(facts: Facts | None) -> dict[str, str]:
    named = {name: getattr(facts, name, None) for name in get_args(_FactName)}
    return {name: fact.expression for name, fact in named.items() if fact}


def _facts(expressions: Mapping[Any, str]) -> Facts:
    named: Any = {name: Fact(text, _SURE, "experiment") for name, text in expressions.items()}
    return Facts(**named)


def _presses(names: Iterable[str], kind: str) -> tuple[int, ...]:
    try:
        return tuple(map(read_buttons, names))
    except ValueError as error:
        raise ValueError(f"each {kind} must be {error}") from error
