"""Compares milestones and highlights with the benchmark's measures.

    piglet bench DATABASE --games tuning --seeds 0 --sessions SESSIONS
    python tools/benchmarks/milestones.py SESSIONS [--videos FOLDER]

With `--videos` it exports each session's highlights there, and times that.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import av

import piglet
from piglet.bench.games import Game, find_games
from piglet.bench.replay import score_run
from piglet.gameboy import Crash, Rom, power_on
from piglet.media.achievements import chronicled


def values(game: Game, rom: Rom, inputs: bytes) -> Iterator[int | None]:
    with power_on(rom) as machine, suppress(Crash):
        for buttons in inputs:
            machine.tick(buttons)
            yield game.value(machine.memory.data)


def truth(game: Game, session: piglet.Session) -> tuple[str, int] | None:
    """What the measure knows of the run: its score, or how many places it came to."""
    rom, inputs = session.find_rom(), session.timeline.inputs(session.best)
    if game.group == "score":
        return "score", score_run(game, rom, inputs)
    if game.unit == 1:
        return "areas", len({a for a, b in pairwise(values(game, rom, inputs)) if a == b} - {None})
    return None


def export_speed(session: piglet.Session, out: Path) -> str:
    began, worked = time.perf_counter(), time.process_time()
    piglet.export(session, out, highlights=True)
    waited, worked = time.perf_counter() - began, time.process_time() - worked
    with av.open(str(out)) as file:
        seconds = (file.duration or 0) / av.time_base
    return f"{seconds:.0f} s of highlights in {waited:.1f} s, and {worked:.1f} s of processor time"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--videos", type=Path)
    parser.add_argument("--only", default="", help="slugs, with commas")
    arguments = parser.parse_args()
    games = {game.sha256: game for game in find_games("tuning")}
    for path in sorted(arguments.sessions.glob("*.piglet")):
        session = piglet.open_session(path)
        game = games.get(session.header.rom_sha256)
        if game is None or (arguments.only and game.slug not in arguments.only.split(",")):
            continue
        if arguments.videos:
            print(game.slug, export_speed(session, arguments.videos / f"{game.slug}.mp4"))
            continue
        began = time.process_time()
        with chronicled(session) as chronicle:
            story = chronicle.story()
        spent = time.process_time() - began
        line = f"{game.slug}: {story.headline} ({story.frames:,} frames read in {spent:.1f} s)"
        if known := truth(game, session):
            kind, value = known
            areas = story.reached("area") or int(bool(story.play))
            line += f"; {kind} {story.reached('score') if kind == 'score' else areas} of {value}"
        print(line, story.score_goal or "", flush=True)


if __name__ == "__main__":
    main()
