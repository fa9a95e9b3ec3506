"""An evolved tree, as something that decides on buttons."""

from piglet.brains.senses import LANGUAGE
from piglet.brains.world import World
from piglet.game.surroundings import UNSEEN, Player
from piglet.gameboy.machine import Bytes
from piglet.learner import Learner, stored
from piglet.trees import Tree


class Program(Learner):
    """Each step begins with no button held. Registers and the clock last from step to step."""

    learned = stored(state="_state")

    def __init__(self, tree: Tree) -> None:
        self._code = LANGUAGE.compile(tree)
        self._world = World()
        self._compared = sorted({node.value for node in tree if node.name == "change"})

    def decide(self, memory: Bytes, player: Player = UNSEEN) -> int:
        world, view = self._world, memory.data
        world.show(view, player)
        self._code(world)
        world.steps += 1
        for address in self._compared:
            world.before[address] = view[address]
        return world.buttons

    def forget(self) -> None:
        """A jump back in time is not a change."""
        self._world.before = {}

    @property
    def _state(self) -> list[int]:
        world = self._world
        return [world.steps, *world.registers, *world.before.values()]

    @_state.setter
    def _state(self, state: list[int]) -> None:
        world, registers = self._world, len(self._world.registers)
        world.steps, *rest = map(int, state)
        if len(rest) < registers:
            raise ValueError("the program's registers are missing")
        world.registers = rest[:registers]
        world.before = dict(zip(self._compared, rest[registers:], strict=False))
