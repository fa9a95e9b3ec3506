"""Trees for a Game Boy, whose new parts are rules that fit what was really seen in play.

A test against a random constant is almost always true, or almost always false. A rule here
instead fires at a moment of the leader's play, often the one where its progress ended.
"""

from collections.abc import Sequence
from random import Random

from piglet.brains.senses import game_language
from piglet.evolution.conditions import Conditions, values
from piglet.evolution.tape import Glimpse
from piglet.gameboy.buttons import DOWN, LEFT, RIGHT, UP
from piglet.trees import Language, Tree
from piglet.trees.building import call, leaf
from piglet.trees.variation import MUTATIONS, Trees, random_node

_RAMPED_SHARE = 0.15
_STEERING_SHARE = 0.15
_ATTEMPTS = 8
_MOSTLY = 0.7  # A test that holds more often than this tells little.


class GameTrees:
    def __init__(
        self,
        conditions: Conditions,
        buttons: Sequence[int],
        usual: Sequence[Glimpse],
        fatal: Sequence[Glimpse],
    ) -> None:
        """Takes the useful buttons, moments throughout play, and those before progress ended."""
        self._conditions, self._buttons = conditions, buttons
        self._usual, self._fatal = usual, fatal or usual
        self._language = game_language(conditions.senses, buttons)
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
            beat = call("<", leaf("clock", period), rng.randrange(1, period))
            return call("when", beat, self._press(rng))
        test = self._test(rng)
        if kind < 0.25:
            test = call("and", test, self._test(rng))
        if rng.random() < 0.2:
            return call("when", test, leaf("release", rng.choice(self._buttons)))
        if rng.random() < 0.25:
            return call("if", test, self._press(rng), self._press(rng))
        return call("when", test, self._press(rng))

    def _steering(self, rng: Random) -> Tree:
        """Heads for something, or away from it, which takes four right choices at once."""
        axes = list(zip(self._conditions.offsets(rng), ((RIGHT, LEFT), (DOWN, UP)), strict=True))
        order, rules = -1 if rng.random() < 0.25 else 1, []
        for offset, ways in axes if rng.random() < 0.25 else [rng.choice(axes)]:
            presses = [leaf("press", w) if w in self._buttons else self._press(rng) for w in ways]
            rules.append(call("if", call(">", offset, rng.randint(-8, 8)), *presses[::order]))
        return call("do", *rules) if rules[1:] else rules[0]

    def _press(self, rng: Random) -> Tree:
        return (random_node([self._language.primitives["press"]], rng),)

    def _test(self, rng: Random) -> Tree:
        moment = rng.choice(self._fatal if rng.random() < 0.7 else self._usual)
        others = rng.sample(self._usual, min(len(self._usual), 16))
        for _ in range(_ATTEMPTS):
            test = self._conditions.true_at(moment, rng)
            if sum(values(test, others)) <= _MOSTLY * len(others):
                break
        return test
