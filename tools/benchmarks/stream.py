"""Measures `piglet stream` with 720p30 RTMP, 20 web viewers and a busy chat, all at once.

    python tools/benchmarks/stream.py --time 30m [--rom FILE] [options for piglet stream]

It needs Linux and nginx.

After that time the game is swapped for a clapperboard, without a break in the stream, and the
gap between flash and beep is read from what the server received.

It exits with 1 if it misses a target: 59.73 frames a second within 0.5%, under 0.1% of frames
dropped, sound within 50 ms of the picture, and under 10% of growth in the show's memory.
"""

import argparse
import asyncio
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from statistics import median
from typing import Any

import aiohttp
from chat_rig import CHANNEL, ChatServer
from stream_rig import clapperboard, examine, free_port, rtmp_server

from piglet.cli.options import open_rom, parse_time
from piglet.gameboy import FRAME_RATE

RATE = 30
CLAPPING_SECONDS = 15
SAMPLES = 120


@dataclass
class Viewer:
    received: int = 0
    first: int = 0
    last: int = 0

    @property
    def due(self) -> int:
        return ceil((self.last + 1) * RATE / FRAME_RATE) - ceil(self.first * RATE / FRAME_RATE)

    async def watch(self, client: aiohttp.ClientSession) -> None:
        async with client.ws_connect("/scenes") as channel:
            async for message in channel:
                length = int.from_bytes(message.data[:4], "little")
                self.last = json.loads(message.data[4 : 4 + length])["number"]
                self.first = self.first if self.received else self.last
                self.received += 1


@dataclass
class Run:
    viewers: list[Viewer]
    frame_rate: float = 0.0
    cores: float = 0.0
    clapping_from: float = 0.0
    health: dict[str, Any] = field(default_factory=dict)
    show_megabytes: list[float] = field(default_factory=list)
    search_megabytes: list[float] = field(default_factory=list)


def usage(pid: int) -> tuple[float, float]:
    """Megabytes in memory and seconds of processor time."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return 0.0, 0.0
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20, seconds


def search_megabytes(pid: int) -> float:
    """Of the processes that the main thread started: the searches, and Python's own helper."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return sum(usage(int(child))[0] for child in children)


async def measure(pid: int, port: int, rom: Path, seconds: float, run: Run) -> None:
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as client:

        async def health() -> dict[str, Any]:
            async with client.get("/health") as reply:
                return dict(await reply.json())

        async with asyncio.timeout(60):
            while not run.health.get("rtmp", {}).get("connected"):
                await asyncio.sleep(0.2)
                try:
                    run.health = await health()
                except aiohttp.ClientError:
                    continue
        watching = [asyncio.create_task(viewer.watch(client)) for viewer in run.viewers]
        before, began, worked = await health(), time.monotonic(), usage(pid)[1]
        for _ in range(SAMPLES):
            await asyncio.sleep(seconds / SAMPLES)
            run.show_megabytes.append(usage(pid)[0])
            run.search_megabytes.append(search_megabytes(pid))
        run.health, elapsed = await health(), time.monotonic() - began
        run.frame_rate = (run.health["game_frames"] - before["game_frames"]) / elapsed
        run.cores = (usage(pid)[1] - worked) / elapsed
        for task in watching:
            if not task.cancel():
                raise RuntimeError("a viewer lost its connection") from task.exception()

        rom.with_suffix(".new").write_bytes(clapperboard())
        rom.with_suffix(".new").replace(rom)
        os.kill(pid, signal.SIGUSR1)  # The next turn reads the file again.
        run.clapping_from = sum(run.health["video"].values()) / RATE + 3
        enough = run.health["game_frames"] + CLAPPING_SECONDS * FRAME_RATE
        while (await health())["game_frames"] < enough:
            await asyncio.sleep(1)


def report(run: Run, videos: list[Path]) -> bool:
    if len(videos) != 1:
        print(f"MISSED: the server received {len(videos)} connections, not one")
        return False
    received = examine(videos[0], run.clapping_from)
    due = round((received.pictures[-1] - received.pictures[0]) * RATE) + 1
    lost = 1 - len(received.pictures) / due
    unseen = 1 - sum(v.received for v in run.viewers) / max(sum(v.due for v in run.viewers), 1)
    lags = received.sound_lags()
    lag = 1000 * median(lags)
    show, search = run.show_megabytes, run.search_megabytes
    early, late = median(show[SAMPLES // 6 : SAMPLES // 3]), median(show[-SAMPLES // 6 :])
    chat = run.health["chat"]
    gaps = received.keyframes[1:] - received.keyframes[:-1]
    rows = [
        (
            f"game frames a second: {run.frame_rate:.3f}",
            abs(run.frame_rate / FRAME_RATE - 1) < 0.005,
        ),
        (f"RTMP frames dropped: {lost:.3%} of {due:,}", lost < 0.001),
        (f"web frames dropped: {unseen:.3%}, over {len(run.viewers)} viewers", unseen < 0.001),
        (f"sound after picture: {lag:+.0f} ms, the median of {len(lags)} claps", abs(lag) < 50),
        (f"the show's memory: {early:.0f} MB early, {late:.0f} MB at the end", late < 1.1 * early),
        (f"chat commands understood: {chat['commands']:,}", chat["connected"]),
        (f"the search's memory: {search[1]:.0f} MB early, {max(search):.0f} MB at most", None),
        (f"the show's processor time: {run.cores:.2f} cores, without the search", None),
        (f"{received.video}, {received.kilobits:,.0f} kbit/s; {received.audio}", None),
        (f"keyframes {gaps.min():.2f} to {gaps.max():.2f} s apart", None),
        (f"load average {os.getloadavg()[1]:.1f} on {os.cpu_count()} cores", None),
        (f"{run.health['rewinds']:,} rewinds, {run.health['discoveries']:,} discoveries", None),
    ]
    for text, met in rows:
        print(f"{'' if met is None else 'met' if met else 'MISSED':7}{text}")
    return all(met is None or met for _, met in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--rom", help="default: the bundled game")
    parser.add_argument("--time", default="30m")
    parser.add_argument("--viewers", type=int, default=20)
    parser.add_argument("--messages", type=int, default=500, help="a second, in the chat")
    parser.add_argument("--memory", type=int, default=256, help="for the agent, in megabytes")
    arguments, others = parser.parse_known_args()
    run = Run([Viewer() for _ in range(arguments.viewers)])
    with tempfile.TemporaryDirectory() as name, ChatServer() as chat:
        chat.flood(arguments.messages)
        folder, rtmp_port, web_port = Path(name), free_port(), free_port()
        rom = folder / "game.gb"
        rom.write_bytes(open_rom(arguments.rom).data)
        command = [sys.executable, "-m", "piglet", "stream", str(rom), "--seed", "1"]
        command += ["--memory", str(arguments.memory), "--sessions", str(folder / "sessions")]
        command += ["--port", str(web_port), "--rtmp", f"rtmp://127.0.0.1:{rtmp_port}/live/bench"]
        command += ["--chat", CHANNEL, "--chat-server", chat.url]
        with rtmp_server(folder, rtmp_port), subprocess.Popen([*command, *others]) as stream:
            try:
                asyncio.run(measure(stream.pid, web_port, rom, parse_time(arguments.time), run))
            finally:
                stream.terminate()
                stream.wait()
        met = report(run, list(folder.glob("*.flv")))
        return 0 if met and stream.returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
