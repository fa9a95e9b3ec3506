"""The pictures that a play leaves beside its session."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from PIL import Image

from piglet.files import kinds
from piglet.files.output import Output, TakenError, WriteError
from piglet.pictures.style import encode_png

_NOUNS = {"sheet": "contact sheet", "verdict": "verdict's picture"}


def picture_path(session: Path, name: str, number: int = 1) -> Path:
    return session.parent / f"{session.stem}.{name}{f'-{number}' if number > 1 else ''}.png"


def write_beside(
    session: Path,
    pictures: Mapping[str, Image.Image],
    overwrite: bool,
    notify: Callable[[str], None],
) -> dict[str, Path | None]:
    """A picture that cannot be written gets a notice, since the session is whole without it."""
    paths: dict[str, Path | None] = dict.fromkeys(pictures)
    for name, picture in pictures.items():
        try:
            paths[name] = _write(session, name, encode_png(picture), overwrite)
        except WriteError as error:
            notify(f"the session was saved, but not its {_NOUNS[name]}: {error}")
    return paths


def _write(session: Path, name: str, picture: bytes, overwrite: bool) -> Path:
    """Takes the next name where a file is in the way, since the play is already done."""
    for number in count(1):
        path = picture_path(session, name, number)
        with suppress(TakenError), Output(path, kinds.PICTURE, overwrite=overwrite) as file:
            file.write(picture)
            break
        overwrite = False
    return path
