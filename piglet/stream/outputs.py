"""Opens the outputs that were asked for. Each library is imported only if it is needed."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from piglet.files import kinds
from piglet.files import output as files
from piglet.stream.address import Address
from piglet.stream.scene import Output, Tell
from piglet.stream.stage import Stage
from piglet.stream.takeover import Keyboard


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
    kilobits: int = 3000


@contextmanager
def connected(
    stage: Stage, outputs: Outputs, keyboard: Keyboard | None, tell: Tell
) -> Iterator[None]:
    """On the way out, all that was shown is delivered."""
    with ExitStack() as exits:
        url = None
        if outputs.port is not None:
            from piglet.stream.web import Web

            web = Web(outputs.host, outputs.port, outputs.rate, stage.health, outputs.public_names)
            stage.outputs.append(exits.enter_context(web))
            url = web.url
        if outputs.window:
            from piglet.stream.desktop import Desktop

            otherwise = "'piglet stream' without --window serves a web page"
            stage.outputs.append(exits.enter_context(Desktop(keyboard, otherwise, tell)))
        if outputs.rtmp or outputs.record:
            stage.outputs.append(_encoder(outputs, exits, tell))
        if url:
            tell(f"watch at {url} (for OBS, {url}?layout=obs)")
        yield


def _encoder(outputs: Outputs, exits: ExitStack, tell: Tell) -> Output:
    from piglet.stream.encoder import Encoder, Sink, Tracks
    from piglet.stream.rtmp import Rtmp
    from piglet.stream.tape import Tape

    tracks = Tracks(outputs.rate, outputs.kilobits if outputs.rtmp else None)
    exits.callback(tracks.close)
    sinks: list[Sink] = []
    if outputs.rtmp:
        sinks.append(exits.enter_context(closing(Rtmp(outputs.rtmp, tracks, tell))))
    if outputs.record:
        file = files.Output(outputs.record, kinds.RECORDING, overwrite=outputs.overwrite)
        tape = Tape(exits.enter_context(file), tracks, tell)
        sinks.append(exits.enter_context(closing(tape)))
    return exits.enter_context(Encoder(tracks, sinks))
