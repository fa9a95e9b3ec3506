"""Maps of what a search saw. docs/maps.md describes them.

`tour` chooses runs, `survey` replays them, and `drafting` makes a `Chart` of what they showed.
`poster` and `page` draw a chart. Nothing here knows of sessions or files.
"""

from piglet.maps.chart import Chart
from piglet.maps.mapping import make_map

__all__ = ["Chart", "make_map"]
