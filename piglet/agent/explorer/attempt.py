"""One try: from a node, until it finds nothing more or the game stops."""

from dataclasses import dataclass, field, fields
from enum import Enum, auto
from random import Random

from piglet.agent.explorer.eye import STEP, Step
from piglet.agent.explorer.lives import HELD_STEPS
from piglet.agent.explorer.omens import HORIZON
from piglet.agent.explorer.peril import TRIAL_STEPS
from piglet.agent.explorer.senses import SCENE_PATCHES, Senses
from piglet.agent.explorer.tree import Cell, Tree
from piglet.gameboy import Machine
from piglet.gameboy.buttons import SELECT, START
from piglet.learner import Learner

_SOLID = 0.18  # A pulse this strong is the game being played.
_LULL = 0.65  # A fall to this share of it is the game stopping.
_FAINT = 0.1
_STOPPED_STEPS = 2
_SURE_LOSS = 0.5
_SURPRISE = 1.0  # Of things that no try had seen.
_PAST_THE_RUN_UP = 4
_HELD_STEPS, _LEAP = 8, 24
_OMEN_TOLL = 2  # A run that outlives an omen has probably lost a life.
_LIFE_TOLL = 6  # And this is for one that surely has.
_IN_MENU = 0.3  # What a feat counts there.
_SETBACK = 3  # Feats lost at once.
_SETTLING_STEPS = 2  # Deaths leave their marks on RAM for a while after the pulse is back.
_LONGEST_TRY, _LONGEST_WAIT = 64, 250
_PRESS_START_AFTER, _FROZEN_STEPS = 16, 12


class Outcome(Enum):
    PLAYING = auto()
    WAITING = auto()  # The game has stopped, and the try is waiting to see what follows.
    NEEDS_A_PRESS = auto()
    SPENT = auto()  # Still alive, but finding nothing.
    STOPPED = auto()  # Probably a death.
    DOOMED = auto()  # A death is foretold.
    OVER_THE_BREAK = auto()  # It has seen what follows a stop.


