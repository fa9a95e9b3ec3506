"""A virtual display, with a keyboard and a camera."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab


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
