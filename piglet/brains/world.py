"""All that an evolved program can touch."""

from piglet.game.surroundings import UNSEEN, Player, other_sprites
from piglet.gameboy import addresses

REGISTERS = 4


class World:
    __slots__ = ("_sprites", "before", "buttons", "memory", "player", "registers", "steps")

    def __init__(self) -> None:
        self.before: dict[int, int] = {}  # What `change` compares with.
        self.registers = [0] * REGISTERS
        self.steps = 0
        self.show(memoryview(bytes(addresses.SIZE)), UNSEEN)

    def show(self, memory: memoryview, player: Player) -> None:
        """Begins a step."""
        self.memory, self.player, self.buttons = memory, player, 0
        self._sprites: list[tuple[int, int, int]] | None = None

    def sprites(self) -> list[tuple[int, int, int]]:
        """As `other_sprites` gives them. They are read once a step, and only if they are wanted."""
        if self._sprites is None:
            self._sprites = other_sprites(self.memory, self.player)
        return self._sprites
