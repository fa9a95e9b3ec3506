"""Runs SDCC: sources in, a 32 KB ROM and its symbols out."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from common.csource import CSource

COMMON = Path(__file__).resolve().parent
SDCC_VERSION = "4.2.0"
_COMPILE = ("sdcc", "-msm83", "--std-c11", "--Werror", "-c")
# Page C0 holds the sprite table's shadow, which has to be aligned.
_LINK = ("sdcc", "-msm83", "--no-std-crt0", "--code-loc", "0x150", "--data-loc", "0xc0a0")
_WORK_RAM = range(0xC000, 0xE000)


class BuildError(Exception):
    """A missing tool or a faulty source, in words for the developer."""


def compile_cartridge(sources: Path, assets: CSource, title: str) -> tuple[bytes, str]:
    _check_tools()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for folder in (COMMON, sources):
            for path in folder.glob("*.[chs]"):
                shutil.copy(path, work)
        for file, text in assets.files().items():
            (work / file).write_text(text)
        # A fixed order makes the link reproducible. crt0 leads as it orders the areas.
        units = sorted(work.glob("*.[cs]"), key=lambda path: (path.stem != "crt0", path.name))
        for unit in units:
            _run(work, *(_COMPILE if unit.suffix == ".c" else ("sdasgb", "-o")), unit.name)
        _run(work, *_LINK, "-Wl-j", "-o", "cart.ihx", *(f"{unit.stem}.rel" for unit in units))
        _run(work, "makebin", "-Z", "-yc", "-yj", "-yn", title, "cart.ihx", "cart.gb")
        return (work / "cart.gb").read_bytes(), _symbols((work / "cart.noi").read_text())


def _check_tools() -> None:
    for tool in ("sdcc", "sdasgb", "makebin"):
        if shutil.which(tool) is None:
            raise BuildError(f"{tool} is not installed; it comes with SDCC {SDCC_VERSION}")
    if f" {SDCC_VERSION} " not in _run(COMMON, "sdcc", "--version"):
        raise BuildError(f"only SDCC {SDCC_VERSION} reproduces the ROM; see sdcc --version")


def _run(folder: Path, *command: str) -> str:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise BuildError(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def _symbols(listing: str) -> str:
    """The variables named like `wScore`, in RGBDS's format."""
    found = re.findall(r"^DEF _(w[A-Z]\w*) 0x(\w+)$", listing, re.MULTILINE)
    ordered = sorted((int(address, 16), name) for name, address in found)
    return "".join(f"00:{at:04x} {name}\n" for at, name in ordered if at in _WORK_RAM)
