"""Writes frames as an MP4 with sound, or as a GIF."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from piglet.gameboy.machine import HEIGHT, SAMPLE_RATE, WIDTH, Bytes

VIDEO_RATE = Fraction(4_194_304, 70_224)
GIF_RATE = 25  # A GIF's delays are whole hundredths of a second.
_MP4_SCALE = 4  # Even, so that each pixel has its own colour after chroma subsampling.
_GIF_SCALE = 2
_BT601 = 6  # What the conversion from RGB uses. Browsers guess when it is not stated.


class Shot(NamedTuple):
    picture: Bytes
    sound: NDArray[np.float32]  # All that sounds until the next shot.


def enlarge(picture: Bytes, scale: int) -> Bytes:
    return picture.repeat(scale, axis=1).repeat(scale, axis=0)


def write_mp4(path: Path, shots: Iterable[Shot]) -> None:
    """One shot for each frame at `VIDEO_RATE`."""
    with av.open(str(path.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as file:
        options = {"crf": "18", "preset": "veryfast", "tune": "animation"}
        video = file.add_stream("libx264", VIDEO_RATE, options)
        assert isinstance(video, av.VideoStream)
        video.width, video.height = WIDTH * _MP4_SCALE, HEIGHT * _MP4_SCALE
        video.pix_fmt = "yuv420p"
        video.codec_context.colorspace = _BT601
        audio = file.add_stream("aac", SAMPLE_RATE, layout="stereo")
        samples = 0
        for number, shot in enumerate(shots):
            frame = av.VideoFrame.from_ndarray(enlarge(shot.picture, _MP4_SCALE), "rgb24")
            frame.pts = number
            file.mux(video.encode(frame))
            if len(shot.sound):
                sound = av.AudioFrame.from_ndarray(shot.sound.T.copy(), "fltp", "stereo")
                sound.sample_rate, sound.pts = SAMPLE_RATE, samples
                samples += len(shot.sound)
                file.mux(audio.encode(sound))
        file.mux(video.encode(None))
        file.mux(audio.encode(None))


def write_gif(path: Path, shots: Iterable[Shot]) -> None:
    """One shot for each frame at `GIF_RATE`."""
    with av.open(str(path.absolute()), "w", "gif") as file:
        video = file.add_stream("gif", GIF_RATE)
        assert isinstance(video, av.VideoStream)
        video.width, video.height = WIDTH * _GIF_SCALE, HEIGHT * _GIF_SCALE
        video.pix_fmt = "pal8"
        for number, frame in enumerate(_paletted(shots)):
            frame.pts = number
            file.mux(video.encode(frame))
        file.mux(video.encode(None))


def _paletted(shots: Iterable[Shot]) -> Iterator[av.VideoFrame]:
    for shot in shots:
        image = Image.fromarray(shot.picture).quantize(255, dither=Image.Dither.NONE)
        colours = np.array(image.getpalette(), np.uint8).reshape(-1, 3)
        palette = np.full((256, 4), 255, np.uint8)  # Alpha first.
        palette[: len(colours), 1:] = colours
        indices = enlarge(np.asarray(image), _GIF_SCALE)
        yield av.VideoFrame.from_ndarray((indices, palette), "pal8")  # type: ignore[arg-type]
