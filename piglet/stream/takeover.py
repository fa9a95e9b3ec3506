"""The keyboard, with which a person takes the controls."""

from piglet.gameboy import buttons

_BUTTONS = {
    "up": buttons.UP, "down": buttons.DOWN, "left": buttons.LEFT, "right": buttons.RIGHT,
    "x": buttons.A, "z": buttons.B, "return": buttons.START, "backspace": buttons.SELECT,
}  # fmt: skip


class Keyboard:
    def __init__(self) -> None:
        self.taken = False  # Whether the person has the controls.
        self._down: set[str] = set()
        self._tapped: set[str] = set()  # So that a tap between two frames is not lost.

    def key(self, name: str, down: bool) -> None:
        if not down:
            self._down.discard(name)
        elif name not in self._down:
            self._down.add(name)
            self._tapped.add(name)
            if name == "tab":
                self.taken, self._tapped = not self.taken, set()

    def read(self) -> int:
        names, self._tapped = self._down | self._tapped, set()
        return sum(_BUTTONS.get(name, 0) for name in names)
