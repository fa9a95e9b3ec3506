"""Damages states at random, as far as the check allows, then plays, draws and sounds them.

python tools/benchmarks/fuzz_states.py [ROM...] [--cases N] [--seed N] [--portable]

Each ROM is run on both models, in a process of its own. The status is 1 if any process dies or
stalls, and the last case that it began is named. To run that alone, give its ROM,
--child MODEL, --seed and --cases 1.
"""

import argparse
import faulthandler
import math
import struct
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

from piglet import PigletError
from piglet.gameboy import Crash, Model, Rom, Start, load_rom, power_on, state_format
from piglet.gameboy.bundled import FOLDER
from piglet.gameboy.state import check_state
from piglet.gameboy.state_format import Between, Field
from piglet.gameboy.watchdog import ILLEGAL_OPCODES

_MODELS: tuple[Model, ...] = ("dmg", "cgb")
_DEPTHS = (30, 150, 400)  # Frames: in the boot ROM, and twice in the game.
_MUTATIONS = (2, 8, 32, 96)  # Tried on one state.
_FRAMES = 6
_SLOW_SECONDS = 1  # Of processor time for a case, which normally takes a few hundredths.
_STUCK_SECONDS = 30
_BULK = 100  # Bytes. A longer field is RAM or a picture, and is seldom worth damaging.


def played_states(rom: Rom, model: Model) -> list[bytes]:
    states, random = [], Random(0)
    with power_on(rom, Start(model)) as machine:
        for frame in range(1, max(_DEPTHS) + 1):
            try:
                machine.tick(random.randrange(256))
            except Crash:
                break
            if frame in _DEPTHS:
                states.append(machine.state_file())
    return states


def damage(state: bytes, rom: Rom, colour: bool, random: Random, tally: Counter[str]) -> bytes:
    """Piles up the mutations that get past the check, in fields with a bound or without."""
    reading = check_state(state, rom, colour)
    fields = list(state_format.whole(reading.values, rom))
    sizes = [struct.calcsize(field.code) for field in fields]
    weights = [size if size < _BULK else 1 for size in sizes]
    for field in random.choices(fields, weights, k=random.choice(_MUTATIONS)):
        mutant = mutate(state, field, reading.offsets[field.name], random)
        try:
            check_state(mutant, rom, colour)
        except PigletError:
            tally["mutations refused"] += 1
        else:
            tally["mutations accepted"] += 1
            state = mutant
    return state


def mutate(state: bytes, field: Field, offset: int, random: Random) -> bytes:
    size = struct.calcsize(field.code)
    value = _edge(field, random) if random.random() < 0.5 else None
    if value is None:
        start = random.randrange(size)
        offset, count = offset + start, min(random.choice((1, 1, 8)), size - start)
        flipped = bytes([state[offset] ^ 1 << random.randrange(8)])
        value = random.choice((flipped, bytes(count), b"\xff" * count, random.randbytes(count)))
    return state[:offset] + value + state[offset + len(value) :]


def _edge(field: Field, random: Random) -> bytes | None:
    """A value that is only just allowed, since those get past the check and reach PyBoy."""
    value: float
    if field.code == "d":
        value = random.choice((0, 0.5, 2.0**31, 2.0**51, math.inf, math.nan))
    elif isinstance(field.allowed, Between):
        low, high = max(0, int(field.allowed.low)), int(field.allowed.high)
        value = random.choice((low, high, random.randint(low, high)))
    elif isinstance(field.allowed, set | range):
        value = random.choice(sorted(field.allowed))
    else:
        return None
    return struct.pack(f"<{field.code}", value)


def play(rom: Rom, start: Start, fast: bool | None, random: Random) -> str:
    with power_on(rom, start, fast=fast) as machine:
        snapshot = machine.snapshot()
        for frame in range(_FRAMES):
            if frame == _FRAMES - 2:
                machine.restore(snapshot)
            try:
                machine.tick(random.randrange(256), render=frame != 1, sound=frame != 1)
            except Crash as crash:
                # The watchdog also ends a frame that takes too long, wherever that stands.
                if crash.opcode not in ILLEGAL_OPCODES:
                    raise
                return "states ran an illegal opcode"
            machine.picture(), machine.sound(), machine.checksum()
    return "states played"


def run_cases(rom: Rom, model: Model, seeds: range, portable: bool) -> None:
    """Prints each seed before its case, so that the parent can name the one that killed it."""
    states, tally = played_states(rom, model), Counter[str]()
    for seed in seeds if states else ():
        print(f"seed {seed}", flush=True)
        faulthandler.dump_traceback_later(_STUCK_SECONDS, exit=True)
        random, began = Random(seed), time.process_time()
        state = damage(random.choice(states), rom, model == "cgb", random, tally)
        start = Start(model, state=state)
        tally[play(rom, start, False if portable else None, random)] += 1
        if time.process_time() - began > _SLOW_SECONDS:
            sys.exit("stalled")
    print(", ".join(f"{count} {outcome}" for outcome, count in sorted(tally.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roms", nargs="*", type=Path, default=sorted(FOLDER.glob("*.gb")))
    parser.add_argument("--cases", type=int, default=2000, help="for each ROM and model")
    parser.add_argument("--seed", type=int, default=0, help="of the first case")
    parser.add_argument("--portable", action="store_true")
    parser.add_argument(
        "--child", choices=_MODELS, help="run one ROM on this model, in this process"
    )
    args = parser.parse_args()
    if args.child:
        seeds = range(args.seed, args.seed + args.cases)
        run_cases(load_rom(args.roms[0]), args.child, seeds, args.portable)
        return
    failed, seed = False, args.seed
    for rom in args.roms:
        for model in _MODELS:
            command = [sys.executable, __file__, str(rom), f"--child={model}", f"--seed={seed}"]
            command += [f"--cases={args.cases}", *["--portable"] * args.portable]
            child = subprocess.run(command, capture_output=True, text=True)
            last = child.stdout.strip().rpartition("\n")[2]
            if child.returncode:
                failed, last = True, f"FAILED with {child.returncode} at {last}\n{child.stderr}"
            print(f"{rom.name}, {model}: {last}", flush=True)
            seed += args.cases
    sys.exit(failed)


if __name__ == "__main__":
    main()
