"""Makes a run shorter and calmer, with no knowledge of the game.

docs/shortening.md describes the method. Begin at `shortener.py`, and then read `sweep.py`.
"""

from piglet.shortening.sessions import Shortening, shorten
from piglet.shortening.shortener import Shortened, shorten_run

__all__ = ["Shortened", "Shortening", "shorten", "shorten_run"]
