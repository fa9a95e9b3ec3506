"""Finds the ending of a game whose engine names its scenes, as GB Studio does.

An ending is a late scene from which no run goes on, and in which the game stops or starts again.
So is a game over, but that is reached early, or from all over, or with much of the game unseen.
"""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from piglet.agent.explorer.endings import MOSTLY_SEEN
from piglet.agent.explorer.observer import scene_key
from piglet.agent.explorer.scenes import SceneGraph
from piglet.agent.explorer.search import Search
from piglet.game import SAMPLE_FRAMES, Response, frame_of
from piglet.game.aftermath import Aftermath, watch_aftermath
from piglet.game.lab import Lab
from piglet.game.scenery import contrast_of
from piglet.game.studio import listed_scenes
from piglet.game.text import FAREWELL, LOST, WON, script_of
from piglet.game.tracker import Tracker
from piglet.replay.history import History

# The scenes between the opening and an ending: the fewest, and the least as a share of the most.
_LEAST_DEPTH, _LATE = 3, 0.6
_LONG_WAY = 6  # Scenes. A game over is hardly ever so far in, with no scene left to see.
_MOST_SOURCES = 8
_FEWEST_STEPS = 150  # A last screen that is reached within 20 seconds is seldom an ending.
_SEEN_WITH_WORDS = 0.4  # The share of the scenes that is enough, if the text says farewell.
_OPENING_FRAMES, _OPENING_SCENES = 3000, 3  # The most, if play does not begin.
_PLAY_SAMPLES = 3
_WORDS_RUN_UP, _WORDS_SAMPLES = 8, 4  # Steps before words were read, and samples for them to print.
_LOSS_RUN_UP = 60  # Steps before a last scene, in which the game may say that she has lost.
_RETRY = re.compile(r"(?i)\btry\W+again|\bretry")
_BLANK = 24  # A picture with less contrast shows nothing.


