"""Sends the show to an RTMP server, and comes back whenever the server does."""

import queue
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import av

from piglet.files import explained
from piglet.stream.outputs import relay
from piglet.stream.outputs.address import Address
from piglet.stream.outputs.encoder import Muxer, Packet, Tracks
from piglet.stream.scene import Tell

_FIRST_WAIT, _LONGEST_WAIT = 1, 30  # Seconds between attempts.
_STEADY_SECONDS = 30  # A connection that lasted this long starts the waits afresh.
_BACKLOG = 500  # Packets: about six seconds. Beyond it, all is dropped up to a keyframe.
_STUCK_SECONDS = 20
_CLOSING_SECONDS = 3


@contextmanager
def _authorities() -> Iterator[str | None]:
    """A file of the certificates that the system trusts. FFmpeg cannot read a folder of them."""
    system = ssl.get_default_verify_paths()
    # OpenSSL goes by these names, and not by every file that lies in the folder.
    hashed = sorted(Path(system.capath).glob("[0-9a-f]" * 8 + ".[0-9]*")) if system.capath else []
    if not hashed:
        yield system.cafile
        return
    certificates = []
    for path in [Path(system.cafile), *hashed] if system.cafile else hashed:
        with suppress(OSError):  # Links to removed certificates are common.
            certificates.append(path.read_bytes())
    with ExitStack() as exits:
        with explained(Path("a temporary file"), "write"):
            bundle = Path(exits.enter_context(tempfile.TemporaryDirectory()), "authorities.pem")
            bundle.write_bytes(b"\n".join(certificates))
        yield str(bundle)


class _Connection:
    """A relay, and the thread that feeds it."""

    def __init__(self, address: Address, tracks: Tracks, authorities: str | None) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", relay.__file__, *([authorities] if authorities else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # FFmpeg's messages quote the URL.
            start_new_session=True,
        )
        self.packets: queue.SimpleQueue[Packet | None] = queue.SimpleQueue()
        self.moved_at = time.monotonic()
        arguments = (self.process.stdin, address, tracks)
        self._feeder = threading.Thread(target=self._feed, args=arguments, daemon=True)
        self._feeder.start()

    def _feed(self, pipe: IO[bytes], address: Address, tracks: Tracks) -> None:
        with suppress(OSError, av.FFmpegError), pipe:
            pipe.write(f"{address.url}\n".encode())  # Anyone may read a command line.
            outlet = _Outlet(pipe)
            muxer = Muxer(outlet, "flv", {"flvflags": "no_duration_filesize"}, tracks)
            for packet in iter(self.packets.get, None):
                muxer.write(packet)
                self.moved_at = time.monotonic()
            muxer.close()

    def close(self) -> None:
        self.packets.put(None)
        self.process.kill()
        self.process.wait()
        self._feeder.join()


class _Outlet:
    """A pipe that never fails, since PyAV prints what a write raises."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    def write(self, data: bytes) -> int:
        with suppress(OSError):
            self._pipe.write(data)
            self._pipe.flush()
        return len(data)


class Rtmp:
    def __init__(self, address: Address, tracks: Tracks, tell: Tell) -> None:
        self._address, self._tracks, self._tell = address, tracks, tell
        for notice in address.notices:
            tell(notice)
        self._exits = ExitStack()
        secure = address.url.startswith("rtmps:")
        self._authorities = self._exits.enter_context(_authorities()) if secure else None
        self._connection: _Connection | None = None
        self._connected = self._skipping = False
        self._connections = self._dropped = 0
        self._reason = ""  # Why the last attempt that ran its course failed.
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name="rtmp", daemon=True)

    def write(self, packet: Packet) -> None:
        if self._thread.ident is None:
            self._connection = _Connection(self._address, self._tracks, self._authorities)
            self._thread.start()
        connection = self._connection
        if connection is not None:
            backed_up = connection.packets.qsize() > _BACKLOG
            self._skipping = backed_up or (self._skipping and not packet.starts)
            if not self._skipping:
                connection.packets.put(packet)
                return
            if time.monotonic() - connection.moved_at > _STUCK_SECONDS:
                connection.process.kill()
        self._dropped += packet.track == 0

    def health(self) -> dict[str, object]:
        counts = {"connections": self._connections, "dropped": self._dropped}
        return {"rtmp": {"connected": self._connected, **counts}}

    def failure(self) -> str | None:
        if self._connections:
            return None
        reason = self._reason or "the show ended before the server answered"
        return f"the stream was never on air at {self._address.server}: {reason}"

    def close(self) -> None:
        self._closing.set()
        if connection := self._connection:
            connection.packets.put(None)
            self._thread.join(_CLOSING_SECONDS)
        while self._thread.is_alive():
            if connection := self._connection:
                connection.process.kill()
            self._thread.join(0.1)
        self._exits.close()

    def _keep_connected(self) -> None:
        wait = _FIRST_WAIT
        while connection := self._connection:
            began = time.monotonic()
            reason = self._follow(connection)
            was_connected, self._connected, self._connection = self._connected, False, None
            connection.close()
            if was_connected and time.monotonic() - began > _STEADY_SECONDS:
                wait = _FIRST_WAIT
            if not self._closing.is_set():
                what = "lost" if was_connected else "cannot stream to"
                self._tell(f"{what} {self._address.server} ({reason}); trying again in {wait} s")
            if not self._closing.wait(wait):
                self._connection = _Connection(self._address, self._tracks, self._authorities)
            wait = min(2 * wait, _LONGEST_WAIT)

    def _follow(self, connection: _Connection) -> str:
        """Waits for the connection to end, and returns why it did."""
        reason = "no answer"
        assert connection.process.stdout is not None
        with connection.process.stdout as lines:
            for line in lines:
                if (said := line.decode(errors="replace").strip()) == relay.CONNECTED:
                    self._connected = True
                    self._connections += 1
                    self._tell(f"streaming to {self._address.server}")
                else:
                    reason = self._reason = said
        return reason
