"""Plants C bugs in Truffle Trot, behind 12 truffles, and checks each build. It needs SDCC.

    python tools/benchmarks/check_bugs.py OUT [--frames 100000]

All are compiled at once, and one byte of the ROM chooses among them.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from piglet.check import Plan, check
from piglet.check.detection.naming import function_of
from piglet.check.plan import DEFAULT_FRAMES
from piglet.check.report.page import encode_page

CARTS = Path(__file__).parents[1] / "carts"
TRUFFLES = 12
# Each function, with the kind that it should be reported as, and its body.
BUGS = {
    "sound_build": (None, ""),
    "overflow_name": ("crash-handler", "memset(hero.name, 0x90, 10); greet();"),
    "failed_assertion": ("crash-handler", "__asm\n rst 0x38\n __endasm;"),
    "smash_stack": ("ff-loop", "char line[4]; memset(line, 0x7e, 6 + spare);"),
    "call_null": ("reset", "hero.hook = 0; hero.hook(); spare++;"),
    "await_flag": ("hang", "while (!spare);"),
    "count_to_300": ("hang", "for (uint8_t i = 0; i < limit; i++) spare = i;"),
    "recurse": ("stack-overflow", "if (limit) recurse(); spare++;"),
    "run_data": ("illegal-opcode", "__asm\n .db 0xfd\n __endasm;"),
    "sleep_for_good": ("deadlock", "BYTE(0xffff) = 0; __asm\n halt\n nop\n __endasm;"),
    "pause_for_good": ("soft-lock", "for (;;) wait_vblank();"),
    "fade_for_good": ("blank-screen", "BGP = OBP0 = OBP1 = 0;"),
    "read_junk": ("uninitialised-read", "spare = BYTE(0xffc0);"),
    "write_past_sprites": ("invalid-write", "BYTE(0xfea0) = 1;"),
    "read_no_save": ("invalid-read", "spare = BYTE(0xa000);"),
    "copy_sprites_badly": ("dma-conflict", "BYTE(0xff46) = (uint16_t)shadow_oam >> 8; spare++;"),
    "draw_at_once": ("video-locked", "for (uint8_t i = 0; i < 99; i++) BYTE(0x9fff) = i;"),
    "blink": (
        "screen-off",
        "while (BYTE(0xff44) != 9); BYTE(0xff40) &= 0x7f; BYTE(0xff40) |= 0x80;",
    ),
    "debug_stop": ("breakpoint", "__asm\n ld b, b\n __endasm;"),
}
_PREAMBLE = """#include "hardware.h"
#include <string.h>
#define BYTE(address) (*(volatile uint8_t *)(address))
const volatile uint8_t chosen = 0;
const volatile uint16_t limit = 300;
volatile uint8_t spare;
struct { char name[8]; void (*hook)(void); } hero;
void greet(void) { hero.hook(); spare++; }
void panic(void) { __asm\n ld sp, #0x9da0\n 1$: halt\n jr 1$\n __endasm; }
"""


def build() -> tuple[bytes, str]:
    """The ROM, and the linker's whole list of symbols."""
    sys.path.append(str(CARTS))
    from common import toolchain
    from truffle_trot import assets

    functions = [f"void {name}(void) {{ {body}\n}}" for name, (_, body) in BUGS.items()]
    cases = [f"if (chosen == {number}) {name}();" for number, name in enumerate(BUGS)]
    source = "\n".join([_PREAMBLE, *functions, "void planted(void) {", *cases, "spare++; }\n"])
    debugging = patch.multiple(toolchain, _symbols=str, _COMPILE=(*toolchain._COMPILE, "--debug"))
    with tempfile.TemporaryDirectory() as folder, debugging:
        sources = Path(shutil.copytree(CARTS / "truffle_trot" / "src", Path(folder, "src")))
        (sources / "bugs.c").write_text(source)
        things = sources / "things.c"
        hooked = things.read_text().replace(
            "wTruffles++;", f"if (++wTruffles == {TRUFFLES}) planted();"
        )
        things.write_text(f"void planted(void);\n{hooked}")
        return toolchain.compile_cartridge(sources, assets.generate(), "TRUFFLE TROT")


def write_builds(out: Path) -> None:
    rom, symbols = build()
    at = {name: int(value, 16) for name, value in re.findall(r"DEF _(\w+) 0x(\w+)", symbols)}
    out.mkdir(parents=True, exist_ok=True)
    for number, (name, (kind, _)) in enumerate(BUGS.items()):
        data = bytearray(rom)
        data[at["chosen"]] = number
        if kind == "crash-handler":
            data[0x38:0x3C] = b"\xf3\xc3" + at["panic"].to_bytes(2, "little")
        elif kind == "reset":
            data[:3] = b"\xc3\x00\x01"
        (out / f"{name}.gb").write_bytes(data)
        (out / f"{name}.noi").write_text(symbols)


def main() -> None:
    parser = argparse.ArgumentParser(description="Look for bugs planted in a C game.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--frames", type=int, default=DEFAULT_FRAMES)
    parser.add_argument("--shrink-frames", type=int)
    parser.add_argument("--only", nargs="+", choices=BUGS)
    options = parser.parse_args()
    write_builds(options.out)
    results = []
    for name, (kind, _) in BUGS.items():
        if options.only and name not in options.only:
            continue
        plan = Plan(frames=options.frames, shrink_frames=options.shrink_frames, draws_map=False)
        plan = replace(plan, model="dmg") if kind in ("screen-off", "blank-screen") else plan
        results.append(result := check(options.out / f"{name}.gb", plan, options.out / name))
        print(f"{name}: {result.verdict} {result.text}", flush=True)
        for found in result.findings + result.warnings:
            writer = found.cause.last_writer
            places = found.cause.call_stack[:2] + (writer.call_stack[:2] if writer else [])
            right = found.kind == kind and name in [function_of(place.symbol) for place in places]
            print(
                f"  {'right' if right else 'other'}: {found.headline}, after {found.found_after:,}"
            )
    (options.out / "report.html").write_bytes(encode_page(results, 0))
    lines = (json.dumps(result.describe(), default=str) + "\n" for result in results)
    (options.out / "results.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main()
