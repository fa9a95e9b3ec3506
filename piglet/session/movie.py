"""Writes inputs as a BizHawk movie, for its Gambatte core. `bizhawk` reads them."""

import hashlib
import io
import zipfile

from piglet.errors import printable
from piglet.gameboy import Model, Rom
from piglet.gameboy.buttons import NAMES, spell

_COLUMNS = "".join(f"{name.capitalize()}|" for name in (*NAMES, "power"))
_ROWS = [f"|{spell(buttons)}.|" for buttons in range(256)]


def encode_movie(rom: Rom, model: Model, inputs: bytes, save: bytes | None) -> bytes:
    """The frames count from PyBoy's boot, which is shorter than a console's."""
    header = [
        "MovieVersion BizHawk v2.0.0",
        "Author Piglet",
        f"Platform {'GBC' if model == 'cgb' else 'GB'}",
        f"GameName {printable(rom.title)}",
        f"SHA1 {hashlib.sha1(rom.data).hexdigest().upper()}",
        "Core Gambatte",
        "rerecordCount 0",
        *(["IsCGBMode 1"] if model == "cgb" else []),
        *(["StartsFromSaveRam True"] if save else []),
    ]
    log = ["[Input]", f"LogKey:#{_COLUMNS}", *(_ROWS[buttons] for buttons in inputs), "[/Input]"]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, lines in (("Header.txt", header), ("Input Log.txt", log)):
            archive.writestr(name, "\r\n".join([*lines, ""]))
        if save:
            archive.writestr("MovieSaveRam.bin", save)
    return file.getvalue()
