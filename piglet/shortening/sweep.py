"""One pass from power-on to the destination, which writes a new run along the route of the old."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, count
from random import Random

from piglet.game.lab import Lab
from piglet.shortening.blame import culprits
from piglet.shortening.bridges import Bridge, Builder
from piglet.shortening.budget import Budget
from piglet.shortening.cost import cost
from piglet.shortening.draft import Draft, Trial
from piglet.shortening.guide import Guide
from piglet.shortening.route import Need, Route, Run

_STRIDE_FRAMES = 16
_LARGE_LOOP = 100  # One that costs this much is tried whatever the effort.
_RESERVE = 3  # Frames that are kept back for each frame of the new run, to tidy and prove it.
_FIRST_RETREAT = 24  # Frames. Each retreat is twice as long as the one before.
_RETREAT_FRAMES = 150  # What is spent on new bridges at each retreat, for each unit of effort.
_BLAMING_RETREATS, _DOUBTING_RETREAT = (2, 5), 6


class Sweep:
    """The draft follows the route's inputs, and just behind its head better ways are tried.

    A better way is kept if the route can be followed for a while after it. That may still prove
    wrong much later, as when a key was left behind, and the draft is then stuck and is repaired.
    A repair cannot fail, since at worst it goes back to power-on and follows the route exactly.
    """

    def __init__(
        self, lab: Lab, draft: Draft, route: Route, guide: Guide, budget: Budget, rng: Random
    ) -> None:
        self._lab, self._draft, self._route, self._guide = lab, draft, route, guide
        self._budget, self._rng = budget, rng
        self._builder = Builder(route, rng)
        self._frame = 0  # The draft is settled up to here, unless a repair takes it back.
        self._credit = 0.0  # Frames that may be spent on better ways.
        self._innocent: set[int] = set()  # Bytes that were blamed, and could not be put right.

    def run(self, effort: float) -> Run:
        """`effort` is the frames of trials for each frame of the new run."""
        draft, route = self._draft, self._route
        while self._frame < draft.head or draft.cursors[-1] < route.end:
            self._budget.check()
            stride = range(self._frame, min(self._frame + _STRIDE_FRAMES, draft.head))
            if draft.cursors[-1] < route.ahead(draft.cursors[stride.stop]):
                self._extend(self._affordable(effort))
            else:
                self._improve(stride, self._affordable(effort))
        return self._result()

    def _affordable(self, effort: float) -> float:
        """The effort with which the rest of the route can still be finished."""
        rest = self._route.end - self._draft.cursors[self._frame] + 1
        spare = self._budget.left - _RESERVE * (self._frame + rest)
        return max(min(effort, (spare / rest - 1) / 2), 0)

    def _improve(self, stride: range, effort: float) -> None:
        lab, draft = self._lab, self._draft
        self._frame = stride.stop
        self._credit += effort * len(stride)
        if effort and (loop := self._best_loop(stride)):
            worth, frame, join = loop
            if worth >= _LARGE_LOOP or self._credit > 0:
                before = lab.frames
                is_cut = self._try(frame, Bridge(b"", join))
                self._credit -= (lab.frames - before) * (worth < _LARGE_LOOP and not is_cut)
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
        kept = draft.kept_before(stride.start)
        reach = route.reach(draft.visit(kept), draft.cursors[kept])
        for frame in stride:
            cursor = draft.cursors[frame]
            is_on_bridge = draft.cursors[frame + 1] == cursor
            place = route.places[cursor]
            if not is_on_bridge and (frame == stride.start or place != route.places[cursor - 1]):
                later = range(cursor + 2, reach + 1)
                if join := route.latest_join(place, later, route.scores[cursor]):
                    loops.append((join[0] - route.costs[cursor], frame, join[1]))
        return max((loop for loop in loops if loop[0] > 0), default=None)

    def _try(self, frame: int, bridge: Bridge) -> int:
        """Adopts a bridge from this frame if it does better than the draft, and gives its gain."""
        draft = self._draft
        trial = self._cross(frame, bridge)
        if trial is None or self._gain(trial) <= 0:
            return 0
        target = max(draft.cursors[-1], self._route.ahead(trial.cursor))
        if not self._guide.follow(trial, target) or (gain := self._gain(trial)) <= 0:
            return 0
        draft.adopt(trial)
        return gain

    def _cross(self, frame: int, bridge: Bridge) -> Trial | None:
        trial, guide = self._draft.branch(frame), self._guide
        if bridge.join is None:
            return trial if guide.cross(trial, bridge.inputs) else None
        return trial if guide.skip(trial, bridge.inputs, bridge.join) else None

    def _gain(self, trial: Trial) -> int:
        """How much less the whole run would cost with the trial, if the route's rest followed."""
        draft, route = self._draft, self._route

        def total(inputs: bytearray, cursor: int) -> int:
            # The next frame is counted too, since joining the route may change the buttons.
            joined = inputs + route.inputs[cursor : cursor + 1]
            return cost(joined, draft.held(trial.start)) - route.costs[min(cursor + 1, route.end)]

        present = total(draft.inputs[trial.start :], draft.cursors[-1])
        return present - total(trial.inputs, trial.cursor)

    def _extend(self, effort: float) -> None:
        """Takes the head further along the route, and repairs the draft if it is stuck."""
        draft, route = self._draft, self._route
        cursor = draft.cursors[-1]
        target = route.ahead(cursor)
        if self._goes_on(draft.branch(draft.head), target):
            return
        for retreat in count():
            if effort and retreat in _BLAMING_RETREATS and self._learn_needs(retreat, target):
                return
            if retreat == _DOUBTING_RETREAT:
                dropped = route.forget(range(cursor, target + 1))
                self._innocent.update(need.address for need in dropped)
            frame = self._retreat(retreat)
            if self._goes_on(draft.branch(frame), target) or self._search(frame, target, effort):
                return

    def _retreat(self, number: int) -> int:
        return self._draft.kept_before(max(self._draft.head - (_FIRST_RETREAT << number), 0))

    def _goes_on(self, trial: Trial, target: int) -> bool:
        self._budget.check()
        if not self._guide.follow(trial, target):
            return False
        self._draft.adopt(trial)
        self._frame = min(self._frame, self._draft.head)
        return True

    def _search(self, earliest: int, target: int, effort: float) -> bool:
        """Tries bridges past the place where the draft is stuck, whatever they cost."""
        draft, until = self._draft, self._lab.frames + _RETREAT_FRAMES * effort
        while self._lab.frames < until and earliest < draft.head:
            frame = self._rng.randrange(earliest, draft.head)
            bridge = self._builder.build(draft.cursors[frame], draft.held(frame))
            trial = self._cross(frame, bridge)
            if trial and self._goes_on(trial, max(target, self._route.ahead(trial.cursor))):
                return True
            until -= 1  # A bridge may be refused before it has played a frame.
        return False

    def _learn_needs(self, retreat: int, target: int) -> bool:
        """Seeks slow bytes that would let the draft go on if they were as on the route.

        If there are any, the draft is taken back to before it lacked them.
        """
        draft, route = self._draft, self._route
        frame = self._retreat(retreat - _BLAMING_RETREATS[0])
        memory, cursor = draft.visit(frame).view(), draft.cursors[frame]
        wanted = {
            address: value
            for address, history in route.histories.items()
            if memory[address] != (value := history.value(cursor)) and address not in self._innocent
        }

        def mends(addresses: Sequence[int]) -> bool:
            self._budget.check()
            trial = draft.branch(frame, {address: wanted[address] for address in addresses})
            return self._guide.follow(trial, target)

        needs = [Need(address, cursor) for address in culprits(list(wanted), mends)]
        if not (needs := [need for need in needs if need not in route.learned]):
            return False
        for need in needs:
            route.learn(need)
        while (
            frame and route.reach(draft.visit(frame), draft.cursors[frame]) < draft.cursors[frame]
        ):
            frame = draft.kept_before(frame - 1)
        draft.cut(frame)
        self._frame = min(self._frame, frame)
        return True

    def _result(self) -> Run:
        """The draft, with the route's gate and needs moved to its own frames."""
        draft, route = self._draft, self._route
        reached = list(accumulate(draft.cursors, max))
        needs = (Need(each.address, bisect_left(reached, each.frame)) for each in route.learned)
        return Run(bytes(draft.inputs), bisect_left(reached, route.gate), tuple(needs))
