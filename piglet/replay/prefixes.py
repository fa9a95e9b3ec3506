"""Reaches the ends of many fixed runs, which may begin alike."""

from piglet.gameboy import Machine

_SHARED_FRAMES = 512  # Runs share a snapshot at multiples of this.


class Prefixes:
    """Keeps a snapshot of each run that it has played. The machine must stand at power-on."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._snapshots = {b"": machine.snapshot()}  # By the inputs that lead to them.

    def visit(self, run: bytes) -> bytes:
        """Puts the machine at the end of the run, and gives its snapshot."""
        machine, snapshots = self._machine, self._snapshots
        if run not in snapshots:
            for inputs in (run[: len(run) // _SHARED_FRAMES * _SHARED_FRAMES], run):
                known = max(filter(inputs.startswith, snapshots), key=len)
                machine.restore(snapshots[known])
                machine.run(inputs[len(known) :])
                snapshots[inputs] = machine.snapshot()
        machine.restore(snapshots[run])
        return snapshots[run]
