"""The facts as a TOML file that a person can correct, and as a symbol file for a debugger."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from piglet import goals
from piglet.errors import PigletError
from piglet.files.schema import convert, read_toml
from piglet.game.facts import CONDITIONS, MOST_OTHER_POSITIONS, NAMES, Fact, Facts, Position
from piglet.gameboy import Rom
from piglet.gameboy.buttons import read_opening, write_opening

FORMAT, VERSION = "piglet-facts", 1

_SOURCES = {"experiment": "by experiment", "engine": "read from the engine", "user": "as given"}
_ADDRESS = re.compile(r"(?:(\d+):)?\$([0-9A-Fa-f]{4})\b")

_Given = str | bool | None  # False says that the game has no such thing.


class _Position(Struct, forbid_unknown_fields=True):
    x: str | None = None
    y: str | None = None


class _File(Struct, forbid_unknown_fields=True):
    format: Literal["piglet-facts"] = "piglet-facts"
    version: int = VERSION
    sha256: str | None = None
    player_x: _Given = None
    player_y: _Given = None
    scene: _Given = None
    score: _Given = None
    lives: _Given = None
    health: _Given = None
    locked: _Given = None
    game_over: _Given = None
    opening: tuple[tuple[str, int], ...] | None = None
    other_positions: Annotated[tuple[_Position, ...], Meta(max_length=MOST_OTHER_POSITIONS)] = ()


def path_beside(rom: Rom) -> Path:
    return rom.path.with_suffix(".facts.toml")


def facts_for(rom: Rom, given: Path | None = None, symbols: Path | None = None) -> Facts:
    """A user's facts, from the given file or else from the one beside the ROM, if there is one."""
    path = given or path_beside(rom)
    if given is None and not path.is_file():
        return Facts()
    values = read_toml(path, "a facts file")
    try:
        if isinstance(version := values.get("version"), int) and version > VERSION:
            raise ValueError(f"it has version {version}, and this Piglet reads {VERSION}")
        file = convert(values, _File)
        if file.sha256 and file.sha256.lower() != rom.sha256:
            raise ValueError(
                f"it is of another ROM than {rom.title}, where the addresses may differ; "
                "inspect this one, or delete the line with sha256"
            )
        return _facts(file, goals.symbols_for(rom.path, symbols))
    except ValueError as error:
        raise PigletError(f"{path}: {error}") from error


def _facts(file: _File, symbols: dict[str, goals.Symbol]) -> Facts:
    def fact(name: str, text: _Given) -> Fact | None:
        if text is True:
            raise ValueError(f"{name} must be an expression in quotes, or false")
        try:
            return Fact(goals.parse(text, symbols).text) if isinstance(text, str) else None
        except PigletError as error:
            raise ValueError(f"{name}: {error}") from error

    given = {name: getattr(file, name) for name in (*NAMES, *CONDITIONS)}
    others = tuple(Position(fact("x", each.x), fact("y", each.y)) for each in file.other_positions)
    absent = tuple(name for name, text in given.items() if text is False)
    facts = {name: fact(name, text) for name, text in given.items()}
    opening = None if file.opening is None else read_opening(file.opening)
    return replace(Facts(other_positions=others, absent=absent, opening=opening), **facts)


def grounds(fact: Fact) -> str:
    """Where a fact came from, and how sure it is, in words."""
    sure = f", {fact.confidence:.0%} sure" if fact.source == "experiment" else ""
    return _SOURCES[fact.source] + sure


def format_facts(facts: Facts, rom: Rom) -> str:
    def line(name: str, fact: Fact | None) -> str:
        if fact is None:
            return f"{name} = false" if name in facts.absent else f"# {name} is unknown"
        return f"{name} = {json.dumps(fact.expression)}  # {grounds(fact)}"

    lines = [
        "# What Piglet knows of a game. Each fact is an expression in the goal language.",
        "# Correct one, delete one for her to seek it, or write `score = false` if there is none.",
        f'format = "{FORMAT}"',
        f"version = {VERSION}",
        f'sha256 = "{rom.sha256}"',
        "",
        *(line(name, fact) for name, fact in facts.named().items()),
        *([line("locked", facts.locked)] if facts.locked else []),
        line("game_over", facts.game_over),
    ]
    if facts.opening is not None:
        lines += ["", "# The buttons that lead into play, each with its frames."]
        lines += [f"opening = {json.dumps(write_opening(facts.opening))}"]
    for other in facts.other_positions:
        lines += ["", "[[other_positions]]", line("x", other.x), line("y", other.y)]
    return "\n".join(lines) + "\n"


def format_symbols(facts: Facts) -> str:
    """A label for each address in a fact. The prefix keeps it apart from the fact's own name."""
    lines = ["; What Piglet knows of a game, in the form of an RGBDS symbol file."]
    for name, fact in facts.named().items():
        places = _ADDRESS.findall(fact.expression) if fact else []
        for number, (bank, digits) in enumerate(places, 1):
            # Debuggers take bank 0 at $D000 for a mistake, since the first bank there is 1.
            bank = int(bank or digits[0] in "dD")
            label = f"piglet_{name}" + (f"_{number}" if len(places) > 1 else "")
            lines.append(f"{bank:02x}:{digits.lower()} {label} ; {fact and fact.expression}")
    return "\n".join(lines) + "\n"
