"""The explorer's backtracker: runs one try after another, and files what each found."""

import math
from random import Random

from piglet.agent.backtracker import Backtracker, Status, Verdict
from piglet.agent.explorer.attempt import Attempt, Outcome
from piglet.agent.explorer.breaks import Break, Breaks, feats_after
from piglet.agent.explorer.chapters import Chapters
from piglet.agent.explorer.eye import NOTHING, STEP
from piglet.agent.explorer.filing import Filing
from piglet.agent.explorer.guide import Guide
from piglet.agent.explorer.leads import Lead, Leads
from piglet.agent.explorer.peril import TRIAL_STEPS
from piglet.agent.explorer.senses import Senses
from piglet.agent.explorer.tree import ROOT, Tree
from piglet.agent.history import History
from piglet.brains.bandit import Bandit
from piglet.settings import Settings

_WARM_UP_FRAMES = 12_000
_EARLY_FRAMES = 18_000  # Until then, the warm-up's own run is the furthest.
_LONG_PATIENCE, _SHORT_PATIENCE = 24, 6  # Steps.
_TWIN_ODDS, _OMEN_ODDS, _TRIAL_ODDS = 0.3, 0.85, 0.15
_DIRECT, _RUN_UP = 12, 16  # The odds of no run-up, against the steps of the longest.
_CLIMB, _EXPLORE = range(2)


