"""The command as a process: its signals, its standard streams and its exit status."""

import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any, Self, TextIO, cast

from piglet.cli import app
from piglet.cli.terminal import tell
from piglet.errors import PigletError
from piglet.workers.processes import STOP_SIGNALS

_SIGNALLED = 128  # Plus the signal's number, as a shell reports it.
_SIGPIPE = 13


def run_as_process(arguments: list[str]) -> int:
    # A closed stream's descriptor would otherwise go to the next file that is opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stderr = _Stream.around(sys.stderr or os.fdopen(2, "w"))
    if not sys.stdout:
        tell("cannot write standard output: it is closed")
        return app.BAD_INPUT
    sys.stdout = results = _Results.around(sys.stdout)
    app.load(arguments)
    received = _interrupt_on_signals()
    try:
        status = app.run(arguments)
        results.flush()
        if results.failure and status != app.BAD_INPUT:  # A library swallowed it.
            raise results.failure
    except PigletError as error:
        tell(error)
        status = app.BAD_INPUT
    except BaseException:
        if not received:  # A library that is being imported may wrap the interrupt.
            raise
    finally:
        with suppress(PigletError):
            results.flush()
    if received:
        tell("interrupted")
        return _SIGNALLED + received[0]
    return status


def _interrupt_on_signals() -> list[int]:
    """SIGTERM and a hang-up unwind as Ctrl-C does. The list gets the signal that came."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)  # A second one ends at once.
        raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(number, interrupt)
    return received


class _Stream(io.TextIOWrapper):
    """A standard stream that drops what it cannot write."""

    @classmethod
    def around(cls, stream: TextIO) -> Self:
        old = cast(Any, stream)
        buffering = {"line_buffering": old.line_buffering, "write_through": old.write_through}
        encoding = old.encoding
        return cls(old.detach(), encoding, "replace", **buffering)

    def write(self, text: str) -> int:
        try:
            super().write(text)
        except OSError as error:
            self._failed(error)
        return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._failed(error)

    def _failed(self, error: OSError) -> None:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, self.fileno())  # Or Python would fail again, flushing on its way out.
        os.close(nowhere)


class _Results(_Stream):
    """Standard output, whose failure ends the command."""

    failure: PigletError | None = None

    def _failed(self, error: OSError) -> None:
        super()._failed(error)
        if isinstance(error, BrokenPipeError):  # The reader has had enough, as `head` does.
            raise SystemExit(_SIGNALLED + _SIGPIPE)
        self.failure = PigletError(f"cannot write standard output: {error.strerror}")
        raise self.failure from error
