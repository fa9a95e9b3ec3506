"""What is on the screen, read from video memory, which is far cheaper than drawing it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from piglet.gameboy import addresses
from piglet.gameboy.machine import HEIGHT, WIDTH, Machine

TILE_MAPS = slice(0x9800, 0xA000)
TILE = 8  # Pixels along the side of a tile.
MAP_SIDE = 32  # Tiles along the side of a tile map.

_GROUND = HEIGHT * 2 // 3  # A line of the screen that is seldom in a status bar or in the sky.
_PATTERNS = slice(0x8000, 0x9800)
_LCDC, _WINDOW_Y, _WINDOW_X = 0xFF40, 0xFF4A, 0xFF4B
_TALL_SPRITES, _SECOND_MAP, _LOW_PATTERNS = 0x04, 0x08, 0x10
_WINDOW_ON, _WINDOW_SECOND_MAP, _SCREEN_ON = 0x20, 0x40, 0x80
_SECOND_BANK = 0x08  # A sprite's attribute, on the Game Boy Color.
_ROWS, _COLUMNS = np.arange(HEIGHT // TILE), np.arange(WIDTH // TILE)
_HIGH_PATTERNS = np.r_[256:384, 128:256]  # The pattern of each tile number, in signed addressing.
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)


class Sprite(NamedTuple):
    """A sprite's place is given on the screen, and on the background, which wraps at 256."""

    screen_x: int
    screen_y: int
    x: int
    y: int
    tile: int


def sprite_height(memory: memoryview) -> int:
    return 2 * TILE if memory[_LCDC] & _TALL_SPRITES else TILE


def read_sprites(machine: Machine) -> list[Sprite]:
    """The sprites that can be seen. A transparent one is how many games hide their player."""
    memory = machine.memory.data
    size = 2 * sprite_height(memory)  # Of a pattern, in bytes.
    table, found = memory[addresses.SPRITES], []
    for y, x, tile, flags in zip(*(table[field::4] for field in range(4)), strict=True):
        if 0 < y < HEIGHT + 16 and 0 < x < WIDTH + 8:
            pattern = _PATTERNS.start + tile * 16 // size * size
            if any(memory[pattern : pattern + size]) or flags & _SECOND_BANK:
                left, top = x - 8, y - 16
                # A sprite in the sky belongs to the ground, however the sky scrolls.
                across, down = machine.scroll(min(max(top + TILE, _GROUND), HEIGHT - 1))
                found.append(Sprite(left, top, (left + across) & 255, (top + down) & 255, tile))
    return found


def background_map(memory: memoryview) -> int:
    """The address of the tile map that the background shows."""
    return TILE_MAPS.start + MAP_SIDE**2 * bool(memory[_LCDC] & _SECOND_MAP)


def read_scroll(machine: Machine) -> tuple[int, int]:
    """Across and down. Games change it from line to line, so it is read at the ground."""
    return machine.scroll(_GROUND)


def read_window(machine: Machine) -> tuple[int, int]:
    """The window's left and top edges, which are past the screen's if it is hidden."""
    memory = machine.view()
    if not memory[_LCDC] & _WINDOW_ON:
        return WIDTH, HEIGHT
    return max(memory[_WINDOW_X] - 7, 0), memory[_WINDOW_Y]


class Fingerprint(NamedTuple):
    """Equal for two moments that show the same, however the game has shuffled its sprites."""

    sprites: list[Sprite]
    scroll: tuple[int, int]
    tiles: bytes  # Both tile maps.

    @property
    def places(self) -> tuple[object, ...]:
        """Where things are, whatever they look like."""
        return [sprite[:2] for sprite in self.sprites], self.scroll


def fingerprint(machine: Machine) -> Fingerprint:
    tiles = machine.memory[TILE_MAPS].tobytes()
    return Fingerprint(sorted(read_sprites(machine)), read_scroll(machine), tiles)


class View(NamedTuple):
    """The tiles on the screen, each as a hash of its pattern, since games renumber tiles."""

    background: NDArray[np.uint32]  # 18 rows of 20, including those that the window hides.
    shown: NDArray[np.uint32]  # The same with the window over it, as the player sees it.
    scroll: tuple[int, int]

    def is_same(self, other: "View") -> bool:
        layers = (self.background, other.background), (self.shown, other.shown)
        return self.scroll == other.scroll and all(a.tobytes() == b.tobytes() for a, b in layers)


def read_view(machine: Machine) -> View:
    memory, (across, down) = machine.memory, read_scroll(machine)
    control = memory.item(_LCDC)
    halves = memory[_PATTERNS].view(np.uint64).reshape(-1, 2)
    patterns = (((halves ^ (halves >> np.uint64(29))) @ _MIXERS) >> np.uint64(32)).astype(np.uint32)
    patterns = patterns[:256] if control & _LOW_PATTERNS else patterns[_HIGH_PATTERNS]
    maps = memory[TILE_MAPS].reshape(2, MAP_SIDE, MAP_SIDE)
    rows = (_ROWS[:, None] + down // TILE) % MAP_SIDE
    columns = (_COLUMNS + across // TILE) % MAP_SIDE
    background = shown = patterns[maps[int(bool(control & _SECOND_MAP))][rows, columns]]
    left, top = (edge // TILE for edge in read_window(machine))
    if top < len(_ROWS) and left < len(_COLUMNS):
        window = maps[int(bool(control & _WINDOW_SECOND_MAP))]
        shown = background.copy()
        shown[top:, left:] = patterns[window[: len(_ROWS) - top, : len(_COLUMNS) - left]]
    if not control & _SCREEN_ON:
        background = shown = np.zeros_like(background)
    return View(background, shown, (across, down))
