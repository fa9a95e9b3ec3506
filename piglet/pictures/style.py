"""The colours and type that every picture shares."""

import io

from PIL import Image

PAPER = "#1d1a24"
PANEL = "#2a2635"
WELL = "#14111a"
INK = "#f4ecf0"
FAINT = "#9a92a8"
SERIES = ("#ff8fb1", "#6fd3c7", "#f5c56b", "#8fa8ff", "#b6e27a", "#d79bf0")


def encode_png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
