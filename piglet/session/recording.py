"""A play that is being recorded: begun afresh, or resumed from its file."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Self

import msgspec

from piglet.agent import Agent, Backtracker, Interest, Listener, Play
from piglet.agent.guide import Guide
from piglet.brains import Brain
from piglet.errors import PigletError
from piglet.files import explained, kinds
from piglet.files.output import Output
from piglet.game import Facts
from piglet.gameboy import Rom, Start, power_on
from piglet.session import chunks, payloads
from piglet.session.header import describe, same_agent, without_folders
from piglet.session.reader import open_session
from piglet.session.recorder import Recorder
from piglet.session.revival import revive
from piglet.session.team import run_together
from piglet.session.writer import Writer
from piglet.verdicts.judgement import Judgement
from piglet.workers.cluster import Cluster

DEFAULT_FOLDER = Path("savestates")


class Recording:
    """Use it in a `with` block: it holds a machine and the file's lock."""

    def __init__(
        self,
        play: Play,
        start: Start,
        writer: Writer,
        recorder: Recorder,
        notices: list[str],
        held: ExitStack,
        facts: Facts | None = None,
    ) -> None:
        self.play = play
        self.path = writer.path
        self.notices = notices
        self.start = start
        self.facts = facts  # The latest that the session holds.
        self._writer, self._recorder = writer, recorder
        self._held = held

    @classmethod
    def begin(
        cls,
        rom: Rom,
        agent: Agent,
        out: Path | None = None,
        *,
        overwrite: bool = False,
        start: Start | None = None,
        lead_in: bytes = b"",
        keep_dead_ends: bool = False,
    ) -> "Recording":
        start = start or Start()
        with ExitStack() as undo:
            # Everything that can be refused comes before the file is touched.
            play = Play(undo.enter_context(power_on(rom, start)), agent)
            play.keeps_dead_ends = keep_dead_ends
            play.lead_in(lead_in)
            output = undo.enter_context(
                Output(out, kinds.SESSION, overwrite=overwrite, inputs=[rom.path])
                if out
                else Output.first_free(_new_names(rom), kinds.SESSION)
            )
            first = {
                payloads.HEADER: describe(play, start).encode(),
                payloads.STATE: start.state,
                payloads.SAVE: start.save,
                payloads.KEEP_ALL: b"" if keep_dead_ends else None,
            }
            writer = Writer.create(output, [(k, v) for k, v in first.items() if v is not None])
            undo.callback(writer.close)
            return cls(play, start, writer, Recorder(writer), list(start.notices), undo.pop_all())

    @classmethod
    def resume(
        cls,
        path: Path,
        rom: str | Path | None = None,
        brain: str | type[Brain] | None = None,
        interest: str | type[Interest] | None = None,
        backtracker: str | type[Backtracker] | None = None,
        *,
        keep_dead_ends: bool = False,
    ) -> "Recording":
        with ExitStack() as undo:
            with explained(path, "read"):
                path.stat()
            writer = Writer(undo.enter_context(Output(path, kinds.SESSION, resume=True)))
            undo.callback(writer.close)
            session = open_session(path)
            agent = same_agent(session.header, brain, interest, backtracker)
            machine = undo.enter_context(power_on(session.find_rom(rom), session.start))
            recorder = Recorder(writer, session)
            play = revive(session, machine, agent)
            if aside := writer.continue_from(session.end):
                session.notices.append(f"the unreadable end was moved to {aside}")
            if (header := without_folders(session.header, machine.rom)) != session.header:
                _replace_header(writer, header, session.notices)
            if keep_dead_ends and not session.keeps_dead_ends:
                writer.append(payloads.KEEP_ALL, b"")
            play.keeps_dead_ends = keep_dead_ends or session.keeps_dead_ends
            if session.judgement and session.judgement.verdict == "finished":
                play.ending = session.judgement.best
            held = undo.pop_all()
            return cls(play, session.start, writer, recorder, session.notices, held, session.facts)

    @property
    def best_runs(self) -> list[payloads.BestRun]:
        """The run that was the best at the end of each earlier play."""
        return self._recorder.best_runs

    @property
    def size(self) -> int:
        """Bytes written so far."""
        return self._writer.size

    def keep_facts(self, facts: Facts) -> None:
        if facts != self.facts:
            self._writer.append(payloads.FACTS, msgspec.json.encode(facts))
            self.facts = facts

    def keep_judgement(self, judgement: Judgement) -> None:
        self._writer.append(payloads.JUDGEMENT, msgspec.json.encode(judgement))

    def follow(self, route: bytes) -> int | None:
        """Adds a route from power-on, for the explorer to go on from. Gives its last moment.

        That is None if a crash or an avoided frame cut it short.
        """
        self.run(listeners=[guide := Guide(route)])
        return guide.last

    def run(
        self,
        frames: int | None = None,
        seconds: float | None = None,
        listeners: Iterable[Listener] = (),
        workers: int | Cluster = 1,
    ) -> None:
        self.play.listeners = [self._recorder, *listeners]
        try:
            if workers == 1:
                self.play.run(frames, seconds)
            else:
                run_together(self.play, self._recorder, self.start, workers, frames, seconds)
        except BaseException:
            with suppress(PigletError):
                self._recorder.salvage(self.play)
            raise

    def close(self) -> None:
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _replace_header(writer: Writer, header: payloads.Header, notices: list[str]) -> None:
    def change(old: Iterator[chunks.Chunk]) -> Iterator[chunks.Packed]:
        next(old)
        yield chunks.pack(payloads.HEADER, header.encode())
        yield from (chunks.Packed(chunk.kind, chunk.packed) for chunk in old)

    try:
        writer.rewrite(change).result()
    except PigletError as error:  # The old file is whole, and can still be added to.
        notices.append(f"your folders' names could not be taken out of the session: {error}")


def _new_names(rom: Rom) -> Iterator[Path]:
    title = re.sub(r"[^a-z0-9]+", "-", rom.title.lower()).strip("-")[:40] or "game"
    stem = f"{title}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in count(1):  # Another play may begin in the same second.
        yield DEFAULT_FOLDER / f"{stem}{f'-{attempt}' if attempt > 1 else ''}.piglet"