@dataclass
class Attempt(Learner):
    start: int = 0
    chapter: int = 0
    patience: float = 0.0  # Steps without a find after which it is spent.
    run_up: int = 0  # Steps of known ground before it can expect to find anything.
    curiosity: float = 0.0  # The chance of waiting out a stop that seems ordinary.
    danger: float = 0.0  # The share of recent tries that were stopped.
    heeds_omens: bool = False  # Some tries do not, so that a false omen is found out.
    hands_off: bool = False  # Whether it is a trial of doing nothing.
    led: bool = False  # Whether it plays a run that another worker found.
    # The run so far, as a node would hold it.
    feats: float = 0.0
    ease: float = 0.0
    pulse: float = 0.0
    place: int = 0
    column: int = 0
    row: int = 0
    # Steps: in all, and since each event.
    steps: int = 0
    idle: int = 0
    since_node: int = 0
    since_gain: int = 100
    since_lull: int = 100
    since_alive: int = 0
    since_move: int = 0
    since_stride: int = 0
    lull: int = 0
    revived: int = 0
    # Evidence about the present stop, if there is one.
    waiting: bool = False
    new_scene: bool = False
    loss: float = 0.0
    harmed: bool = False
    unusual: float = 0.0
    fresh: float = 0.0
    fresh_patches: float = 0.0
    stage: float = 0.0
    promoted: bool = False  # To a level that has no chapter yet.
    entry: int = 0  # The node kept as the game came back, before the player could come to harm.
    strength: float = 0.0
    # The last step.
    moved: bool = False
    doomed: bool = False
    respawned: bool = False
    cut: bool = False  # Whether it changed the scene.
    fresh_now: float = 0.0
    patches_now: int = 0
    # The whole try.
    pressed_menu: bool = False
    lost_life: bool = False
    omen_at: int = 0  # The step of the first omen that it has not outlived.
    new_lanes: int = 0
    news: float = 0.0
    records: float = 0.0
    trail: list[int] = field(default_factory=list)  # Its nodes.

    @classmethod
    def from_node(
        cls, tree: Tree, node: int, patience: float, curiosity: float, danger: float
    ) -> "Attempt":
        return cls(
            start=node,
            chapter=int(tree.chapter[node]),
            patience=patience,
            curiosity=curiosity,
            danger=danger,
            feats=float(tree.feats[node]),
            ease=float(tree.ease[node]),
            pulse=float(tree.pulse[node]),
            place=int(tree.place[node]),
            column=int(tree.column[node]),
            row=int(tree.row[node]),
        )

    def be_led(self) -> None:
        """It is known to go on, so it waits out every stop."""
        self.led, self.heeds_omens = True, False
        self.curiosity, self.patience = 1.0, _LONGEST_TRY

    def keep_hands_off(self) -> None:
        self.hands_off, self.heeds_omens, self.patience = True, False, TRIAL_STEPS

    @property
    def cell(self) -> Cell:
        return self.chapter, self.column, self.row

    @property
    def frozen(self) -> bool:
        """The player has not moved for a while, as in a pause."""
        return self.since_move >= min(self.steps, _FROZEN_STEPS)

    @property
    def in_play(self) -> bool:
        return self.pulse > _SOLID

    def take_step(
        self, machine: Machine, pressed: bytes, senses: Senses, tree: Tree, trust: float
    ) -> None:
        """`trust` is how much her own guesses at progress count."""
        step = senses.eye.look(machine)
        self.steps += 1
        self.idle += 1
        self.since_node += 1
        self.since_gain += 1
        self.since_alive += 1
        self.pressed_menu |= any(buttons & (START | SELECT) for buttons in pressed)
        if not self.pressed_menu:  # A pause would make every clock seem to obey.
            senses.agency.compare(self.steps, step.now)
        telling = senses.pulse.telling
        self._feel_pulse(step, senses)
        running = (self.since_lull > _SETTLING_STEPS or not telling) and not self.waiting
        in_menu = telling and not (self.in_play or self.waiting)
        weight = trust * (_IN_MENU if in_menu else 1)
        found = senses.appraise(step, running, pressed[STEP // 2 - 1], weight)
        tree.saw(found.sights, senses.sights.prices)
        self.cut = found.cut
        self.new_scene |= found.cut
        if len(step.redrawn) >= SCENE_PATCHES:
            self.place = senses.eye.backdrop()
        spot = senses.position.locate(step.now, self.place)
        self.moved = spot != (self.column, self.row)
        self.column, self.row = spot
        self._notice_death(step, senses, trust)
        self.since_move = 0 if self.moved else self.since_move + 1
        self.new_lanes += tree.tread(self.chapter, *spot) and running
        if not (running and telling):
            self.loss = max(self.loss, found.tally.loss)
        # While the game runs on undisturbed, a fall shows that the number was no score.
        disturbed = self.new_scene or not (running and telling) or found.tally.loss > _SURE_LOSS
        cost = found.tally.cost if disturbed else min(found.tally.cost, 1)
        self.harmed |= cost > _SETBACK or self.loss > _SURE_LOSS
        if not self.waiting:
            self.doomed = senses.omens.read(step, self.steps, senses.sights.variety)
            if self.steps > self.omen_at + HORIZON:
                self.omen_at = 0
            if self.doomed and not self.omen_at:
                self.omen_at = self.steps
                self.feats -= trust * _OMEN_TOLL
        self.unusual += found.unusual
        self.fresh += found.fresh
        self.fresh_patches += found.fresh_patches
        self.fresh_now, self.patches_now = found.fresh, found.fresh_patches
        self.stage = max(self.stage, found.stage)
        self.promoted = found.promoted
        self.feats += found.feat - trust * cost
        # Going round in menus is no survival.
        self.ease = 0.0 if found.old_scene else self.ease + found.tally.ease
        if self.hands_off:
            senses.peril.watch_trial(step, self.steps)
        # Outliving every other try is news only in a game that is hard to survive.
        record = found.tally.record_feat + found.tally.record_ease * self.danger**2
        self.records += record
        if not self.waiting:
            self.news += max(found.fresh / 2 - 0.25, 0) + record
        if found.fresh > 0.3 or found.feat > 0.3 * weight:
            self.idle = 0
        if found.tally.ease or found.feat > 0.1 * weight:
            self.since_gain = 0

    def _notice_death(self, step: Step, senses: Senses, trust: float) -> None:
        """Some deaths keep the pulse. A life goes, or the player is held and put elsewhere."""
        stride = senses.position.stride(step)
        was_moving = bool(stride) or self.since_stride < min(self.steps - 1, 2)
        if senses.lives.watch(step, senses.sights.variety, was_moving, bool(stride)):
            self.lost_life = True
            self.feats -= trust * _LIFE_TOLL
        elif senses.lives.in_doubt:
            self.heeds_omens, self.curiosity, self.run_up = False, 1.0, self.steps + HELD_STEPS
        held = self.since_stride >= _HELD_STEPS and senses.pulse.telling
        self.respawned = (held and stride > _LEAP) or (self.respawned and self.lull > 0)
        self.since_stride = 0 if stride else self.since_stride + 1

    def _feel_pulse(self, step: Step, senses: Senses) -> None:
        self.strength = senses.pulse.take(step)
        if self.in_play and self.strength < _LULL * self.pulse:
            if self.since_lull > _SETTLING_STEPS and senses.pulse.telling:
                senses.counters.doubt_last_rises()
            self.lull += 1
            self.since_lull = self.revived = 0
            return
        self.since_lull += 1
        self.revived = self.revived + 1 if self.strength > _FAINT else 0
        if not self.waiting:
            self.pulse += (self.strength - self.pulse) * 0.2

    def outcome(self, senses: Senses, rng: Random) -> Outcome:
        """Called after each step."""
        telling = senses.pulse.telling
        if self.lull and self.since_lull == _SETTLING_STEPS:
            self._weigh_lull(senses)
        if self.lost_life and self.heeds_omens and not self.promoted:
            return Outcome.STOPPED
        if self.waiting:
            return self._wait(telling)
        if self.promoted:
            self.waiting, self.idle = True, 0
            return Outcome.WAITING
        # A new level may begin as a new life does, and it is fresh only once.
        surprised = self.fresh > _SURPRISE
        if self.omen_at and surprised:
            self.heeds_omens, self.omen_at = False, 0
        if self.doomed and self.heeds_omens:
            return Outcome.DOOMED
        if self.respawned and not (surprised or self.led or self.lull or self.harmed):
            self.since_alive = _HELD_STEPS
            return Outcome.STOPPED
        stopped = self.lull and not self.since_lull
        long_enough = self.new_scene or (telling and self.lull >= _STOPPED_STEPS)
        if (stopped and long_enough) or self.harmed:
            if self.unusual < 3 and self.fresh <= 0.5 and rng.random() >= self.curiosity:
                return Outcome.STOPPED
            self.waiting, self.idle = True, 0
            return Outcome.WAITING
        if stopped and telling:
            return Outcome.WAITING
        self.since_alive = 0
        if not self.lull:
            self.new_scene, self.loss = False, 0.0
            self.unusual *= 0.5
            self.fresh *= 0.7
            self.fresh_patches *= 0.7
            self.entry = 0
            self.stage *= 0.6
        bored = self.idle >= self.patience and self.steps >= senses.omens.in_doubt_until
        bored &= self.steps >= self.run_up + _PAST_THE_RUN_UP
        longest = _LONGEST_WAIT if surprised and not self.led else _LONGEST_TRY
        return Outcome.SPENT if bored or self.steps >= longest else Outcome.PLAYING

    def judge_trial(self, outcome: Outcome, senses: Senses, patience: float) -> None:
        """Once it is clear what doing nothing leads to, this goes on as an ordinary try."""
        fatal = self.waiting or self.cut or outcome is Outcome.STOPPED
        if fatal or self.steps >= TRIAL_STEPS:
            senses.peril.end_trial(self.steps - self.since_alive, fatal)
            self.hands_off, self.patience = False, patience

    def drift(self, senses: Senses) -> None:
        """In place of `outcome`, for a try that goes on whatever happens."""
        if self.lull and self.since_lull == _SETTLING_STEPS:
            self._weigh_lull(senses)
        if not self.lull:
            self.new_scene, self.loss, self.harmed = False, 0.0, False
        elif not self.since_lull:
            self.pulse *= 0.98

    def _weigh_lull(self, senses: Senses) -> None:
        harmless = self.loss < 0.15 and not (self.new_scene or self.harmed or self.respawned)
        if self.lull >= _STOPPED_STEPS and not self.pressed_menu:
            senses.pulse.after_lull(harmless)
        if harmless and not self.pressed_menu and self.lull < _PRESS_START_AFTER:
            self.waiting = False
        self.lull = 0

    def _wait(self, telling: bool) -> Outcome:
        if self.since_alive == _PRESS_START_AFTER:
            return Outcome.NEEDS_A_PRESS
        playing_again = (self.revived >= 4 or not telling) and self.since_alive >= 12
        gave_up = self.idle >= (50 if self.unusual >= 3 else 24) or self.steps >= _LONGEST_WAIT
        return Outcome.OVER_THE_BREAK if playing_again or gave_up else Outcome.WAITING


Attempt.learned = tuple(spec.name for spec in fields(Attempt))
