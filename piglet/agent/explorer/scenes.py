"""The scenes that a search has entered, in a game whose engine names them, and how they connect."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from piglet.agent.explorer.feedback import Feedback

_WALKED_CELLS = 6  # A scene with fewer is a picture, a menu or a cutscene.


class SceneGraph:
    """Scenes go by their features' keys."""

    def __init__(self, feedback: Feedback, opening: set[int]) -> None:
        """`opening` has the logos, the title and the intro."""
        self._opening = opening
        self._feedback, tree, archive = feedback, feedback.tree, feedback.archive
        shown = tree.shown[: tree.count]
        before = shown[tree.parent[: tree.count]]
        (nodes,) = (shown != before).nonzero()
        self.entries: dict[int, int] = {}  # The node of the shortest run into each scene.
        self._exits: dict[int, set[int]] = defaultdict(set)
        for node in nodes[np.argsort(tree.depth[nodes], kind="stable")].tolist():
            if scene := shown.item(node):
                self.entries.setdefault(scene, node)
                self._exits[before.item(node)].add(scene)
        # For each node, the latest one on its run that came into a scene.
        self._arrivals = np.where(shown != before, np.arange(tree.count), tree.basis[: tree.count])
        while (self._arrivals != (further := self._arrivals[self._arrivals])).any():
            self._arrivals = further
        self._cells = Counter(tree.shown[archive.elite[archive.cells()]].tolist())
        # How many scenes lie on the way to each, after the opening.
        self.depths = {scene: self.depth_of(node) for scene, node in self.entries.items()}

    def passed(self, node: int) -> Iterator[int]:
        """The scenes on the run to a node since the game last began, with the last first."""
        tree, later = self._feedback.tree, 0
        while node := self._arrivals.item(node):
            if scene := tree.shown.item(node):
                if later in self._opening and not (scene in self._opening or self.is_walked(scene)):
                    return  # It is a game over or an ending.
                yield (later := scene)
            node = tree.basis.item(node)

    def depth_of(self, node: int) -> int:
        return len(set(self.passed(node)) - self._opening)

    def is_walked(self, scene: int) -> bool:
        return self._cells[scene] >= _WALKED_CELLS

    def leads_on(self, scene: int) -> bool:
        """Whether a run has left it for more of the game. Credits that the title offers are not."""
        exits = self._exits[scene] - self._opening
        return any(self.is_walked(to) or self.depths[to] >= self.depths[scene] for to in exits)

    def sources(self, scene: int) -> int:
        """From about how many places the player has been taken to it, by way of any cutscenes."""
        landmarks, most = self._feedback.landmarks, 0
        for number, passed in enumerate(self.passed(self.entries[scene])):
            if number and self.is_walked(passed):
                break
            most = max(most, landmarks.sites.item(self._landmark(passed)).bit_count())
        return most

    def found_at(self, scene: int) -> int:
        """About how many frames had been played when it was found, or 0 if that is very recent."""
        found_at: int = self._feedback.landmarks.found_at.item(self._landmark(scene))
        return found_at

    def _landmark(self, scene: int) -> int:
        landmarks = self._feedback.landmarks
        return int((landmarks.key[: landmarks.count] == scene).argmax())
