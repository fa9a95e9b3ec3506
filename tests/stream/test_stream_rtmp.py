"""RTMP and recordings, against nginx, with what arrived decoded."""

import select
import socket
import ssl
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import av
import numpy as np
import pytest
from cartridges import written
from screens import eventually, health, need, rig, running

import piglet

KEY = "live_123_hunter2"


def streaming(url, port, *more, **environment):
    rom = written(rig.clapperboard())
    arguments = ("--agent", "random", "--port", port, "--rtmp", url, "--sessions", "kept", *more)
    return running("stream", rom, *arguments, PIGLET_STREAM_KEY=KEY, **environment)


def finish(process, status=0):
    process.terminate()
    output = process.stdout.read()
    assert process.wait(timeout=90) == status
    assert KEY not in output and "Traceback" not in output
    return output


def megabytes_in(folder):
    return sum(path.stat().st_size for path in Path(folder).glob("*.flv")) / 1e6


def kilobits_a_picture(received):
    return received.kilobits * np.ptp(received.pictures) / len(received.pictures)


def check(received):
    assert received.video == "h264 Main 1280x720 yuv420p"
    assert received.audio == "aac LC 48000 Hz stereo"
    assert len(received.keyframes) >= 2
    assert np.diff(received.keyframes) == pytest.approx(2, abs=0.002)
    assert len(received.flashes) >= 1 and np.ptp(received.brightness) > 150
    # On a busy machine the encoder drops pictures, which costs bits and may hide a flash.
    assert min(map(abs, received.sound_lags())) < 0.05
    assert kilobits_a_picture(received) == pytest.approx(3000 / 30, rel=0.25)


@pytest.mark.slow
def test_it_streams_outlives_the_server_and_ends_whole():
    need("nginx")
    rtmp, web = rig.free_port(), rig.free_port()
    with streaming(f"rtmp://127.0.0.1:{rtmp}/live", web, "--record", "show.mp4") as process:
        with rig.rtmp_server(Path("first"), rtmp):
            eventually(lambda: megabytes_in("first") > 1.7)
        eventually(lambda: not health(web)["rtmp"]["connected"])
        frames = health(web)["game_frames"]
        eventually(lambda: health(web)["game_frames"] > frames + 30)
        with rig.rtmp_server(Path("second"), rtmp):
            eventually(lambda: megabytes_in("second") > 1.3)
            assert health(web)["rtmp"]["connections"] == 2
            assert KEY not in str(health(web))
            output = finish(process)
    assert f"lost rtmp://127.0.0.1:{rtmp} " in output
    (first,), (second,) = (Path(folder).glob(f"{KEY}-*.flv") for folder in ("first", "second"))
    recording = rig.examine(Path("show.mp4"))
    for received in (rig.examine(first), rig.examine(second), recording):
        check(received)
    (path,) = Path("kept").iterdir()
    session = piglet.open_session(path)
    piglet.verify(session)
    assert not session.notices and KEY not in str(session.header)
    assert recording.pictures[-1] == pytest.approx(len(session.timeline) / 59.7275, abs=0.1)


@pytest.mark.slow
def test_sixty_pictures_a_second_get_a_higher_bit_rate():
    need("nginx")
    rtmp = rig.free_port()
    with (
        rig.rtmp_server(Path("received"), rtmp),
        streaming(f"rtmp://127.0.0.1:{rtmp}/live", 0, "--fps", 60) as process,
    ):
        eventually(lambda: megabytes_in("received") > 1.5)
        finish(process)
    (video,) = Path("received").glob("*.flv")
    assert kilobits_a_picture(rig.examine(video)) == pytest.approx(4500 / 60, rel=0.25)


@pytest.mark.slow
def test_a_server_that_never_answers_stops_nothing():
    web = rig.free_port()
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        streaming(f"rtmp://127.0.0.1:{mute.getsockname()[1]}/live", web) as process,
    ):
        mute.settimeout(60)
        with mute.accept()[0]:
            frames = eventually(lambda: health(web))["game_frames"]
            eventually(lambda: health(web)["game_frames"] > frames + 30)
            assert health(web)["rtmp"]["connections"] == 0
            assert "never on air" in finish(process, status=2)


@pytest.mark.slow
def test_a_query_before_the_key_belongs_to_the_application():
    need("nginx")
    rtmp = rig.free_port()
    with (
        rig.rtmp_server(Path("got"), rtmp),
        streaming(f"rtmp://127.0.0.1:{rtmp}/live?backup=1", 0) as process,
    ):
        assert "streaming to" in next(line for line in process.stdout if "rtmp://" in line)
        eventually(lambda: list(Path("got").glob(f"{KEY}-*.flv")))
        finish(process)


