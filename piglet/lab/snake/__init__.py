"""Seven brains play Snake. docs/snake.md describes the experiment and its cartridge."""
