"""Plants each kind of fault behind each gate, and counts who finds it, and how short the proof is.

python tools/benchmarks/check_planted.py [--seeds 3] [--frames 100000]
"""

import argparse
import statistics
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

from check_cartridges import FAULTS, GATES, game, write

from piglet.check import Finding, Plan, check
from piglet.settings import Settings

PLAYERS = {"check": Plan(), "random": Plan(settings=Settings(agent="random"), tap_share=0)}


def seeded(plan: Plan, frames: int, seed: int) -> Plan:
    return replace(plan, frames=frames, settings=replace(plan.settings, seed=seed), draws_map=False)


def find(rom: Path, kind: str, plan: Plan) -> Finding | None:
    result = check(rom, plan, rom.parent)
    if result.verdict == "error":
        sys.exit(result.text)
    for other in (finding for finding in result.findings if finding.kind != kind):
        print(f"{rom.name}: also {other.headline}", file=sys.stderr)
    return next((finding for finding in result.findings if finding.kind == kind), None)


def main() -> None:
    parser = argparse.ArgumentParser(description="Look for planted faults.")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--players", nargs="+", choices=PLAYERS, default=list(PLAYERS))
    parser.add_argument("--gates", nargs="+", choices=GATES, default=list(GATES))
    parser.add_argument("--faults", nargs="+", choices=FAULTS, default=list(FAULTS))
    options = parser.parse_args()
    print("| Gate | Fault | Player | Found | Median frames | Most presses | Needed |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, kind, player in product(options.gates, options.faults, options.players):
            gate, needed = GATES[name]
            rom = write(Path(folder, f"{name}-{kind}.gb"), game(gate, FAULTS[kind]))
            plans = [seeded(PLAYERS[player], options.frames, seed) for seed in range(options.seeds)]
            found = [finding for plan in plans if (finding := find(rom, kind, plan))]
            frames = f"{statistics.median(f.found_after for f in found):,.0f}" if found else ""
            presses = max((f.evidence.presses for f in found if f.evidence), default="")
            cells = name, kind, player, f"{len(found)} of {len(plans)}", frames, presses, needed
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
