"""Keeps a stream going for days: game after game, and session after session."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from piglet.agent import Listener, Play
from piglet.agent.loop import never_counted
from piglet.errors import PigletError
from piglet.game import Facts
from piglet.gameboy import FRAME_RATE, Crash, Model, Rom, Start, load_rom, power_on
from piglet.hub.shelf import billing
from piglet.settings import Settings
from piglet.stream.ahead.campaign import Campaign
from piglet.stream.ahead.messages import Report, Task
from piglet.stream.ahead.records import RecordBook
from piglet.stream.ahead.search import Search
from piglet.stream.ahead.showing import RECAP_FRAMES, Ahead
from piglet.stream.live import Live
from piglet.stream.scene import Tell
from piglet.stream.shelf import Shelf, next_seed
from piglet.stream.spotter import Spotter, Subject
from piglet.stream.stage import Stage
from piglet.stream.takeover import Keyboard

_IDLE_FRAMES = 240  # About as long as viewers wait for the search's first run.
_LONGEST_PRELUDE = 120 * FRAME_RATE  # Of a campaign's turn, before its new play begins.
_RECAP_SHARE = 1 / 3  # Of a turn's time, at most.
_LOOKED_AHEAD = 3  # Games whose titles are read, for viewers to choose among.
_LONGEST_RUN = 12 * 3600 * FRAME_RATE  # Each new session of a search replays its best run.


class Game(NamedTuple):
    source: str
    settings: Settings
    facts: Facts = Facts()  # The user's, and any that were found for the names in a goal.


@dataclass(frozen=True, kw_only=True)
class Programme:
    games: Sequence[Game]
    ahead: bool
    shelf: Shelf
    campaign: Campaign | None = None  # Then the shelf takes only what follows a person's play.
    model: Model | None = None
    workers: int = 1  # Of the search ahead.
    patience: float = 600  # Seconds with no new scene, after which a game is exhausted.
    each: float = math.inf  # The most seconds for one game.


class _CrashNotices(Listener):
    """Tells of each game's first crash, since one may come back on every attempt for days."""

    def __init__(self, tell: Tell) -> None:
        self._tell = tell
        self._told: set[str] = set()

    def on_crash(self, play: Play, crash: Crash) -> None:
        if (game := play.machine.rom.sha256) not in self._told:
            self._told.add(game)
            self._tell(f"the game crashes on frame {len(play.timeline)}: {crash}; backing up")


