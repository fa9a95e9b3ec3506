"""Shows the editions of a search that runs ahead, and lets chat play when she is stuck."""

from collections.abc import Callable
from typing import Literal

from piglet.gameboy import FRAME_RATE, Machine
from piglet.milestones.highlights import highlights
from piglet.pictures.lettering import clock
from piglet.stream.ahead.edition import Edition, latest
from piglet.stream.ahead.messages import Report
from piglet.stream.ahead.minimap import Minimap
from piglet.stream.ahead.narrator import Narrator
from piglet.stream.ahead.projector import Projector
from piglet.stream.ahead.records import RecordBook
from piglet.stream.ahead.route import Route
from piglet.stream.ahead.skipping import catch_up, next_worth_showing
from piglet.stream.scene import CHAT_PLAYS, Board, Remark
from piglet.stream.stage import Stage, Thoughts

_SECOND = round(FRAME_RATE)
RECAP_FRAMES = 25 * _SECOND
STUCK_FRAMES = 20 * _SECOND  # With nothing better from the search, before she asks for help.

_REWIND_FRAMES = 45
_REWOUND = 8 * _SECOND  # The most of the old run that a rewind shows.
_LAST_LOOK = 6 * _SECOND
_PATIENCE = 60 * _SECOND  # With nothing better, once viewers have seen the best.
_BETTER = Remark("determined", "She has found a better way, so the game goes back")
_QUICKER = Remark("determined", "Here is her quickest run so far, from the start")
_NEW_PLAY = Remark("determined", "Now for what she has found since")
_WARMING_UP = Remark("thinking", "She is trying the game out of sight, and will show her best run")
_RECAP = Remark("watching", "This is how she got here, in her earlier turns")
_ASKING = Remark("thinking", "She cannot find a way on from here")
_SEARCHING = Remark("thinking", "She is looking for a way on, so no button is pressed")
_AFTER_HELP = Remark("thinking", "She is searching on from what chat played")


