"""Each part's stored knowledge has a schema, which changes only with its version."""

import json
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from cartridges import as_rom, cartridge

from piglet import Play, Settings
from piglet.agent.agents import AGENTS, BACKTRACKERS, INTERESTS, Agent
from piglet.brains.playout import PlayoutBrain
from piglet.brains.registry import BRAINS, make_brain
from piglet.gameboy import power_on
from piglet.learner import VERSION_KEY, Learner, stored
from piglet.session.payloads import decode_knowledge, encode_knowledge

SCHEMAS = Path(__file__).parents[1] / "data/knowledge-schemas.json"
PARTS = [
    "loop play",
    *(f"interest {name}" for name in INTERESTS),
    *(f"brain {name}" for name in [*BRAINS, "truffle-trot-champion"]),
    *(f"backtracker {name}" for name in BACKTRACKERS),
]


def schema_of(part):
    """Its version, and the type and shape of each array before it has learned anything."""
    (kind, name), settings = part.split(), Settings(goal="[$C000]")
    if kind == "loop":
        with power_on(as_rom(cartridge())) as machine:
            known = Play(machine, Agent(settings)).knowledge()
        parts = ("agent.interest.", "agent.brain.", "agent.backtracker.")
        known = {key: array for key, array in known.items() if not key.startswith(parts)}
    elif kind == "interest":
        known = INTERESTS[name](settings).knowledge()
    elif kind == "brain":
        known = make_brain(name, settings, Random(0)).knowledge()
    else:
        known = BACKTRACKERS[name](settings, Random(0)).knowledge()
    version = int(known.pop(VERSION_KEY))
    # An inner learner's version shows where it is not the first.
    return version, {
        key: int(array) if key.endswith(VERSION_KEY) else f"{array.dtype}{list(array.shape)}"
        for key, array in known.items()
        if not (key.endswith(VERSION_KEY) and array == 1)
    }


@pytest.mark.parametrize("part", PARTS)
def test_a_schema_changes_only_with_its_version(part):
    version, schema = schema_of(part)
    written = json.loads(SCHEMAS.read_text(encoding="utf-8"))
    assert written.get(f"{part} {version}") == schema, (
        "raise learned_version if this one has been released, and then run "
        f"`PYTHONPATH=tests python tests/agent/test_knowledge.py {part}`"
    )


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("agent", "explorer go-explore wideeyes random"),
        ("interest", "changes novelty goal"),
        ("brain", "random vote sticky adaptive playout network"),
        ("backtrack", "none stack archive frames"),
    ],
)
def test_the_released_names_of_parts_resolve(key, names):
    table = {"agent": AGENTS, "interest": INTERESTS, "brain": BRAINS, "backtrack": BACKTRACKERS}
    for name in names.split():
        assert name in table[key]  # A session's brain is loaded only if it is built in.
        assert Agent(Settings(goal="[$C000]", **{key: name})).knowledge()


class Before(Learner):
    learned = stored(total="_sum")
    _sum = 0


class Renamed(Learner):
    learned = stored(total="_so_far")
    _so_far = 0


def test_an_attribute_can_be_renamed_under_its_stored_name():
    before, renamed = Before(), Renamed()
    before._sum = 7
    renamed.recall(before.knowledge())
    assert renamed._so_far == 7


def test_a_released_name_is_still_read():
    renamed = Renamed()
    renamed.recall({"_total": np.asarray(7)})
    assert renamed._so_far == 7


def test_knowledge_of_another_version_is_not_taken():
    class Changed(Before):
        learned_version = 2

    for giver, taker in ((Before, Changed), (Changed, Before)):
        with pytest.raises(ValueError, match="version"):
            taker().recall(giver().knowledge())


def test_a_subclass_may_store_an_attribute_that_has_the_name_of_a_field():
    class Mine(PlayoutBrain):
        learned = (*PlayoutBrain.learned, "move")
        move = 0

    taught, fresh = (Mine(Settings(), Random(0)) for _ in range(2))
    taught.move, taught._move = 5, 3
    fresh.recall(taught.knowledge())
    assert (fresh.move, fresh._move) == (5, 3)


@pytest.mark.parametrize("kind", [bool, np.int8, np.uint64, np.float16, np.float32, float])
def test_knowledge_of_any_kind_of_number_is_stored(kind):
    stored = decode_knowledge(encode_knowledge({"prices": np.ones(3, kind)}))["prices"]
    assert (stored.dtype, stored.tolist()) == (kind, [1, 1, 1])


if __name__ == "__main__":  # Writes down the schema of the part that is named.
    part = " ".join(sys.argv[1:])
    version, schema = schema_of(part)
    written = json.loads(SCHEMAS.read_text(encoding="utf-8")) | {f"{part} {version}": schema}
    SCHEMAS.write_text(json.dumps(written, indent=1) + "\n", encoding="utf-8")
