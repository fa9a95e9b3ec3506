"""What the stream is measured with: an RTMP server, a clapperboard, and a decoder."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

STREAMING = Path(__file__).resolve().parents[2] / "streaming"

_CLAPPER = """
    F3 3E 91 E0 40 3E 01 E0 FF     ; screen on, and wake on vertical blank
    3E 80 E0 26 3E FF E0 24 E0 25  ; sound on
    AF E0 0F 76 00                 ; each frame:
    04 78 E6 38 FE 01 9F E0 47     ; for 8 frames in 64, a black screen
    E6 F0 E0 12                    ; and a tone at full volume
    3E 80 E0 11 AF E0 13 3E 87 E0 14
    18 E1
"""
_LOUD = 0.03


def clapperboard() -> bytes:
    """A cartridge that flashes and beeps at the same instant, about once a second."""
    code = bytes.fromhex(" ".join(line.partition(";")[0] for line in _CLAPPER.splitlines()))
    data = bytearray(0x8000)
    data[0x100:0x104] = b"\x00\xc3\x50\x01"
    data[0x134:0x13B] = b"CLAPPER"
    data[0x14D] = -sum(byte + 1 for byte in data[0x134:0x14D]) & 0xFF
    data[0x150 : 0x150 + len(code)] = code
    return bytes(data)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def rtmp_server(folder: Path, port: int, rules: str = "") -> Iterator["subprocess.Popen[bytes]"]:
    """nginx with the rehearsal's configuration. It leaves what it receives in the folder.

    `rules` are more directives for its application.
    """
    folder.mkdir(parents=True, exist_ok=True)
    configuration = (STREAMING / "nginx-rtmp.conf").read_text()
    configuration = configuration.replace("live on;", f"live on; {rules}")
    (folder / "nginx.conf").write_text(configuration.replace(":1935;", f":{port};"))
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
    command = [nginx, "-p", ".", "-e", "stderr", "-c", "nginx.conf"]
    with subprocess.Popen(command, cwd=folder) as server:
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.02)
            if server.poll() is not None:
                raise RuntimeError("nginx did not start")
            yield server
        finally:
            server.kill()


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@dataclass(frozen=True)
class Received:
    """Times are in seconds."""

    video: str
    audio: str
    pictures: NDArray[np.float64]
    keyframes: NDArray[np.float64]
    kilobits: float  # Of the picture, a second.
    brightness: NDArray[np.float64]  # Of the game, in each picture that was decoded.
    flashes: list[float]
    beeps: list[float]

    def sound_lags(self) -> list[float]:
        """How long after its flash each beep came."""
        return [min((beep - flash for flash in self.flashes), key=abs) for beep in self.beeps]


def examine(path: Path, decode_from: float = 0.0) -> Received:
    with av.open(str(path)) as file:
        video, audio = file.streams.video[0], file.streams.audio[0]
        pictures, keyframes, size = [], [], 0
        shots: list[tuple[float, float]] = []
        beeps: list[float] = []
        loud_at = decode_from
        for packet in file.demux(video, audio):
            if packet.pts is None or packet.time_base is None:
                continue
            at = float(packet.pts * packet.time_base)
            if packet.stream is video:
                pictures.append(at)
                keyframes += [at] * packet.is_keyframe
                size += packet.size
            if not keyframes or keyframes[-1] < decode_from:
                continue
            for frame in packet.decode():
                if isinstance(frame, av.VideoFrame):
                    shots.append((at, float(frame.to_ndarray()[100:700:4, :800:4].mean())))
                elif isinstance(frame, av.AudioFrame):
                    # A step between samples is a tone's edge, whatever the level around it.
                    loud = np.flatnonzero(np.abs(np.diff(frame.to_ndarray()[0])) > _LOUD)
                    if len(loud) and at - loud_at > 0.5:
                        beeps.append(at + int(loud[0]) / frame.sample_rate)
                    loud_at = at if len(loud) else loud_at
        times, brightness = np.array(shots).T
        return Received(
            f"{video.codec_context.name} {video.profile} {video.width}x{video.height} "
            f"{video.format.name}",
            f"{audio.codec_context.name} {audio.profile} {audio.rate} Hz {audio.layout.name}",
            np.array(pictures),
            np.array(keyframes),
            size * 8 / 1000 / (pictures[-1] - pictures[0]),
            brightness,
            times[1:][np.diff(brightness) < -150].tolist(),
            beeps,
        )
