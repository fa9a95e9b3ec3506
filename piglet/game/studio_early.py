"""Reads exact facts from a game that was made with GB Studio 1 or 2.

These engines have no table of their variables. But a version compiles to the same instructions in
every game, so the addresses are read from the operands of a few instructions in the first bank.
An author can change the engine, so each fact is checked against the running game.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from piglet.game.engine_checks import checked_player, exact
from piglet.game.facts import Fact, Facts
from piglet.game.figures import Evidence
from piglet.game.lab import Lab
from piglet.game.numbers import Binary
from piglet.game.trials import Trial
from piglet.gameboy import addresses


def _code(source: str) -> re.Pattern[bytes]:
    """Compiles a regular expression with bytes in hex, and `<name>` for an address in work RAM."""
    source = re.sub(r"\b[0-9A-F]{2}\b(?!})", r"\\x\g<0>", source)
    source = re.sub(r"<\w+>", r"(?P\g<0>.[\\xC0-\\xDE])", source)
    return re.compile(source.encode(), re.DOTALL | re.VERBOSE)


# In version 1, `game_loop` starts the first scene like this, and then copies the player's x and y.
_START_1 = _code("""
    21 <running> 77  21 <next_scene> 2A 5E  21 <scene> 22 73
    01 <x> 0A  11 .. 12  01 ..  11 ..  21 02 00 19
""")
# `ScriptRunnerUpdate` returns if the script's bank is 0, or if its last command is unfinished.
_LOCK_1 = _code("AF 21 <script> B6 CA ..  AF 21 .. B6 C2 ..  C3 ..  21")

# In version 2, `core_start` enters a scene like this, and then points the scroll at the camera.
_START_2 = _code("""
    21 <running> 36 01  21 <next_scene> 2A 5E  21 <scene> 22 73
    21 .. 36 . 23 36 .  21 .. 36 10
""")
# It sets the player's sprite, `moving`, frame and count of frames at power-on.
_PLAYER_2 = _code("21 .. 36 00  21 <moving> 36 01  21 .. 36 00  21 .. 36 02  11")
# It skips the player's turn during the main script or a dialogue, and then runs script 0. The two
# alternatives in each test are from the compilers of the earlier and the later betas.
_LOCK_2 = _code("""
    CD ..  (21|FA) <script> (4E 79)? B7 (C2 ..|20 .)  (21|FA) <dialogue> 7E? B7 20 .
    .{,96}  AF F5 33 CD .. 33  (21|FA) (?P=dialogue)
""")
_MOVING_OFFSET = 7  # In an actor's record, which begins with x and y as signed words.


class Variables(NamedTuple):
    """The addresses of the engine's own variables."""

    version: int
    running: int  # A byte that is 1 while a scene runs.
    scene: int  # The scene's index, as a word.
    next_scene: int  # It is the same, except while one scene fades to another.
    player: int | None  # Her x and then her y, in pixels: bytes in version 1, and words in 2.
    locks: tuple[int, ...]  # Bytes of which one is not 0 while a script has the controls.


def find_variables(data: bytes) -> Variables | None:
    def operands(pattern: re.Pattern[bytes]) -> dict[str, int]:
        match = pattern.search(data, 0, addresses.FIXED_ROM.stop)
        found = match.groupdict() if match else {}
        return {name: int.from_bytes(operand, "little") for name, operand in found.items()}

    if start := operands(_START_1):
        player, locks = start.pop("x"), tuple(operands(_LOCK_1).values())
        return Variables(1, **start, player=player, locks=locks)
    if start := operands(_START_2):
        moving, locks = operands(_PLAYER_2).get("moving"), tuple(operands(_LOCK_2).values())
        return Variables(2, **start, player=moving and moving - _MOVING_OFFSET, locks=locks)
    return None


def scene_fact(data: bytes) -> Fact | None:
    """It has not been checked against the running game. None if it is another engine."""
    if (variables := find_variables(data)) is None:
        return None
    # During a fade, version 1 puts the index of an unrelated scene in `scene`.
    address = variables.next_scene if variables.version == 1 else variables.scene
    return exact(f"word(${address:04X})")


def read_engine(lab: Lab, trials: Sequence[Trial]) -> Facts | None:
    """Those of the engine's facts that hold in the trials. None if it is another engine."""
    if (variables := find_variables(lab.machine.rom.data)) is None:
        return None
    facts = _read_player(lab, trials, variables)
    if trials and _scene_holds(lab, trials, variables):
        facts = replace(facts, scene=scene_fact(lab.machine.rom.data))
    return replace(facts, engine="GB Studio 1 or 2")


def _scene_holds(lab: Lab, trials: Sequence[Trial], variables: Variables) -> bool:
    """Whether a scene is usually running, with no other waiting. Buttons may start some fades."""
    ram = Evidence(trials).ram
    scene, next_scene = (
        Binary((lab.column(address), lab.column(address + 1))).values(ram)
        for address in (variables.scene, variables.next_scene)
    )
    return bool(np.mean((ram[:, lab.column(variables.running)] == 1) & (scene == next_scene)) > 0.5)


def _read_player(lab: Lab, trials: Sequence[Trial], variables: Variables) -> Facts:
    """The position and the lock, if a figure on the screen follows the engine's player."""
    if variables.player is None:
        return Facts()
    at = lab.column(variables.player)
    if variables.version == 1:
        x, y = Binary((at,)), Binary((at + 1,))
    else:
        x, y = Binary((at, at + 1), is_signed=True), Binary((at + 2, at + 3), is_signed=True)
    facts = checked_player(lab, trials, x, y, variables.locks) or Facts()
    if variables.version == 2 or not facts.positions:
        return facts
    # It counts from 8, so the byte wraps round to 0 in the last row of the tallest scenes.
    across, down = (exact(f"({each.expression(lab.addresses)} - 8) & 255") for each in (x, y))
    return replace(facts, player_x=across, player_y=down)
