"""Each feature has a key, and each kind of feature its range of keys. Coverage marks come first."""

HASHES = 1 << 22
CELLS = 10 << 20
REGIONS = CELLS + HASHES
COUNTS = REGIONS + HASHES  # A counter's rise to a value, in a scene.
LAYOUTS = COUNTS + HASHES
VALUES = LAYOUTS + HASHES  # Then 256 for each byte of RAM.

NOWHERE = 0  # In place of the key of a cell.
