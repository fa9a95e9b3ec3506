"""What the stream's tests watch it with: an audience, a process, and a virtual display."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from piglet.stream.scene import Output
from piglet.stream.stage import Stage

sys.path.append(str(Path(__file__).parents[1] / "tools/benchmarks"))
rig, chat_rig = import_module("stream_rig"), import_module("chat_rig")


class Audience(Output):
    """Keeps every scene, and calls `react` with each."""

    def __init__(self, react):
        self.scenes, self._react = [], react

    def send(self, scene, late):
        self.scenes.append(scene)
        self._react(scene)

    def close(self):
        pass


def hurried_stage(seconds=None, react=lambda scene: None, crowd=None):
    """A stage that does not wait for real time, and the scenes that it shows."""
    stage, audience = Stage(seconds, crowd), Audience(react)
    stage._pace.wait = lambda: 0.0
    stage.outputs.append(audience)
    return stage, audience.scenes


def health(port):
    """Empty while the stream is not up."""
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", "/health")
        return json.load(connection.getresponse())
    return {}


def need(*programs):
    for program in programs:
        if not shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin"):
            pytest.skip(f"{program} is not installed")


def eventually(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@contextmanager
def running(*arguments, **environment):
    """The piglet command, in a process of its own."""
    with subprocess.Popen(
        [sys.executable, "-m", "piglet", *map(str, arguments)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


class Display:
    def __init__(self, name):
        self.name = name

    def xdotool(self, *arguments):
        command, environment = ["xdotool", *map(str, arguments)], {"DISPLAY": self.name}
        return subprocess.run(
            command, env=os.environ | environment, capture_output=True, text=True, timeout=60
        ).stdout

    def focus(self):
        """Waits for Piglet's window and gives it the keyboard."""
        window = eventually(lambda: self.xdotool("search", "--onlyvisible", "--class", "."))
        self.xdotool("mousemove", 640, 300, "windowfocus", window.split()[0])

    def photograph(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.name))


@contextmanager
def virtual_display():
    need("Xvfb", "xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield Display(f":{int(server.stdout.readline())}")
        finally:
            server.terminate()
