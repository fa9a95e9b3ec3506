"""Trees for a Game Boy, whose new parts are rules that fit what was really seen in play.

A test against a random constant is almost always true, or almost always false. A rule here
instead fires at a moment of the leader's play, often the one where its progress ended.
"""

from collections.abc import Sequence
from random import Random

from piglet.brains.senses import World, game_language
from piglet.evolution.survey import Survey
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP
from piglet.gameboy.machine import Bytes
from piglet.trees import Language, Node, Tree, number
from piglet.trees.variation import MUTATIONS, Trees, random_node

_RAMPED_SHARE = 0.15
_STEERING_SHARE = 0.15
_ATTEMPTS = 8
_MOSTLY = 0.7  # A test that holds more often than this tells little.


def call(name: str, *children: Tree | int) -> Tree:
    parts = [(number(child),) if isinstance(child, int) else child for child in children]
    return sum(parts, (Node(name),))


def leaf(name: str, value: int) -> Tree:
    return (Node(name, value),)


def rhythm(period: int, held: int, buttons: int) -> Tree:
    """Presses for the first steps of every period."""
    return call("when", call("<", leaf("clock", period), held), leaf("press", buttons))


class GameTrees:
    def __init__(self, survey: Survey, usual: Sequence[Bytes], fatal: Sequence[Bytes]) -> None:
        """Takes memory at moments throughout play, and at those just before progress ended."""
        self._survey = survey
        self._usual, self._fatal = usual, fatal or usual
        self._addresses = [sensor.address for sensor in survey.sensors]
        self._weights = [sensor.weight for sensor in survey.sensors]
        self._language = game_language(self._address, survey.slots, survey.buttons)
        mutations = (*MUTATIONS, (self._add_rule, 7), (self._qualify, 2))
        self._trees = Trees(self._language, (2, 4), mutations=mutations)
        self.cross, self.mutate, self.size = self._trees.cross, self._trees.mutate, self._trees.size

    def spawn(self, rng: Random) -> Tree:
        if rng.random() < _RAMPED_SHARE:
            return self._trees.spawn(rng)
        tree = self._press(rng) if rng.random() < 0.6 else self._rule(rng)
        for _ in range(rng.choice((0, 1, 1, 2, 3))):
            tree = self._add_rule(self._language, tree, rng)
        return tree

    def _add_rule(self, language: Language, tree: Tree, rng: Random) -> Tree:
        rule = self._rule(rng)
        # Of two opposite directions the first wins, and a release must follow its press.
        last = rule[-1].name == "release" or rng.random() < 0.3
        return call("do", tree, rule) if last else call("do", rule, tree)

    def _qualify(self, language: Language, tree: Tree, rng: Random) -> Tree:
        """Narrows, widens or replaces the test of a rule."""
        tests = [index + 1 for index, node in enumerate(tree) if node.name in ("if", "when")]
        if not tests:
            return self._add_rule(language, tree, rng)
        index, new = rng.choice(tests), self._test(rng)
        old = language.subtree(tree, index)
        choices = (call("and", old, call("not", new)), call("or", old, new), new)
        return language.replace(tree, index, rng.choice(choices))

    def _rule(self, rng: Random) -> Tree:
        if rng.random() < _STEERING_SHARE:
            return self._steering(rng)
        kind = rng.random()
        if kind < 0.12:
            period = rng.randint(2, 16)
            return rhythm(period, rng.randrange(1, period), self._press(rng)[0].value)
        test = self._test(rng)
        if kind < 0.25:
            test = call("and", test, self._test(rng))
        if rng.random() < 0.2:
            return call("when", test, leaf("release", rng.choice(self._survey.buttons)))
        if rng.random() < 0.25:
            return call("if", test, self._press(rng), self._press(rng))
        return call("when", test, self._press(rng))

    def _steering(self, rng: Random) -> Tree:
        """Heads for something, or away from it, which takes four right choices at once."""
        survey = self._survey
        axis, ways = rng.choice((("sprite-x", (RIGHT, LEFT)), ("sprite-y", (DOWN, UP))))
        steered = [sensor.address for sensor in survey.sensors if sensor.steered]
        if steered and rng.random() < 0.4:
            own, other = leaf("byte", rng.choice(steered)), leaf("byte", self._address(rng))
        else:
            own, other = leaf(axis, survey.hero), leaf(axis, rng.choice(survey.slots))
        presses = [leaf("press", w) if w in survey.buttons else self._press(rng) for w in ways]
        if rng.random() < 0.25:
            presses.reverse()
        return call("if", call("<", call("+", own, rng.randint(-8, 16)), other), *presses)

    def _press(self, rng: Random) -> Tree:
        return (random_node([self._language.primitives["press"]], rng),)

    def _test(self, rng: Random) -> Tree:
        moment = rng.choice(self._fatal if rng.random() < 0.7 else self._usual)
        others = rng.sample(self._usual, min(len(self._usual), 16))
        for _ in range(_ATTEMPTS):
            test = self._true_at(moment, rng)
            if sum(self._values(test, others)) <= _MOSTLY * len(others):
                break
        return test

    def _true_at(self, moment: Bytes, rng: Random) -> Tree:
        kind, hero = rng.random(), self._survey.hero
        if kind < 0.1:
            return self._sprite_test(moment, rng)
        if kind < 0.2:
            x = call("+", leaf("sprite-x", hero), rng.randint(-24, 40))
            reading = call("tile", x, call("+", leaf("sprite-y", hero), rng.randint(-8, 32)))
            return call("=", reading, *self._values(reading, [moment]))
        if kind < 0.35:
            left, right = leaf("byte", self._address(rng)), leaf("byte", self._address(rng))
            less = self._values(call("<", left, right), [moment])[0]
            return call("<" if less else ">", left, right)
        if kind < 0.4:
            return call(rng.choice("<>"), leaf("change", self._address(rng)), 0)
        reading = self._approaching(moment, rng) if kind < 0.6 else leaf("byte", self._address(rng))
        (value,), slack = self._values(reading, [moment]), rng.choice((1, 4, 8, 16))
        if rng.random() < 0.5:
            return call("between", reading, value - rng.randint(0, slack), value + slack)
        return rng.choice((call("<", reading, value + slack), call(">", reading, value - slack)))

    def _approaching(self, moment: Bytes, rng: Random) -> Tree:
        """How near the next sprite is, on a line at which the hero is sometimes seen."""
        hero = self._survey.hero
        (x,) = self._values(leaf("sprite-x", hero), [moment])
        (y,) = self._values(leaf("sprite-y", hero), [rng.choice(self._usual)])
        return call("next-sprite", x + rng.choice((10, 18, 26)), y + rng.choice((0, 8, 16)))

    def _sprite_test(self, moment: Bytes, rng: Random) -> Tree:
        """Whether a sprite is where one now is, as seen from the hero."""
        places = []
        other = rng.choice(self._survey.slots)
        for axis in ("sprite-x", "sprite-y"):
            own = leaf(axis, self._survey.hero)
            places.append(
                call("+", own, *self._values(call("-", leaf(axis, other), own), [moment]))
            )
        return call("sprite-near", *places)

    def _address(self, rng: Random) -> int:
        return rng.choices(self._addresses, self._weights)[0]

    def _values(self, tree: Tree, moments: Sequence[Bytes]) -> list[int]:
        code, world, values = self._language.compile(tree), World(), []
        for moment in moments:
            world.memory = moment.data
            values.append(code(world))
        return values
