"""The command as a process: its standard streams, its signals and its workers."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import typer
from cartridges import written

import piglet
from piglet.cli.app import build_app

PIGLET = [sys.executable, "-m", "piglet"]
EVOLVE = (
    "evolve test.gb --goal [$C000] --start start.txt --generations 9999 --population 4 "
    "--frames 20 --starts 1 --unseen 1 --workers 2"
)


def test_a_command_starts_without_sdl_and_a_program_keeps_pyboys_window():
    def loads_sdl(*arguments):
        done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True)
        assert done.returncode == 0
        return b"sdl2.dll" in done.stderr

    assert not loads_sdl("-m", "piglet", "info", "truffle-trot-champion")
    assert loads_sdl("-c", "import piglet.gameboy")


def redirected(arguments, redirection, **options):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *PIGLET, *arguments.split()]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=120, **options)


@pytest.mark.parametrize(
    ("arguments", "redirection", "cause"),
    [
        ("info truffle-trot-champion", ">/dev/full", "No space left on device"),
        ("play --frames 5", ">/dev/full", "No space left on device"),
        ("--help", ">/dev/full", "No space left on device"),
        ("info truffle-trot-champion", ">&-", "it is closed"),
    ],
)
def test_output_that_cannot_be_written_gets_one_line(arguments, redirection, cause):
    done = redirected(arguments, redirection)
    assert (done.returncode, done.stderr) == (2, f"piglet: cannot write standard output: {cause}\n")


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_messages_that_cannot_be_written_stop_nothing(redirection):
    done = redirected("play --frames 5 --out a.piglet --json", redirection, stdout=subprocess.PIPE)
    assert done.returncode == 0 and done.stdout.startswith("{")
    assert not piglet.open_session("a.piglet").notices


def test_a_reader_that_leaves_is_no_fault():
    reader, writer = os.pipe()
    os.close(reader)
    done = redirected("play --frames 5", "", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, "")


@pytest.mark.parametrize("module", ["numpy", "typer", "piglet.session.recording"])
def test_ctrl_c_among_the_imports_gets_one_line(module):
    program = f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, details):
    if event == "import" and details[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
runpy.run_module("piglet", run_name="__main__")
"""
    command = [sys.executable, "-c", program, "play", "--frames", "5"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (130, "piglet: interrupted\n")


def options(command, words=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from options(inner, (*words, name))
    for parameter in command.params:
        if parameter.opts[0].startswith("--") and not parameter.is_flag:
            yield words, parameter.opts[0]


def test_a_huge_number_in_any_option_gets_one_short_line(refusal):
    every = list(options(typer.main.get_command(build_app())))
    assert len(every) > 100
    for words, option in every:
        line = refusal(*words, option, "9" * 10_000)
        assert option in line and len(line) < 100
    assert "--set has a number" in refusal("play", "--set=seed=0x" + "f" * 10_000)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)  # So short that a signal may come while a worker is being started.


def workers_of(process):
    found = []
    for children in Path(f"/proc/{process.pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in children.read_text().split():
                if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes():
                    found.append(int(child))
    return found


@contextmanager
def with_workers(command):
    """The command, in a process group of its own, from the moment that it has a worker."""
    written()
    Path("start.txt").write_text("........\n" * 80)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*PIGLET, *command.split()], process_group=0, **pipes) as process:
        try:
            wait_for(lambda: workers_of(process))
            yield process
        finally:
            process.kill()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "ready", "status"),
    [
        (EVOLVE, "start.txt", 0),  # Its workers are still importing.
        (EVOLVE, "policy.json", 0),
        ("play test.gb --forever --workers 2 --out a.piglet", "a.piglet", 0),
        ("stream test.gb --port 0 --sessions .", "*.piglet", 0),
        ("bench --seeds 0,1 --workers 2 --sessions .", "*.piglet", 143),
        ("check test.gb --time 1h", "test.gb", 143),
    ],
)
def test_sigterm_to_the_whole_group_stops_as_ctrl_c_does(command, ready, status):
    with with_workers(command) as process:
        wait_for(lambda: list(Path().glob(ready)))
        os.killpg(process.pid, signal.SIGTERM)
        output = process.communicate(timeout=120)[0]  # Which waits for the workers too.
    assert process.returncode == status, output
    assert not any(word in output for word in ("killed", "died", "Traceback", "Warning")), output
    assert not list(Path().rglob(".*"))


@pytest.mark.slow
def test_a_worker_that_is_really_killed_is_reported():
    with with_workers(EVOLVE) as process:
        wait_for(Path("policy.json").exists)
        os.kill(workers_of(process)[0], signal.SIGKILL)
        output = process.communicate(timeout=120)[0]
    assert process.returncode == 2 and "a worker was killed" in output
