"""Marks what viewers see happen on the run: new scenes, records and the ending."""

from piglet.game import Facts
from piglet.game.senses import Senses
from piglet.gameboy import Machine
from piglet.milestones import Milestone
from piglet.milestones.story import ordinal
from piglet.milestones.telling import is_modest_rise
from piglet.stream.ahead.edition import Edition
from piglet.stream.ahead.records import RecordBook, finish
from piglet.stream.stage import Stage

_RECENT = 60  # Frames. An older milestone was passed in a skip, and is no longer on the screen.


class Narrator:
    def __init__(self, stage: Stage, records: RecordBook) -> None:
        self._stage, self._records = stage, records
        self._edition = Edition()
        self._passed = 0  # Of its milestones.
        self._area, self._areas_seen = 1, 0
        self._senses = Senses(Facts())
        self._score: int | None = None  # The last that was believed.
        self._last_read: int | None = None
        self.owes_thanks = False

    def begin(self, edition: Edition) -> None:
        """Viewers see this edition from here on."""
        self._score = None
        if not edition.run.startswith(self._edition.run):
            self._records.rebase()
        self._edition, self._passed, self._area = edition, 0, 1

    def announce(self, shown: bytearray, on_run: int) -> None:
        """Viewers are at the end of `shown`, whose first `on_run` frames are the edition's."""
        edition = self._edition
        for milestone in edition.story.milestones[self._passed :]:
            if milestone.frame > on_run:
                break
            self._passed += 1
            if milestone.kind in ("play", "area"):
                self._area = milestone.value or 1
                if self._area > self._areas_seen:
                    self._areas_seen = self._area
                    self._stage.discoveries.add(
                        edition.pictures[milestone], f"{ordinal(self._area)} area"
                    )
            self._celebrate(milestone, shown)

    def _celebrate(self, milestone: Milestone, shown: bytearray) -> None:
        records, is_ending = self._records, milestone.kind == "ending"
        record, is_first = (
            finish(milestone.frame) if is_ending else milestone,
            not records.is_finished,
        )
        is_record = records.enter(record, self._area, shown)
        if not (is_record or is_ending):
            return
        banner, line = f"New record: {record.words}", "She has never done better in this game"
        if is_ending and (is_first or not is_record):
            banner, line = "She finished the game!", f"This run {record.words}"
        elif len(shown) - milestone.frame > _RECENT:
            line = "That was in the part that was skipped"
        self._stage.celebrate(banner, line, self._edition.pictures[milestone], is_ending)
        if is_record and self.owes_thanks and self._edition.kind == "helped" and self._stage.crowd:
            self._stage.crowd.thank()
            self.owes_thanks = False

    def watch_score(
        self, machine: Machine, facts: Facts | None, shown: bytearray, on_run: int
    ) -> None:
        """Out of play the score's memory may be put to other uses, so only a modest rise counts."""
        if facts and facts is not self._senses.facts and facts != self._senses.facts:
            self._senses, self._score = Senses(facts), None
        score = self._senses.score(machine)
        is_steady, self._last_read = score == self._last_read, score  # It may be half written.
        if score is None or score == self._score or not is_steady:
            return
        is_play = len(shown) == on_run and any(on_run in each for each in self._edition.story.play)
        if is_play or (self._score is not None and is_modest_rise(self._score, score)):
            self._score = score
            self._records.see_score(score, shown)
