"""The Noto fonts, and which of them has a character. Pillow does not fall back by itself."""

from functools import cache, lru_cache
from importlib.resources import files

from PIL import ImageFont

# Layouts are measured in a size at which the letters are this much smaller than Noto's own.
_SCALE = 0.95
_LATIN = "NotoSans[wght].ttf"  # It has Greek and Cyrillic too.
_NOT_A_CHARACTER = "\uffff"  # Every font draws its box for this.


@cache
def font(size: int, file: str | None = None) -> ImageFont.FreeTypeFont:
    """By default the font for Latin. `lettering` draws text that may be in any script."""
    return ImageFont.truetype(file or _files()[0], size * _SCALE)


def runs(text: str) -> list[tuple[str, str]]:
    """The text in parts, each with the file of a font that can draw it."""
    parts: list[tuple[str, str]] = []
    for character in text:
        # Spaces and marks stay with the letters before them, or a script that runs from right
        # to left would have its words in the wrong order.
        stays = parts and not character.isalnum() and _has(parts[-1][1], character)
        file = parts[-1][1] if stays else _file_for(character)
        before = parts.pop()[0] if parts and parts[-1][1] == file else ""
        parts.append((before + character, file))
    return parts


@cache
def _files() -> list[str]:
    """In order of preference."""
    latin = files("manimgx_fonts") / _LATIN
    cjk = files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"
    others = sorted(
        str(file)
        for file in files("manimgx_fonts").iterdir()
        if file.name.endswith(".ttf") and not file.name.startswith((_LATIN, "NotoSans-Italic"))
    )
    return [str(latin), *others, str(cjk)]


def _file_for(character: str) -> str:
    return next((file for file in _files() if _has(file, character)), _files()[0])


@lru_cache(maxsize=8192)
def _has(file: str, character: str) -> bool:
    glyph, box = (_probe(file).getmask(each) for each in (character, _NOT_A_CHARACTER))
    return (glyph.size, bytes(glyph)) != (box.size, bytes(box))


@cache
def _probe(file: str) -> ImageFont.FreeTypeFont:
    """The basic layout shows what the font has, where a full one would substitute."""
    return ImageFont.truetype(file, 16, layout_engine=ImageFont.Layout.BASIC)
