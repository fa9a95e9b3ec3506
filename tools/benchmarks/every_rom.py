"""Plays every ROM of a checkout of gbdev/database, and reports hangs and tracebacks.

python tools/benchmarks/every_rom.py FOLDER [--frames N] [--cross-check COUNT]

With --cross-check, that many games are recorded, half on each implementation of the machine, and
each is verified on the other in another process.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path
from random import Random

import piglet

_SUFFIXES = (".gb", ".gbc", ".cgb")
_HANG_SECONDS = 180


def play(rom: Path, out: Path, frames: int, portable: bool) -> str:
    os.environ["PIGLET_PORTABLE"] = "1" if portable else ""
    try:
        summary = piglet.play(rom, piglet.Settings(agent="wideeyes"), frames=frames, out=out)
    except piglet.PigletError as error:
        return f"refused: {error}"
    except Exception:
        return f"TRACEBACK: {traceback.format_exc()}"
    return "played through a crash" if summary.crashes else "played"


def verify(session: Path, portable: bool) -> str:
    os.environ["PIGLET_PORTABLE"] = "1" if portable else ""
    try:
        piglet.verify(piglet.open_session(session))
    except piglet.PigletError as error:
        return f"DIFFERS: {error}"
    return "verified"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--frames", type=int, default=1200)
    parser.add_argument("--cross-check", type=int, metavar="COUNT")
    args = parser.parse_args()
    roms = sorted(
        p for p in args.folder.rglob("*") if p.suffix.lower() in _SUFFIXES and p.is_file()
    )
    roms = Random(0).sample(roms, args.cross_check) if args.cross_check else roms
    context, tally = multiprocessing.get_context("spawn"), Counter[str]()
    with (
        tempfile.TemporaryDirectory() as folder,
        context.Pool(1) as player,
        context.Pool(1) as checker,
    ):
        for number, rom in enumerate(roms):
            out, portable = Path(folder, f"{number}.piglet"), bool(args.cross_check and number % 2)
            try:
                outcome = player.apply_async(play, (rom, out, args.frames, portable)).get(
                    _HANG_SECONDS
                )
                if args.cross_check and outcome.startswith("played"):
                    outcome = checker.apply_async(verify, (out, not portable)).get(_HANG_SECONDS)
            except multiprocessing.TimeoutError:
                sys.exit(f"HANG: {rom}")
            tally[outcome.partition(":")[0]] += 1
            if outcome not in ("played", "verified"):
                print(f"{rom.relative_to(args.folder)}: {outcome}", flush=True)
    print(dict(tally))
    sys.exit(any(kind.isupper() for kind in tally))


if __name__ == "__main__":
    main()
