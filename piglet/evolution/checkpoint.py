"""An evolution as it stands between generations, and its file."""

import json
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from piglet.brains.policy import Genome, decode_genome, encode_genome, entry, reading, whole
from piglet.errors import PigletError
from piglet.evolution.plan import Plan
from piglet.evolution.selection import Scored
from piglet.files import MIB, replacing
from piglet.gameboy import Start

FORMAT, VERSION = "piglet-evolution", 1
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


def checkpoint_path(policy: Path) -> Path:
    return policy.with_name(f"{policy.stem}.evolution")


def write_checkpoint(state: Checkpoint, path: Path) -> None:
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
    }
    with replacing(path) as scratch:
        scratch.write_bytes(json.dumps(values).encode())


def read_checkpoint(path: Path) -> Checkpoint:
    with reading(path, FORMAT, VERSION, _MAX_BYTES, "a saved evolution") as values:
        try:
            return _decode(values)
        except (TypeError, OverflowError, PigletError) as error:
            raise ValueError(f"it is damaged ({error})") from error


def _decode(values: dict[str, Any]) -> Checkpoint:
    opening, save, state = (
        b64decode(entry(values, key, str), validate=True) if key in values else None
        for key in ("opening", "save", "state")
    )
    if values.get("model") not in (None, "dmg", "cgb"):
        raise ValueError("model must be dmg or cgb")
    limit = values.get("generations")
    found = Checkpoint(
        Plan(**entry(values, "plan", dict)),
        entry(values, "sha256", str),
        Start(values.get("model"), save, state),
        opening,
        [decode_genome(seed) for seed in entry(values, "seeds", list)],
        None if limit is None else whole(limit, 1, MAX_GENERATIONS, "generations"),
        [
            Generation(float(best), float(typical), int(size), int(frames))
            for best, typical, size, frames in entry(values, "history", list)
        ],
        [
            Scored(
                decode_genome(p), tuple(map(float, entry(p, "scores", list))), entry(p, "size", int)
            )
            for p in entry(values, "parents", list)
        ],
    )
    cases = {len(parent.scores) for parent in found.parents}
    genomes = [*found.seeds, *(parent.genome for parent in found.parents)]
    trees = {isinstance(genome, tuple) for genome in genomes} | {found.plan.kind == "tree"}
    if len(cases) != bool(found.history) or 0 in cases or len(trees) > 1:
        raise ValueError("its population does not fit its plan")
    return found
