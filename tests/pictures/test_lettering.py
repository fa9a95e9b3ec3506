"""Titles and names are drawn in whatever script they are written in."""

import numpy as np
import pytest
from PIL import Image

from piglet.pictures.captions import title_card
from piglet.pictures.layout import heading
from piglet.pictures.lettering import fitted, width_of, write
from piglet.pictures.plot import line_plot
from piglet.pictures.sheet import contact_sheet


def line(text):
    image = Image.new("RGB", (300, 40))
    write(image, (4, 4), text, 24, "white")
    return image


PICTURES = {
    "line": line,
    "title card": lambda text: title_card(np.zeros((144, 160, 3), np.uint8), "Game", text, ""),
    "sheet": lambda text: contact_sheet(text, []),
    "heading": heading,
    "plot": lambda text: line_plot(text, {}, "frames"),
    "legend": lambda text: line_plot("", {"a": [], text: []}, "frames"),
}


@pytest.mark.parametrize("picture", PICTURES)
def test_letters_of_any_script_are_told_apart(picture):
    """A font draws the same box for every letter that it lacks."""
    letters = "öåŚōЖЯΩλ金曜のカ한글ಠಡשלกข\uffff"
    assert len({PICTURES[picture](f"H{c}").tobytes() for c in letters}) == len(letters)


def test_an_accent_is_drawn_alike_however_it_is_encoded():
    assert line("Ho\u0308rberg").tobytes() == line("H\u00f6rberg").tobytes()


def test_text_in_several_scripts_is_cut_to_fit():
    text = fitted("Hörberg 金曜日 " * 30, 24, 200)
    inked = np.flatnonzero(np.asarray(line(text)).any(axis=(0, 2)))
    assert text.endswith("...") and 160 < inked[-1] - inked[0] <= width_of(text, 24) <= 200