class SceneEndings:
    """Examines each candidate once, on the history's machine."""

    def __init__(self, search: Search, history: History, lab: Lab) -> None:
        self._search, self._history, self._lab = search, history, lab
        data = lab.machine.rom.data
        self._listed = {scene_key(scene) for scene in listed_scenes(data)}
        self._farewells = [line for line in script_of(data).lines if FAREWELL.search(line.words)]
        self._opening: set[int] | None = None  # The keys of the logos, the title and the intro.
        self._aftermaths: dict[object, tuple[bytes, Aftermath]] = {}
        self._losses: dict[int, bool] = {}  # By moment.

    def find(self, settled: int, long_settled: int) -> bytes | None:
        """The inputs up to the ending's screen. Its scene must have been found by `settled`.

        If no words tell, and the game may have more scenes, that must have been by `long_settled`.
        """
        opening = self._find_opening()
        graph = SceneGraph(self._search.feedback, opening)
        deepest = max(graph.depths.values(), default=0)
        late = max(_LEAST_DEPTH, _LATE * deepest)
        seen = (
            len(self._listed & graph.entries.keys()) / len(self._listed) if self._listed else None
        )
        if deepest < late or (seen is not None and seen < _SEEN_WITH_WORDS):
            return None
        for scene in sorted(graph.entries, key=graph.depths.__getitem__, reverse=True):
            depth, is_settled = graph.depths[scene], 0 < graph.found_at(scene) <= settled
            if depth < late or not is_settled or scene in opening or graph.leads_on(scene):
                continue
            is_last = depth == deepest >= _LONG_WAY
            # A last fight may be won anywhere on its screen, which looks like many sources.
            is_far = seen == 1 or (seen is None and depth >= 2 * _LONG_WAY)
            is_rare = graph.sources(scene) <= _MOST_SOURCES or (is_last and is_far)
            is_likely = is_rare and (is_last if seen is None else seen >= MOSTLY_SEEN)
            if seen != 1:
                is_likely &= graph.found_at(scene) <= long_settled
                # Credits that the title offers may be many scenes deep, but no play leads to them.
                is_likely &= sum(map(graph.is_walked, set(graph.passed(graph.entries[scene])))) > 1
            if route := self._examine(scene, graph.entries[scene], is_likely):
                return route
        for words, node in self._farewells_read():
            if graph.depth_of(node) >= late and (route := self._examine(words, node, False)):
                return route
        return None

    def _farewells_read(self) -> Iterator[tuple[str, int]]:
        """Each line that a run has read, with a node just before it."""
        archive, tree = self._search.feedback.archive, self._search.feedback.tree
        if trace := self._lab.machine.trace(coverage=True):
            for line in self._farewells:
                mark = trace.first_data_mark + line.blocks[len(line.blocks) // 2]
                for row in np.flatnonzero(archive.key[: archive.count] == mark):
                    yield line.words, tree.ancestor(archive.shortest.item(row), _WORDS_RUN_UP)

    def _examine(self, name: object, node: int, is_likely: bool) -> bytes | None:
        """Words are believed whatever follows them. Without any, the ending must be `likely`."""
        if self._search.feedback.tree.depth[node] < _FEWEST_STEPS:
            return None
        run, aftermath = self._watch(name, node, False)
        if not aftermath.samples or any(map(LOST.search, aftermath.lines)):
            return None
        is_over = aftermath.outcome != "goes on"
        # A game may say "you win" of a single round, so that counts only if it is then over.
        said = [at for at, words in aftermath.text if (WON if is_over else FAREWELL).search(words)]
        if not said:
            if not (is_over and is_likely) or self._follows_a_loss(node):
                return None
            # A last battle that she loses ends in the same way, but there her choices matter.
            _, other = self._watch(name, node, True)
            if other.outcome == "goes on" or not other.lines <= aftermath.lines:
                return None
        return run + aftermath.inputs[: frame_of(self._best_view(run, aftermath, said))]

    def _follows_a_loss(self, node: int) -> bool:
        """Some games roll their credits when the player has lost, and will not try again."""
        tree, timeline = self._search.feedback.tree, self._history.timeline
        if (moment := tree.moment.item(node)) not in self._losses:
            self._history.visit(before := tree.moment.item(tree.ancestor(node, _LOSS_RUN_UP)))
            tracker = Tracker(self._lab, self._search.lessons.known.facts)
            tracker.follow(timeline.inputs(moment)[timeline.depth(before) :])
            said = tracker.script.shown(sample.text for sample in tracker.samples)
            self._losses[moment] = any(LOST.search(w) or _RETRY.search(w) for _, w in said)
        return self._losses[moment]

    def _watch(self, name: object, node: int, chooses: bool) -> tuple[bytes, Aftermath]:
        """The run to a node, and what comes after it."""
        if (name, chooses) not in self._aftermaths:
            moment, opening = self._search.feedback.tree.moment.item(node), self._find_opening()
            self._history.visit(moment)
            found = watch_aftermath(
                self._lab,
                self._search.lessons.known.facts,
                lambda sample: scene_key(sample.scene or 0) in opening,
                chooses=chooses,
            )
            self._aftermaths[name, chooses] = self._history.timeline.inputs(moment), found
        return self._aftermaths[name, chooses]

    def _best_view(self, run: bytes, aftermath: Aftermath, said: list[int]) -> int:
        """The sample that shows most of the last words, or else of the last scene."""
        machine, samples, contrasts = self._lab.machine, aftermath.samples, []
        machine.restore(self._history.power_on)
        machine.run(run, rebuilding=True)
        for end in map(frame_of, range(len(samples))):
            machine.run(aftermath.inputs[end - SAMPLE_FRAMES : end - 1], rebuilding=True)
            machine.tick(aftermath.inputs[end - 1], render=True)
            contrasts.append(contrast_of(machine.picture()))
        shown = [at for at, contrast in enumerate(contrasts) if contrast >= _BLANK]
        wanted = [at for at in shown if said and 0 <= at - said[-1] <= _WORDS_SAMPLES] or [
            at for at in shown if samples[at].scene == samples[shown[-1]].scene
        ]
        return max(
            wanted,
            key=lambda at: (contrasts[at], len(np.unique(samples[at].view.shown))),
            default=len(samples) - 1,
        )

    def _find_opening(self) -> set[int]:
        """The scenes of the best run before the first in which the player has control."""
        if self._opening is None:
            self._lab.machine.restore(self._history.power_on)
            tracker = Tracker(self._lab, self._search.lessons.known.facts)
            tracker.follow(self._history.timeline.inputs(self._search.best())[:_OPENING_FRAMES])
            samples, scenes = tracker.samples, dict[int, None]()
            for response, same in groupby(samples, lambda sample: sample.response):
                keys = [scene_key(sample.scene) for sample in same if sample.scene]
                if response == Response.PLAYER and len(keys) >= _PLAY_SAMPLES:
                    self._opening = scenes.keys() - keys
                    return self._opening
                scenes |= dict.fromkeys(keys)
            self._opening = set(list(scenes)[:_OPENING_SCENES])
        return self._opening
