"""`piglet inspect`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from piglet.cli import options
from piglet.cli.terminal import counted, frames_and_time, show_facts, show_json, tell
from piglet.game import Fact
from piglet.game.facts_file import grounds
from piglet.inspection import Inspection, inspect

_LINES_SHOWN, _LETTERS_SHOWN = 4, 76


def command(
    rom: options.RomArgument = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE.toml", help="Write the facts, to correct and to give with --facts."),
    ] = None,
    sym: Annotated[
        Path | None, Option(metavar="FILE.sym", help="Write their addresses for a debugger.")
    ] = None,
    picture: Annotated[
        Path | None, Option(metavar="FILE.png", help="The evidence. Default: NAME.facts.png.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace those files, even if they were edited.")
    ] = False,
    facts: options.FactsFile = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: 0.")] = None,
    start_from: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Start from inputs or a PyBoy state.")
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Start with a battery save.")] = None,
    model: options.ModelName = None,
    symbols: options.Symbols = None,
    settings_file: options.SettingsFile = None,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Work out a game: the player's position, its scenes, score, lives, deaths and text.

    Example: piglet inspect game.gb --out game.facts.toml
    """
    settings = options.gather_settings(settings_file, assignments, {"seed": seed}, seed=0)
    game = options.open_rom(rom)
    options.warn_if_slow()
    name = re.sub(r"[^\w.-]+", "-", game.path.stem).lstrip(".-")[:80] or "game"
    written = {"picture": picture or Path(f"{name}.facts.png"), "out": out, "sym": sym}
    if not as_json:
        tell(f"playing {game.title} for a few seconds, and then trying experiments on it")
    found = inspect(
        game,
        settings,
        facts=facts,
        model=options.parse_model(model),
        start_from=start_from,
        save=save,
        symbols=symbols,
        overwrite=overwrite,
        **written,
    )
    if as_json:
        show_json(found.describe() | written)
    else:
        labels = {"picture": "Evidence", "out": "Facts", "sym": "Symbols"}
        show_facts(_summary(found) | {labels[key]: path or [] for key, path in written.items()})


def _summary(found: Inspection) -> dict[str, object]:
    facts, reading = found.facts, found.reading
    named = facts.named() | {"game_over": facts.game_over}
    width = max((len(fact.expression) for fact in named.values() if fact), default=0)

    def line(name: str, fact: Fact | None) -> str:
        if fact is None:
            return "none" if name in facts.absent else "unknown"
        return f"{fact.expression:{width}}  ({grounds(fact)})"

    kinds = [event.kind for event in reading.events]
    events = [counted(kinds.count(kind), kind.replace("_", " ")) for kind in dict.fromkeys(kinds)]
    in_control = len(reading.play) / max(len(reading.samples), 1)
    lines = [text[:_LETTERS_SHOWN] for _, text in reading.text[:_LINES_SHOWN]]
    more = len(reading.text) - len(lines)
    return {
        "Game": found.rom.title + (f", made with {facts.engine}" if facts.engine else ""),
        **{name: line(name, fact) for name, fact in named.items()},
        "Opening": "unknown" if facts.opening is None else frames_and_time(len(facts.opening)),
        "Her run": f"{frames_and_time(len(found.run))}, with control for {in_control:.0%} of it",
        "Scenes": f"{len(reading.first_visits)}, with {counted(len(reading.first_doors), 'door')}",
        "Events": ", ".join(events) or "none",
        "Text": [*lines, f"and {more:,} more, which --json lists"]
        if more
        else lines or "none read",
    }
