"""Compares the verdicts of `piglet check` with what each test ROM says on stock PyBoy.

    python tools/benchmarks/check_verdicts.py FOLDER...

The stock side shares no code with Piglet.
"""

import io
import sys
import tempfile
from collections import Counter
from pathlib import Path

from pyboy import PyBoy

from piglet.check import Plan, check

_LONGEST_SECONDS = 120


def stock_verdict(rom: Path) -> str:
    emulator = PyBoy(io.BytesIO(rom.read_bytes()), window="null", log_level="CRITICAL")
    emulator.set_emulation_speed(0)
    serial, verdict = "", None
    for _ in range(_LONGEST_SECONDS):
        emulator.tick(60, False)
        serial += emulator._serial()
        status, *signature = emulator.memory[0, 0xA000:0xA004]
        if signature == [0xDE, 0xB0, 0x61] and status != 0x80:
            verdict = "failed" if status else "passed"
        elif "Passed" in serial or serial == "\x03\x05\x08\x0d\x15\x22":
            verdict = "passed"
        elif "Failed" in serial or serial == "\x42" * 6:
            verdict = "failed"
        if verdict:
            break
    emulator.stop(save=False)
    return verdict or "silent"


def main() -> int:
    differences = 0
    for folder in map(Path, sys.argv[1:]):
        verdicts: Counter[str] = Counter()
        for rom in sorted(folder.rglob("*.gb")):
            with tempfile.TemporaryDirectory() as out:
                ours, stock = check(rom, Plan(), Path(out)).verdict, stock_verdict(rom)
            verdicts[ours] += 1
            if ours != stock:
                differences += 1
                print(f"{rom}: {ours}, but {stock} on stock PyBoy")
        print(f"{folder}: {dict(verdicts)}")
    print(f"{differences} differences")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
