"""An evolution as it stands between generations, and its file."""

import json
from base64 import b64encode
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, to_builtins

from piglet.brains.policy import Genome, decode_genome, encode_genome
from piglet.errors import PigletError
from piglet.evolution.plan import Plan
from piglet.evolution.scouting import Route
from piglet.evolution.selection import Scored
from piglet.files import MIB
from piglet.files.schema import convert, reading
from piglet.game import Facts
from piglet.gameboy import Model, Start
from piglet.settings import unknown

FORMAT, VERSION = "piglet-evolution", 2
MAX_GENERATIONS = 1_000_000

_MAX_BYTES = 256 * MIB


class Generation(NamedTuple):
    best: float  # The leader's mean on this generation's starts.
    typical: float  # The median of those that played them all.
    size: int  # Of the leader.
    frames: int  # Played so far.


@dataclass
class Checkpoint:
    plan: Plan
    sha256: str
    beginning: Start
    opening: bytes | None  # Inputs to the first moment of play, once they are known.
    seeds: list[Genome]
    generations: int | None = None  # Where the run was asked to end.
    history: list[Generation] = field(default_factory=list)
    parents: list[Scored[Genome]] = field(default_factory=list)  # The best first.
    path: Path | None = field(default=None, compare=False)  # Where it was last read or saved.
    route: Route | None = None  # If the explorer has searched.
    policies: list[str] = field(default_factory=list)  # Digests of those that it last wrote.
    facts: Facts | None = None  # Once the game has been studied.
    given_facts: Facts = field(default_factory=Facts, compare=False)  # The study begins from these.


class _StoredCheckpoint(Struct):
    plan: dict[str, Any]
    sha256: str
    seeds: list[dict[str, Any]]
    history: list[Generation]
    parents: list[dict[str, Any]]
    model: Model | None = None
    opening: bytes | None = None
    save: bytes | None = None
    state: bytes | None = None
    generations: Annotated[int, Meta(ge=1, le=MAX_GENERATIONS)] | None = None
    route: Route | None = None
    policies: list[str] = []
    facts: Facts | None = None


class _StoredParent(Struct):
    """Its genome's keys lie beside these."""

    scores: Annotated[tuple[float, ...], Meta(min_length=1)]
    size: int


def checkpoint_path(policy: Path) -> Path:
    return policy.parent / f"{policy.stem}.evolution"


def encode_checkpoint(state: Checkpoint) -> bytes:
    blobs = {"opening": state.opening, "save": state.beginning.save, "state": state.beginning.state}
    values = {
        "format": FORMAT,
        "version": VERSION,
        "plan": asdict(state.plan),
        "sha256": state.sha256,
        "model": state.beginning.model,
        **{key: b64encode(blob).decode() for key, blob in blobs.items() if blob is not None},
        "seeds": [encode_genome(genome) for genome in state.seeds],
        "generations": state.generations,
        "history": state.history,
        "parents": [
            {"scores": parent.scores, "size": parent.size, **encode_genome(parent.genome)}
            for parent in state.parents
        ],
        "route": to_builtins(state.route),
        "policies": state.policies,
        "facts": to_builtins(state.facts),
    }
    return json.dumps(values).encode()


def read_checkpoint(path: Path) -> Checkpoint:
    with reading(path, FORMAT, VERSION, _MAX_BYTES, "a saved evolution") as values:
        try:
            return _decode(convert(values, _StoredCheckpoint), path)
        except PigletError as error:
            raise ValueError(f"it is damaged ({error})") from error


def _decode(stored: _StoredCheckpoint, path: Path) -> Checkpoint:
    known = [spec.name for spec in fields(Plan)]
    for key in stored.plan.keys() - known:
        raise unknown("key of a plan", key, known)
    found = Checkpoint(
        Plan(**stored.plan),
        stored.sha256,
        Start(stored.model, stored.save, stored.state),
        stored.opening,
        [decode_genome(seed) for seed in stored.seeds],
        stored.generations,
        stored.history,
        [_parent(values) for values in stored.parents],
        path.resolve(),
        stored.route,
        stored.policies,
        stored.facts,
    )
    cases = {len(parent.scores) for parent in found.parents}
    genomes = [*found.seeds, *(parent.genome for parent in found.parents)]
    trees = {isinstance(genome, tuple) for genome in genomes} | {found.plan.kind == "tree"}
    if len(cases) != bool(found.history) or len(trees) > 1:
        raise ValueError("its population does not fit its plan")
    return found


def _parent(values: dict[str, Any]) -> Scored[Genome]:
    stored = convert(values, _StoredParent, "parents")
    return Scored(decode_genome(values), stored.scores, stored.size)
