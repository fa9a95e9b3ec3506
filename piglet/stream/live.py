"""Shows play as it happens, or as a session recorded it."""

from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from piglet.agent import Pilot, Play
from piglet.agent.backtracker import Status
from piglet.game import facts_for
from piglet.gameboy import FRAME_RATE, Crash
from piglet.pictures.lettering import clock, rounded
from piglet.session.playback import Playback
from piglet.settings import Settings
from piglet.stream.opinions import opinions_of
from piglet.stream.spotter import Spotter, Subject
from piglet.stream.stage import Stage, Thoughts, describe, rewind_frames
from piglet.stream.takeover import Keyboard


def player(settings: Settings) -> str:
    """Viewers read this, so a brain's file is named without its folder."""
    if not settings.brain:
        return settings.agent
    return f"{settings.agent} with {PureWindowsPath(settings.brain).name}"  # It splits at / too.


class Live(Pilot):
    """Slows a play to real time and shows every attempt. It stops the play when `done`."""

    def __init__(
        self,
        stage: Stage,
        keyboard: Keyboard | None,
        done: Callable[[], bool] | None = None,
        spotter: Spotter | None = None,
        facts: Path | None = None,
    ) -> None:
        """Without `done` it has the stage to itself: it introduces the game, and has a spotter."""
        self._stage, self._keyboard, self._done, self._spotter = stage, keyboard, done, spotter
        self._facts = facts  # A user's file, for the spotter that it makes.

    def on_start(self, play: Play) -> None:
        if self._done is None:
            settings = play.agent.settings
            subtitle = describe([player(settings), f"seed {settings.seed}", "live"])
            rom, model = play.machine.rom, play.machine.model
            self._stage.introduce(rom.title, subtitle)
            subject = Subject(
                rom, model, facts_for(rom, self._facts), engine_readers=settings.engine_readers
            )
            self._spotter = Spotter(subject, self._stage.discoveries)
        play.request_picture(sound=True)

    def on_finish(self, play: Play) -> None:
        if self._spotter and self._done is None:
            self._spotter.close()

    def take_controls(self, play: Play) -> int | None:
        return self._keyboard.read() if self._keyboard and self._keyboard.taken else None

    def on_frame(self, play: Play, buttons: int, interest: float) -> None:
        self._show(play, buttons, interest, whole=True)

    def on_crash(self, play: Play, crash: Crash) -> None:
        self._show(play, play.timeline.buttons[-1], 0.0, whole=False)

    def on_jump(self, play: Play, moment: int) -> None:
        here, there = (play.timeline.depth(place) for place in (play.timeline.now, moment))
        self._stage.rewind(there, rewind_frames(here - there))

    def _show(self, play: Play, buttons: int, interest: float, whole: bool) -> None:
        stage, timeline = self._stage, play.timeline
        status = play.agent.backtracker.status()
        totals = {
            "best run": clock(timeline.depth(play.best) / FRAME_RATE),
            "rewinds": rounded(stage.rewinds),
            "discoveries": rounded(stage.discoveries.count),
        }
        thoughts = Thoughts(status, totals, opinions_of(play.agent.brain))
        if self._keyboard and self._keyboard.taken:
            thoughts = Thoughts(
                status._replace(doing="a person has the controls"), totals, mood="watching"
            )
        machine = play.machine if whole else None
        stage.show(machine, buttons, interest, timeline.depth(timeline.now), thoughts)
        if self._spotter:
            self._spotter.watch(play.history.power_on, lambda: timeline.inputs(timeline.now))
        play.request_picture(sound=True)
        if stage.over or (self._done and self._done()):
            play.stop()


def rerun(stage: Stage, playback: Playback, as_played: bool, loop: bool = False) -> None:
    """Shows a session from its start, until it or the show ends. With `loop` it begins again."""
    session, machine = playback.session, playback.machine
    given = facts_for(machine.rom, session.facts_file)
    subject = Subject(machine.rom, machine.model, given, session.facts)
    while True:
        with Spotter(subject, stage.discoveries) as spotter:
            _show_once(stage, playback, as_played, spotter)
        if stage.over or not loop:
            return
        subject = subject._replace(learned=spotter.facts)


def _show_once(stage: Stage, playback: Playback, as_played: bool, spotter: Spotter) -> None:
    session, interest = playback.session, playback.interest
    kind = "a replay of every attempt" if as_played else "a replay of her best run"
    agent = session.header.settings.get("agent")
    stage.introduce(session.header.rom_title, describe([agent, kind]))
    playback.seek(0)
    origin, depth, attempts = playback.machine.snapshot(), 0, 0
    while playback.position < len(playback) and not stage.over:
        whole = playback.step(render=True, sound=True)
        if playback.rewound:
            there = session.timeline.depth(playback.moment) - 1
            stage.rewind(there, rewind_frames(depth - there))
            depth, attempts = there, attempts + 1
        depth += 1
        status = Status(doing=f"this is {kind}")
        totals = {
            "to come": clock((len(playback) - playback.position) / FRAME_RATE),
            "rewinds": rounded(attempts),
            "discoveries": rounded(stage.discoveries.count),
        }
        machine, score = playback.machine if whole else None, interest[playback.position - 1]
        stage.show(machine, playback.buttons, float(score), depth, Thoughts(status, totals))
        spotter.watch(origin, lambda: session.timeline.inputs(playback.moment))