@contextmanager
def doorman():
    """Refuses every key that nginx asks about. Gives the directive, and what was asked."""
    asked = []

    class Refuser(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"on_publish http://127.0.0.1:{server.server_port}/;", asked
        server.shutdown()


def is_refused(process):
    verdict = next(line for line in process.stdout if "rtmp://" in line)
    assert "cannot stream to" in verdict and "refused the key" in verdict and KEY not in verdict
    last = finish(process, status=2).splitlines()[-1]
    assert "never on air" in last and "refused the key" in last
    (session,) = map(piglet.open_session, Path("kept").iterdir())
    assert not session.notices


@pytest.mark.slow
def test_a_bandwidth_test_reaches_the_server_and_a_refused_key_is_an_error():
    need("nginx")
    port = rig.free_port()
    with (
        doorman() as (rule, asked),
        rig.rtmp_server(Path("got"), port, rule),
        streaming(f"rtmp://127.0.0.1:{port}/live?bandwidthtest=true", 0) as process,
    ):
        is_refused(process)
    assert asked[0].startswith("app=live&") and asked[0].count("bandwidthtest") == 1
    assert asked[0].endswith(f"&name={KEY}&type=live&bandwidthtest=true")


@pytest.mark.slow
def test_a_server_that_says_yes_and_then_hangs_up_has_refused():
    need("nginx")
    port = rig.free_port()
    with (
        rig.rtmp_server(Path("got"), port, "deny publish all;"),
        streaming(f"rtmp://127.0.0.1:{port}/live", 0) as process,
    ):
        is_refused(process)


@pytest.mark.slow
def test_a_key_that_is_in_use_is_refused():
    need("nginx")
    url = f"rtmp://127.0.0.1:{(port := rig.free_port())}/live"
    with rig.rtmp_server(Path("got"), port), av.open(f"{url}/{KEY}", "w", "flv") as rival:
        rival.add_stream("aac", 48_000)
        rival.start_encoding()
        with streaming(url, 0) as process:
            is_refused(process)


@pytest.mark.slow
def test_a_rehearsal_is_not_sent_the_real_key():
    need("nginx")
    port = rig.free_port()
    with (
        rig.rtmp_server(Path("got"), port),
        streaming(f"rtmp://127.0.0.1:{port}/live/test", 0) as process,
    ):
        assert "PIGLET_STREAM_KEY is not sent" in process.stdout.readline()
        assert "streaming to" in next(line for line in process.stdout if "rtmp://" in line)
        finish(process)
    assert [path.name.partition("-")[0] for path in Path("got").glob("*.flv")] == ["test"]


@contextmanager
def tls_in_front_of(port):
    """Carries one connection, and gives its own port."""
    command = "openssl req -x509 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"
    subprocess.run(command.split(), check=True, capture_output=True)
    digest = subprocess.check_output(["openssl", "x509", "-hash", "-noout", "-in", "cert.pem"])
    Path(f"{digest.decode().strip()}.0").symlink_to("cert.pem")  # As in a folder of authorities.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")

    def carry(outer):
        with outer, socket.create_connection(("127.0.0.1", port)) as inner:
            while True:
                source = select.select([outer, inner], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                (inner if source is outer else outer).sendall(data)

    def serve(connection):
        with suppress(OSError):
            carry(context.wrap_socket(connection, server_side=True))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        threading.Thread(target=lambda: serve(listener.accept()[0]), daemon=True).start()
        yield listener.getsockname()[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    "trust",
    [{"SSL_CERT_FILE": "cert.pem"}, {"SSL_CERT_FILE": "none", "SSL_CERT_DIR": "."}, {}],
    ids=["file", "folder", "neither"],
)
def test_rtmps_sends_only_to_a_server_with_a_trusted_certificate(trust):
    need("nginx", "openssl")
    rtmp, trusted = rig.free_port(), bool(trust)
    with (
        rig.rtmp_server(Path("got"), rtmp),
        tls_in_front_of(rtmp) as port,
        streaming(f"rtmps://localhost:{port}/live", 0, **trust) as process,
    ):
        verdict = next(line for line in process.stdout if "rtmps://localhost" in line)
        assert ("streaming to" if trusted else "cannot stream to") in verdict
        assert trusted or "certificate" in verdict
        assert eventually(lambda: megabytes_in("got")) if trusted else not megabytes_in("got")
        finish(process, status=0 if trusted else 2)


@pytest.mark.slow
def test_a_stream_serves_its_discoveries_and_the_health_of_its_outputs():
    def picture():
        with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
            connection.request("GET", f"/discoveries/{health(port)['discoveries']}.png")
            return connection.getresponse().read().startswith(b"\x89PNG")

    with socket.create_server(("127.0.0.1", 0)) as silent:
        port, rtmp = rig.free_port(), f"rtmp://127.0.0.1:{silent.getsockname()[1]}/live"
        session = piglet.play(frames=3000).session  # It holds the facts, so none are sought.
        arguments = ["stream", "--replay", session, "--loop", "--port", port, "--rtmp", rtmp]
        with running(*arguments, PIGLET_STREAM_KEY="abcd"):
            eventually(lambda: health(port).get("discoveries"))
            eventually(picture)
            facts = health(port)
    assert facts["rtmp"].keys() >= {"connected", "connections", "dropped"}
    assert facts["video"].keys() >= {"encoded", "dropped"}
