"""Shows play as it happens, or as a session recorded it."""

import math
from collections.abc import Callable
from pathlib import Path

from piglet.agent import Pilot, Play
from piglet.agent.backtracker import Status
from piglet.game import facts_for
from piglet.gameboy import FRAME_RATE, Crash
from piglet.hub.shelf import billing
from piglet.pictures.lettering import clock, rounded
from piglet.session.playback import Playback
from piglet.stream.chat.crowd import Crowd
from piglet.stream.opinions import opinions_of
from piglet.stream.scene import CHAT_PLAYS, Remark
from piglet.stream.spotter import Spotter, Subject
from piglet.stream.stage import Stage, Thoughts, rewind_frames
from piglet.stream.takeover import Keyboard

STUCK_FRAMES = round(120 * FRAME_RATE)  # With no new scene, before she asks chat for help.

_THANKS_FRAMES = round(30 * FRAME_RATE)  # After chat's turn, in which a new scene is owed to it.
_PERSON = Remark("watching", "A person has the controls")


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
        self._asked_at, self._helped_at = stage.frames, -math.inf  # In frames of the show.

    def on_start(self, play: Play) -> None:
        if self._done is None:
            settings = play.agent.settings
            rom, model = play.machine.rom, play.machine.model
            self._stage.introduce(*billing(rom))
            subject = Subject(
                rom, model, facts_for(rom, self._facts), engine_readers=settings.engine_readers
            )
            self._spotter = Spotter(subject, self._stage.discoveries)
        play.request_picture(sound=True)

    def on_finish(self, play: Play) -> None:
        if self._spotter and self._done is None:
            self._spotter.close()

    def take_controls(self, play: Play) -> int | None:
        if self._keyboard and self._keyboard.taken:
            return self._keyboard.read()
        crowd = self._stage.crowd
        return crowd.buttons if crowd and crowd.is_playing else None

    def _mind_chat(self, crowd: Crowd) -> None:
        """Asks for help when she is stuck, and gives thanks if a new scene comes of it."""
        now, waited = self._stage.frames, self._stage.discoveries.frames_since
        if crowd.phase == "helping":
            self._helped_at = now
        if crowd.phase != "watching" or crowd.has_controls:
            self._asked_at = now
        elif crowd.is_connected and min(waited, now - self._asked_at) >= STUCK_FRAMES:
            crowd.ask()
        if waited <= 1 and now - self._helped_at < _THANKS_FRAMES:
            crowd.thank()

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
        remark = CHAT_PLAYS if stage.crowd and stage.crowd.is_playing else None
        remark = _PERSON if self._keyboard and self._keyboard.taken else remark
        thoughts = Thoughts(
            status, totals, opinions_of(play.agent.brain), remark, is_urgent=bool(remark)
        )
        if stage.crowd:
            self._mind_chat(stage.crowd)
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
    stage.introduce(*billing(playback.machine.rom), is_replay=True)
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
