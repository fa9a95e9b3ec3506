"""One pass from power-on to the destination, which writes a new run along the route of the old."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from random import Random

from piglet.game.lab import Lab
from piglet.shortening.bridges import Bridge, Builder
from piglet.shortening.budget import Budget
from piglet.shortening.cost import cost
from piglet.shortening.draft import Draft, Trial
from piglet.shortening.guide import Guide
from piglet.shortening.repair import Mechanic
from piglet.shortening.route import Need, Route, Run

_STRIDE_FRAMES = 16
_LARGE_LOOP = 100  # One that costs this much is tried whatever the effort.
_LEAST_EFFORT = 0.25
_LEAST_PACE, _USUAL_PACE = 2, 3  # Frames that are kept back for each that is left of the route.
_TIDYING = 3  # Likewise for each frame of the new run.


class Sweep:
    """The draft follows the route's inputs, and just behind its head better ways are tried.

    A better way is kept if the route can be followed for a while after it. That may still prove
    wrong much later, as when a key was left behind, and the draft is then stuck and is repaired.
    """

    def __init__(
        self, lab: Lab, draft: Draft, route: Route, guide: Guide, budget: Budget, rng: Random
    ) -> None:
        self._lab, self._draft, self._route, self._guide = lab, draft, route, guide
        self._budget, self._rng = budget, rng
        self._builder = Builder(route, rng)
        self._mechanic = Mechanic(lab, draft, route, guide, budget, rng)
        self._frame = 0  # The draft is settled up to here, unless a repair takes it back.
        self._loops_seen = Counter[int]()  # By the frame of the route at which they end.
        self._credit = 0.0  # Frames that may be spent on better ways.

    def run(self, effort: float) -> Run:
        """`effort` is the frames of trials for each frame of the new run."""
        draft, route = self._draft, self._route
        while self._frame < draft.head or draft.cursors[-1] < route.end:
            self._budget.check()
            stride = range(self._frame, min(self._frame + _STRIDE_FRAMES, draft.head))
            if draft.cursors[-1] < route.ahead(draft.cursors[stride.stop]):
                self._mechanic.extend(self._affordable(effort))
                self._frame = min(self._frame, draft.head)
            else:
                self._improve(stride, self._affordable(effort))
        return self._result()

    def _affordable(self, effort: float) -> float:
        """The effort with which the rest of the route can still be finished."""
        rest = self._route.end - self._draft.cursors[self._frame] + 1
        left = self._budget.left - self._frame
        # To cut a large loop saves more than it costs, so a little effort is the last to go.
        least = _LEAST_EFFORT * (left > _LEAST_PACE * rest)
        return max(min(effort, ((left - _TIDYING * self._frame) / rest - _USUAL_PACE) / 2), least)

    def _improve(self, stride: range, effort: float) -> None:
        lab, draft = self._lab, self._draft
        self._frame = stride.stop
        self._credit += effort * len(stride)
        if effort and (loop := self._best_loop(stride)):
            worth, frame, join = loop
            # A dialogue looks like a loop at every stride, so each is tried ever less often.
            self._loops_seen[join] += 1
            is_due = worth >= _LARGE_LOOP and self._loops_seen[join].bit_count() == 1
            if is_due or self._credit > 0:
                before = lab.frames
                is_cut = self._try(frame, Bridge(b"", join))
                self._credit -= 0 if is_due or is_cut else lab.frames - before
                if is_cut:
                    self._frame = min(frame + 1, draft.head)
                    return
        while self._credit > 0 and stride.start < draft.head:
            self._budget.check()
            before = lab.frames
            frame = self._rng.randrange(stride.start, min(stride.stop, draft.head))
            gain = self._try(frame, self._builder.build(draft.cursors[frame], draft.held(frame)))
            self._builder.reward(gain, lab.frames - before)
            self._credit -= lab.frames - before + 1
        self._frame = min(self._frame, draft.head)

    def _best_loop(self, stride: range) -> tuple[int, int, int] | None:
        """The worth of the best loop of the route that begins in this stride, its frame in the
        draft, and the frame of the route at which it comes back.
        """
        draft, route, loops = self._draft, self._route, []
        kept = draft.keyframes.before(stride.start)
        reach = route.reach(draft.visit(kept), draft.cursors[kept])
        for frame in stride:
            cursor = draft.cursors[frame]
            is_on_bridge = draft.cursors[frame + 1] == cursor
            place = route.places[cursor]
            is_new = frame == stride.start or place != route.places[cursor - 1]
            if is_new and not is_on_bridge and (join := route.latest_return(cursor, reach)):
                loops.append((join[0] - route.costs[cursor], frame, join[1]))
        return max((loop for loop in loops if loop[0] > 0), default=None)

    def _try(self, frame: int, bridge: Bridge) -> int:
        """Adopts a bridge from this frame if it does better than the draft, and gives its gain."""
        draft = self._draft
        trial = draft.branch(frame)
        if not self._guide.cross(trial, bridge) or self._gain(trial) <= 0:
            return 0
        target = max(draft.cursors[-1], self._route.ahead(trial.cursor))
        if not self._guide.follow(trial, target) or (gain := self._gain(trial)) <= 0:
            return 0
        draft.adopt(trial)
        return gain

    def _gain(self, trial: Trial) -> int:
        """How much less the whole run would cost with the trial, if the route's rest followed."""
        draft, route = self._draft, self._route

        def total(inputs: bytearray, cursor: int) -> int:
            # The next frame is counted too, since joining the route may change the buttons.
            joined = inputs + route.inputs[cursor : cursor + 1]
            return cost(joined, draft.held(trial.start)) - route.costs[min(cursor + 1, route.end)]

        present = total(draft.inputs[trial.start :], draft.cursors[-1])
        return present - total(trial.inputs, trial.cursor)

    def _result(self) -> Run:
        """The draft, with the route's gate and needs moved to its own frames."""
        draft, route = self._draft, self._route
        reached = list(accumulate(draft.cursors, max))
        needs = (Need(each.address, bisect_left(reached, each.frame)) for each in route.learned)
        return Run(bytes(draft.inputs), bisect_left(reached, route.gate), tuple(needs))
