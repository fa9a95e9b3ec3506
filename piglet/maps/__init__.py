"""Maps of what a search saw. Begin at `mapping.py`. Nothing here knows of sessions or files.

1. `tour` chooses the best run, and then the runs that show most for their frames.
2. `survey` replays them under the model of the game, and `photos` draws play without its sprites.
3. `anchors` looks for the sprite that keeps one distance from the player's position.
4. `registration` follows the scroll within a visit, and fits later visits by position and by tiles.
5. `bars` cuts off the window and status bars. `stitching` votes on each tile, which removes text
   and effects. It stitches a parallax layer alone, and repeats it.
6. `fixtures` puts back the sprites that stood still, such as people and crates.
7. `drafting` makes a `Chart`, with `doors` and `layout`. `poster` and `page` draw it.
"""

from piglet.maps.chart import Chart
from piglet.maps.mapping import make_map

__all__ = ["Chart", "make_map"]
