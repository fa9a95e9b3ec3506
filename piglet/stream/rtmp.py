"""Sends the show to an RTMP server, and comes back whenever the server does."""

import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

import av

from piglet.stream import relay
from piglet.stream.address import Address
from piglet.stream.encoder import Muxer, Packet, Tracks
from piglet.stream.scene import Tell

_FIRST_WAIT, _LONGEST_WAIT = 1, 30  # Seconds between attempts.
_STEADY_SECONDS = 30  # A connection that lasted this long starts the waits afresh.
_BACKLOG = 500  # Packets: about six seconds. Beyond it, all is dropped up to a keyframe.
_STUCK_SECONDS = 20
_CLOSING_SECONDS = 3


class _Connection:
    """A relay, and the thread that feeds it."""

    def __init__(self, address: Address, tracks: Tracks) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", relay.__file__],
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
        self._connection: _Connection | None = None
        self._connected = self._skipping = False
        self._connections = self._dropped = 0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name="rtmp", daemon=True)

    def write(self, packet: Packet) -> None:
        if self._thread.ident is None:
            self._connection = _Connection(self._address, self._tracks)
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

    def close(self) -> None:
        self._closing.set()
        if connection := self._connection:
            connection.packets.put(None)
            self._thread.join(_CLOSING_SECONDS)
        while self._thread.is_alive():
            if connection := self._connection:
                connection.process.kill()
            self._thread.join(0.1)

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
                self._connection = _Connection(self._address, self._tracks)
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
                    reason = said
        return reason
