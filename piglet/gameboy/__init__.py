"""The console: ROM intake, buttons and the machine. Nothing else imports PyBoy."""

from piglet.gameboy.machine import FRAME_RATE, Crash, Machine, Model, Start
from piglet.gameboy.power import has_fast_path, power_on
from piglet.gameboy.rom import Rom, load_rom

__all__ = [
    "FRAME_RATE",
    "Crash",
    "Machine",
    "Model",
    "Rom",
    "Start",
    "has_fast_path",
    "load_rom",
    "power_on",
]
