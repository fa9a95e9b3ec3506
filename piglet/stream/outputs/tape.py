"""Records the show as an MP4."""

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import av

from piglet.files.output import Output
from piglet.stream.outputs.encoder import Muxer, Packet, Tracks
from piglet.stream.scene import Tell

# In fragments, it plays even after a power cut, and no index grows in memory.
_FRAGMENTS = {"movflags": "+frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}


class _File:
    """What FFmpeg writes to, since it overlooks an error in a file's last fragment."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self.error: OSError | None = None

    def write(self, data: bytes) -> int:
        try:
            if not self.error:
                self._file = self._file or self._path.open("wb")
                self._file.write(data)
                self._file.flush()
        except OSError as error:
            self.error = error
        return len(data)

    def finish(self) -> None:
        try:
            if self._file:
                self._file.close()
        except OSError as error:
            self.error = self.error or error


class Tape:
    """If the disk fills, the recording ends and the show goes on."""

    def __init__(self, output: Output, tracks: Tracks, tell: Tell) -> None:
        """An older recording stays as it is until the first picture is written."""
        self._output, self._tell = output, tell
        self._file = _File(output.target)
        self._muxer = Muxer(self._file, "mp4", _FRAGMENTS, tracks)
        self._failure: str | None = None

    def write(self, packet: Packet) -> None:
        try:
            if not self._failure:
                self._muxer.write(packet)
        except av.FFmpegError as error:
            self._note(error)
        self._note(self._file.error)

    def _note(self, error: av.FFmpegError | OSError | None) -> None:
        if error and not self._failure:
            cause = f"cannot write {self._output.path}: {error.strerror}"
            self._failure = f"the recording ended early: {cause}"
            self._tell(f"the recording ends here: {cause}")

    def health(self) -> dict[str, object]:
        return {"recording": not self._failure}

    def failure(self) -> str | None:
        return self._failure

    def close(self) -> None:
        try:
            self._muxer.close()  # This writes the last fragment.
        except av.FFmpegError as error:
            self._note(error)
        self._file.finish()
        self._note(self._file.error)
        with suppress(OSError):
            if self._failure and not self._output.target.stat().st_size:
                self._output.target.unlink()  # The disk was full from the start.
