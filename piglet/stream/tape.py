"""Records the show as an MP4."""

from contextlib import suppress
from pathlib import Path

import av

from piglet.errors import PigletError
from piglet.files import explained
from piglet.stream.encoder import Muxer, Packet, Tracks
from piglet.stream.scene import Tell

# In fragments, it plays even after a power cut, and no index grows in memory.
_FRAGMENTS = {"movflags": "+frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}


class Tape:
    """If the disk fills, the recording ends and the show goes on."""

    def __init__(self, path: Path, overwrite: bool, tracks: Tracks, tell: Tell) -> None:
        if path.suffix.lower() != ".mp4":
            raise PigletError(f"cannot record to {path}: the name must end in .mp4")
        with explained(path, "write"):
            if path.exists() and not overwrite:
                raise PigletError(f"{path} exists; add --overwrite to replace it")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.open("ab").close()
        self._path, self._tell = path, tell
        self._muxer = Muxer(str(path.absolute()), "mp4", _FRAGMENTS, tracks)
        self._recording = True

    def write(self, packet: Packet) -> None:
        try:
            if self._recording:
                self._muxer.write(packet)
        except av.FFmpegError as error:
            self._recording = False
            self._tell(f"the recording ends here: cannot write {self._path}: {error.strerror}")

    def health(self) -> dict[str, object]:
        return {"recording": self._recording}

    def close(self) -> None:
        with suppress(av.FFmpegError):
            self._muxer.close()
        with suppress(OSError):
            if self._path.is_file() and not self._path.stat().st_size:  # The show never began.
                self._path.unlink()
