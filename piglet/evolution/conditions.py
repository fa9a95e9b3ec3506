"""Conditions for new rules, each made to hold at a given moment of play."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from random import Random

from piglet.brains.player_senses import ANY, DIRECTIONS, Kind, player_senses
from piglet.brains.senses import LANGUAGE, memory_senses
from piglet.brains.world import World
from piglet.evolution.survey import Survey
from piglet.evolution.tape import Glimpse
from piglet.game.screen import TILE
from piglet.game.surroundings import other_sprites, tile_at
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.trees import Primitive, Tree
from piglet.trees.building import call, leaf

_NEAREST_SPRITES = 4
_RARE_TILE = 6  # A tile that the screen shows no more often than this may be a thing to fetch.


def values(tree: Tree, moments: Sequence[Glimpse]) -> list[int]:
    code, world, found = LANGUAGE.compile(tree), World(), []
    for memory, player in moments:
        world.show(memory.data, player)
        found.append(code(world))
    return found


class Conditions(ABC):
    senses: list[Primitive]  # Those that new programs are made of.

    @abstractmethod
    def true_at(self, moment: Glimpse, rng: Random) -> Tree: ...

    @abstractmethod
    def offsets(self, rng: Random) -> tuple[Tree, Tree]:
        """How far something lies to the right of the player, and below her."""


class NearPlayer(Conditions):
    """For a game whose player the model knows."""

    def __init__(self, usual: Sequence[Glimpse]) -> None:
        sprites = [
            tile for memory, player in usual for *_, tile in other_sprites(memory.data, player)
        ]
        # Each kind counts once, or a row of scenery would crowd out the ball.
        kinds = [(tile, tile) for tile in sorted({*sprites})]
        self._sprites = kinds + [ANY] * (len(kinds) // 2 + 1)
        self._tiles = _rare_tiles(usual[:: len(usual) // 6 + 1]) or [ANY]
        self.senses = player_senses(self._sprites, self._tiles)

    def offsets(self, rng: Random) -> tuple[Tree, Tree]:
        is_tile = rng.random() < (0.25 if len(self._sprites) > 1 else 0.9)
        thing, kinds = ("tile", self._tiles) if is_tile else ("sprite", self._sprites)
        kind = rng.choice(kinds)
        return leaf(f"{thing}-dx", kind), leaf(f"{thing}-dy", kind)

    def true_at(self, moment: Glimpse, rng: Random) -> Tree:
        memory, player = moment
        sprites = sorted(other_sprites(memory.data, player), key=lambda at: abs(at[0]) + abs(at[1]))
        kind, direction = rng.random(), rng.choice(list(DIRECTIONS))
        if sprites and kind < 0.4:
            right, down, tile = rng.choice(sprites[:_NEAREST_SPRITES])
            if kind < 0.15:
                return call("sprite-at", right, down)
            if kind < 0.25:
                across, upright = "right" if right > 0 else "left", "down" if down > 0 else "up"
                way = across if abs(right) > abs(down) else upright
                return _within(leaf("sprite-gap", way), moment, rng)
            which = rng.choice((ANY, (tile, tile)))
            return _about(leaf(rng.choice(("sprite-dx", "sprite-dy")), which), moment, rng)
        kind = rng.random()
        if kind < 0.3:
            reading = call("tile-at", rng.randrange(-24, 41, 4), rng.randrange(-16, 33, 4))
            return call("=", reading, *values(reading, [moment]))
        if kind < 0.45:
            return _within(leaf("tile-gap", direction), moment, rng)
        if kind < 0.7:
            speed = leaf(rng.choice(("speed-x", "speed-y")))
            (value,) = values(speed, [moment])
            return call("=" if value == 0 else ">" if value > 0 else "<", speed, 0)
        return _about(leaf(rng.choice(("player-x", "player-y"))), moment, rng)


class InMemory(Conditions):
    """For a game whose player is unknown. They read the bytes and sprites that a survey found."""

    def __init__(self, survey: Survey, usual: Sequence[Glimpse]) -> None:
        self._survey, self._usual = survey, usual
        self._addresses = [sensor.address for sensor in survey.sensors]
        self._weights = [sensor.weight for sensor in survey.sensors]
        self.senses = memory_senses(self._address, survey.slots)

    def offsets(self, rng: Random) -> tuple[Tree, Tree]:
        survey, other = self._survey, rng.choice(self._survey.slots)
        steered = [sensor.address for sensor in survey.sensors if sensor.steered]

        def offset(axis: str) -> Tree:
            if steered and rng.random() < 0.4:
                own = leaf("byte", rng.choice(steered))
                return call("-", leaf("byte", self._address(rng)), own)
            return call("-", leaf(axis, other), leaf(axis, survey.hero))

        return offset("sprite-x"), offset("sprite-y")

    def true_at(self, moment: Glimpse, rng: Random) -> Tree:
        kind, hero = rng.random(), self._survey.hero
        if kind < 0.1:
            return self._sprite_test(moment, rng)
        if kind < 0.2:
            x = call("+", leaf("sprite-x", hero), rng.randint(-24, 40))
            reading = call("tile", x, call("+", leaf("sprite-y", hero), rng.randint(-8, 32)))
            return call("=", reading, *values(reading, [moment]))
        if kind < 0.35:
            left, right = leaf("byte", self._address(rng)), leaf("byte", self._address(rng))
            (is_less,) = values(call("<", left, right), [moment])
            return call("<" if is_less else ">", left, right)
        if kind < 0.4:
            return call(rng.choice("<>"), leaf("change", self._address(rng)), 0)
        reading = self._approaching(moment, rng) if kind < 0.6 else leaf("byte", self._address(rng))
        return _about(reading, moment, rng)

    def _approaching(self, moment: Glimpse, rng: Random) -> Tree:
        """How near the next sprite is, on a line at which the hero is sometimes seen."""
        hero = self._survey.hero
        (x,) = values(leaf("sprite-x", hero), [moment])
        (y,) = values(leaf("sprite-y", hero), [rng.choice(self._usual)])
        return call("next-sprite", x + rng.choice((10, 18, 26)), y + rng.choice((0, 8, 16)))

    def _sprite_test(self, moment: Glimpse, rng: Random) -> Tree:
        """Whether a sprite is where one now is, as seen from the hero."""
        places, other = [], rng.choice(self._survey.slots)
        for axis in ("sprite-x", "sprite-y"):
            own = leaf(axis, self._survey.hero)
            places.append(call("+", own, *values(call("-", leaf(axis, other), own), [moment])))
        return call("sprite-near", *places)

    def _address(self, rng: Random) -> int:
        return rng.choices(self._addresses, self._weights)[0]


def _about(reading: Tree, moment: Glimpse, rng: Random) -> Tree:
    """Whether a reading is near its value at the moment, or on one side of it."""
    (value,), slack = values(reading, [moment]), rng.choice((1, 4, 8, 16))
    if rng.random() < 0.5:
        return call("between", reading, value - rng.randint(0, slack), value + slack)
    return rng.choice((call("<", reading, value + slack), call(">", reading, value - slack)))


def _within(gap: Tree, moment: Glimpse, rng: Random) -> Tree:
    (value,) = values(gap, [moment])
    return call("<", gap, value + rng.choice((1, 4, 8, 16)))


def _rare_tiles(moments: Sequence[Glimpse]) -> list[Kind]:
    """Those that are seldom on the screen. They count once for each place that they were in."""
    places = set()
    for memory, player in moments:
        shown = {
            (x, y): tile_at(memory.data, player, x - player.screen_x, y - player.screen_y)
            for x in range(0, WIDTH, TILE)
            for y in range(0, HEIGHT, TILE)
        }
        counts = Counter(shown.values())
        places |= {(tile, *place) for place, tile in shown.items() if counts[tile] <= _RARE_TILE}
    return [(tile, tile) for tile, *_ in sorted(places)]
