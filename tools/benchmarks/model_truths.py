"""The truths against which the model of a game is marked. The model never sees them."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from piglet import PigletError, goals
from piglet.bench.games import read_entry
from piglet.game.studio import find_variables
from piglet.game.tracker import SAMPLE_FRAMES
from piglet.gameboy import Crash, Machine, Rom, power_on
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP
from piglet.gameboy.rom import rom_from_bytes

LABELS = Path(__file__).parents[2] / "piglet/bench"
NUMBERS = ("player_x", "player_y", "scene", "score", "lives", "health")
DIGITS = {"tuning": "89abcdef", "validation": "567"}

_WALK_FRAMES = 16


@dataclass
class Labelled:
    """A game, and expressions for what is true of it. One that is null says that there is none."""

    slug: str
    rom: Rom
    labels: dict[str, Any]
    is_studio: bool = False


@dataclass
class Truth:
    """What was so on one run. All but the events have an entry for each of the model's samples."""

    in_control: list[bool] = field(default_factory=list)
    numbers: dict[str, list[int]] = field(default_factory=dict)
    events: dict[str, list[int]] = field(default_factory=dict)  # Frames, by the kind of event.


def labelled_games(database: Path, split: str) -> Iterator[Labelled]:
    for path in sorted(LABELS.glob(f"facts-{split}*.json")):
        for labels in json.loads(path.read_bytes()):
            data = read_entry(database, f"entries/{labels['slug']}/{labels['file']}")
            if hashlib.sha256(data).hexdigest() != labels["sha256"]:
                raise PigletError(f"{labels['slug']} is not the build that was labelled")
            yield Labelled(labels["slug"], rom_from_bytes(data, labels["file"]), labels)


def studio_games(database: Path, split: str) -> Iterator[Labelled]:
    """The games of GB Studio 3 and 4, in the order of their slugs' hashes."""
    slugs = (entry.parent.name for entry in database.glob("entries/*/game.json"))
    for digest, slug in sorted((hashlib.sha256(slug.encode()).hexdigest(), slug) for slug in slugs):
        entry = json.loads((database / "entries" / slug / "game.json").read_bytes())
        files = [f for f in entry["files"] if f["filename"].lower().endswith((".gb", ".gbc"))]
        if digest[0] in DIGITS[split] and entry.get("typetag") == "game" and files:
            name = max(files, key=lambda f: (f.get("default", 0), f.get("playable", 0)))["filename"]
            with suppress(PigletError):
                rom = rom_from_bytes(read_entry(database, f"entries/{slug}/{name}"), name)
                if variables := find_variables(rom.data):
                    labels = {
                        "in_control": f"[{variables.lock}] == 0 and not [{variables.player}] & 4",
                        "player_x": f"word({variables.player + 1}) / {variables.units}",
                        "player_y": f"word({variables.player + 3}) / {variables.units}",
                        "scene": f"word({variables.scene}, 3)",
                    }
                    yield Labelled(slug, rom, labels, is_studio=True)


def truth_of(game: Labelled, inputs: bytes) -> Truth:
    read = {name: _reader(text) for name, text in game.labels.items() if _is_label(name, text)}
    truth = Truth(numbers={name: [] for name in NUMBERS if name in read})
    watched = {
        name: read[name] for name in read if name.startswith(("dead", "game_over", "ending"))
    }
    truth.events = {_kind(name): [] for name in game.labels if name.startswith(("dead", "game_o"))}
    truth.events |= {"ending": []} if "ending" in game.labels else {}
    last, last_control = dict.fromkeys(watched, 0), -(10**6)
    with power_on(game.rom) as machine, suppress(Crash):
        step = 1 if watched else SAMPLE_FRAMES
        for frame in range(step, len(inputs) + 1, step):
            machine.run(inputs[frame - step : frame])
            for name, value in ((name, reader(machine)) for name, reader in watched.items()):
                # Memory that is not yet set, and an attract mode, can look like any event.
                if _happened(name, last[name], value) and frame - last_control < 1200:
                    truth.events[_kind(name)].append(frame)
                last[name] = value
            if frame % SAMPLE_FRAMES == 0:
                for name, values in truth.numbers.items():
                    values.append(read[name](machine))
                in_control = bool(read["in_control"](machine))
                if in_control and game.is_studio:
                    in_control = _can_walk(machine, read["player_x"], read["player_y"])
                truth.in_control.append(in_control)
                last_control = frame if in_control else last_control
    return truth


def _is_label(name: str, text: object) -> bool:
    return isinstance(text, str) and name not in ("slug", "file", "sha256", "notes")


def _reader(text: str) -> Callable[[Machine], int]:
    return (lambda machine: 0) if text == "0" else goals.parse(text)


def _kind(name: str) -> str:
    return "death" if name.startswith("dead") else name


def _happened(name: str, before: int, now: int) -> bool:
    if name.startswith("dead_when"):
        return now - before == (1 if name.endswith("rises") else -1)
    return bool(now and not before)


def _can_walk(machine: Machine, *axes: Callable[[Machine], int]) -> bool:
    """A title that waits for Start leaves GB Studio unlocked, so the player must also obey."""
    here, ends = machine.snapshot(), set()
    for button in (LEFT, RIGHT, UP, DOWN):
        machine.run(bytes(1) + bytes([button]) * _WALK_FRAMES)
        ends.add(tuple(axis(machine) for axis in axes))
        machine.restore(here)
        if len(ends) > 1:
            return True
    return False
