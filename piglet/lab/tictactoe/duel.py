"""A person against a rival on the cartridge, a frame at a time, and the picture of it."""

from PIL import Image, ImageDraw

from piglet.gameboy import Machine
from piglet.gameboy.buttons import NONE, START
from piglet.gameboy.machine import HEIGHT, WIDTH
from piglet.lab.tictactoe.boards import board_picture
from piglet.lab.tictactoe.cartridge import (
    CROSSES,
    Rival,
    State,
    Thought,
    button_towards,
    read_game,
)
from piglet.lab.tictactoe.rules import BOARDS
from piglet.pictures import style
from piglet.pictures.fonts import font

_ZOOM, _PANEL = 4, 336
_SCREEN = (WIDTH * _ZOOM, HEIGHT * _ZOOM)
SIZE = (_SCREEN[0] + _PANEL, _SCREEN[1])

_FIRST_SQUARE, _PITCH = (20, 12), 40  # On the cartridge's screen, with half of each rail.
_KEYS = "You are the snail, and play crosses.\nClick a square, or use the arrows and X.\n"
_KEYS += "Enter starts. M mutes. Esc quits."


class Duel:
    def __init__(self, machine: Machine, rival: Rival) -> None:
        self.machine, self._rival = machine, rival
        self._buttons = self._held_for = self._frames = 0
        self._clicked: int | None = None
        self._starting = False
        self._panel = self._draw_panel(None), rival.thought

    def click(self, x: int, y: int) -> None:
        game = read_game(self.machine)
        column, row = (
            (at // _ZOOM - first) // _PITCH for at, first in zip((x, y), _FIRST_SQUARE, strict=True)
        )
        if game.state in (State.TITLE, State.OVER):
            self._starting = True
        elif game.awaits(CROSSES) and 0 <= column < 3 and 0 <= row < 3:
            square = 3 * row + column
            self._clicked = None if BOARDS[game.position][square] else square

    def step(self, buttons: int, render: bool = True) -> None:
        """The person's buttons do nothing in the rival's turn."""
        game = read_game(self.machine)
        self._frames += 1
        if self._held_for <= 0:
            self._buttons, self._held_for, _ = self._rival.choose(self.machine)
        self._held_for -= 1
        self._starting &= game.state in (State.TITLE, State.OVER)
        if not game.awaits(CROSSES):
            self._clicked = None
        tapping = self._frames % 4 == 0
        if self._starting:
            buttons = START if tapping else NONE
        elif self._clicked is not None:
            buttons = button_towards(game.cursor, self._clicked) if tapping else NONE
        elif game.state not in (State.TITLE, State.OVER) and not game.awaits(CROSSES):
            buttons = self._buttons
        self.machine.tick(buttons, render, render)

    def picture(self) -> Image.Image:
        if self._panel[1] is not self._rival.thought:
            self._panel = self._draw_panel(self._rival.thought), self._rival.thought
        image, screen = self._panel[0], Image.fromarray(self.machine.picture())
        image.paste(screen.resize(_SCREEN, Image.Resampling.NEAREST))
        return image

    def _draw_panel(self, thought: Thought | None) -> Image.Image:
        image, left = Image.new("RGB", SIZE, style.PAPER), _SCREEN[0] + 24
        draw, mind = ImageDraw.Draw(image), self._rival.mind
        position, move, opinions = thought or Thought(0, -1, {})
        draw.text((left, 20), f"Piglet: {mind.name}", style.SERIES[0], font(22))
        draw.text((left, 58), "Her last decision", style.FAINT, font(15))
        image.paste(board_picture(BOARDS[position], opinions, move, "O", 96), (left, 84))
        draw.text((left, 386), mind.about, style.INK, font(16), spacing=6)
        draw.text((left, 490), _KEYS, style.FAINT, font(15), spacing=6)
        return image