class Director:
    def __init__(
        self, stage: Stage, programme: Programme, keyboard: Keyboard | None, tell: Tell
    ) -> None:
        self._stage, self._programme, self._keyboard, self._tell = stage, programme, keyboard, tell
        self._searches: list[Search] = []  # Those that were stopped finish in the background.
        self._records: dict[str, RecordBook] = {}  # By the ROM's hash.
        self._learned: dict[str, Facts] = {}  # By the ROM's hash too, for the game's next turn.
        self._next_games: list[str] = []
        self._turn_ends, self._is_skipping = math.inf, False
        self._crashes = _CrashNotices(tell)
        self._counted: dict[tuple[str, str], bool] = {}  # By a game's title and what it avoids.

    def skip(self) -> None:
        """Moves on to the next game. Safe from a signal handler."""
        self._is_skipping = True

    def run(self) -> None:
        """Plays until the show is over, or until every game has failed, one after the other.

        A game that fails loses only that turn, since the cause may pass: a disk may be mounted
        again, or another program may let go of a session. A condition to avoid that never
        counted does not stop the show, but is an error once the show has ended.
        """
        games, crowd = deque(self._programme.games), self._stage.crowd
        if campaign := self._programme.campaign:
            games.rotate(-campaign.next_turn([game.source for game in games]))
        told: dict[str, str] = {}  # The cause last given for each game that is failing.
        failures_in_a_row = 0
        try:
            while not self._stage.over:
                source, settings, facts = games[self._chosen]
                del games[self._chosen]
                self._next_games = [_title(game.source) for game in islice(games, _LOOKED_AHEAD)]
                if crowd:
                    crowd.offer(self._next_games)
                try:
                    settings = self._turn(load_rom(source), settings, facts)
                except PigletError as error:
                    failures_in_a_row += 1
                    if failures_in_a_row > len(games):
                        raise
                    if told.get(source) != str(error):
                        self._tell(f"passing over {source} until it can be played: {error}")
                    told[source] = str(error)
                else:
                    failures_in_a_row = 0
                    told.pop(source, None)
                games.append(Game(source, settings, facts))
        finally:
            for search in self._searches:
                search.close()
        for (title, avoid), counted in self._counted.items():
            if not counted:
                raise never_counted(avoid, f"give {title} more time")

    @property
    def _chosen(self) -> int:
        """The place of the next game among those that are waiting."""
        return self._stage.crowd.chosen if self._stage.crowd else 0

    def _note_avoid(self, rom: Rom, settings: Settings, counted: bool | None) -> None:
        if settings.avoid and counted is not None:
            key = rom.title, settings.avoid
            self._counted[key] = counted or self._counted.get(key, False)

    def _turn(self, rom: Rom, settings: Settings, given: Facts) -> Settings:
        """Plays a game until it is exhausted. Returns settings with an unused seed."""
        stage, programme = self._stage, self._programme
        way = "searching ahead" if programme.ahead else "live"
        title, credit = billing(rom)
        # A campaign's sessions keep their own agents and seeds.
        brain = f" with {settings.brain}" if settings.brain else ""
        how = "" if programme.campaign else f" with {settings.agent}{brain}, seed {settings.seed}"
        stage.introduce(title, credit)
        self._tell(f"playing {title}{how}, {way}")
        self._turn_ends, self._is_skipping = stage.frames + programme.each * FRAME_RATE, False
        start: Start | None = Start(programme.model)
        learned = self._learned.get(rom.sha256)
        subject = Subject(rom, programme.model, given, learned, settings.engine_readers)
        with Spotter(subject, stage.discoveries) as spotter:
            while start is not None:
                if programme.ahead and not self._taken:
                    start = self._ahead(rom, settings, start, given)
                else:
                    start = self._live(rom, settings, start, spotter)
                settings = next_seed(settings)
        return settings

    @property
    def _at_keyboard(self) -> bool:
        return self._keyboard is not None and self._keyboard.taken

    @property
    def _taken(self) -> bool:
        """Whether a person or the chat has the controls until they give them back."""
        return self._at_keyboard or bool(self._stage.crowd and self._stage.crowd.has_controls)

    @property
    def _time_is_up(self) -> bool:
        is_due = self._is_skipping or self._stage.frames >= self._turn_ends
        return self._stage.over or (is_due and not self._at_keyboard)

    @property
    def _stale(self) -> bool:
        waited = self._stage.discoveries.frames_since / FRAME_RATE
        return waited >= self._programme.patience and not self._taken

    def _live(self, rom: Rom, settings: Settings, start: Start, spotter: Spotter) -> Start | None:
        """Plays one session. Returns where the next begins, unless the game's turn is over."""
        programme = self._programme
        with programme.shelf.begin(rom, settings, start, b"", self._tell) as recording:
            self._tell(f"recording {recording.path}")

            def done() -> bool:
                handed_back = programme.ahead and not self._taken
                full = programme.shelf.is_full(recording)
                return self._time_is_up or self._stale or handed_back or full

            live = Live(self._stage, self._keyboard, done, spotter)
            recording.run(listeners=[live, self._crashes])
            if spotter.facts:
                recording.keep_facts(spotter.facts)
                self._learned.setdefault(rom.sha256, spotter.facts)
            self._note_avoid(rom, settings, recording.play.avoid_has_counted)
            if self._time_is_up or self._stale:
                return None
            return Start(start.model, state=recording.play.machine.state_file())

    def _ahead(self, rom: Rom, settings: Settings, start: Start, given: Facts) -> Start | None:
        """Shows one search. Returns where a person took over, if one did."""
        stage, programme = self._stage, self._programme
        _try_idling(rom, start, _IDLE_FRAMES * (start.state is None))
        campaign = programme.campaign if start.state is None else None
        records = self._record_book(rom) if start.state is None else RecordBook(self._tell)
        settings = replace(settings, route=True)  # Chat's play and a shortened run are routes.
        task = Task(rom, settings, start, campaign or programme.shelf, programme.workers)
        recap = records.run if campaign else None
        task = task._replace(recap=recap, given=given, learned=self._learned.get(rom.sha256))
        search, report, turn = None, Report(), programme.each * FRAME_RATE
        prelude_ends = stage.frames + _LONGEST_PRELUDE * bool(campaign)

        def give_help(route: bytes) -> None:
            assert search
            search.help(route)

        with power_on(rom, start) as machine:
            recap_frames = int(min(RECAP_FRAMES, _RECAP_SHARE * turn))
            ahead = Ahead(
                stage,
                machine,
                records,
                give_help,
                is_campaign=bool(campaign),
                recap_frames=recap_frames,
            )
            try:
                while not (self._time_is_up or self._is_exhausted(ahead, report)):
                    if self._taken:
                        return Start(start.model, state=machine.state_file())
                    if search := search or self._start(task):
                        report = search.latest()
                        self._note_avoid(rom, settings, report.avoid_has_counted)
                        if report.facts:
                            self._learned[rom.sha256] = report.facts
                    ahead.step(report, "".join(self._next_games[self._chosen :][:1]))
                    if search:
                        search.acknowledge(report, ahead.lead(report))
                    if stage.frames < prelude_ends and not ahead.shows_new_play:
                        self._turn_ends = stage.frames + turn
                return None
            finally:
                ahead.close()
                if search:
                    search.stop()

    def _start(self, task: Task) -> Search | None:
        """None while an earlier search may still be writing a campaign's session."""
        for search in [search for search in self._searches if search.ended]:
            search.close()
            self._searches.remove(search)
        if self._searches and isinstance(task.shelf, Campaign):
            return None
        self._searches.append(Search(task, self._tell))
        return self._searches[-1]

    def _record_book(self, rom: Rom) -> RecordBook:
        if rom.sha256 not in self._records:
            campaign = self._programme.campaign
            path = campaign.path(rom, ".records.json") if campaign else None
            self._records[rom.sha256] = RecordBook(self._tell, path)
        return self._records[rom.sha256]

    def _is_exhausted(self, ahead: Ahead, report: Report) -> bool:
        route, depth = ahead.route, len(ahead.route.shown)
        # After a long rewind nothing is new for a while, though the search is doing well.
        stale = self._stale and (depth >= ahead.deepest or route.lead <= 0)
        return (
            ahead.is_exhausted(report)
            or (stale and not ahead.is_with_chat)
            or depth >= _LONGEST_RUN
        )


def _title(source: str) -> str:
    try:
        return billing(load_rom(source)).title
    except PigletError:  # It is passed over when its turn comes.
        return ""


def _try_idling(rom: Rom, start: Start, frames: int) -> None:
    with power_on(rom, start) as machine:
        try:
            machine.run(bytes(frames))
        except Crash as crash:
            raise PigletError(
                f"the game crashes on frame {crash.frames + 1}, with no button pressed: {crash}"
            ) from crash
