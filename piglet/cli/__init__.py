"""The `piglet` command. Each file here is one command: parse, call the library, show.

Importing takes a second, and Ctrl-C may come in it, so `main` does that itself.
"""

import os
import signal
import sys

from piglet.sdl import withhold_sdl


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _end_at_once)
    withhold_sdl()
    from piglet.cli.process import run_as_process

    sys.exit(run_as_process(sys.argv[1:]))


def _end_at_once(number: int, _: object) -> None:
    """There is nothing to clean up yet, and an import could swallow an exception."""
    try:
        os.write(2, b"piglet: interrupted\n")
    finally:
        os._exit(128 + number)
