"""Each feature has a key, and each kind of feature its range of keys. Coverage marks come first."""

HASHES = 1 << 22
CELLS = 10 << 20
REGIONS = CELLS + HASHES
SCENES = REGIONS + HASHES
COUNTS = SCENES + HASHES  # A counter's rise to a value, since the last large discovery.
VALUES = COUNTS + HASHES  # Then 256 for each byte of RAM.

NOWHERE = 0  # In place of the key of a cell.
