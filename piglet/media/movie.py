"""Writes inputs as a BizHawk movie, for its Gambatte core. `bizhawk` reads them."""

import io
import json
import zipfile

from piglet.errors import printable
from piglet.gameboy import Model, Rom
from piglet.gameboy.buttons import NAMES, spell
from piglet.session.bizhawk import CONSOLE_MODES
from piglet.session.saves import gambatte_save

_COLUMNS = "".join(f"{name.capitalize()}|" for name in (*NAMES, "power"))
_ROWS = [f"|{spell(buttons)}.|" for buttons in range(256)]
_SETTINGS = "BizHawk.Emulation.Cores.Nintendo.Gameboy.Gameboy+GambatteSyncSettings"


def encode_movie(rom: Rom, model: Model, inputs: bytes, save: bytes | None) -> bytes:
    """The frames count from PyBoy's boot, which is shorter than a console's."""
    save = save and gambatte_save(save, rom)
    header = [
        "MovieVersion BizHawk v2.0.0",
        "Author Piglet",
        "Platform GB",  # The core calls itself this in colour too, and BizHawk refuses any other.
        f"GameName {printable(rom.title)}",
        f"SHA1 {rom.sha1.upper()}",
        "Core Gambatte",
        "rerecordCount 0",
        *(["IsCGBMode 1"] if model == "cgb" else []),
        *(["StartsFromSaveRam True"] if save else []),
    ]
    log = ["[Input]", f"LogKey:#{_COLUMNS}", *(_ROWS[buttons] for buttons in inputs), "[/Input]"]
    settings = {
        "$type": f"{_SETTINGS}, BizHawk.Emulation.Cores",
        "ConsoleMode": CONSOLE_MODES[model],
    }
    members = {
        "Header.txt": header,
        "SyncSettings.json": [json.dumps({"o": settings})],  # BizHawk reads only one line of it.
        "Input Log.txt": log,
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, lines in members.items():
            archive.writestr(name, "\r\n".join([*lines, ""]))
        if save:
            archive.writestr("MovieSaveRam.bin", save)
    return file.getvalue()
