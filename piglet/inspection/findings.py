"""Works out a game from its ROM alone."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from piglet.files import kinds, noting_inputs
from piglet.files.output import Output
from piglet.game import Facts, Reading, facts_for, frame_of
from piglet.game.facts_file import format_facts, format_symbols, path_beside
from piglet.gameboy import Model, Rom, load_rom
from piglet.gameboy.rom import DEFAULT_GAME
from piglet.hub.shelf import billing
from piglet.inspection.evidence import evidence_sheet
from piglet.inspection.study import Study
from piglet.media.achievements import quick_frames
from piglet.milestones import Chronicle
from piglet.pictures.style import encode_png
from piglet.session.beginning import read_beginning
from piglet.settings import Settings


@dataclass(frozen=True)
class Inspection:
    """What she found out about a game."""

    rom: Rom
    facts: Facts
    run: bytes  # The buttons of the run that she studied, a byte for each frame from power-on.
    reading: Reading  # What happened on that run.
    experiment_frames: int

    def describe(self) -> dict[str, Any]:
        """What `--json` prints."""
        reading, first_visits = self.reading, self.reading.first_visits
        return {
            "title": self.rom.title,
            "sha256": self.rom.sha256,
            "engine": self.facts.engine,
            "facts": to_builtins(self.facts.named()),
            "game_over": to_builtins(self.facts.game_over),
            "opening_frames": None if self.facts.opening is None else len(self.facts.opening),
            "run_frames": len(self.run),
            "experiment_frames": self.experiment_frames,
            "modes": [each._asdict() for each in reading.stretches()],
            "scenes": [
                {
                    "scene": each.scene,
                    "frame": frame_of(each.play[0]),
                    "confidence": each.confidence,
                }
                for each in first_visits
            ],
            "doors": [door._asdict() for door in reading.first_doors],
            "events": [event._asdict() for event in reading.events],
            "text": [{"frame": frame, "text": text} for frame, text in reading.text],
        }


@noting_inputs()
def inspect(
    rom: str | Path | Rom = DEFAULT_GAME,
    settings: Settings | None = None,
    *,
    facts: str | Path | None = None,
    model: Model | None = None,
    start_from: str | Path | None = None,
    save: str | Path | None = None,
    symbols: str | Path | None = None,
    out: str | Path | None = None,
    sym: str | Path | None = None,
    picture: str | Path | None = None,
    overwrite: bool = False,
) -> Inspection:
    """Plays a little, and finds the game's facts by experiment. A file of `facts` overrules her.

    It writes nothing unless asked: the facts to `out`, their addresses to `sym`, and the evidence
    for them to `picture`.
    """
    rom = rom if isinstance(rom, Rom) else load_rom(rom)
    paths = [None if each is None else Path(each) for each in (start_from, save, facts, symbols)]
    start, lead_in = read_beginning(rom, model, paths[0], paths[1])
    # The file beside the ROM is passed over if it is the one to be written, since it is no input.
    is_rewritten = facts is None and out is not None and _is_same(Path(out), path_beside(rom))
    given = Facts() if is_rewritten else facts_for(rom, paths[2], paths[3])
    with ExitStack() as held:
        asked = {kinds.FACTS: out, kinds.SYMBOLS: sym, kinds.PICTURE: picture}
        outputs = {
            kind: held.enter_context(
                Output(Path(path), kind, overwrite=overwrite, inputs=[rom.path])
            )
            for kind, path in asked.items()
            if path is not None
        }
        found, run, spent = Study(rom, start, lead_in, settings or Settings(), given).run()
        chronicle = held.enter_context(Chronicle(rom, start, found))
        chronicle.read(run, quick_frames())
        reading, spent = chronicle.reading(), spent + chronicle.experiment_frames
        makers = {
            kinds.FACTS: lambda: format_facts(found, rom).encode(),
            kinds.SYMBOLS: lambda: format_symbols(found).encode(),
            kinds.PICTURE: lambda: encode_png(
                evidence_sheet(billing(rom).title, chronicle, reading)
            ),
        }
        for kind, output in outputs.items():
            output.write(makers[kind]())
    return Inspection(rom, found, run, reading, spent)


def _is_same(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve()
