"""Plays inputs that were given, not found, under the rules."""

from collections.abc import Callable
from pathlib import Path

from piglet import goals
from piglet.check.detection.driver import Driver
from piglet.check.detection.faults import ILLEGAL_OPCODE, SOFT_LOCK, Fault
from piglet.check.detection.hangs import as_hang
from piglet.check.detection.naming import Names
from piglet.check.detection.probes import probe
from piglet.check.report.results import Finding
from piglet.gameboy import Rom, Start, power_on

GRACE_FRAMES = 60  # Another build may come to the fault a little later.


def follow(
    driver: Driver, inputs: bytes, witness: Callable[[int, Fault | None], None]
) -> Fault | None:
    """Tells the witness of each frame by its number, and stops at a fault that ends the game."""
    for frame, buttons in enumerate(inputs, 1):
        fault = driver.step(buttons)
        witness(frame, fault)
        if fault and fault.fatal:
            return fault
    return None


def certain_fault(
    rom: Rom, start: Start, inputs: bytes, symbols: Path | None = None
) -> Finding | None:
    """The first that these inputs run into, or that comes within a second of their end.

    An illegal opcode among them is left out, since `Play.lead_in` refuses it.
    """
    if not inputs:
        return None
    with power_on(rom, start) as machine:
        driver = Driver(machine)
        fault = follow(driver, inputs + bytes(GRACE_FRAMES), lambda frame, fault: None)
        frame, trace = driver.frame, machine.trace()
        if fault is None and trace and (seen := probe(driver, SOFT_LOCK)):
            fault = as_hang(machine, trace, seen.fault, any(inputs))
    if (
        fault is None
        or not fault.certain
        or (fault.kind == ILLEGAL_OPCODE and frame <= len(inputs))
    ):
        return None
    symbol = Names(goals.symbols_for(rom.path, symbols)).nearest(fault.bank, fault.address)
    return Finding(fault.kind, True, fault.detail, frame, fault.bank, fault.address, symbol)
