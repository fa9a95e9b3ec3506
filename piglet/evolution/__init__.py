"""Breeding. `breeding`, `selection` and `networks` know no game; `run` breeds for a cartridge."""
