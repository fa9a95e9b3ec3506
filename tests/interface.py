"""What Piglet offers to programs, as lines of text: commands, Python names, JSON keys and routes.

`tests/data/released/interface.txt` holds those of the lines that the released manual shows.
"""

import dataclasses
import inspect
import json
import pkgutil
import re
import signal
import subprocess
import sys
from contextlib import redirect_stdout
from http.client import HTTPConnection
from io import StringIO
from pathlib import Path

import typer
from cartridges import crasher, written

import piglet
from piglet.cli import app

_ROUTES = ("/", "/?layout=obs", "/?layout=obs&only=game&mute", "/health")
# Each is run with --json, in this order. The number is how deep its keys are read.
_RUNS = {
    "play": ("play --frames 90 --out a.piglet", 1),
    "info": ("info a.piglet", 1),
    "bench": ("bench --agent random --seeds 0 --frames 90 --workers 1", 4),
    "check": ("check crasher.gb --frames 20000 --workers 1 --seed 1", 5),
}


def commands(command=None, name="piglet"):
    command = command or typer.main.get_command(app.build_app())
    yield name
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield from (f"{name} takes argument {place}" for place in range(1, len(arguments) + 1))
    yield f"{name} requires {sum(each.required for each in command.params)}"
    for option in command.params:
        if option not in arguments:
            value = "" if option.is_flag else " VALUE" + "..." * option.multiple
            yield from (f"{name} {flag}{value}" for flag in option.opts + option.secondary_opts)
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def public_names():
    """The names in the table of docs/internals/architecture.md."""
    page = (Path(__file__).parents[1] / "docs/internals/architecture.md").read_text(
        encoding="utf-8"
    )
    table = page.partition("## What is public")[2].partition("\n## ")[0]
    for module, names in re.findall(r"(?m)^\| `(piglet[\w.]*)` \| (.*) \|$", table):
        yield from (f"{module}.{name}" for name in re.findall(r"`(\w+)`", names))


def python_names():
    import gymnasium

    for name in public_names():
        yield from _described(name, pkgutil.resolve_name(name))
    environment = gymnasium.make("piglet.gym:Piglet-v0").unwrapped
    yield from _parameters("Piglet-v0", pkgutil.resolve_name("piglet.gym.task.make_task"))
    for method in ("clone_state", "restore_state"):
        yield from _parameters(f"Piglet-v0.{method}", getattr(environment, method))
    environment.close()

    class Looker(piglet.Listener):
        def on_start(self, play):
            self.play = play

    piglet.play(frames=1, listeners=[looker := Looker()])
    play = looker.play
    for name, given in (("play", play), ("machine", play.machine), ("history", play.history)):
        yield from (f"a part's {name}.{key}" for key in dir(given) if key[0] != "_")


def _described(name, value):
    yield name
    if inspect.isfunction(value):
        yield from _parameters(name, value)
    elif inspect.isclass(value):
        ours = [base for base in value.__mro__ if base.__module__.startswith("piglet")]
        if any("__init__" in vars(base) or "__new__" in vars(base) for base in ours):
            yield from _parameters(name, value)
        members = {key for base in ours for key in vars(base)}
        if dataclasses.is_dataclass(value):
            members |= {field.name for field in dataclasses.fields(value)}
        for key in (key for key in members if key[0] != "_"):
            yield f"{name}.{key}"
            if inspect.isfunction(method := getattr(value, key, None)):
                yield from _parameters(f"{name}.{key}", method)


def _parameters(name, function):
    every = inspect.signature(function).parameters.values()
    parameters = [p for p in every if p.name != "self" and p.kind is not p.VAR_KEYWORD]
    required = [p.name for p in parameters if p.default is p.empty]
    yield f"{name} requires ({', '.join(required)})"
    for place, parameter in enumerate(parameters):
        yield f"{name} takes {parameter.name}"
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"{name} takes {parameter.name} at {place}"


def json_keys():
    written(crasher(), "crasher.gb")
    for name, (line, depth) in _RUNS.items():
        with redirect_stdout(StringIO()) as output:
            app.run([*line.split(), "--json"])
        yield from _keys(f"{name} --json: ", json.loads(output.getvalue()), depth)


def _keys(prefix, value, depth):
    if isinstance(value, list):
        for item in value:
            yield from _keys(prefix, item, depth)
    elif isinstance(value, dict) and depth:
        for key, inner in value.items():
            yield prefix + key
            yield from _keys(f"{prefix}{key}.", inner, depth - 1)


def routes():
    command = [sys.executable, "-m", "piglet", "stream", "--live", "--port", "0", "--time", "60"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as stream:
        try:
            told = (re.search(r"http://127\.0\.0\.1:(\d+)/", line) for line in stream.stderr)
            port = int(next(filter(None, told))[1])
            for route in _ROUTES:
                connection = HTTPConnection("127.0.0.1", port, timeout=30)
                connection.request("GET", route)
                response = connection.getresponse()
                if route == "/health":  # Its status depends on whether a frame was shown yet.
                    yield from _keys("GET /health: ", json.load(response), 2)
                else:
                    yield f"GET {route}: {response.status}"
                connection.close()
        finally:
            stream.send_signal(signal.SIGINT)
            stream.communicate()


SECTIONS = {section.__name__: section for section in (commands, python_names, json_keys, routes)}
