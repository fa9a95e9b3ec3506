"""Makes a run shorter and calmer, with no knowledge of the game.

A run costs its frames, and 16 more for each change of the pad. A round writes a new run from
power-on, along the route of the old one.

1. It follows the old inputs, and cuts the loops that come back to the same place.
2. Just behind its head it tries other buttons, such as a straight walk, a leap or tapping through
   text. It keeps those that meet the route again for less.
3. If it is stuck further on, it backs up, and waits or finds a way round. It also changes bytes in
   a copy of the game, to learn which key or switch it had skipped. At worst it goes back to the
   old inputs.
4. It takes out the presses after which RAM comes out the same.

Each round has twice the effort of the one before. A round counts only once it reaches the end, so
the first gain takes some 5 to 30 times the run's length in frames. Begin at `shortener.py`, and
then read `sweep.py`.
"""

from piglet.shortening.sessions import Shortening, shorten
from piglet.shortening.shortener import Shortened, shorten_run

__all__ = ["Shortened", "Shortening", "shorten", "shorten_run"]
