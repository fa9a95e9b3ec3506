"""What programs can rely on, as lines of text: commands, flags, JSON keys, routes, Python names.

`tests/data/released/interface.txt` holds these lines as the released Piglet gave them.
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
from cartridges import cartridge, written

import piglet
from piglet import cli
from piglet.gameboy import load_rom

# All that these modules define, or list in `__all__`, is public.
MODULES = (
    "piglet",
    "piglet.gameboy.buttons",
    "piglet.trees",
    "piglet.evolution.breeding",
    "piglet.evolution.selection",
    "piglet.evolution.networks",
)
NAMES = (
    "piglet.gameboy.load_rom",
    "piglet.gym.ACTIONS",
    "piglet.brains.playout.PlayoutBrain",
    "piglet.brains.adaptive.Strategies",
    "piglet.evolution.contract.check_brain",
    "piglet.evolution.contract.check_interest",
    "piglet.evolution.contract.check_backtracker",
    "piglet.evolution.plan.Plan",
    "piglet.evolution.run.begin",
    "piglet.evolution.run.evolve",
    "piglet.lab.snake.planners.AStar",
    "piglet.lab.snake.planners.Cycle",
    "piglet.lab.snake.planners.Shortcuts",
)
_ROUTES = (
    *("/", "/?layout=obs", "/page.css", "/page.js", "/health", "/ready", "/faces/curious.png"),
    "/scenes",
)
_WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
# Each is run with --json, in this order. The number is how deep its keys are held.
_RUNS = {
    "play": ("play --frames 90 --out a.piglet", 1),
    "info SESSION": ("info a.piglet", 2),
    "replay": ("replay a.piglet --verify", 1),
    "export": ("export a.piglet a.txt", 1),
    "stream": ("stream --live --time 0.2 --port 0", 1),
    "bench": ("bench --agent random --seeds 0 --frames 90 --workers 1", 3),
    "check": ("check crasher.gb --frames 100 --workers 1 --seed 1", 4),
    "brains": ("brains", 1),
    "brains --check": ("brains --check random", 1),
    "evolve": (
        "evolve --generations 1 --population 4 --frames 20 --starts 1 --unseen 1 --workers 1 "
        "--seed 1 --start start.txt --out a.json",
        2,
    ),
    "info POLICY": ("info a.json", 2),
    "roms search": ("roms search tiny", 2),
    "roms get": ("roms get tiny", 1),
    "roms list": ("roms list", 2),
    "lab regression": ("lab regression --seed 1 --programs 200", 1),
    "lab tictactoe": ("lab tictactoe --seed 1 --generations 1", 1),
    "lab coevolution": ("lab coevolution --seed 1 --programs 100", 1),
    "lab playouts": ("lab playouts --seed 1 --playouts 10", 1),
    "lab elements": ("lab elements --seed 1 --sets 8", 1),
    "lab snake": ("lab snake --seed 1 --shipped --games 1 --explorer-frames 600", 1),
}
ENVIRONMENT = {"PIGLET_HUB": "hub", "PIGLET_DATA": "data"}  # `json_keys` needs these.


def commands(command=None, name="piglet"):
    command = command or typer.main.get_command(cli.build_app())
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
    yield from NAMES
    for name in MODULES:
        module = pkgutil.resolve_name(name)
        own = [
            key
            for key, value in vars(module).items()
            if key[0] != "_" and (key.isupper() or getattr(value, "__module__", "") == name)
        ]
        yield from (f"{name}.{key}" for key in getattr(module, "__all__", own))


def python_names():
    import gymnasium

    for name in public_names():
        yield from _described(name, pkgutil.resolve_name(name))
    environment = gymnasium.make("piglet.gym:Piglet-v0").unwrapped
    yield from _parameters("Piglet-v0", type(environment))
    environment.close()

    class Looker(piglet.Listener):
        def on_start(self, play):
            self.play = play

    piglet.play(frames=1, listeners=[looker := Looker()])
    for name, instance in (("Play", looker.play), ("Machine", looker.play.machine)):
        yield from (f"piglet.{name}().{key}" for key in dir(instance) if key[0] != "_")


def _described(name, value):
    yield name
    if isinstance(value, int) and ".buttons." in name:
        yield f"{name} = {value}"
    elif inspect.isfunction(value):
        yield from _parameters(name, value)
    elif inspect.isclass(value):
        ours = [base for base in value.__mro__ if base.__module__.startswith("piglet")]
        if any("__init__" in vars(base) or "__new__" in vars(base) for base in ours):
            yield from _parameters(name, value)
        members = {key for base in ours for key in vars(base)}
        if dataclasses.is_dataclass(value):
            yield f"{name} is a dataclass"
            members |= {field.name for field in dataclasses.fields(value)}
        for key in (key for key in members if key[0] != "_"):
            yield f"{name}.{key}"
            if inspect.isfunction(method := getattr(value, key, None)):
                yield from _parameters(f"{name}.{key}", method)


def _parameters(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name[0] != "_"]
    required = [p.name for p in parameters if p.default is p.empty]
    yield f"{name} requires ({', '.join(required)})"
    for place, parameter in enumerate(parameters):
        position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {place}"
        yield f"{name} takes {parameter.name}{position}"


def json_keys():
    written(cartridge("FC"), "crasher.gb")
    Path("start.txt").write_bytes(load_rom().path.with_name("truffle-trot-start.txt").read_bytes())
    entry = Path("hub/entries/tiny")
    entry.mkdir(parents=True)
    written(cartridge(), entry / "a.gb")
    (entry / "game.json").write_text(json.dumps({"title": "Tiny", "files": [{"filename": "a.gb"}]}))
    for name, (line, depth) in _RUNS.items():
        with redirect_stdout(StringIO()) as output:
            cli.run([*line.split(), "--json"])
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
                connection.request("GET", route, headers=_WEBSOCKET if route == "/scenes" else {})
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