class Ahead:
    def __init__(
        self,
        stage: Stage,
        machine: Machine,
        records: RecordBook,
        give_help: Callable[[bytes], None] = lambda route: None,
        *,
        is_campaign: bool = False,
        recap_frames: int = RECAP_FRAMES,
    ) -> None:
        """`give_help` is given each route that chat has played."""
        self.route = Route()
        self.deepest = 0
        self._stage, self._records, self._give_help = stage, records, give_help
        self._is_campaign, self._recap_frames = is_campaign, recap_frames
        self._projector, self._narrator = Projector(machine, self.route), Narrator(stage, records)
        self._edition = self._coming = Edition()  # The one on screen, and the newest.
        self._heard: list[Edition | None] = [None, None]  # The report's recap and edition.
        self._minimap: Minimap | None = None
        self._clips: list[range] = []  # Of the recap, while that lasts.
        self._catch_up = 0  # Frames before this one are skipped.
        self._aside: tuple[int, Remark] = 0, _BETTER  # It holds until that frame of the show.
        self._help_from: int | None = None  # The frame of this edition at which she asks for help.
        # How far it has come to that, on this edition.
        self._help: Literal["unasked", "leading", "asked", "given", "refused"] = "unasked"

    @property
    def shows_new_play(self) -> bool:
        return bool(self._edition.run) and self._edition.kind != "recap"

    def lead(self, report: Report) -> int:
        """The frames of the report's edition that viewers have yet to see."""
        if report.edition and report.edition is not self._edition:
            return len(report.edition.run) - self._catch_up_on(report.edition)
        return len(self._edition.run) - max(self._on_run, self._catch_up)

    @property
    def is_with_chat(self) -> bool:
        return self._help in ("leading", "asked")

    def is_exhausted(self, report: Report) -> bool:
        route = self.route
        if (
            not route.spent
            or route.lead > -_LAST_LOOK
            or self.is_with_chat
            or self._is_unheard(report)
        ):
            return False
        if self._edition.ending and not self._is_campaign:
            return True
        return not report.has_news and route.unchanged_for >= _PATIENCE

    def step(self, report: Report, next_game: str = "") -> None:
        """Shows one frame."""
        stage, route, crowd = self._stage, self.route, self._stage.crowd
        if self.is_with_chat:
            self._follow_chat(report)
        if not self.is_with_chat:
            self._hear(report)
            self._move(report)
        if crowd and crowd.phase == "asked":  # The game waits, or she might die before help came.
            stage.hold(len(route.shown), self._thoughts(report, next_game))
            return
        buttons = route.next(crowd.buttons if crowd and crowd.phase == "helping" else None)
        depth, machine = len(route.shown), self._projector.machine
        self.deepest = max(self.deepest, depth)
        if not self._projector.play(buttons):  # Only where the search has not been.
            stage.show(None, buttons, 0.0, depth, self._thoughts(report, next_game))
            self._projector.go_back(depth - _REWIND_FRAMES)
            stage.rewind(len(route.shown), _REWIND_FRAMES)
            return
        self._narrator.announce(route.shown, self._on_run)
        self._narrator.watch_score(machine, report.facts, route.shown, self._on_run)
        stage.show(machine, buttons, 0.0, depth, self._thoughts(report, next_game))

    def close(self) -> None:
        """Keeps the records, and what chat was playing."""
        if self.is_with_chat:
            self._end_help()
        self._records.save()

    @property
    def _on_run(self) -> int:
        """Of the frames that were shown, those that are the edition's."""
        last = len(self._edition.run) if self._help_from is None else self._help_from
        return min(len(self.route.shown), last)

    def _is_unheard(self, report: Report) -> bool:
        return report.edition is not self._heard[1]

    def _hear(self, report: Report) -> None:
        route, recap = self.route, report.recap
        if recap is not self._heard[0]:
            self._heard[0] = recap
            if recap and recap.story.play:
                self._clips = highlights(recap.story, self._recap_frames, len(recap.run))
                self._offer(recap)
        if self._clips and self._edition is self._coming and route.lead <= 0:
            self._clips = []
        # A run that finishes the game is shown to its end, whatever comes meanwhile.
        is_busy = self._clips or (self._edition.ending and route.lead > -_LAST_LOOK)
        if report.edition and self._is_unheard(report) and not is_busy:
            self._heard[1] = report.edition
            self._offer(report.edition)

    def _offer(self, edition: Edition) -> None:
        self._coming = edition
        if edition.run == self._edition.run and edition.kind == self._edition.kind:  # A newer map.
            self._edition, self._minimap = (
                edition,
                Minimap(edition.sheets) if edition.sheets else None,
            )
            return
        self.route.offer(edition.run)
        if not self.route.is_waiting:
            self._adopt()
        elif not (self.shows_new_play and self._edition.story.play) and edition.story.play:
            self.route.hurry()

    def _adopt(self) -> None:
        edition = self._edition = self._coming
        self._minimap = Minimap(edition.sheets) if edition.sheets else None
        self._help_from, self._help = None, "unasked"
        self._narrator.begin(edition)

    def _catch_up_on(self, edition: Edition) -> int:
        """A run to the ending is shown whole, unless viewers are on their way there already."""
        if self._edition.ending or edition.kind == "recap":
            return 0
        return max(catch_up(self._edition, self._on_run, edition), 0)

    def _move(self, report: Report) -> None:
        """Goes back or skips ahead, if either is due."""
        stage, route, edition = self._stage, self.route, self._edition
        if (fork := route.due_rewind()) is not None:
            self._catch_up = self._catch_up_on(self._coming)
            remark = _QUICKER if edition.ending else _BETTER if self.shows_new_play else _NEW_PLAY
            self._go_back(fork, remark if edition.run else None)
            self._adopt()
        elif self._is_campaign and edition.ending and self._catch_up and route.lead <= -_LAST_LOOK:
            self._catch_up = 0
            self._go_back(0, _QUICKER)
            self._adopt()
        elif self._is_stuck(report):
            self._help, self._help_from = "leading", edition.foothold
            self._catch_up = edition.foothold - _SECOND
            self._go_back(edition.foothold - 1, _ASKING)
        depth = len(route.shown)
        if self._clips:
            stage.announce("The story so far", 0, 1)
            target = next(
                (clip.start for clip in self._clips if clip.stop > depth), len(route.inputs)
            )
        else:
            target = max(next_worth_showing(self._edition.story, self._on_run), self._catch_up)
        if depth < (target := min(target, len(route.inputs))) and not self.is_with_chat:
            self._projector.skip(target)
            stage.skip(is_announced=not (self._clips or stage.rewinding))

    def _go_back(self, depth: int, remark: Remark | None) -> None:
        """With no remark it is a plain cut, since viewers have seen no play to take back."""
        stage, left = self._stage, len(self.route.shown)
        self._projector.go_back(depth)
        if remark:
            stage.rewind(max(depth, left - _REWOUND), _REWIND_FRAMES, max(depth, self._catch_up))
            self._aside = stage.frames + 4 * _REWIND_FRAMES, remark

    def _is_stuck(self, report: Report) -> bool:
        crowd, route = self._stage.crowd, self.route
        can_ask = (
            bool(crowd and crowd.is_connected) and report.takes_help and self._help == "unasked"
        )
        has_waited = route.spent and route.unchanged_for >= STUCK_FRAMES and not report.has_news
        return can_ask and has_waited and self.shows_new_play and not self._edition.ending

    def _follow_chat(self, report: Report) -> None:
        """She plays up to her foothold and asks there. Chat's turn then runs its course."""
        crowd, route = self._stage.crowd, self.route
        assert crowd and self._help_from is not None
        if self._help == "leading":
            if len(route.shown) < self._catch_up:
                self._projector.skip(self._catch_up)
            elif len(route.shown) >= self._help_from and not self._stage.rewinding:
                self._help, self._help_from = "asked", len(route.shown)
                crowd.ask()
        elif crowd.phase == "watching" or (crowd.phase == "asked" and report.has_news):
            self._end_help()

    def _end_help(self) -> None:
        assert self._stage.crowd and self._help_from is not None
        self._stage.crowd.dismiss()
        if len(self.route.shown) > self._help_from:
            self.route.cut()
            self._give_help(self.route.inputs)
            self._help, self._narrator.owes_thanks = "given", True
        else:  # Nobody answered, so her own run goes on.
            self._help, self._help_from = "refused", None

    def _remark(self) -> Remark:
        crowd, edition = self._stage.crowd, self._edition
        if self.is_with_chat:
            return CHAT_PLAYS if crowd and crowd.phase == "helping" else _ASKING
        if self._stage.frames < self._aside[0]:
            return self._aside[1]
        if self._clips:
            return _RECAP
        if not edition.run:
            return _WARMING_UP
        if self.route.lead < 0 and not edition.ending:
            return _AFTER_HELP if self._help == "given" else _SEARCHING
        return latest(edition.remarks, self._on_run) or _WARMING_UP

    def _thoughts(self, report: Report, next_game: str) -> Thoughts:
        record, on_run = self._records.words or "none yet", self._on_run
        is_on_run = len(self.route.shown) == on_run
        return Thoughts(
            status=report.status,
            totals={
                "her best run": clock(len(self._coming.run) / FRAME_RATE),
                "practice": clock(report.frames / FRAME_RATE),
            },
            opinions=report.opinions,
            remark=self._remark(),
            board=Board(record[:1].upper() + record[1:], self._records.age, next_game),
            map=self._minimap.picture(on_run, is_on_run) if self._minimap else None,
            dialogue=latest(self._edition.dialogue, on_run) or "",
            is_urgent=self.is_with_chat or self._stage.rewinding,
        )
