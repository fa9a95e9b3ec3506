"""Opens the outputs that were asked for. Each library is imported only if it is needed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from piglet.errors import PigletError
from piglet.files import kinds
from piglet.files import output as files
from piglet.stream.outputs.address import Address
from piglet.stream.scene import Output, Tell
from piglet.stream.stage import Stage
from piglet.stream.takeover import Keyboard

if TYPE_CHECKING:
    from piglet.stream.outputs.encoder import Sink

KILOBITS = {30: 3000, 60: 4500}  # By the pictures a second.


@dataclass(frozen=True, kw_only=True)
class Outputs:
    window: bool = False
    port: int | None = None
    host: str = "127.0.0.1"
    public_names: Sequence[str] = ()
    rtmp: Address | None = None
    record: Path | None = None
    overwrite: bool = False
    rate: int = 30  # Pictures a second, except in the window.
    kilobits: int | None = None  # By default, what Twitch advises for 720p at that rate.


@contextmanager
def connected(
    stage: Stage, outputs: Outputs, keyboard: Keyboard | None, tell: Tell
) -> Iterator[None]:
    """On the way out, all that was shown is delivered.

    An output that fails does not stop the show, but is an error once the show has ended in order.
    """
    sinks: list[Sink] = []
    with ExitStack() as exits:
        url = None
        if outputs.port is not None:
            from piglet.stream.outputs.web import Web

            web = Web(outputs.host, outputs.port, outputs.rate, stage.health, outputs.public_names)
            stage.outputs.append(exits.enter_context(web))
            url = web.url
        if outputs.window:
            from piglet.stream.outputs.desktop import Desktop

            otherwise = "'piglet stream' without --window serves a web page"
            stage.outputs.append(exits.enter_context(Desktop(keyboard, otherwise, tell)))
        if outputs.rtmp or outputs.record:
            stage.outputs.append(_encoder(outputs, sinks, exits, tell))
        if url:
            tell(f"watch at {url} (for OBS, {url}?layout=obs)")
        yield
    if failures := [failure for sink in sinks if (failure := sink.failure())]:
        raise PigletError("; ".join(failures))


def _encoder(outputs: Outputs, sinks: list["Sink"], exits: ExitStack, tell: Tell) -> Output:
    """Adds to `sinks` the places that the encoded show goes to."""
    from piglet.stream.outputs.encoder import Encoder, Tracks
    from piglet.stream.outputs.rtmp import Rtmp
    from piglet.stream.outputs.tape import Tape

    tracks = Tracks(
        outputs.rate, (outputs.kilobits or KILOBITS[outputs.rate]) if outputs.rtmp else None
    )
    exits.callback(tracks.close)
    if outputs.rtmp:
        sinks.append(exits.enter_context(closing(Rtmp(outputs.rtmp, tracks, tell))))
    if outputs.record:
        file = files.Output(outputs.record, kinds.RECORDING, overwrite=outputs.overwrite)
        tape = Tape(exits.enter_context(file), tracks, tell)
        sinks.append(exits.enter_context(closing(tape)))
    return exits.enter_context(Encoder(tracks, sinks))
