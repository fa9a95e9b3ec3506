"""Builds the bundled cartridges into piglet/carts, or checks that they match their sources.

A cartridge is a folder here with C in `src/`, and an `assets.py` whose `generate()` returns
more C. Its name, or a `NAME` in `assets.py`, gives the ROM's file name and title.
"""

import argparse
import hashlib
import importlib
import shutil
import sys
from pathlib import Path

from common.csource import CSource
from common.toolchain import BuildError, compile_cartridge

CARTS = Path(__file__).resolve().parent
OUTPUT = CARTS.parent.parent / "piglet" / "carts"
SHIPPED = CARTS / "shipped.txt"  # The hash of every build that users' files may name.


def build(folder: Path) -> dict[Path, bytes]:
    module = importlib.import_module(f"{folder.name}.assets")
    assets: CSource = module.generate()
    name: str = getattr(module, "NAME", folder.name)
    title = name.replace("_", " ").upper()
    rom, symbols = compile_cartridge(folder / "src", assets, title)
    stem = name.replace("_", "-")
    return {OUTPUT / f"{stem}.gb": rom, OUTPUT / f"{stem}.sym": symbols.encode()}


def keep_if_shipped(rom: Path) -> None:
    """Copies a build that is about to be replaced, with its symbols, to `earlier/`."""
    digest = hashlib.sha256(rom.read_bytes()).hexdigest()
    if digest in SHIPPED.read_text(encoding="utf-8").split():
        kept = rom.parent / "earlier" / f"{rom.stem}@{digest[:8]}.gb"
        kept.parent.mkdir(exist_ok=True)
        for suffix in (".gb", ".sym"):
            shutil.copyfile(rom.with_suffix(suffix), kept.with_suffix(suffix))
        print(f"kept {kept.name}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Build the bundled cartridges with SDCC.")
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    check = parser.parse_args().check
    files: dict[Path, bytes] = {}
    for assets in sorted(CARTS.glob("*/assets.py")):
        try:
            files |= build(assets.parent)
        except BuildError as error:
            print(f"{assets.parent.name}: {error}", file=sys.stderr)
            return 2
    stale = [path for path in files if not path.is_file() or path.read_bytes() != files[path]]
    for path in files:
        if path not in stale:
            print(f"{path.name} is up to date")
        elif check:
            print(f"{path.name} differs from its sources; run: python tools/carts/build.py")
        else:
            path.parent.mkdir(exist_ok=True)
            if path.suffix == ".gb" and path.is_file():
                keep_if_shipped(path)
            path.write_bytes(files[path])
            print(f"wrote {path.name}")
    return 1 if check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
