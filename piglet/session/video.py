"""Writes shots as an MP4 with sound, or as a GIF."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter
from PIL import Image

from piglet.gameboy.machine import SAMPLE_RATE, Bytes
from piglet.pictures.captions import SCALE
from piglet.session.film import Shot

VIDEO_RATE = Fraction(4_194_304, 70_224)
GIF_RATE = 25  # A GIF's delays are whole hundredths of a second.
_GIF_SCALE = 2
_GIF_GAME_COLOURS = 224  # The rest are for the lettering.
_BT601 = 6  # Browsers guess when it is not stated.
# Flat colours lose little to the quickest preset and a fixed quantizer. CABAC wins back some size.
_X264 = {"qp": "19", "preset": "ultrafast", "x264-params": "cabac=1"}
_AAC = {"aac_coder": "fast", "aac_pns": "0", "aac_tns": "0", "aac_is": "0"}

_Planes = tuple[Bytes, ...]


def enlarge(plane: Bytes, scale: int) -> Bytes:
    """By 2 or 4. Multiplying into wider numbers repeats bytes much faster than `repeat` does."""
    wide = plane.astype(f"u{scale}") * int.from_bytes(b"\1" * scale)
    large: Bytes = wide.repeat(scale, axis=0).view(np.uint8)
    return large


def write_mp4(path: Path, shots: Iterable[Shot]) -> None:
    """One shot for each frame at `VIDEO_RATE`."""
    with av.open(str(path.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as file:
        video = file.add_stream("libx264", VIDEO_RATE, _X264)
        assert isinstance(video, av.VideoStream)
        video.pix_fmt = "yuv420p"
        video.codec_context.colorspace = _BT601
        video.codec_context.thread_type = "FRAME"  # It then encodes while the game runs.
        audio = file.add_stream("aac", SAMPLE_RATE, _AAC, layout="stereo")
        samples = 0
        for number, (shot, frame) in enumerate(_in_yuv(shots)):
            if not number:
                video.width, video.height = frame.width, frame.height
            frame.pts = number
            file.mux(video.encode(frame))
            if len(shot.sound):
                sound = av.AudioFrame.from_ndarray(shot.sound.T.copy(), "fltp", "stereo")
                sound.sample_rate, sound.pts = SAMPLE_RATE, samples
                samples += len(shot.sound)
                file.mux(audio.encode(sound))
        file.mux(video.encode(None))
        file.mux(audio.encode(None))


def _in_yuv(shots: Iterable[Shot]) -> Iterator[tuple[Shot, av.VideoFrame]]:
    """The game's colours are converted before they are enlarged, and lettering when it changes."""
    lettering, lettered = None, list[_Planes]()
    for_lettering, for_game = VideoReformatter(), VideoReformatter()  # Each keeps to one size.
    for shot in shots:
        if shot.lettering is not None and shot.lettering is not lettering:
            lettering = shot.lettering
            y, u, v = _planes(np.asarray(lettering), for_lettering)
            lettered = [(y, u[::2, ::2].copy(), v[::2, ::2].copy())]
        parts = lettered
        if shot.picture is not None:
            y, u, v = _planes(shot.picture, for_game)
            parts = [(enlarge(y, SCALE), enlarge(u, SCALE // 2), enlarge(v, SCALE // 2)), *lettered]
        planes = np.concatenate([part[plane].ravel() for plane in range(3) for part in parts])
        yield (
            shot,
            av.VideoFrame.from_numpy_buffer(planes.reshape(-1, parts[0][0].shape[1]), "yuv420p"),
        )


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
