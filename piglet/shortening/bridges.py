"""Guesses at buttons that may do better than the route's own."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from piglet.game.lab import hold
from piglet.gameboy.buttons import DOWN, LEFT, NONE, RIGHT, START, UP, A, B
from piglet.shortening.places import FAR, Place
from piglet.shortening.route import Route

_PAD = UP | DOWN | LEFT | RIGHT
_LONG_STAY = 40  # Frames. A shorter one is no dialogue, menu or cutscene.
_LONGEST_TAPPING = 1200
_PRIOR_GAIN, _PRIOR_FRAMES, _MEMORY = 40, 2000, 0.99


class Bridge(NamedTuple):
    inputs: bytes
    # The frame of the route to go on from. With none, the bridge must be seen to meet the route.
    join: int | None = None


class Builder:
    """Chooses among the kinds of bridge by what each has lately gained for its frames."""

    def __init__(self, route: Route, rng: Random, *, may_wait: bool = False) -> None:
        self._route, self._rng = route, rng
        self._kinds: list[Callable[[int, int], Bridge | None]] = [
            self._walk,
            self._leap,
            self._straighten,
            self._tap,
            self._merge,
            self._omit,
            *[self._wait] * (2 * may_wait),
        ]
        self._gains, self._frames = [0.0] * len(self._kinds), [0.0] * len(self._kinds)
        self._chosen = 0

    def build(self, cursor: int, held: int) -> Bridge:
        """A bridge from this frame of the route, at which these buttons are down."""
        yields = [
            (gain + _PRIOR_GAIN) / (frames + _PRIOR_FRAMES)
            for gain, frames in zip(self._gains, self._frames, strict=True)
        ]
        while True:
            (self._chosen,) = self._rng.choices(range(len(yields)), yields)
            if bridge := self._kinds[self._chosen](cursor, held):
                return bridge

    def reward(self, gain: int, frames: int) -> None:
        """Tells what the last bridge gained, and what trying it cost."""
        kind = self._chosen
        self._gains[kind] = _MEMORY * self._gains[kind] + min(gain, _PRIOR_GAIN)
        self._frames[kind] = _MEMORY * self._frames[kind] + frames

    def _walk(self, cursor: int, held: int) -> Bridge | None:
        """Heads for a later place, along one axis and then the other."""
        here, there = self._route.places[cursor], self._aim(cursor)
        if here.is_locked or here == there:
            return None
        rng, across, down = self._rng, there.x - here.x, there.y - here.y
        legs = [(_heading(across, 0), abs(across)), (_heading(0, down), abs(down))]
        rng.shuffle(legs)
        (first, distance), (second, rest) = legs
        extra, pace = (
            rng.choice((NONE, held & B, B)),
            rng.choice((1, 1, 0.5, rng.uniform(0.3, 1.5))),
        )
        if rng.random() < 0.2:
            first |= second
        turn = max(round(distance * pace) - rng.randrange(4), 0)
        inputs = hold(first | extra, turn) + hold((second or first) | extra, rest + 8)
        return Bridge(inputs[: self._between(32, 240)])

    def _leap(self, cursor: int, held: int) -> Bridge | None:
        """Runs one way, and presses A a few times as for a jump."""
        here, there, rng = self._route.places[cursor], self._aim(cursor), self._rng
        if here.is_locked:
            return None
        run = (_heading(there.x - here.x, 0) or held & _PAD) | rng.choice((NONE, held & B, B))
        inputs = hold(run | held & A, rng.randrange(16) * rng.randrange(2))
        for _ in range(rng.randint(1, 3)):
            inputs += hold(run, self._between(1, 48)) + hold(run | A, self._between(3, 40))
        return Bridge(inputs + hold(run, 24))

    def _straighten(self, cursor: int, held: int) -> Bridge | None:
        """Plays the route's inputs with the pad or one button kept steady."""
        here, there, rng = self._route.places[cursor], self._aim(cursor), self._rng
        if here.is_locked:
            return None
        heading = _heading(there.x - here.x, (there.y - here.y) * rng.randrange(2))
        mask = rng.choice((_PAD, _PAD | B, B, A | B))
        steady = (heading | rng.choice((NONE, B))) & mask
        inputs = self._route.inputs[cursor : cursor + self._between(16, 120)]
        return Bridge(bytes(buttons & mask ^ buttons | steady for buttons in inputs))

    def _tap(self, cursor: int, held: int) -> Bridge | None:
        """Taps through a dialogue or a menu, or waits it out, and then leaves as the route does."""
        route, rng = self._route, self._rng
        last = route.stay_at(cursor).last
        if last < cursor + _LONG_STAY:
            return None
        # An engine that locks the controls shows when it is done. In others she must walk off.
        is_locked = route.places[cursor].is_locked
        pad = NONE if is_locked else route.inputs[min(last, route.end - 1)] & _PAD
        down, up = rng.choice(
            ((A, NONE), (A, NONE), (A, B), (START, NONE), (START, A), (held, held))
        )
        period = self._between(4, 90)
        tap = hold(down | pad, period // 2) + hold(up | pad, period - period // 2)
        frames = min(last - cursor + 16, _LONGEST_TAPPING)
        inputs = hold(held, rng.randrange(period)) + tap * (frames // period + 1)
        return Bridge(inputs[:frames])

    def _merge(self, cursor: int, held: int) -> Bridge | None:
        """Holds the present buttons, or those that come next, in place of some changes."""
        route = self._route
        join = min(cursor + self._between(4, 120), route.end)
        while join < route.end and route.inputs[join] == route.inputs[join - 1]:
            join += 1
        buttons = self._rng.choice((held, route.inputs[min(join, route.end - 1)]))
        return Bridge(hold(buttons, join - cursor), join)

    def _omit(self, cursor: int, held: int) -> Bridge | None:
        """Leaves some frames out, and more of them where the player stands still."""
        longest = max(self._route.stay_at(cursor).last - cursor, 16)
        return Bridge(b"", min(cursor + self._between(2, longest), self._route.end))

    def _wait(self, cursor: int, held: int) -> Bridge | None:
        """Lets an enemy pass, or the game draw another random number."""
        buttons = self._rng.choice((NONE, NONE, held))
        return Bridge(hold(buttons, self._between(1, 160)), cursor)

    def _aim(self, cursor: int) -> Place:
        """A place that the route comes to later in the same scene."""
        places, frames = self._route.places, self._between(16, 600)
        while places[cursor].distance(places[min(cursor + frames, self._route.end)]) >= FAR:
            frames = frames * 3 // 4
        return places[min(cursor + frames, self._route.end)]

    def _between(self, least: int, most: int) -> int:
        """A length that is as likely to be doubled as halved."""
        return round(least * float((most / least) ** self._rng.random()))


def _heading(across: int, down: int) -> int:
    return RIGHT * (across > 0) | LEFT * (across < 0) | DOWN * (down > 0) | UP * (down < 0)
