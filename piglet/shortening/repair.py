"""Gets a draft past the place where it is stuck."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import count
from random import Random

from piglet.game import studio
from piglet.game.lab import Lab
from piglet.gameboy import Rom
from piglet.shortening.blame import culprits
from piglet.shortening.bridges import Bridge, Builder
from piglet.shortening.budget import Budget
from piglet.shortening.draft import Draft, Trial
from piglet.shortening.guide import Guide
from piglet.shortening.route import Need, Route

_FIRST_RETREAT = 24  # Frames. Each retreat is twice as long as the one before.
_SEARCH_FRAMES = 100  # The least that is spent on bridges at each retreat, for each unit of effort.
# Enemies change often, and a bridge gets round them, so keys and switches are suspected first.
_BLAMING_RETREATS, _THOROUGH_RETREATS = (1, 2, 3, 4, 5, 6), (3, 6)
_FEW_CHANGES = 12
_DOUBTING_RETREAT = 5
_LEAST_ADVANCE = 8  # Frames of the route.
_ENTRANCES_TRIED = 2  # At each retreat.
_ENTRANCE_FRAMES = 64  # The draft may have come to an entrance this much before its cursor did.


class Mechanic:
    """Retreats further and further from the head, and tries each remedy from there.

    It cannot fail, since at worst it goes back to power-on and follows the route exactly.
    """

    def __init__(
        self, lab: Lab, draft: Draft, route: Route, guide: Guide, budget: Budget, rng: Random
    ) -> None:
        self._lab, self._draft, self._route, self._guide = lab, draft, route, guide
        self._budget, self._rng = budget, rng
        self._builder = Builder(route, rng, may_wait=True)
        self._likeliest = _likeliest_needs(route, lab.machine.rom)
        self._innocent: set[int] = set()  # Bytes that were blamed, and could not be put right.

    def extend(self, effort: float) -> None:
        """Takes the head further along the route, or else back to where it lacked something."""
        draft, route = self._draft, self._route
        cursor, later = draft.cursors[-1], draft.head
        target = route.ahead(cursor)
        if self._goes_on(plain := draft.branch(later), target):
            return
        stuck = max(plain.seen.cursor, cursor)
        for retreat in count():
            frame = self._retreat(retreat)
            if retreat == _DOUBTING_RETREAT and self._drop_needs(target):
                return
            # The more that a retreat would undo, the more is spent on finding another way.
            loss = cursor - draft.cursors[frame] - (draft.head - frame)
            allowance = min(effort * max(_SEARCH_FRAMES, loss), self._budget.left / 16)
            may_blame, thorough = retreat in _BLAMING_RETREATS, retreat in _THOROUGH_RETREATS
            if (
                (effort and may_blame and self._learn_needs(frame, later, target, thorough))
                or self._search(frame, stuck, target, allowance)
                or self._enter_again(range(frame, later), target)
                or self._goes_on(draft.branch(frame), target)
            ):
                return
            if frame == later == 0:  # Even the guide's corrections may lead it astray.
                self._copy_route(target)
                return
            later = frame

    def _copy_route(self, target: int) -> None:
        trial = self._draft.branch(0)
        while step := self._route.inputs[trial.cursor : target][: trial.next_step]:
            trial.play(step, is_following=True)
        self._draft.adopt(trial)

    def _drop_needs(self, target: int) -> bool:
        """Gives up the guessed needs that the draft fails to meet. True if there were any."""
        draft, route = self._draft, self._route
        cursor, machine = draft.cursors[-1], draft.visit(draft.head)
        self._lab.run(route.inputs[cursor:target])
        dropped = route.forget(machine, range(cursor, target + 1))
        self._innocent.update(need.address for need in dropped)
        return bool(dropped)

    def _retreat(self, number: int) -> int:
        return self._draft.keyframes.before(max(self._draft.head - (_FIRST_RETREAT << number), 0))

    def _goes_on(self, trial: Trial, target: int) -> bool:
        self._budget.check()
        if goes_on := self._guide.follow(trial, target):
            self._draft.adopt(trial)
        return goes_on

    def _search(self, earliest: int, stuck: int, target: int, frames: float) -> bool:
        """Tries bridges whatever they cost, and most of them from near the head.

        If none reaches the target, one that gets well past where the draft is `stuck` will do,
        since what stops it next may be another thing.
        """
        draft, until = self._draft, self._lab.frames + frames
        furthest: Trial | None = None
        while self._lab.frames < until and earliest < draft.head:
            self._budget.check()
            frame = draft.head - int((draft.head - earliest) * self._rng.random() ** 2)
            bridge = self._builder.build(draft.cursors[frame], draft.held(frame))
            trial = draft.branch(frame)
            if self._guide.cross(trial, bridge):
                if self._goes_on(trial, max(target, self._route.ahead(trial.cursor))):
                    return True
                if trial.seen.frames and trial.seen.cursor >= stuck + _LEAST_ADVANCE:
                    furthest, stuck = trial, trial.seen.cursor
            until -= 1  # A bridge may be refused before it has played a frame.
        if furthest:
            furthest.truncate(furthest.seen.frames)
            draft.adopt(furthest)
        return furthest is not None

    def _enter_again(self, frames: range, target: int) -> bool:
        """Follows the route from the very frame on which the draft entered a scene.

        Most games set a scene up afresh, so its enemies then move just as they did on the route.
        """
        draft, route = self._draft, self._route
        entrances = route.entrances(draft.cursors[frames.start], draft.cursors[frames.stop])
        for entrance in reversed(entrances[-_ENTRANCES_TRIED:]):
            near = bisect_left(draft.cursors, entrance, frames.start, frames.stop)
            first = max(near - _ENTRANCE_FRAMES, 0)
            trial = draft.branch(first)
            inputs = bytes(draft.inputs[first : near + _ENTRANCE_FRAMES])
            if self._guide.enter(trial, inputs, entrance) and self._goes_on(trial, target):
                return True
        return False

    def _learn_needs(self, early: int, late: int, target: int, thorough: bool) -> bool:
        """Seeks slow bytes that differ from the route's at the late frame, and that would let the
        draft go on if they had been put right at the early one.

        If there are any, the draft is taken back to before it lacked them.
        """
        draft, route = self._draft, self._route
        memory, cursor = draft.visit(late).view(), draft.cursors[late]
        wanted = {
            address: value
            for address in (route.histories if thorough else self._likeliest)
            if memory[address] != (value := route.histories[address].value(cursor))
            if address not in self._innocent
        }

        def mends(addresses: Sequence[int]) -> bool:
            self._budget.check()
            trial = draft.branch(early, {address: wanted[address] for address in addresses})
            replay = Bridge(bytes(draft.inputs[early:]), draft.cursors[-1])
            return self._guide.cross(trial, replay) and self._guide.follow(trial, target)

        frame = late
        needs = [Need(address, cursor) for address in culprits(list(wanted), mends)]
        if not (needs := [need for need in needs if need not in route.learned]):
            return False
        for need in needs:
            route.learn(need)
        while frame and route.reach(draft.visit(frame), cursor) < cursor:
            frame = draft.keyframes.before(frame - 1)
            cursor = draft.cursors[frame]
        draft.cut(frame)
        return True


def _likeliest_needs(route: Route, rom: Rom) -> list[int]:
    """GB Studio's own variables, or in other games the bytes that seldom change."""
    if variables := studio.find_variables(rom.data):
        return [address for address in route.histories if address in variables.script]
    return [
        address for address, each in route.histories.items() if len(each.frames) <= _FEW_CHANGES
    ]
