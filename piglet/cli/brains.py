"""`piglet brains`."""

import sys
from typing import Annotated

from typer import Option

from piglet.brains import Brain
from piglet.brains.policy import bundled_policies, read_policy
from piglet.brains.registry import BRAINS
from piglet.brains.role import BRAIN
from piglet.cli import options
from piglet.cli.terminal import show_facts, show_json, tell
from piglet.errors import PigletError, printable
from piglet.evolution.contract import check_backtracker, check_brain, check_interest


def command(
    check: Annotated[
        str | None, Option(metavar="BRAIN", help="Play this brain briefly, and say how to mend it.")
    ] = None,
    interest: Annotated[
        str | None, Option("--check-interest", metavar="INTEREST", help="Likewise, an interest.")
    ] = None,
    backtracker: Annotated[
        str | None,
        Option("--check-backtrack", metavar="BACKTRACKER", help="Likewise, a backtracker."),
    ] = None,
    rom: Annotated[
        str | None, Option(metavar="FILE", help="The game to check on. Default: the bundled one.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List the brains, or check a brain, interest or backtracker of your own.

    Example: piglet brains --check my_brain.py:Restless
    """
    parts = (
        ("brain", check, check_brain),
        ("interest", interest, check_interest),
        ("backtracker", backtracker, check_backtracker),
    )
    asked = [(noun, name, checker) for noun, name, checker in parts if name is not None]
    if not asked:
        (show_json if as_json else show_facts)(_listing())
        return
    if len(asked) > 1:
        raise PigletError("check one part at a time")
    noun, name, checker = asked[0]
    advice = checker(name, options.open_rom(rom))
    if as_json:
        show_json({noun: name, "works": True, "advice": advice})
        return
    for line in advice:
        tell(line)
    print(f"The {noun} {printable(name)} works")


def _listing() -> dict[str, str]:
    found = {name: _summary(kind) for name, kind in BRAINS.items()}
    for name in bundled_policies():
        policy = read_policy(name)
        found[name] = f"A trained {policy.kind} for {policy.title}."
    for name, point in BRAIN.installed().items():
        # Listing runs nobody's code.
        found.setdefault(printable(name), f"A plug-in: {point.value}.")
    found["POLICY.json"] = "A program or network from `piglet evolve`."
    found["FILE.py:CLASS"] = "Your own. Try it with `piglet brains --check`."
    return found


def _summary(kind: type[Brain]) -> str:
    return (kind.__doc__ or sys.modules[kind.__module__].__doc__ or "").partition("\n")[0]
