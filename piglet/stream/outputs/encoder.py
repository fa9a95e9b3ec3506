"""Encodes the show once, as H.264 and AAC, for RTMP and the recording."""

import io
import queue
import threading
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter

from piglet.gameboy import FRAME_RATE
from piglet.gameboy.machine import SAMPLE_RATE
from piglet.stream.outputs.overlay import SIZE, Overlay
from piglet.stream.scene import Output, Scene

KEYFRAME_SECONDS = 2
_BT709 = 1
_AUDIO_BITS = 128_000
_BEHIND = round(3 * FRAME_RATE)  # With more scenes waiting, pictures are dropped but not sound.


class Packet(NamedTuple):
    track: int  # 0 is the picture and 1 the sound.
    data: bytes
    time: Fraction
    duration: Fraction
    starts: bool  # Whether a viewer can join here.


class Tracks:
    """The two encoders. A constant bit rate is for services; without one, quality is constant."""

    def __init__(self, rate: int, kilobits: int | None) -> None:
        self.rate = rate
        self._holder = av.open(io.BytesIO(), "w", "flv")  # Nothing is written but its header.
        x264 = f"keyint={rate * KEYFRAME_SECONDS}:scenecut=0"
        options = {"preset": "superfast", "tune": "zerolatency", "profile": "main"}
        if kilobits:
            x264 += f":nal-hrd=cbr:bitrate={kilobits}:vbv-maxrate={kilobits}:vbv-bufsize={kilobits}"
        video = self._holder.add_stream("libx264", rate, options | {"x264-params": x264})
        assert isinstance(video, av.VideoStream)
        video.width, video.height = SIZE
        video.pix_fmt, video.bit_rate = "yuv420p", (kilobits or 0) * 1000
        codec = video.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.thread_count = 1 if rate <= 30 else 2
        audio = self._holder.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        audio.bit_rate = _AUDIO_BITS
        self._holder.start_encoding()
        self.video, self.audio = video, audio

    def close(self) -> None:
        self._holder.close()


class Muxer:
    """Writes packets from the first keyframe on, with that keyframe at time zero."""

    def __init__(self, file: Any, kind: str, options: dict[str, str], tracks: Tracks) -> None:
        self._container = av.open(file, "w", kind, container_options=options)
        templates = (tracks.video, tracks.audio)
        self._streams = [self._container.add_stream_from_template(track) for track in templates]
        self._zero: Fraction | None = None

    def write(self, packet: Packet) -> None:
        if self._zero is None and packet.starts:
            self._zero = packet.time
        if self._zero is None or packet.time < self._zero:
            return
        out = av.Packet(packet.data)
        out.stream, out.time_base = self._streams[packet.track], Fraction(1, SAMPLE_RATE)
        out.pts = out.dts = round((packet.time - self._zero) * SAMPLE_RATE)
        out.duration = round(packet.duration * SAMPLE_RATE)
        out.is_keyframe = packet.starts or packet.track == 1
        self._container.mux(out)

    def close(self) -> None:
        self._container.close()


class Sink(Protocol):
    def write(self, packet: Packet) -> None:
        """Called on the encoder's thread."""

    def health(self) -> dict[str, object]: ...

    def failure(self) -> str | None:
        """Once it is closed, why it did not deliver what was asked for, if it did not."""


class Encoder(Output):
    """Close it before its sinks."""

    def __init__(self, tracks: Tracks, sinks: Sequence[Sink]) -> None:
        self._tracks, self._sinks = tracks, sinks
        self._overlay, self._reformatter = Overlay(), VideoReformatter()
        self._samples = self._encoded = self._dropped = 0
        self._next_keyframe = 0
        self._failure: Exception | None = None
        self._scenes: queue.SimpleQueue[Scene | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="encoder", daemon=True)
        self._thread.start()

    def send(self, scene: Scene, late: float) -> None:
        self._raise_failure()
        self._scenes.put(scene)

    def close(self) -> None:
        self._scenes.put(None)
        self._thread.join()
        self._raise_failure()

    def _raise_failure(self) -> None:
        if failure := self._failure:
            self._failure = None
            raise failure

    def health(self) -> dict[str, object]:
        facts: dict[str, object] = {"video": {"encoded": self._encoded, "dropped": self._dropped}}
        for sink in self._sinks:
            facts |= sink.health()
        return facts

    def _run(self) -> None:
        try:
            for scene in iter(self._scenes.get, None):
                for number in scene.pictures_due(self._tracks.rate):
                    if self._scenes.qsize() > _BEHIND and number < self._next_keyframe:
                        self._dropped += 1
                    else:
                        self._encode_picture(scene, number)
                self._encode_sound(scene)
            self._deliver(self._tracks.video.encode(None) + self._tracks.audio.encode(None))
        except Exception as error:
            self._failure = error

    def _encode_picture(self, scene: Scene, number: int) -> None:
        pixels = np.frombuffer(self._overlay.draw(scene).tobytes("raw", "RGBX"), np.uint8)
        frame = av.VideoFrame.from_numpy_buffer(pixels.reshape(SIZE[1], SIZE[0], 4), "rgba")
        frame = self._reformatter.reformat(
            frame, format="yuv420p", dst_colorspace=_BT709, threads=1
        )
        frame.pts, frame.time_base = number, Fraction(1, self._tracks.rate)
        if number >= self._next_keyframe:
            frame.pict_type = PictureType.I
            self._next_keyframe += self._tracks.rate * KEYFRAME_SECONDS
        self._deliver(self._tracks.video.encode(frame))
        self._encoded += 1

    def _encode_sound(self, scene: Scene) -> None:
        frame = av.AudioFrame.from_ndarray(scene.sound.T.copy(), "fltp", "stereo")
        frame.sample_rate, frame.pts = SAMPLE_RATE, self._samples
        self._samples += len(scene.sound)
        self._deliver(self._tracks.audio.encode(frame))

    def _deliver(self, packets: Sequence[Any]) -> None:
        for packet in packets:
            track, unit = packet.stream_index, packet.time_base
            duration = packet.duration * unit if track else Fraction(1, self._tracks.rate)
            starts = packet.is_keyframe and not track
            ours = Packet(track, bytes(packet), packet.pts * unit, duration, starts)
            for sink in self._sinks:
                sink.write(ours)
