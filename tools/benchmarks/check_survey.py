"""Checks a fixed sample of the games in gbdev/database, and lists every certain finding.

    python tools/benchmarks/check_survey.py CLONE OUT [--games 300] [--plant] [--yardsticks 50]

OUT gets the usual reports, in which to judge each finding, and results.jsonl, from which a survey
that was stopped goes on. With `--plant` each game has an FF byte planted. With `--yardsticks`
plain buttons play so many of the games too, for their coverage.
"""

import argparse
import hashlib
import json
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any

from corpus import random_buttons

from piglet.check import Plan, check_all
from piglet.check.page import encode_page
from piglet.check.plan import DEFAULT_FRAMES
from piglet.errors import PigletError
from piglet.files.kinds import REPORT
from piglet.files.output import Output
from piglet.gameboy import Crash, Rom, load_rom, power_on
from piglet.gameboy.buttons import NONE, START, A
from piglet.hub.clone import Clone
from piglet.hub.entry import Entry

PLANTING_FRAMES = 2000
GAMES_A_REPORT = 10
# The buttons that SameBoy's tester presses, each about once a second.
START_AND_A = bytes([START] * 10 + [NONE] * 20 + [A] * 10 + [NONE] * 20)


def is_no_benchmark(entry: Entry) -> bool:
    return hashlib.sha256(entry.slug.encode()).hexdigest() >= "8"


def is_gb_studios(entry: Entry) -> bool:
    return not {"gb-studio", "gbstudio"}.isdisjoint(map(str.lower, entry.tags))


def games(clone: Path, folder: Path, wanted: Callable[[Entry], bool]) -> Iterator[Rom]:
    """Copied into the folder, in an order that is random but fixed."""
    database = Clone(clone)
    entries = [entry for entry in database.search([]) if entry.kind == "game" and entry.file]
    Random(0).shuffle(entries)
    folder.mkdir(parents=True, exist_ok=True)
    for entry in entries:
        if wanted(entry):
            with suppress(PigletError):
                path = folder / f"{entry.slug}.gb"
                path.write_bytes(database.download(entry.slug, str(entry.file)))
                yield load_rom(path)


def blocks_run(rom: Rom, inputs: bytes) -> set[int]:
    """Each by its offset in the ROM."""
    with power_on(rom) as machine:
        trace = machine.trace(coverage=True)
        assert trace is not None
        with suppress(Crash):
            machine.run(inputs)
        return {mark for mark in trace.all_marks() if mark < len(rom.data)}


def with_ff(rom: Rom) -> Rom | None:
    """With an FF at a place that random buttons reach, and that no buttons do not."""
    played = blocks_run(rom, random_buttons(PLANTING_FRAMES))
    played -= blocks_run(rom, bytes(PLANTING_FRAMES))
    if not (places := sorted(block for block in played if block >= 0x150)):
        return None
    data, place = bytearray(rom.data), Random(0).choice(places)
    data[place] = 0xFF
    path = rom.path.with_stem(f"{rom.path.stem}-ff-at-{place:X}")
    path.write_bytes(data)
    return load_rom(path)


def planted(clone: Path, folder: Path) -> Iterator[Rom]:
    """By turns a game tagged as GB Studio's, and one without its crash handler."""
    others = games(clone, folder, lambda entry: is_no_benchmark(entry) and not is_gb_studios(entry))
    halves = games(clone, folder, is_gb_studios), (r for r in others if b"PANIC" not in r.data)
    changed = (filter(None, map(with_ff, half)) for half in halves)
    return chain.from_iterable(zip(*changed, strict=False))


def yardsticks(path: str, frames: int) -> list[int]:
    players = random_buttons(frames), (START_AND_A * frames)[:frames]
    return [len(blocks_run(load_rom(path), inputs)) for inputs in players]


def summarise(results: list[dict[str, Any]]) -> None:
    kinds: Counter[tuple[str, str]] = Counter()
    for result in results:
        findings = result["findings"]
        kinds.update({(f["kind"], "certain" if f["certain"] else "not certain") for f in findings})
        if result["verdict"] != "clean":
            certain = (f"{f['kind']} at {f['address']:04X}" for f in findings if f["certain"])
            print(f"{Path(result['path']).stem}: {'; '.join(certain) or result['text']}")
    for (kind, standing), count in sorted(kinds.items()):
        print(f"{count} games: {kind}, {standing}")
    print(dict(Counter(result["verdict"] for result in results)))
    rows = [[r["coverage"]["curve"][-1][1], *r["yardsticks"]] for r in results if "yardsticks" in r]
    for column, player in enumerate(("check", "random", "Start and A") if rows else ()):
        blocks = statistics.median(row[column] for row in rows)
        ratio = statistics.median(row[column] / row[0] for row in rows)
        more, fewer = (sum(sign * row[column] > sign * row[0] for row in rows) for sign in (1, -1))
        print(f"{player}: median {blocks} blocks, {ratio:.3f} of check's; +{more} -{fewer} games")


def main() -> None:
    parser = argparse.ArgumentParser(description="Check many homebrew games.")
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("out", type=Path)
    parser.add_argument("--plant", action="store_true")
    parser.add_argument("--yardsticks", type=int, default=0, metavar="GAMES")
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--frames", type=int, default=DEFAULT_FRAMES)
    parser.add_argument("--shrink-frames", type=int, default=1)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    plan = Plan(frames=options.frames, shrink_frames=options.shrink_frames)
    out, log = options.out, options.out / "results.jsonl"
    results = [*map(json.loads, log.read_text().splitlines())] if log.exists() else []
    clone, folder = options.clone, out / "roms"
    sample = planted(clone, folder) if options.plant else games(clone, folder, lambda entry: True)
    left = (str(rom.path) for rom in islice(sample, len(results), options.games))
    while roms := list(islice(left, GAMES_A_REPORT)):
        checked = check_all(roms, plan, out, options.workers)
        with Output(out / f"report-{len(results)}.html", REPORT) as page:
            page.write(encode_page(checked, plan.settings.seed))
        for result in checked:
            results.append(described := result.describe())
            if result.coverage and len(results) <= options.yardsticks:
                described["yardsticks"] = yardsticks(result.path, options.frames)
            with log.open("a") as file:
                print(json.dumps(described, default=str), file=file)
    summarise(results)


if __name__ == "__main__":
    main()
