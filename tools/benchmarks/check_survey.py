"""Checks a fixed sample of the games in gbdev/database, and lists every certain finding.

    python tools/benchmarks/check_survey.py CLONE OUT [--games 300] [--plant] [--yardsticks 40]

OUT gets the usual reports, in which to judge each finding, and results.jsonl, from which a survey
that was stopped goes on. With `--plant` each game has an FF byte planted. With `--yardsticks`
random buttons play so many of the games too, for their coverage. Maps are left out unless they are
asked for, and findings are not shrunk, since neither changes what is found. Dead ends are sought
only in the first games, since they take long and are never certain.
"""

import argparse
import hashlib
import json
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from corpus import random_buttons

from piglet.check import Plan, check_all
from piglet.check.plan import DEFAULT_FRAMES
from piglet.check.report.coverage import measure
from piglet.check.report.page import encode_page
from piglet.errors import PigletError
from piglet.files.kinds import REPORT
from piglet.files.output import Output
from piglet.gameboy import Crash, Rom, load_rom, power_on
from piglet.gameboy.trace import Trace
from piglet.hub.clone import Clone
from piglet.hub.entry import Entry

PLANTING_FRAMES = 2000
GAMES_A_REPORT = 10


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


def marks_of(rom: Rom, inputs: bytes) -> tuple[Trace, list[int]]:
    with power_on(rom) as machine:
        trace = machine.trace(coverage=True)
        assert trace is not None
        with suppress(Crash):
            machine.run(inputs)
        return trace, trace.all_marks()


def blocks_run(rom: Rom, inputs: bytes) -> set[int]:
    """Each by its offset in the ROM."""
    return {mark for mark in marks_of(rom, inputs)[1] if mark < len(rom.data)}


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


def random_coverage(path: str, frames: int) -> int:
    """The bytes that random buttons run or read, counted just as a check counts its own."""
    rom = load_rom(path)
    trace, marks = marks_of(rom, random_buttons(frames))
    bits = np.packbits(np.reshape(trace.coverage(marks), (2, -1)), 1)
    return sum(bank.ran + bank.read for bank in measure(bits, rom.data, [], []).banks)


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
    print(f"finished: {sum(bool(r['finish'] and r['finish']['run']) for r in results)} games")
    summarise_scenes([result["scenes"] for result in results if result["scenes"]])
    summarise_coverage([result for result in results if "random_coverage" in result])


def summarise_scenes(games: list[dict[str, list[str]]]) -> None:
    """Of the scenes that something leads to, in GB Studio's games."""
    counts = [[len(game[key]) for key in ("reached", "entered", "unreached")] for game in games]
    if shares := [(a / (a + c), (a + b) / (a + c)) for a, b, c in counts if a + c]:
        played, tested = map(statistics.mean, zip(*shares, strict=True))
        print(f"scenes of {len(shares)} games: {played:.0%} in play, {tested:.0%} with entering")


def summarise_coverage(results: list[dict[str, Any]]) -> None:
    rows = []
    for result in results:
        coverage = result["coverage"]
        played = sum(bank["ran"] + bank["read"] for bank in coverage["banks"])
        used = sum(bank["used"] for bank in coverage["banks"])
        amounts = played, played + coverage["entered"], used
        rows.append([amount / result["random_coverage"] for amount in amounts])
    names = "in play", "with entered scenes", "the whole ROM"
    for name, ratios in zip(names, zip(*rows, strict=True), strict=False):
        more, less = sum(ratio > 1 for ratio in ratios), sum(ratio < 1 for ratio in ratios)
        mean = statistics.geometric_mean(ratios)
        print(f"{name}: {mean:.3f} times random buttons' bytes; more in {more}, less in {less}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Check many homebrew games.")
    parser.add_argument("clone", type=Path, help="of gbdev/database")
    parser.add_argument("out", type=Path)
    parser.add_argument("--plant", action="store_true")
    parser.add_argument("--maps", action="store_true")
    parser.add_argument("--yardsticks", type=int, default=0, metavar="GAMES")
    parser.add_argument("--dead-ends", type=int, default=100, metavar="GAMES")
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--frames", type=int, default=DEFAULT_FRAMES)
    parser.add_argument("--shrink-frames", type=int, default=1)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    plan = Plan(frames=options.frames, shrink_frames=options.shrink_frames, draws_map=options.maps)
    out, log = options.out, options.out / "results.jsonl"
    results = [*map(json.loads, log.read_text().splitlines())] if log.exists() else []
    clone, folder = options.clone, out / "roms"
    sample = planted(clone, folder) if options.plant else games(clone, folder, lambda entry: True)
    left = (str(rom.path) for rom in islice(sample, len(results), options.games))
    while roms := list(islice(left, GAMES_A_REPORT)):
        if len(results) >= options.dead_ends:
            plan = replace(plan, dead_end_share=0)
        checked = check_all(roms, plan, out, options.workers)
        with Output(out / f"report-{len(results)}.html", REPORT) as page:
            page.write(encode_page(checked, plan.settings.seed))
        for result in checked:
            results.append(described := result.describe())
            if result.coverage and len(results) <= options.yardsticks:
                described["random_coverage"] = random_coverage(result.path, options.frames)
            with log.open("a") as file:
                print(json.dumps(described, default=str), file=file)
    summarise(results)


if __name__ == "__main__":
    main()
