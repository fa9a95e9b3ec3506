"""The benchmark's planted cartridges, and short ways to make and check more."""

import sys
from pathlib import Path

from piglet.check import Plan, check
from piglet.gameboy.buttons import UP, A

sys.path.append(str(Path(__file__).parents[2] / "tools" / "benchmarks"))

from check_cartridges import CODE, FAULTS, assemble, code_gate, game, write

__all__ = ["CODE", "FAULTS", "assemble", "code_gate", "game", "write"]

SHORT_CODE = (UP, A)
FOR_EVER = "3E 01 E0 FF FB 76 00 18 FC"  # Halts between frames, which is quick to emulate.
BACK_TO_THE_GAME = "C3 @Frame"


def behind_short_code(source):
    return game(code_gate(SHORT_CODE), source)


def checked(source, folder="out", **plan):
    plan = {"frames": 2000, "tap_share": 0.3} | plan
    rom = source if isinstance(source, Path) else write(Path("game.gb"), source)
    return check(rom, Plan(**plan), Path(folder))


def kinds(result):
    return [(finding.kind, finding.certain) for finding in result.findings]


def sending(data):
    """Code that writes each byte to the serial port."""
    return " ".join(f"3E {byte:02X} E0 01 3E 81 E0 02" for byte in data) + "\n"


def waiting(frames, label="Wait"):
    """Code that lets frames pass, with the screen on."""
    count = frames.to_bytes(2, "little").hex(" ")
    return f"3E 01 E0 FF FB 11 {count} {label}: 76 00 1B 7A B3 20 ~{label}\n"
