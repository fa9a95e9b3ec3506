"""One RTMP connection, as a program: reads a URL and then FLV, and prints how it goes.

Its argument, if it has one, is a file of the certificate authorities to trust.

PyAV holds the interpreter's lock while it connects, and cannot be interrupted. In a process of
its own, a server that never answers stops nobody else. It imports nothing of Piglet's, to start
quickly.
"""

import errno
import io
import signal
import sys
import time

import av

CONNECTED = "connected"
_SILENCE_MICROSECONDS = 10_000_000
_PROBATION_SECONDS = 1  # Some servers say yes to any key, and hang up once they have checked it.


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The end of the input ends it.
    pipe = io.FileIO(sys.stdin.fileno())  # A buffer would wait until it was full.
    url = pipe.readline().decode().strip()
    options = {"rw_timeout": str(_SILENCE_MICROSECONDS), "flvflags": "no_duration_filesize"}
    if url.startswith("rtmps:"):
        options["tls_verify"] = "1"
        if len(sys.argv) > 1:
            options["ca_file"] = sys.argv[1]
    probing = {"analyzeduration": "100000", "fpsprobesize": "0"}
    av.logging.set_level(av.logging.ERROR)  # This makes errors carry FFmpeg's last message.
    with av.open(pipe, "r", "flv", options=probing) as source:
        _publish(source, url, options)


def _publish(source: av.container.InputContainer, url: str, options: dict[str, str]) -> None:
    accepted = False
    try:
        with av.open(url, "w", "flv", container_options=options) as server:
            tracks = (source.streams.video[0], source.streams.audio[0])
            copies = {track.index: server.add_stream_from_template(track) for track in tracks}
            server.start_encoding()
            began = time.monotonic()
            for packet in source.demux():
                if packet.dts is not None:
                    packet.stream = copies[packet.stream.index]
                    server.mux(packet)
                if not accepted and time.monotonic() - began > _PROBATION_SECONDS:
                    accepted = True
                    print(CONNECTED, flush=True)
        if not accepted:  # The show ended first, and the server took all of it.
            print(CONNECTED, flush=True)
    except av.FFmpegError as error:
        print(error.strerror if accepted else _why_not(error), flush=True)


def _why_not(error: av.FFmpegError) -> str | None:
    """The cause of a failure to begin. FFmpeg's messages are not quoted: they may hold the key."""
    message = str(error.log[-1]) if error.log else ""
    if message.startswith("Server error"):
        return "the server refused the key, which may be wrong or already in use"
    if "handshake" in message:
        return "it does not answer as an RTMP server"
    if message.startswith("Cannot open connection tls") and error.errno == errno.EIO:
        return "no secure connection could be made; its certificate may not be trusted"
    hung_up = isinstance(error, EOFError | ConnectionError) or error.errno == errno.EIO
    if hung_up and not message.startswith("Cannot open connection"):
        return "the server refused the key or the application, by hanging up"
    return error.strerror


if __name__ == "__main__":
    main()
