"""Notes the moments of a play that look still, and spends a share of the frames on probing them."""

from functools import partial

from piglet.agent import Listener, Play
from piglet.check.detection.driver import Driver
from piglet.check.detection.probes import PROBED_KINDS, is_blank, probe, whereabouts
from piglet.check.search.findings import Findings
from piglet.check.search.monitor import Monitor
from piglet.check.search.referee import Referee
from piglet.check.search.suspects import Spot, Suspects

_HEAD_START = 32_000  # Frames, as if played, so that a short check has some probes too.
_LOOK_FRAMES = (8, 64)  # The fewest before a jump, and the most, between suspects.


class Prober(Listener):
    def __init__(
        self, play: Play, referee: Referee, driver: Driver, findings: Findings, monitor: Monitor
    ) -> None:
        """The driver's machine is another than the play's, and nobody watches it."""
        self.news = 0  # The moment at which the present rollout last did something new, or 0.
        self._play, self._referee, self._driver = play, referee, driver
        self._findings, self._monitor = findings, monitor
        # Those that show a symptom have their own frames, so that the rest cannot use them up.
        self._suspects, self._symptomatic = Suspects(play.machine), Suspects(play.machine)
        self._polls = -1  # Of the joypad, at the last look in this rollout.
        self._since_look = 0

    def watch(self, play: Play, frames: int) -> None:
        """Call it after frames in which the game has not crashed."""
        if play.rendered and is_blank(play.machine.picture()):
            self.note_symptom("blank")
        self._since_look += frames
        if self._since_look >= _LOOK_FRAMES[1]:
            self._look()
            before, self._polls = self._polls, self._monitor.polls()
            if before == self._polls > 0:
                self.note_symptom("no poll")

    def on_jump(self, play: Play, moment: int) -> None:
        if not self._referee.has_crashed and self._since_look >= _LOOK_FRAMES[0]:
            self._look()

    def on_landing(self, play: Play) -> None:
        self._since_look = self.news = 0
        self._polls = -1
        self._suspects.rebase()

    def note_symptom(self, symptom: str) -> None:
        self._symptomatic.add(self._here, (symptom, whereabouts(self._play.machine)))

    def probe(self, share: float, frames_played: int) -> None:
        allowed = share * (_HEAD_START + frames_played)
        for suspects in (self._symptomatic, self._suspects):
            while suspects.spent < allowed and (spot := suspects.take()):
                suspects.spent += sum(self._test(spot, k, frames_played) for k in PROBED_KINDS)

    def _look(self) -> None:
        self._since_look = 0
        self._suspects.consider(self._here, self.news)

    def _here(self) -> Spot:
        return Spot(len(self._play.timeline), self._referee.bookmark())

    def _route(self, moment: int, wait: int) -> bytes:
        return self._play.timeline.inputs(moment) + bytes(wait)

    def _test(self, spot: Spot, kind: str, frames_played: int) -> int:
        """Gives the frames that it wasted."""
        driver = self._driver
        driver.go_to(spot.bookmark)
        if self._findings.knows(kind, whereabouts(driver.machine)):
            return 0
        before = driver.spent
        if seen := probe(driver, kind):
            route = partial(self._route, spot.moment, seen.wait)
            if self._findings.note(seen.fault, route, frames_played):
                return 0
        return driver.spent - before
