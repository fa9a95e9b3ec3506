"""Chooses the implementation and switches it on."""

import os
from functools import cache
from importlib.util import find_spec

from piglet.errors import PigletError
from piglet.gameboy import emulator
from piglet.gameboy.machine import Machine, Start
from piglet.gameboy.portable import PortableMachine
from piglet.gameboy.rom import Rom


def has_fast_path() -> bool:
    """Whether the compiled module was built, and `PIGLET_PORTABLE` does not turn it off."""
    return (
        not os.environ.get("PIGLET_PORTABLE")
        and find_spec("piglet.gameboy.engine._core") is not None
    )


def power_on(rom: Rom, start: Start | None = None, *, fast: bool | None = None) -> Machine:
    _check_version()
    if has_fast_path() if fast is None else fast:
        from piglet.gameboy.fast import FastMachine

        return FastMachine(rom, start or Start())
    return PortableMachine(rom, start or Start())


@cache
def _check_version() -> None:
    # Before the compiled module is imported: on another layout it would corrupt memory.
    found, needed = emulator.installed_version(), emulator.PYBOY_VERSION
    if found != needed:
        raise PigletError(f"PyBoy {found} is installed; run: pip install pyboy=={needed}")
