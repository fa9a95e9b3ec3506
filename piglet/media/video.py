"""Writes shots as an MP4 with sound, or as a GIF."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter
from PIL import Image

from piglet.gameboy.machine import HEIGHT, SAMPLE_RATE, WIDTH, Bytes
from piglet.media.film import Shot
from piglet.pictures.captions import SCALE

VIDEO_RATE = Fraction(4_194_304, 70_224)
GIF_RATE = 25  # A GIF's delays are whole hundredths of a second.
_GIF_SCALE = 2
_GIF_GAME_COLOURS = 224  # The rest are for the lettering.
_BT601 = 6  # Browsers guess when it is not stated.
_AAC = {"aac_coder": "fast", "aac_pns": "0", "aac_tns": "0", "aac_is": "0"}
_BATCH = 16  # Shots that are converted together, since a call costs more than a picture does.


class Quality(NamedTuple):
    rate: Fraction
    scale: int  # Of the game's pixels: 2 or 4.
    x264: dict[str, str]
    aac: dict[str, str]


# Flat colours lose little to the quickest preset and a fixed quantizer. CABAC wins back some size.
FULL = Quality(
    VIDEO_RATE, SCALE, {"qp": "19", "preset": "ultrafast", "x264-params": "cabac=1"}, _AAC
)
# About a megabyte for a minute, which a page can hold.
SMALL = Quality(VIDEO_RATE / 2, 2, {"crf": "28", "preset": "veryfast"}, _AAC | {"b": "48k"})


def enlarge(plane: Bytes, scale: int) -> Bytes:
    """By 1, 2 or 4. Multiplying into wider numbers repeats bytes much faster than `repeat` does."""
    wide = plane.astype(f"u{scale}") * int.from_bytes(b"\1" * scale)
    large: Bytes = wide.repeat(scale, axis=0).view(np.uint8)
    return large


def write_mp4(path: Path, shots: Iterable[Shot], quality: Quality = FULL) -> None:
    """One shot for each frame at the quality's rate."""
    with av.open(str(path.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as file:
        video = file.add_stream("libx264", quality.rate, quality.x264)
        assert isinstance(video, av.VideoStream)
        video.pix_fmt = "yuv420p"
        video.codec_context.colorspace = _BT601
        video.codec_context.thread_type = "FRAME"  # It then encodes while the game runs.
        video.codec_context.thread_count = 2  # More would only wait for the game.
        audio = file.add_stream("aac", SAMPLE_RATE, quality.aac, layout="stereo")
        converter, remaining, pictures, samples = _Converter(quality.scale), iter(shots), 0, 0
        while batch := list(islice(remaining, _BATCH)):
            for frame in converter.frames(batch):
                if not pictures:
                    video.width, video.height = frame.width, frame.height
                frame.pts, pictures = pictures, pictures + 1
                file.mux(video.encode(frame))
            track = np.concatenate([shot.sound.T for shot in batch], axis=1)
            if track.size:
                sound = av.AudioFrame.from_ndarray(np.ascontiguousarray(track), "fltp", "stereo")
                sound.sample_rate, sound.pts = SAMPLE_RATE, samples
                samples += sound.samples
                file.mux(audio.encode(sound))
        file.mux(video.encode(None))
        file.mux(audio.encode(None))


class _Converter:
    """Makes YUV frames: of the game before it is enlarged, and of lettering when it changes."""

    def __init__(self, scale: int) -> None:
        self._scale = scale
        self._for_lettering, self._for_game = VideoReformatter(), VideoReformatter()
        self._lettering: Image.Image | None = None
        self._lettered = [np.zeros(0, np.uint8)] * 3

    def frames(self, shots: list[Shot]) -> Iterator[av.VideoFrame]:
        scale = self._scale
        pictures = [shot.picture for shot in shots if shot.picture is not None]
        games = _planes(np.vstack(pictures), self._for_game) if pictures else np.zeros(0, np.uint8)
        converted = iter(games.reshape(3, -1, HEIGHT, WIDTH).swapaxes(0, 1))
        for shot in shots:
            if shot.lettering is not None and shot.lettering is not self._lettering:
                self._lettering = shot.lettering
                lettering = np.asarray(shot.lettering.reduce(SCALE // scale))
                y, u, v = _planes(lettering, self._for_lettering)
                self._lettered = [y.ravel(), u[::2, ::2].ravel(), v[::2, ::2].ravel()]
            parts = self._lettered
            if shot.picture is not None:
                large = map(enlarge, next(converted), (scale, scale // 2, scale // 2))
                parts = [part.ravel() for pair in zip(large, parts, strict=True) for part in pair]
            planes = np.concatenate(parts).reshape(-1, WIDTH * scale)
            yield av.VideoFrame.from_numpy_buffer(planes, "yuv420p")


def _planes(picture: Bytes, reformatter: VideoReformatter) -> Bytes:
    frame = av.VideoFrame.from_numpy_buffer(picture, "rgb24")
    planes = reformatter.reformat(
        frame, format="yuv444p", dst_colorspace=Colorspace.ITU601, threads=1
    )
    return planes.to_ndarray().view(np.uint8)


def write_gif(path: Path, shots: Iterable[Shot]) -> None:
    """One shot for each frame at `GIF_RATE`."""
    with av.open(str(path.absolute()), "w", "gif") as file:
        video = file.add_stream("gif", GIF_RATE)
        assert isinstance(video, av.VideoStream)
        video.pix_fmt = "pal8"
        for number, frame in enumerate(_paletted(shots)):
            if not number:
                video.width, video.height = frame.width, frame.height
            frame.pts = number
            file.mux(video.encode(frame))
        file.mux(video.encode(None))


def _paletted(shots: Iterable[Shot]) -> Iterator[av.VideoFrame]:
    lettering, lettered = None, list[Bytes]()
    palette = np.full((256, 4), 255, np.uint8)  # Alpha first.
    for shot in shots:
        if shot.lettering is not None and shot.lettering is not lettering:
            lettering, alone = shot.lettering, shot.picture is None
            room = palette[:255] if alone else palette[_GIF_GAME_COLOURS:255]
            indices = _quantize(lettering.reduce(SCALE // _GIF_SCALE), room)
            lettered = [indices if alone else indices + _GIF_GAME_COLOURS]
        parts = lettered
        if shot.picture is not None:
            indices = _quantize(Image.fromarray(shot.picture), palette[:_GIF_GAME_COLOURS])
            parts = [enlarge(indices, _GIF_SCALE), *lettered]
        yield av.VideoFrame.from_ndarray((np.vstack(parts), palette), "pal8")  # type: ignore[arg-type]


def _quantize(image: Image.Image, palette: Bytes) -> Bytes:
    """Fills this part of a palette, and gives the image as indices into it."""
    image = image.quantize(len(palette), dither=Image.Dither.NONE)
    colours = np.array(image.getpalette(), np.uint8).reshape(-1, 3)
    palette[: len(colours), 1:] = colours
    return np.asarray(image)
