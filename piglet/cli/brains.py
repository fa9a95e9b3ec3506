"""`piglet brains`."""

import sys
from typing import Annotated

from typer import Option

from piglet.brains import Brain, plugins
from piglet.brains.policy import bundled_policies, read_policy
from piglet.brains.registry import BRAINS
from piglet.cli import options
from piglet.cli.terminal import show_facts, show_json, tell
from piglet.errors import printable
from piglet.evolution.contract import check_brain


def command(
    check: Annotated[
        str | None, Option(metavar="BRAIN", help="Play this brain briefly, and say how to mend it.")
    ] = None,
    rom: Annotated[
        str | None, Option(metavar="FILE", help="The game to check on. Default: the bundled one.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the brains, or check one of your own.

    Example: piglet brains --check my_brain.py:Restless
    """
    if check is None:
        (show_json if as_json else show_facts)(_listing())
        return
    advice = check_brain(check, options.open_rom(rom))
    if as_json:
        show_json({"brain": check, "works": True, "advice": advice})
        return
    for line in advice:
        tell(line)
    print(f"The brain {printable(check)} works")


def _listing() -> dict[str, str]:
    found = {name: _summary(kind) for name, kind in BRAINS.items()}
    for name in bundled_policies():
        policy = read_policy(name)
        found[name] = f"A trained {policy.kind} for {policy.title}."
    for name, point in plugins.installed().items():
        # Listing runs nobody's code.
        found.setdefault(printable(name), f"A plug-in: {point.value}.")
    found["POLICY.json"] = "A program or network from `piglet evolve`."
    found["FILE.py:CLASS"] = "Your own. Try it with `piglet brains --check`."
    return found


def _summary(kind: type[Brain]) -> str:
    return (kind.__doc__ or sys.modules[kind.__module__].__doc__ or "").partition("\n")[0]