class Archive(Backtracker):
    learned = (
        *Backtracker.learned,
        *("tree", "senses", "chapters", "attempt", "_guide", "_strategy", "_filing"),
        *("_frames", "_due", "_warming_up", "_warm_best", "_twin", "_stall"),
        *("_breaks", "leads", "_usual_interest", "_interest"),
    )

    def __init__(self, settings: Settings, rng: Random) -> None:
        super().__init__(settings, rng)
        self.tree, self.senses, self.attempt = Tree(), Senses(), Attempt(patience=_LONG_PATIENCE)
        self.chapters = Chapters(self.tree)
        self._guide = Guide(settings.goal is not None and settings.interest in (None, "goal"))
        self._strategy = Bandit([1, 1.5], memory=300, floor=0.4)
        self._filing = Filing(self.tree, self.chapters, settings.memory)
        self.leads = Leads()
        self._frames, self._due = 0, STEP
        self._warming_up, self._warm_best = True, 0
        self._twin = False  # Whether this try repeats the start of the last.
        self._stall = 0  # Tries since any news.
        self._breaks = Breaks()
        self._usual_interest = self._interest = 0.0

    def begin(self, history: History) -> None:
        self.tree.grow(history.keep(), 0, goal=self._gathered)

    def land(self, history: History) -> None:
        self._due = STEP
        if not self.attempt.steps:
            self.senses.begin_try(history.machine, history.timeline.now)

    def review(self, history: History, interest: float) -> Verdict | None:
        if self._guide.active:
            super().review(history, interest)
        if self._warming_up:
            self._warm_best = len(history.timeline)
        if self.leads.frames_left:
            self.leads.passed(len(history.timeline))
        self._frames += 1
        self._interest += interest
        self._due -= 1
        return None if self._due > 0 else self._step(history)

    def _step(self, history: History) -> Verdict | None:
        attempt, self._due = self.attempt, STEP
        pressed = bytes(history.timeline.buttons[-STEP:]).rjust(STEP, b"\0")
        attempt.take_step(history.machine, pressed, self.senses, self.tree, self._guide.trust)
        self._guide.steer(attempt, self._interest, self._gathered)
        if self._interest > 4 * self._usual_interest + 8:
            attempt.idle = 0
        self._usual_interest += (self._interest - self._usual_interest) * 0.01
        self._interest = 0.0
        if self._warming_up:
            return self._warm_up(history)
        outcome = attempt.outcome(self.senses, self.rng)
        if attempt.hands_off:
            attempt.judge_trial(outcome, self.senses, _SHORT_PATIENCE)
        if attempt.waiting and (attempt.cut or (attempt.revived == 1 and not attempt.entry)):
            attempt.entry = self._keep(history)
            attempt.trail.remove(attempt.entry)
        if outcome is Outcome.WAITING:
            return None
        if outcome is Outcome.NEEDS_A_PRESS:
            return Verdict(history.timeline.now, waiting=True)
        if outcome is Outcome.OVER_THE_BREAK:
            outcome = self._cross_break(history)
        elif outcome in (Outcome.PLAYING, Outcome.SPENT):
            self._breaks.watch_play(attempt)
            if self._filing.is_promising(attempt):
                self._keep(history)
        if outcome is Outcome.PLAYING and (self.leads.frames_left or not attempt.led):
            return None
        return self._end_leg(history) if attempt.led else self._end_try(history, outcome)

    def escape(self, history: History) -> Verdict:
        self._frames += 1
        self._interest = 0.0
        self.attempt.since_alive += 1
        self.leads.frames_left = 0
        if self._warming_up:
            return self._next_warm_up(history, int(self.tree.parent[self.attempt.start]))
        return self._end_try(history, Outcome.STOPPED)

    def _warm_up(self, history: History) -> Verdict | None:
        """Plays straight on, deaths and all, to learn what is ordinary."""
        self.attempt.drift(self.senses)
        if self.attempt.steps < _LONG_PATIENCE:
            return None
        node = self._keep(history)
        return self._next_warm_up(history, self.attempt.start if self._repeats() else node)

    def _next_warm_up(self, history: History, node: int) -> Verdict:
        self.senses.relearn(self._frames)
        self.senses.omens.end_try(0)
        if self._frames >= _WARM_UP_FRAMES:
            self._warming_up, node = False, ROOT
            self.tree.move_to(ROOT, self.senses.sights.on_run)
            for moment in self.tree.prune(NOTHING, self.tree.depth)[1]:
                history.drop(moment)
            self.senses.sights.forget_sightings()
            self.senses.counters.forget_records()
            self._guide.settle()
        return self._begin_try(node, paid=0.0)

    def _keep(self, history: History) -> int:
        attempt = self.attempt
        if attempt.since_node:
            node = self.tree.grow(
                history.keep(),
                attempt.since_node,
                chapter=attempt.chapter,
                place=attempt.place,
                column=attempt.column,
                row=attempt.row,
                backdrop=self.senses.eye.backdrop(),
                feats=attempt.feats,
                ease=attempt.ease,
                pulse=attempt.pulse,
                goal=self._gathered,
            )
            attempt.since_node = 0
            attempt.trail.append(node)
        return self.tree.here

    def _cross_break(self, history: History) -> Outcome:
        attempt, tree = self.attempt, self.tree
        last = attempt.trail[-1] if attempt.trail else attempt.start
        before = float(tree.feats[last]) + self._guide.worth(self._gathered - tree.goal[last])
        left = self.chapters.all[attempt.chapter]
        base = float(tree.feats[left.origin])
        known_cell = tree.holder(attempt.cell) is not None
        kind = self._breaks.judge(
            attempt,
            self.senses.pulse.telling,
            known_cell,
            before - base,
            float(tree.feats[left.leader]) - base,
            self._stall,
            self.rng,
        )
        if kind is Break.DEATH:
            if not attempt.led:
                return Outcome.STOPPED
            kind = Break.PASSAGE
        attempt.feats = feats_after(kind, before, attempt.feats, base, tree.feats[left.leader])
        attempt.ease, attempt.pulse = 0.0, attempt.strength if attempt.revived else 0.0
        if kind is Break.PASSAGE:
            tree.paid[self._keep(history)] = math.nan
            return Outcome.OVER_THE_BREAK
        attempt.chapter = self.chapters.make_room(spare=attempt.chapter)
        node = self._keep(history)
        for first in sorted({node, attempt.entry or node}):
            tree.chapter[first], tree.feats[first] = attempt.chapter, attempt.feats
            tree.ease[first], tree.pulse[first] = 0, attempt.pulse * (first == node)
            tree.paid[first] = math.nan
            if first not in attempt.trail:
                attempt.trail.append(first)
        self.chapters.open(node, kind, left, before, news=min(0.1 * attempt.fresh, 0.5))
        self.senses.levels.claim()
        if kind is not Break.SETBACK:
            self.senses.omens.pardon(for_good=kind is Break.NEW_LEVEL)
        self._stall //= 2
        return Outcome.OVER_THE_BREAK

    def _end_try(self, history: History, outcome: Outcome) -> Verdict:
        attempt, tree = self.attempt, self.tree
        chapter = self.chapters.all[tree.chapter[attempt.start]]
        died = outcome in (Outcome.STOPPED, Outcome.DOOMED)
        self.chapters.danger += (died - self.chapters.danger) * 0.01
        last_alive = attempt.steps - attempt.since_alive
        depth = int(tree.depth[attempt.start])
        # An omen is no evidence for itself, but it is for what came before it.
        last_sign = last_alive - (outcome is Outcome.DOOMED)
        self.senses.omens.end_try(last_sign, depth, died, attempt.pressed_menu)
        if died:
            # The last moments before a death are likely to be doomed too.
            safe = depth + min(last_alive, attempt.omen_at or last_alive) - 2
            attempt.trail = [node for node in attempt.trail if tree.depth[node] <= safe]
            tree.visits[attempt.trail[-1:]] += 1
        climbing = self._strategy.choice == _CLIMB
        rise = self._filing.file(attempt, may_move_climb=not climbing)
        paid = min(rise / 2 + attempt.records + attempt.new_lanes / 10, 1.0)
        effort = attempt.steps / 12
        if climbing:
            tip, backed_up = chapter.tip, chapter.fails > 1
            if self._filing.extend_climb(attempt, alive=outcome is Outcome.SPENT):
                paid = max(paid, 0.15 * self.chapters.danger * self.chapters.peril)
            self.chapters.note_climb(backed_up, tree.depth[chapter.tip] - tree.depth[tip], effort)
            self.chapters.cut_loop(chapter)
        self._strategy.reward(math.log1p(rise + attempt.records), effort)
        self.chapters.note_try(chapter)
        chapter.stall = 0 if rise > 0.3 else chapter.stall + 1
        chapter.news += (math.log1p(attempt.news) / max(effort, 1) - chapter.news) * 0.05
        self._stall = 0 if attempt.news > 0.5 else self._stall + 1
        if self.senses.relearn(self._frames):
            self.chapters.peril = float(self.senses.peril.hard_won() @ self.senses.pulse.weights)
            self.chapters.reprice(self.senses.sights.prices)
        renumbered = self._make_room(history)
        if not (renumbered or paid) and outcome is not Outcome.OVER_THE_BREAK and self._repeats():
            return self._begin_try(attempt.start, paid)
        self._twin = False
        climbs = self._strategy.choose(self.rng) == _CLIMB
        if self.senses.peril.wants_trial(self._frames / STEP) and self.rng.random() < _TRIAL_ODDS:
            # Any chapter will do, since menus teach as much as the game.
            verdict = self._begin_try(
                self.rng.choice(self.chapters.all).explore_from(tree, self.rng), paid
            )
            self.attempt.keep_hands_off()
            return verdict._replace(inputs=bytes(TRIAL_STEPS * STEP))
        chapter = self.chapters.choose(self.rng)
        if climbs:
            return self._begin_try(self.chapters.climb_from(chapter, self.rng), paid)
        cell = chapter.explore_from(tree, self.rng, self.chapters.grit)
        # The furthest cells are often in mid-fall, and what they need is another run-up.
        start = tree.ancestor(cell, max(self.rng.uniform(-_DIRECT, _RUN_UP), 0))
        verdict = self._begin_try(start, paid)
        self.attempt.run_up = min(int(tree.depth[cell] - tree.depth[start]), _RUN_UP)
        return verdict

    def _make_room(self, history: History) -> bool:
        if full := self._filing.is_full:
            for moment in self._filing.prune():
                history.drop(moment)
        return full

    def lead(self, history: History) -> Lead:
        """Her best run, for other workers."""
        return Lead(history.timeline.inputs(self.best()), *self._standing())

    def _standing(self) -> tuple[float, float]:
        if self._guide.active:
            return self._guide.worth(self._record), 0.0
        node = self._best_node()
        return float(self.tree.feats[node]), float(self.tree.peak_ease[node])

    def follow(self, history: History, lead: Lead) -> Verdict | None:
        """Drops the present try for another worker's run, if that promises more than her own."""
        if self._frames < _EARLY_FRAMES or self.attempt.led:
            return None
        promise = self.chapters.advantage((lead.feats, lead.ease), self._standing())
        node = self.leads.take_up(
            lead.inputs, promise, self._frames, self.tree, history.timeline, self.best()
        )
        if node is None:
            return None
        self.senses.omens.end_try(0)
        verdict = self._begin_try(node, paid=0.0)
        return verdict._replace(inputs=lead.inputs[-self.leads.frames_left :])

    def _end_leg(self, history: History) -> Verdict:
        """A lead is played as one try after another, each from where the last ended."""
        attempt, tree = self.attempt, self.tree
        node = self._keep(history)
        self.senses.omens.end_try(attempt.steps, paused=attempt.pressed_menu)
        self._filing.file(attempt, may_move_climb=False)
        chapter = self.chapters.all[attempt.chapter]
        chapter.news += (math.log1p(attempt.news) - chapter.news) * 0.05
        if tree.reach(node) > tree.reach(chapter.summit):
            chapter.restart_climb(node)
        self._make_room(history)
        return self._begin_try(tree.here, paid=0.0)

    def _repeats(self) -> bool:
        """Now and then a try has a twin from the same node, to show what the buttons change."""
        self._twin = not self._twin and self.rng.random() < _TWIN_ODDS
        return self._twin

    def _begin_try(self, node: int, paid: float) -> Verdict:
        tree = self.tree
        tree.move_to(node, self.senses.sights.on_run)
        patience, stall = float(_LONG_PATIENCE), self.chapters.all[tree.chapter[node]].stall
        if self._strategy.choice == _EXPLORE:
            # A long tail, longer in a stall, carries some tries through cut-scenes.
            tail = 0.3 if stall < 30 else 0.5
            patience = _SHORT_PATIENCE / max(self.rng.random(), 0.02) ** tail
        was_frozen = self.attempt.frozen
        curiosity = 0.05 + min(self._stall, 300) / 1000
        self.attempt = Attempt.from_node(tree, node, patience, curiosity, self.chapters.danger)
        # A false omen may be what bars the way.
        self.attempt.heeds_omens = self.rng.random() < _OMEN_ODDS * (1 - min(stall / 400, 0.5))
        if self.leads.frames_left:
            self.attempt.be_led()
        self._gathered = float(tree.goal[node])
        waiting = not self.attempt.in_play if self.senses.pulse.telling else was_frozen
        patient = not (self._warming_up or self.senses.pulse.telling)
        return Verdict(int(tree.moment[node]), paid, self._warming_up or waiting, patient)

    def best(self) -> int:
        if self._guide.active:
            return super().best()
        early = self._frames < _EARLY_FRAMES
        return self._warm_best if early else int(self.tree.moment[self._best_node()])

    def _best_node(self) -> int:
        # With no deaths in sight, a longer run is only a duller one.
        chapters = self.chapters
        return chapters.furthest() if self.senses.pulse.telling else chapters.most_accomplished()

    def holds(self, moment: int) -> bool:
        moments = self.tree.moment[: self.tree.count]
        at = moments.searchsorted(moment)
        return bool(at < len(moments) and moments[at] == moment)

    def status(self) -> Status:
        if self._warming_up:
            doing = "learning what is ordinary here"
        elif self.attempt.led:
            doing = "following a run that another worker found"
        elif self.attempt.waiting:
            doing = "waiting to see what follows"
        elif self._strategy.choice == _CLIMB:
            doing = "pressing on from her furthest run"
        else:
            doing = "back at a place she seldom tried"
        return Status("archive", self.tree.count, None, doing)

    def findings(self) -> list[str]:
        return self.senses.findings()
