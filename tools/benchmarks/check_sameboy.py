"""Loads each certain finding's BESS state in SameBoy's core, and sees whether the fault comes.

    python tools/benchmarks/check_sameboy.py SAMEBOY OUT...

SAMEBOY is a checkout of LIJI32/SameBoy, which is compiled with `cc`. Each OUT holds the
results.jsonl of check_bugs.py or check_survey.py. SameBoy's screen is saved beside each state.
"""

import argparse
import ctypes
import json
import subprocess
import tempfile
from collections import Counter
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint8, c_uint16, c_uint32, c_void_p
from itertools import pairwise
from pathlib import Path
from typing import Any

from PIL import Image

from piglet.gameboy import load_rom
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, SELECT, START, UP, A, B
from piglet.session.inputs import parse_inputs

KEYS = RIGHT, LEFT, UP, DOWN, A, B, SELECT, START  # In SameBoy's order.
LEFT_OUT = "debugger", "disassembler", "symbol_hash", "cheat", "rewind"
FLAGS = (
    "-shared -fPIC -O0 -w -std=gnu11 -D_GNU_SOURCE -DGB_INTERNAL -DGB_DISABLE_DEBUGGER "
    '-DGB_DISABLE_CHEATS -DGB_DISABLE_CHEAT_SEARCH -DGB_DISABLE_REWIND -DGB_VERSION="" '
    '-DGB_COPYRIGHT_YEAR=""'
)
WATCHED_FRAMES, LATER_FRAMES = 3, 120
LONG_LOOP = 500  # Turns. An FF loop may end by writing over its own interrupt handlers.
ON_INSTRUCTION = CFUNCTYPE(None, c_void_p, c_uint16, c_uint8)
ON_LOG = CFUNCTYPE(None, c_void_p, c_char_p, c_int)
RGBA = CFUNCTYPE(c_uint32, c_void_p, c_uint8, c_uint8, c_uint8)(
    lambda _, red, green, blue: red | green << 8 | blue << 16 | 0xFF << 24
)


def build(checkout: Path, library: Path) -> ctypes.CDLL:
    sources = [p for p in checkout.glob("Core/*.c") if not any(n in p.name for n in LEFT_OUT)]
    subprocess.run(["cc", *FLAGS.split(), "-I", checkout, *sources, "-o", library], check=True)
    core = ctypes.CDLL(str(library))
    core.GB_alloc.restype, core.GB_get_registers.restype = c_void_p, POINTER(c_uint16)
    core.GB_safe_read_memory.restype = c_uint8
    return core


def meets(core: ctypes.CDLL, rom: bytes, finding: dict[str, Any]) -> bool:
    state, model, gb = finding["bess"].encode(), c_int(), c_void_p(core.GB_alloc())
    if core.GB_get_state_model(state, ctypes.byref(model)):
        return False
    ran: list[int] = []
    log: list[bytes] = []
    watch = ON_INSTRUCTION(lambda _, address, opcode: ran.append(address))
    listen = ON_LOG(lambda _, text, style: log.append(text))
    pixels = (c_uint32 * (160 * 144))()
    core.GB_init(gb, model)
    core.GB_set_log_callback(gb, listen)
    core.GB_set_rgb_encode_callback(gb, RGBA)
    core.GB_set_pixels_output(gb, pixels)
    core.GB_set_turbo_mode(gb, True, True)
    core.GB_load_rom_from_buffer(gb, rom, ctypes.c_size_t(len(rom)))
    if core.GB_load_state(gb, state):
        return False
    held = parse_inputs(Path(finding["inputs"]).read_bytes(), Path(finding["inputs"]))[-1]
    core.GB_set_key_mask(gb, sum(1 << bit for bit, key in enumerate(KEYS) if held & key))

    def run(frames: int, watched: bool) -> list[int]:
        ran.clear()
        core.GB_set_execution_callback(gb, watch if watched else None)
        for _ in range(frames):
            core.GB_run_frame(gb)
        return ran[:]

    first, kind, place = run(WATCHED_FRAMES, True), finding["kind"], finding["address"]
    run(LATER_FRAMES, False)
    later = run(WATCHED_FRAMES, True)
    Image.frombytes("RGBA", (160, 144), bytes(pixels)).save(finding["bess"] + ".png")
    if kind == "illegal-opcode":
        return first[-1:] == [place] and any(b"Illegal Opcode" in line for line in log)
    if kind == "deadlock":
        return not later and not core.GB_safe_read_memory(gb, 0xFFFF) & 0x1F
    if kind == "hang":
        return place in later or (not later and core.GB_get_registers(gb)[5] - place in range(3))
    if kind == "stack-overflow":
        return place in first
    last = finding["last_branches"][-1]
    took = (last["source"]["address"], last["target"]["address"]) in pairwise(first)
    return took and (kind != "ff-loop" or first.count(0x38) > LONG_LOOP)


def main() -> None:
    parser = argparse.ArgumentParser(description="Confirm findings in SameBoy.")
    parser.add_argument("sameboy", type=Path)
    parser.add_argument("outs", type=Path, nargs="+")
    options = parser.parse_args()
    totals: Counter[tuple[str, bool]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        core = build(options.sameboy, Path(folder, "sameboy.so"))
        for out in options.outs:
            for result in map(json.loads, (out / "results.jsonl").read_text().splitlines()):
                for finding in result["findings"]:
                    if finding["certain"] and finding.get("bess"):
                        met = meets(core, load_rom(result["path"]).data, finding)
                        totals[finding["kind"], met] += 1
                        print("same" if met else "DIFFERENT", finding["bess"], flush=True)
    for kind in sorted({kind for kind, _ in totals}):
        print(f"{kind}: {totals[kind, True]} of {totals[kind, True] + totals[kind, False]}")


if __name__ == "__main__":
    main()
