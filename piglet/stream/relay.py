"""One RTMP connection, as a program: reads a URL and then FLV, and prints how it goes.

Its argument, if it has one, is a file of the certificate authorities to trust.

PyAV holds the interpreter's lock while it connects, and cannot be interrupted. In a process of
its own, a server that never answers stops nobody else. It imports nothing of Piglet's, to start
quickly.
"""

import io
import signal
import sys

import av

CONNECTED = "connected"
_SILENCE_MICROSECONDS = 10_000_000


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
    try:
        with (
            av.open(pipe, "r", "flv", options=probing) as source,
            av.open(url, "w", "flv", container_options=options) as server,
        ):
            tracks = (source.streams.video[0], source.streams.audio[0])
            copies = {track.index: server.add_stream_from_template(track) for track in tracks}
            server.start_encoding()
            print(CONNECTED, flush=True)
            for packet in source.demux():
                if packet.dts is not None:
                    packet.stream = copies[packet.stream.index]
                    server.mux(packet)
    except av.FFmpegError as error:
        print(error.strerror, flush=True)  # The rest of the error may hold the key.


if __name__ == "__main__":
    main()
